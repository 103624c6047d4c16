"""Runs of unequal length, kept in one flat array with the offsets at which each starts."""

from __future__ import annotations

import numpy as np


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where runs of these lengths start, and last their total: [2, 3] gives [0, 2, 5]."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def owners(offsets: np.ndarray) -> np.ndarray:
    """The run of each element: [0, 2, 5] gives [0, 0, 1, 1, 1]."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int64), np.diff(offsets))


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Ranges end to end: starts [7, 1] and counts [2, 3] give [7, 8, 1, 2, 3]."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1], dtype=np.int64) + np.repeat(starts - offsets[:-1], counts)


def thinned(starts: np.ndarray, counts: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """As `ranges`, with `kept` of each, evenly spread from its first to its last."""
    offsets = offsets_of(kept)
    run = owners(offsets)
    place = np.arange(offsets[-1], dtype=np.int64) - offsets[run]
    stride = (counts - 1) / np.maximum(kept - 1, 1)
    return starts[run] + np.rint(place * stride[run]).astype(np.int64)


def changes(*keys: np.ndarray) -> np.ndarray:
    """True at the first element and wherever any of the keys differs from the one before."""
    changed = np.zeros(len(keys[0]), bool)
    changed[:1] = True
    for key in keys:
        changed[1:] |= key[1:] != key[:-1]
    return changed


def offsets_at(begins: np.ndarray) -> np.ndarray:
    """Offsets of the runs that begin wherever `begins` is true."""
    return np.append(np.flatnonzero(begins), len(begins))


def run_offsets(*keys: np.ndarray) -> np.ndarray:
    """Offsets of the runs in which all keys stay the same."""
    return offsets_at(changes(*keys))


def batches(costs: np.ndarray, budget: float) -> list[slice]:
    """Cut items into consecutive slices that each cost about `budget`."""
    offsets = run_offsets((np.cumsum(costs, dtype=float) - costs) // budget).tolist()
    return [slice(start, stop) for start, stop in zip(offsets, offsets[1:])]


def first_minima(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The index of the first least value of each run. No run is empty."""
    least = np.repeat(np.minimum.reduceat(values, offsets[:-1]), np.diff(offsets))
    minima = np.flatnonzero(values == least)
    return minima[np.searchsorted(minima, offsets[:-1])]


def distinct(keys: np.ndarray, possible: int) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, for keys below `possible`; it sorts only if they are sparse."""
    if possible > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    occurs = np.zeros(possible, bool)
    occurs[keys] = True
    return np.flatnonzero(occurs), (np.cumsum(occurs, dtype=np.int64) - 1)[keys]


def combinations(major: np.ndarray, minor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row with each distinct combination, in sorted order, and each row's combination."""
    order = np.lexsort((minor, major))
    begins = changes(major[order], minor[order])
    combination = np.empty(len(order), np.int64)
    combination[order] = np.cumsum(begins) - 1
    return order[begins], combination
