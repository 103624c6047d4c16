"""Simultaneous fixes: two that are each other's nearest in time. Nothing is interpolated."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import ragged
from ..kinematics import length
from ..pairs.candidates import candidate_spans, count_simultaneous
from ..pairs.search import Pairs
from ..paths import Paths
from ..progress import Progress


class Simultaneous(NamedTuple):
    """The simultaneous fixes of one pair, in order of time."""

    k_us: np.ndarray
    l_us: np.ndarray
    k: np.ndarray
    """(dimensions, fixes) positions."""
    l: np.ndarray

    @classmethod
    def of(cls, whole: Paths, k: int, l: int, tolerance_us: float) -> Simultaneous:
        """`whole` has one path for each object."""
        own = [slice(whole.offsets[each], whole.offsets[each + 1]) for each in (k, l)]
        at_k, at_l = _mutually_nearest(whole.time_us[own[0]], whole.time_us[own[1]], tolerance_us)
        at_k, at_l = at_k + own[0].start, at_l + own[1].start
        positions = (whole.points.take(fixes, axis=1) for fixes in (at_k, at_l))
        return cls(whole.time_us[at_k], whole.time_us[at_l], *positions)

    @property
    def time_us(self) -> np.ndarray:
        return (self.k_us + self.l_us) // 2

    @property
    def apart(self) -> np.ndarray:
        """In a straight line."""
        return length(self.k - self.l)


def possible_partners(
    pairs: Pairs, whole: Paths, tolerance_us: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray, int]:
    """Objects k and l, among which are all that have simultaneous fixes within reach.

    Also how many pairs are tracked at one time. Such fixes may lie beside a gap, or just outside
    the other's record, so the paths run on through gaps and wait at both ends. They need not come
    within reach themselves: the search encloses whole steps, and so each path's nearest fix.
    """
    paths, scene = _waiting(whole, tolerance_us.astype(np.int64) + 1), pairs.tracks.scene
    spans = candidate_spans(paths, scene, pairs.focus, pairs.reach, progress)
    first = spans[ragged.changes(spans.k, spans.l)]
    return first.k, first.l, count_simultaneous(paths, scene, pairs.focus)


def _waiting(paths: Paths, wait_us: np.ndarray) -> Paths:
    """Each stands for so long before its start and after its end."""
    ends = np.append(paths.offsets[:-1], paths.offsets[1:] - 1)
    repeats = 1 + np.bincount(ends, minlength=len(paths.time_us))
    offsets = ragged.offsets_of(np.diff(paths.offsets) + 2)
    time_us = np.repeat(paths.time_us, repeats)
    time_us[offsets[:-1]] -= wait_us
    time_us[offsets[1:] - 1] += wait_us
    return Paths(paths.owner, offsets, time_us, np.repeat(paths.points, repeats, axis=1))


def _mutually_nearest(
    a_us: np.ndarray, b_us: np.ndarray, tolerance_us: float
) -> tuple[np.ndarray, np.ndarray]:
    if len(a_us) > len(b_us):
        return _mutually_nearest(b_us, a_us, tolerance_us)[::-1]
    a, b = _choosing_each_other(a_us, b_us, tolerance_us)
    if 2 * len(a) >= len(a_us):
        return a, b
    # Collars that alternate exactly need the one that starts first to take the later of a tie.
    nudged = _choosing_each_other(a_us + np.sign(b_us[0] - a_us[0]), b_us, tolerance_us + 1)
    return nudged if len(nudged[0]) > 2 * len(a) else (a, b)


def _choosing_each_other(
    a_us: np.ndarray, b_us: np.ndarray, tolerance_us: float
) -> tuple[np.ndarray, np.ndarray]:
    b = _nearest(b_us, a_us)
    a = np.flatnonzero(abs(b_us[b] - a_us) <= tolerance_us)
    a = a[_nearest(a_us, b_us[b[a]]) == a]
    return a, b[a]


def _nearest(time_us: np.ndarray, wanted_us: np.ndarray) -> np.ndarray:
    """Of two that are equally near, the earlier."""
    later = np.searchsorted(time_us[1:-1], wanted_us) + 1
    return later - (wanted_us - time_us[later - 1] <= time_us[later] - wanted_us)
