"""Weighs and aligns the links that share an object. `objects` is (2, links) throughout."""

from __future__ import annotations

import numpy as np

from .. import ragged
from .periods import Periods

SURE_STRENGTH = 12
OUTWEIGHING = 2


def outweighed(objects: np.ndarray, links: Periods) -> np.ndarray:
    """Which links are short, and far weaker than another that one of the two has at their middle.

    Strength is travel over distance. Two couples who happen to walk abreast thus stay two.
    """
    strength = links.travel / links.distance
    middle_us = (links.start_us + links.end_us) // 2
    times_us = np.concatenate([np.tile(at, 2) for at in (links.start_us, middle_us, links.end_us)])
    order = np.lexsort((times_us, np.tile(objects.ravel(), 3)))
    start, middle, end = np.argsort(order).reshape(3, -1)
    strongest = _covering_maxima(start, end, np.tile(strength, 2), len(order))[middle]
    rival = strongest.reshape(2, -1).max(axis=0)
    return (strength < SURE_STRENGTH) & (rival > OUTWEIGHING * strength)


def _covering_maxima(
    start: np.ndarray, stop: np.ndarray, values: np.ndarray, size: int
) -> np.ndarray:
    """For each place, the greatest value of the ranges that cover it.

    Two blocks of a power of two cover each range, and blocks hand their value to their halves.
    """
    level, maxima = np.frexp(stop - start)[1] - 1, np.zeros(size)
    for power in reversed(range(level.max() + 1)):
        width, own = 1 << power, level == power
        maxima[width:] = np.maximum(maxima[width:], maxima[:-width])
        np.maximum.at(maxima, np.append(start[own], stop[own] - width), np.tile(values[own], 2))
    return maxima


def aligned(objects: np.ndarray, links: Periods, tolerance_us: np.ndarray) -> Periods:
    """Shortened so that starts, and ends, which are too close to tell apart fall together.

    Three who set off together then do so at once, and not as a pair that a third joins.
    """
    start_us, end_us = links.start_us, links.end_us
    for share in 1 / 16, 1 / 4, 1:
        start_us = _as_one(objects, start_us, share * tolerance_us)
        end_us = -_as_one(objects, -end_us, share * tolerance_us)
    return links.during(start_us, end_us)[end_us > start_us]


def _as_one(objects: np.ndarray, time_us: np.ndarray, tolerance_us: np.ndarray) -> np.ndarray:
    """Times whose tolerances overlap at an object become their last, unless the chain is long."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    count = len(time_us)
    edges_us = np.concatenate([np.tile(time_us + way * tolerance_us / 2, 2) for way in (-1, 1)])
    order = np.lexsort((edges_us, np.tile(objects.ravel(), 2)))
    close = np.cumsum(np.where(order < 2 * count, 1, -1))[:-1] > 0
    early, late = order[:-1][close] % count, order[1:][close] % count
    graph = coo_matrix((np.ones(len(early)), (early, late)), (count, count))
    _, event = connected_components(graph, directed=False)
    order = np.lexsort((time_us, event))
    offsets = ragged.run_offsets(event[order])
    first_us, last_us = time_us[order[offsets[:-1]]], time_us[order[offsets[1:] - 1]]
    sudden = last_us - first_us <= np.maximum.reduceat(tolerance_us[order], offsets[:-1])
    return np.where(sudden[event], last_us[event], time_us)
