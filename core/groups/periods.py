"""Periods of two paths that may start and end between fixes, and how to cut and join them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..pairs.spans import Spans


@dataclass(frozen=True)
class Periods(Spans):
    distance: np.ndarray
    """How far apart the two usually are, once that is known."""
    travel: np.ndarray
    """How far they go together, once that is known."""

    def during(self, start_us: np.ndarray, end_us: np.ndarray) -> Periods:
        return replace(self, start_us=start_us, end_us=end_us)

    def lie_inside(self, others: Periods) -> np.ndarray:
        """Whether each touches neither end of the other."""
        return (self.start_us > others.start_us) & (self.end_us < others.end_us)

    def without(self, period: np.ndarray, holes: Periods) -> Periods:
        """What remains when each hole is cut from its period."""
        owner = np.append(np.arange(len(self), dtype=np.int64), period)
        start_us = np.append(self.start_us, holes.end_us)
        end_us = np.append(self.end_us, holes.start_us)
        rest = self[np.sort(owner)].during(
            start_us[np.lexsort((start_us, owner))], end_us[np.lexsort((end_us, owner))]
        )
        return rest[rest.duration_us > 0]

    def bridged(self, pair: np.ndarray, longest_us: np.ndarray) -> Periods:
        """Joined across brief lapses. `pair` is the same for periods that may be joined.

        A lapse is brief if it is within `longest_us` of either side, and at most half as long as
        both sides together.
        """
        if not len(self):
            return self
        order = np.lexsort((self.start_us, pair))
        own, longest_us = self[order], longest_us[order]
        lapse_us, duration_us = own.start_us[1:] - own.end_us[:-1], own.duration_us
        begins = ragged.changes(pair[order])
        begins[1:] |= lapse_us > np.maximum(longest_us[1:], longest_us[:-1])
        begins[1:] |= 2 * lapse_us > duration_us[1:] + duration_us[:-1]
        first = np.flatnonzero(begins)
        weighted = np.add.reduceat(own.distance * duration_us, first)
        return replace(
            own[first],
            end_us=own.end_us[np.roll(begins, -1)],
            distance=weighted / np.add.reduceat(duration_us, first),
            travel=np.add.reduceat(own.travel, first),
        )
