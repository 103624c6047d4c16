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


@dataclass(frozen=True)
class Column:
    field: QgsField
    values: np.ndarray
    """None, NaN, NaT and the masked values of a `numpy.ma` array are written as NULL."""
    utc: bool = False
    """Whether date-times are in UTC, rather than without a zone."""

    def python_values(self, rows: slice) -> list[Any]:
        """The values as Python's own types, as NumPy's are refused. Date-times are ISO text."""
        values = self.values[rows]
        if values.dtype.kind == "M":
            nearest = values + np.timedelta64(500, "us")
            text = np.datetime_as_string(nearest, "ms", "UTC" if self.utc else "naive")
            return np.ma.array(text, mask=np.isnat(values)).tolist()
        if values.dtype.kind == "f" and np.isnan(values).any():
            values = np.ma.masked_where(np.isnan(values), values)
        elif values.dtype.kind == "O":
            return [v.item() if isinstance(v, np.generic) else v for v in values.tolist()]
        return values.tolist()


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

    def wkbs(self, rows: slice) -> list[bytes | None]:
        if self.shapes is None:
            return [None] * len(self.columns[0].values[rows])
        if isinstance(next(filter(None, self.shapes[rows]), b""), bytes):
            return [wkb or None for wkb in self.shapes[rows]]
        import shapely

        # Inside QGIS, shapely may run on QGIS's older GEOS, which refuses its default of 4.
        return shapely.to_wkb(self.shapes[rows], output_dimension=2, byte_order=1).tolist()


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
