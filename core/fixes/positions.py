"""Columns of coordinates, and the values that stand for no position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

import numpy as np

from ..errors import InputError
from ..space import Space
from .growing_array import GrowingArray
from .numerals import Numerals

NO_DATA = (-999, -9999, -32768, -99999, -999999, 9999, 99999, 999999)
AIS_NO_LONGITUDE = 181
LARGEST = 1e15
_SAMPLE = 1000
_MOST_CODES = 10
"""More distinct values outside a CRS are no codes for "unknown", but signs of a wrong CRS."""


def refuse_degrees_as_plane(x: np.ndarray, y: np.ndarray) -> None:
    """A pitch or a stage has its origin close by, and a study area in degrees far away."""
    xy = np.stack([x[:: len(x) // _SAMPLE + 1], y[:: len(y) // _SAMPLE + 1]])
    xy = xy[:, np.isfinite(xy).all(axis=0)]
    if not xy.size:
        return
    low, middle, high = np.quantile(xy, [0.05, 0.5, 0.95], axis=1)
    span = np.max(high - low)
    is_degrees = np.all(abs(middle) <= [360, 90]) and abs(middle).min() > span
    if is_degrees and 0 < span < min(0.05 * np.hypot(*middle), 3):
        raise InputError(
            "Coordinates such as ({x:.10g}, {y:.10g}) look like longitudes and latitudes. If they "
            "are, set `crs` to EPSG:4326. If they lie on a plane, set `local`.",
            x=middle[0],
            y=middle[1],
        )


class Positions:
    """Parses batches of x and y into degrees on the Earth, NaN without a position."""

    def __init__(
        self,
        space: Space,
        crs: str,
        fields: tuple[str, str] = ("x", "y"),
        to_degrees: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        """`crs` is a name for messages. Without `to_degrees`, they are degrees already."""
        self.run_to_360 = False
        """Whether longitudes count from 0 to 360."""
        self._space = space
        self._crs = crs
        self._to_degrees = to_degrees
        self._in_degrees = space is Space.EARTH and to_degrees is None
        self._axes = [Numerals(field, self._in_degrees, lenient=True) for field in fields]
        self._x, self._y, self._suspect = (
            GrowingArray(float),
            GrowingArray(float),
            GrowingArray(bool),
        )
        self._given = self._outside = 0
        self._outside_values: set[float] = set()
        self._example = (0.0, 0.0)

    def add(
        self, x_batch: np.ndarray, y_batch: np.ndarray, negative: Sequence[np.ndarray] = ()
    ) -> np.ndarray:
        """Returns which rows have coordinates at all. `negative` marks the west and the south."""
        x, y = raw = self._axes[0].read(x_batch), self._axes[1].read(y_batch)
        for axis, marked in zip(raw, negative):
            axis[marked] = -abs(axis[marked])
        given = ~np.isnan(x + y)
        coded = np.isin(x, NO_DATA), np.isin(y, NO_DATA)
        valid = (abs(x) < LARGEST) & (abs(y) < LARGEST) & ~(coded[0] & (x == y) & (x <= -9999))
        self._suspect.add(coded[0] | coded[1] | ((x == 0) & (y == 0)))
        if self._to_degrees:
            rows = slice(None) if valid.all() else valid
            x, y = np.full((2, len(x)), np.nan)
            x[rows], y[rows] = self._to_degrees(np.column_stack(raw)[rows]).T
        if self._space is Space.EARTH:
            valid &= (abs(x) <= 360) & (abs(y) <= 90)
        outside = given & ~valid
        self._given += int(np.count_nonzero(given))
        if outside.any():
            self._count_outside(*(axis[outside] for axis in raw))
            x[outside] = np.nan
        self._x.add(x)
        self._y.add(y)
        return given

    def finish(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """x, y, and which are suspect: at (0, 0), or with one coordinate such as -9999."""
        for axis in self._axes:
            axis.refuse_unreadable(self._given)
        many = len(self._outside_values) > _MOST_CODES
        if self._outside > self._given * (0.01 if many else 0.5):
            raise self._wrong_crs()
        x = self._x.take()
        if self._in_degrees:
            coded = x == AIS_NO_LONGITUDE
            beyond = np.count_nonzero((x > 180) & ~coded)
            self.run_to_360 = bool(beyond and beyond > np.count_nonzero(x < 0))
            if not beyond:
                x[coded] = np.nan
        return x, self._y.take(), self._suspect.take()

    def _count_outside(self, x: np.ndarray, y: np.ndarray) -> None:
        self._outside += len(x)
        self._example = float(x[-1]), float(y[-1])
        # A code in one coordinate may stand beside a good value in the other.
        in_y = abs(y) > 90 if self._in_degrees else np.isin(y, NO_DATA) | (abs(y) >= LARGEST)
        self._outside_values.update(np.unique(np.where(in_y, y, x))[: _MOST_CODES + 1].tolist())
        if len(self._outside_values) > _MOST_CODES and self._outside > max(self._given / 2, 1000):
            raise self._wrong_crs()

    def _wrong_crs(self) -> InputError:
        return InputError(
            "{count:,} of {given:,} points, such as ({x:.10g}, {y:.10g}), lie outside the CRS, "
            "{crs}. Set `crs` to the one that the coordinates are really in, or `local` for a "
            "pitch, a stage or another plane. Check also that `x` and `y` are not swapped.",
            count=self._outside,
            given=self._given,
            x=self._example[0],
            y=self._example[1],
            crs=self._crs,
        )
