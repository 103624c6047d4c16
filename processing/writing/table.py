"""A result as columns, before it becomes a layer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsField, QgsFields

from ...core.tables import Columns
from ..field_types import BOOLEAN, DATE_TIME, DOUBLE, LONG, TEXT
from ..reading.track_layer import TrackLayer

_CLOCK_DIGITS = {
    11: 36_000_000, 12: 3_600_000, 14: 600_000, 15: 60_000, 17: 10_000, 18: 1000,
    20: 100, 21: 10, 22: 1,
}  # fmt: skip
"""The milliseconds that each position in `2024-01-31T23:59:59.999` counts."""


@dataclass(frozen=True)
class Column:
    field: QgsField
    values: np.ndarray
    """None, NaN, NaT and the masked values of a `numpy.ma` array are written as NULL."""
    utc: bool = False
    """Whether date-times are in UTC, rather than without a zone."""

    def may_have_nulls(self) -> bool:
        values = self.values
        return values.dtype.kind == "O" or np.ma.is_masked(values) or bool(np.any(values != values))

    def python_values(self) -> list[Any]:
        """The values as Python's own types, as NumPy's are refused. Date-times are ISO text."""
        values = self.values
        if values.dtype.kind == "M":
            return _iso_times(values, self.utc)
        if values.dtype.kind == "f" and self.may_have_nulls():
            values = np.ma.masked_where(np.isnan(values), values)
        found = values.tolist()
        if values.dtype.kind == "O" and not set(map(type, found)) <= {str, int, type(None)}:
            return [v.item() if isinstance(v, np.generic) else v for v in found]
        return found


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    shapes: np.ndarray | None = None
    """For each row a shapely geometry, or for each row ISO WKB as `bytes`. None for no shape."""
    crs: QgsCoordinateReferenceSystem = field(default_factory=QgsCoordinateReferenceSystem)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def fields(self) -> QgsFields:
        fields = QgsFields()
        for column in self.columns:
            fields.append(column.field)
        return fields

    def part(self, rows: slice) -> Table:
        columns = [Column(column.field, column.values[rows], column.utc) for column in self.columns]
        return Table(columns, None if self.shapes is None else self.shapes[rows], self.crs)

    def wkbs(self) -> list[bytes | None]:
        if self.shapes is None:
            return [None] * len(self)
        if _are_wkb(self.shapes):
            return [wkb or None for wkb in self.shapes]
        import shapely

        # Inside QGIS, shapely may run on QGIS's older GEOS, which refuses its default of 4.
        return shapely.to_wkb(self.shapes, output_dimension=2, byte_order=1).tolist()

    def envelopes(self) -> np.ndarray:
        """West, east, south and north of each row's shape; NaN without one."""
        import shapely
        from osgeo import ogr

        if self.shapes is not None and not _are_wkb(self.shapes):
            return shapely.bounds(self.shapes)[:, [0, 2, 1, 3]]
        envelopes = np.full((len(self), 4), np.nan)
        for row, wkb in enumerate(self.wkbs()):
            if wkb:
                envelopes[row] = ogr.CreateGeometryFromWkb(wkb).GetEnvelope()
        return envelopes


def _are_wkb(shapes: np.ndarray) -> bool:
    return isinstance(next((shape for shape in shapes if shape is not None), b""), bytes)


def _iso_times(times: np.ndarray, utc: bool) -> list[str | None]:
    """To the nearest millisecond. NumPy is slow at this, so it spells only the distinct dates."""
    missing = np.ma.filled(np.isnat(times), True)
    ms = (np.where(missing, 0, times.astype("datetime64[us]").view(np.int64)) + 500) // 1000
    days, of_day = np.divmod(ms, 86_400_000)
    days, day = np.unique(days, return_inverse=True)
    midnights = np.datetime_as_string(days.view("datetime64[D]"), "ms", "UTC" if utc else "naive")
    text = np.array(midnights.tolist(), str)[day]
    letters = text.view(np.uint32).reshape(len(text), text.itemsize // 4)
    if np.any(letters[:, 10:11] != ord("T")):  # a year outside 0 to 9999
        text = np.datetime_as_string(ms.view("datetime64[ms]"), "ms", "UTC" if utc else "naive")
    elif len(text):
        of_day = of_day.astype(np.uint32)
        for position, unit_ms in _CLOCK_DIGITS.items():
            digit = of_day // np.uint32(unit_ms)
            letters[:, position] += digit
            of_day -= digit * np.uint32(unit_ms)
    return np.ma.array(text, mask=missing).tolist() if missing.any() else text.tolist()


def integers(name: str, values: Any) -> Column:
    return Column(QgsField(name, LONG), np.asanyarray(values))


def reals(name: str, values: Any) -> Column:
    return Column(QgsField(name, DOUBLE), np.asarray(values, float))


def texts(name: str, values: Any) -> Column:
    return Column(QgsField(name, TEXT), np.asarray(values, object))


def typed(layer: TrackLayer, columns: Columns) -> list[Column]:
    """The core's columns with their fields. Values from the input keep their field's type."""
    types = {"b": BOOLEAN, "i": LONG, "u": LONG, "f": DOUBLE, "M": DATE_TIME, "O": TEXT, "U": TEXT}
    found = []
    for name, values in columns.items():
        source = layer.field_behind(name)
        kind = types[values.dtype.kind] if source is None else source.type()
        found.append(Column(QgsField(name, kind), values, layer.tracks.clock.zoned))
    return found
