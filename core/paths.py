"""Runs of timed fixes, and the positions between them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from . import ragged
from .tracks import Tracks


@dataclass(frozen=True)
class Paths:
    """Path i has the fixes `offsets[i]:offsets[i + 1]` and is linear between them."""

    owner: np.ndarray
    """The object of each path, in rising order."""
    offsets: np.ndarray
    time_us: np.ndarray
    points: np.ndarray
    """(dimensions, fixes): a row per coordinate, which is the faster layout for NumPy."""

    @classmethod
    def on_ground(cls, tracks: Tracks) -> Paths:
        """One path per object, gaps and all."""
        return cls(
            np.arange(len(tracks), dtype=np.int64), tracks.offsets, tracks.time_us, tracks.ground.T
        )

    def by_object(self, objects: int) -> Paths:
        """Each object's paths as one, gaps and all."""
        first_paths = np.searchsorted(self.owner, np.arange(objects + 1))
        return Paths(
            np.arange(objects, dtype=np.int64), self.offsets[first_paths], self.time_us, self.points
        )

    def part(self, first: int, stop: int) -> Paths:
        """Some paths in a row, without a copy."""
        fixes, offsets = (
            slice(self.offsets[first], self.offsets[stop]),
            self.offsets[first : stop + 1],
        )
        return Paths(
            self.owner[first:stop],
            offsets - fixes.start,
            self.time_us[fixes],
            self.points[:, fixes],
        )

    def __len__(self) -> int:
        return len(self.owner)

    @cached_property
    def start_us(self) -> np.ndarray:
        return self.time_us[self.offsets[:-1]]

    @cached_property
    def end_us(self) -> np.ndarray:
        return self.time_us[self.offsets[1:] - 1]

    def path_of(self, objects: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        """Each object's last path to start by the time, or else its first."""
        offsets = np.searchsorted(self.owner, np.arange(self.owner[-1] + 2))
        return replace(self, offsets=offsets, time_us=self.start_us).fix_before(objects, time_us)

    def grid(self, origin_us: np.ndarray, step_us: int) -> tuple[np.ndarray, np.ndarray]:
        """For each path, the first whole step from its origin that it covers, and how many."""
        first = -((origin_us - self.start_us) // step_us)
        return first, (self.end_us - origin_us) // step_us - first + 1

    def fix_before(self, paths: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        """Each path's last fix at or before the time, or else its first."""
        fix, last = self.offsets[paths], self.offsets[paths + 1] - 1
        first_us, asked_us = self.time_us[fix], np.broadcast_to(time_us, fix.shape)
        # Most clocks are regular, so the fix is usually where an even rate puts it.
        share = (asked_us - first_us + 0.5) / np.maximum(self.time_us[last] - first_us, 1)
        found = fix + (share.clip(0, 1) * (last - fix)).astype(np.int64)
        early = (found < last) & (self.time_us[np.minimum(found + 1, last)] <= asked_us)
        missed = np.flatnonzero(early | (self.time_us[found] > asked_us))
        fix, last, asked_us = fix[missed], last[missed], asked_us[missed]
        for bit in reversed(range(int((last - fix).max(initial=0)).bit_length())):
            later = np.minimum(fix + (1 << bit), last)
            fix = np.where(self.time_us[later] <= asked_us, later, fix)
        found[missed] = fix
        return found

    def fix_after(self, paths: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        """Each path's first fix at or after the time, or else its last."""
        fix = self.fix_before(paths, time_us)
        return np.minimum(fix + (self.time_us[fix] < time_us), self.offsets[paths + 1] - 1)

    def after_fix(self, fixes: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        """(dimensions, n) positions at times that lie from each fix up to the next."""
        fix_us = self.time_us[fixes]
        elapsed_us = time_us - fix_us
        following = fixes + (elapsed_us > 0)
        share = elapsed_us / np.maximum(self.time_us[following] - fix_us, 1)
        positions = np.empty((len(self.points), len(fixes)))
        for position, coordinate in zip(positions, self.points):
            position[:] = coordinate[fixes]
            position += share * (coordinate[following] - position)
        return positions

    def at(self, paths: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        """(dimensions, n) positions at times that the paths cover."""
        return self.after_fix(self.fix_before(paths, time_us), time_us)

    def pieces(
        self, paths: np.ndarray, start_us: np.ndarray, end_us: np.ndarray, most_points: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """(n, dimensions) points and offsets of each path between two times, thinned evenly."""
        first, last = self.fix_before(paths, start_us), self.fix_after(paths, end_us)
        counts = last - first + 1
        kept = np.clip(counts, 2, most_points)
        offsets = ragged.offsets_of(kept)
        points = self.points[:, ragged.thinned(first, counts, kept)]
        points[:, offsets[:-1]] = self.after_fix(first, start_us)
        points[:, offsets[1:] - 1] = self.at(paths, end_us)
        return points.T, offsets
