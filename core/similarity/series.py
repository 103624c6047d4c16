"""One variable's values along every trajectory."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import ragged


@dataclass(frozen=True)
class Series:
    """Trajectory i has the rows `offsets[i]:offsets[i + 1]`, and none if it lacks the variable."""

    values: np.ndarray
    """(points, axes), all finite."""
    offsets: np.ndarray
    nominal: bool = False
    """The values are codes, and any two that differ are 1 apart."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets).astype(np.int64)

    @cached_property
    def firsts(self) -> np.ndarray:
        """(trajectories, axes): each one's first value, NaN where it has none."""
        firsts = np.full((len(self), self.values.shape[1]), np.nan)
        firsts[self.lengths > 0] = self.values[self.offsets[:-1][self.lengths > 0]]
        return firsts

    def reach(self, origins: np.ndarray) -> np.ndarray:
        """Each trajectory's largest squared distance from its origin, or from a common one."""
        origins = np.broadcast_to(origins, self.firsts.shape)
        away = self.values - np.repeat(origins, self.lengths, axis=0)
        reach = np.zeros(len(self))
        starts = self.offsets[:-1][self.lengths > 0]
        reach[self.lengths > 0] = np.maximum.reduceat(np.einsum("ij,ij->i", away, away), starts)
        return reach

    def take(self, trajectories: np.ndarray) -> Series:
        lengths = self.lengths[trajectories]
        rows = ragged.ranges(self.offsets[trajectories], lengths)
        return replace(self, values=self.values[rows], offsets=ragged.offsets_of(lengths))

    def thinned(self, most: int) -> Series:
        """At most `most` (2 or more) evenly spread values of each, with the first and last."""
        kept = np.minimum(self.lengths, most)
        rows = ragged.thinned(self.offsets[:-1], self.lengths, kept)
        return replace(self, values=self.values[rows], offsets=ragged.offsets_of(kept))
