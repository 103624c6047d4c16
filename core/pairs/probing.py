"""Looks at some pairs at any times, to test an event at the pair's own scale."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Callable

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import length
from .approach import closest_approaches
from .motion import Motion
from .spans import Spans

_SLACK_S = 0.001
_LEGS = 8
_GROWTH = 1.25
_BATCH_STEPS = 200_000


def even_times(start_us: np.ndarray, end_us: np.ndarray, parts: int) -> np.ndarray:
    """(parts + 1, n): the times that cut each period evenly."""
    return start_us + (end_us - start_us) * np.arange(parts + 1, dtype=np.int64)[:, None] // parts


@dataclass(frozen=True)
class PairPaths:
    """Methods take a time for each pair. Lengths are straight lines, vectors (dimensions, n)."""

    motion: Motion
    k: np.ndarray
    """Paths of the motion."""
    l: np.ndarray

    @classmethod
    def at(cls, motion: Motion, k: np.ndarray, l: np.ndarray, time_us: np.ndarray) -> PairPaths:
        """Of objects k and l, the gap-free paths that hold these times."""
        return cls(motion, motion.paths.path_of(k, time_us), motion.paths.path_of(l, time_us))

    def __len__(self) -> int:
        return len(self.k)

    def __getitem__(self, which: np.ndarray) -> PairPaths:
        return PairPaths(self.motion, self.k[which], self.l[which])

    @cached_property
    def spans(self) -> Spans:
        """All the time that each two share."""
        return Spans.shared(self.motion.paths, self.k, self.l)

    @cached_property
    def pace_m_s(self) -> np.ndarray:
        """The faster one's."""
        return self.motion.pace_m_s[self.motion.paths.owner[np.array([self.k, self.l])]].max(axis=0)

    @property
    def still_speeds(self) -> np.ndarray:
        """Of k and of l."""
        return self.motion.own_still_m_s[self.motion.paths.owner[np.array([self.k, self.l])]]

    @property
    def slack(self) -> np.ndarray:
        """A length too small to matter, which gives a scale to objects that touch."""
        return self.pace_m_s * _SLACK_S + self.motion.rounding_m

    def line(self, time_us: np.ndarray) -> np.ndarray:
        """From k to l."""
        return self.motion.paths.at(self.l, time_us) - self.motion.paths.at(self.k, time_us)

    def distance(self, time_us: np.ndarray) -> np.ndarray:
        return length(self.line(time_us))

    def moves(self, start_us: np.ndarray, end_us: np.ndarray) -> np.ndarray:
        """(2, dimensions, n): of k and of l."""
        at = self.motion.paths.at
        return np.array([at(paths, end_us) - at(paths, start_us) for paths in (self.k, self.l)])

    def legs(
        self, start_us: np.ndarray, end_us: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The middle and the `moves` of each eighth of the periods: a path without its jitter."""
        times_us = even_times(start_us, end_us, _LEGS)
        for early_us, late_us in zip(times_us, times_us[1:]):
            yield (early_us + late_us) // 2, self.moves(early_us, late_us)

    def shared(self, start_us: np.ndarray, end_us: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The periods, cut to the time for which both have a position."""
        return np.maximum(start_us, self.spans.start_us), np.minimum(end_us, self.spans.end_us)

    def search(
        self,
        from_us: np.ndarray,
        way: int,
        scale: np.ndarray,
        found: Callable[[np.ndarray, np.ndarray], np.ndarray],
        most_us: np.ndarray | float = np.inf,
    ) -> np.ndarray:
        """A time after (`way` 1) or before (-1) at which `found(which, time_us)` first holds.

        It is the last time that the two share, or `most_us` away, if there is none. The steps grow
        from the time that the pair takes to cover the length `scale`, so fixes play no part.
        """
        room_us = self.spans.end_us - from_us if way > 0 else from_us - self.spans.start_us
        room_us = np.minimum(room_us, np.minimum(most_us, 2**62).astype(np.int64))
        away_us = np.maximum(scale / 2 / np.maximum(self.pace_m_s, 1e-9) * SECOND_US, 1)
        time_us, pending = from_us.copy(), np.arange(len(self))
        while len(pending):
            away = np.minimum(away_us[pending].clip(0, 2**62).astype(np.int64), room_us[pending])
            time_us[pending] = from_us[pending] + way * away
            pending = pending[(away < room_us[pending]) & ~found(pending, time_us[pending])]
            away_us[pending] *= _GROWTH
        return time_us

    def closest_us(self, start_us: np.ndarray, end_us: np.ndarray) -> np.ndarray:
        """The closest approach in the steps that touch each period, which must not be empty."""
        paths = self.motion.paths
        spans = Spans(self.k, self.l, start_us, end_us).in_whole_steps(paths)
        found = [np.empty(0, np.int64)]
        for batch in spans.batches(spans.sizes(paths), _BATCH_STEPS):
            moments = spans[batch].moments(paths)
            squares, shares = closest_approaches(moments)
            closest = ragged.first_minima(np.append(squares, np.inf), moments.offsets)
            found.append(moments.time_within(closest, shares[closest]))
        return np.concatenate(found)
