"""One variable's values along every trajectory."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import kinematics, ragged
from ..space import Space
from .variables import Route

_FLAT_M = 25_000
"""So far from its origin, a level plane shortens distances by under 1 part in 100,000."""


@dataclass(frozen=True)
class Plane:
    """Level ground at the middle of a layer, where two axes do the work of three."""

    origin: np.ndarray
    axes: np.ndarray
    """(2, 3) east and north."""

    @classmethod
    def under(cls, positions: np.ndarray) -> Plane:
        sample = positions[:: len(positions) // 256 + 1]
        origin = sample[np.abs(sample - np.median(sample, axis=0)).sum(axis=1).argmin()]
        origins = np.tile(origin, (3, 1)).T
        return cls(origin, kinematics.east_north_up(Space.EARTH, np.eye(3), origins)[:2])

    def holds(self, series: Series) -> np.ndarray:
        """For each trajectory."""
        return kinematics.length((series.firsts - self.origin).T) + series.reach**0.5 < _FLAT_M


@dataclass(frozen=True)
class Series:
    """Trajectory i has the rows `offsets[i]:offsets[i + 1]`, and none if it lacks the variable."""

    values: np.ndarray
    """(points, axes), all finite."""
    offsets: np.ndarray
    nominal: bool = False
    """The values are codes, and any two that differ are 1 apart."""
    route: Route = Route.DTW
    plane: Plane | None = None
    """For positions on the Earth."""
    ticks: np.ndarray | None = None
    """Where stretches are compared: 2k for a value at fix k, 2k + 1 for one of the step after."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets).astype(np.int64)

    @cached_property
    def firsts(self) -> np.ndarray:
        """(trajectories, axes): each one's first value, NaN where it has none."""
        return self._each(self.values[self._starts])

    @cached_property
    def span(self) -> float:
        """The greatest difference along an axis."""
        return max(float(np.ptp(axis)) for axis in self.values.T) if len(self.values) else 0.0

    @cached_property
    def from_firsts(self) -> np.ndarray:
        """(axes, points) the values less their trajectory's first."""
        away = np.repeat(self.firsts.T, self.lengths, axis=1)
        return np.subtract(self.values.T, away, out=away)

    @cached_property
    def prepared(self) -> dict[object, np.ndarray]:
        """Where the warping keeps the values in the forms that it needs again and again."""
        return {}

    @cached_property
    def reach(self) -> np.ndarray:
        """Each trajectory's largest squared distance from its first value."""
        return self._largest_squares(self.from_firsts)

    def reach_from(self, origin: np.ndarray) -> np.ndarray:
        return self._largest_squares((self.values - origin).T)

    @property
    def sums(self) -> np.ndarray:
        """(trajectories, axes), NaN where one has no values."""
        return self._each(np.add.reduceat(self.values, self._starts))

    @property
    def means(self) -> np.ndarray:
        """As `sums`. As an offset from the first value, the mean of a constant is exact."""
        drift = self._each(np.add.reduceat(self.from_firsts, self._starts, axis=1).T)
        return self.firsts + drift / np.maximum(self.lengths, 1)[:, None]

    def take(self, trajectories: np.ndarray) -> Series:
        return self.runs(self.offsets[trajectories], self.lengths[trajectories])

    def runs(self, starts: np.ndarray, counts: np.ndarray) -> Series:
        """A series for each of these runs of rows."""
        return self._rows(ragged.ranges(starts, counts), counts)

    def thinned(self, most: int) -> Series:
        """At most `most` (2 or more) evenly spread values of each, with the first and last."""
        kept = np.minimum(self.lengths, most)
        return self._rows(ragged.thinned(self.offsets[:-1], self.lengths, kept), kept)

    def backwards(self) -> Series:
        rows = np.repeat(self.offsets[:-1] + self.offsets[1:] - 1, self.lengths)
        return self._rows(rows - np.arange(len(rows)), self.lengths)

    def single(self, values: np.ndarray) -> Series:
        """With just these (trajectories, axes) values, but for NaN."""
        has = ~np.isnan(values[:, 0])
        return replace(self, values=values[has], offsets=ragged.offsets_of(has), ticks=None)

    def _rows(self, rows: np.ndarray, counts: np.ndarray) -> Series:
        values, ticks = self.values.take(rows, axis=0), self.ticks
        ticks = None if ticks is None else ticks[rows]
        return replace(self, values=values, offsets=ragged.offsets_of(counts), ticks=ticks)

    @property
    def _starts(self) -> np.ndarray:
        return self.offsets[:-1][self.lengths > 0]

    def _each(self, present: np.ndarray) -> np.ndarray:
        values = np.full((len(self), *present.shape[1:]), np.nan)
        values[self.lengths > 0] = present
        return values

    def _largest_squares(self, vectors: np.ndarray) -> np.ndarray:
        squares = np.einsum("ij,ij->j", vectors, vectors)
        return np.nan_to_num(self._each(np.maximum.reduceat(squares, self._starts)))
