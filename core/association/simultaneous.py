"""Simultaneous fixes: two that are each other's nearest in time. Nothing is interpolated."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import ragged
from ..kinematics import length
from ..pairs.candidates import candidate_spans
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
) -> tuple[np.ndarray, np.ndarray]:
    """Objects k and l, among which are all that have simultaneous fixes within reach.

    Those fixes may lie beside a gap, or just outside the other's record. So paths run on through
    gaps here, and wait at both ends for their object's `tolerance_us`. The search encloses whole
    steps, and so each path's nearest fix at any time.
    """
    ends = np.column_stack([whole.offsets[:-1], whole.offsets[1:] - 1]).ravel()
    repeats = 1 + np.bincount(ends, minlength=len(whole.time_us))
    offsets = ragged.offsets_of(np.diff(whole.offsets) + 2)
    time_us, wait_us = np.repeat(whole.time_us, repeats), tolerance_us.astype(np.int64) + 1
    time_us[offsets[:-1]] -= wait_us
    time_us[offsets[1:] - 1] += wait_us
    waiting = Paths(whole.owner, offsets, time_us, np.repeat(whole.points, repeats, axis=1))
    spans = candidate_spans(waiting, pairs.tracks.scene, pairs.focus, pairs.reach, progress)
    first = spans[ragged.changes(spans.k, spans.l)]
    return first.k, first.l


def _mutually_nearest(
    a_us: np.ndarray, b_us: np.ndarray, tolerance_us: float
) -> tuple[np.ndarray, np.ndarray]:
    if len(a_us) > len(b_us):
        return _mutually_nearest(b_us, a_us, tolerance_us)[::-1]
    b = _nearest(b_us, a_us)
    a = np.flatnonzero(abs(b_us[b] - a_us) <= tolerance_us)
    a = a[_nearest(a_us, b_us[b[a]]) == a]
    return a, b[a]


def _nearest(time_us: np.ndarray, wanted_us: np.ndarray) -> np.ndarray:
    """Of two that are equally near, the earlier."""
    later = np.searchsorted(time_us[1:-1], wanted_us) + 1
    return later - (wanted_us - time_us[later - 1] <= time_us[later] - wanted_us)
