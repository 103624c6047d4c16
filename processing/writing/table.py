"""A result as columns, before it becomes a layer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsField
from qgis.PyQt.QtCore import QMetaType, QVariant

_FIELD_TYPES = QMetaType.Type if Qgis.versionInt() >= 33800 else QVariant.Type  # noqa: QGS402
BOOLEAN, LONG, DOUBLE = _FIELD_TYPES.Bool, _FIELD_TYPES.LongLong, _FIELD_TYPES.Double
TEXT, DATE, DATE_TIME = (
    (_FIELD_TYPES.QString, _FIELD_TYPES.QDate, _FIELD_TYPES.QDateTime)
    if Qgis.versionInt() >= 33800
    else (_FIELD_TYPES.String, _FIELD_TYPES.Date, _FIELD_TYPES.DateTime)
)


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


def date_times(name: str, time_us: np.ndarray, utc: bool) -> Column:
    return Column(QgsField(name, DATE_TIME), time_us.view("datetime64[us]"), utc)


def like(source: QgsField | None, name: str, values: Any) -> Column:
    """Values of an input field, in its type but without its constraints; text if it is None."""
    if source is None:
        return texts(name, values)
    return Column(QgsField(name, source.type()), np.asarray(values, object))
