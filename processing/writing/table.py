"""A result as columns, before it becomes a layer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsField

from ...core.tables import Columns
from ..field_types import DATE_TIME, DOUBLE, LONG, TEXT
from ..reading.track_layer import TrackLayer


@dataclass(frozen=True)
class Column:
    field: QgsField
    values: np.ndarray
    """None, and NaN among floats, are written as NULL."""
    utc: bool = False
    """Whether date-times are in UTC, rather than without a zone."""

    def python_values(self, rows: slice) -> list[Any]:
        """The values as Python's own types, as NumPy's are refused. Date-times are ISO text."""
        values = self.values[rows]
        if values.dtype.kind == "M":
            nearest = values + np.timedelta64(500, "us")
            return np.datetime_as_string(nearest, "ms", "UTC" if self.utc else "naive").tolist()
        if values.dtype.kind == "f" and np.isnan(values).any():
            values = np.where(np.isnan(values), None, values)  # type: ignore[call-overload]
        elif values.dtype.kind == "O":
            return [v.item() if isinstance(v, np.generic) else v for v in values.tolist()]
        return values.tolist()


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    shapes: np.ndarray | None = None
    """A shapely geometry for each row."""
    crs: QgsCoordinateReferenceSystem = field(default_factory=QgsCoordinateReferenceSystem)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def wkbs(self, rows: slice) -> list[bytes | None]:
        if self.shapes is None:
            return [None] * len(self.columns[0].values[rows])
        import shapely

        # Inside QGIS, shapely may run on QGIS's older GEOS, which refuses its default of 4.
        return shapely.to_wkb(self.shapes[rows], output_dimension=2, byte_order=1).tolist()


def integers(name: str, values: Any) -> Column:
    return Column(QgsField(name, LONG), np.asarray(values))


def reals(name: str, values: Any) -> Column:
    return Column(QgsField(name, DOUBLE), np.asarray(values, float))


def texts(name: str, values: Any) -> Column:
    return Column(QgsField(name, TEXT), np.asarray(values, object))


def typed(layer: TrackLayer, columns: Columns) -> list[Column]:
    """The core's columns with their fields. Values from the input keep their field's type."""
    types = {"i": LONG, "f": DOUBLE, "M": DATE_TIME, "O": TEXT}
    found = []
    for name, values in columns.items():
        source = layer.field_behind(name)
        kind = types[values.dtype.kind] if source is None else source.type()
        found.append(Column(QgsField(name, kind), values, layer.tracks.clock.zoned))
    return found
