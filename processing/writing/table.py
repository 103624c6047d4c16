"""A result as columns, before it becomes a layer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsField
from qgis.PyQt.QtCore import QDateTime, QMetaType, Qt, QVariant

_FIELD_TYPES = QMetaType.Type if Qgis.versionInt() >= 33800 else QVariant.Type
LONG, DOUBLE = _FIELD_TYPES.LongLong, _FIELD_TYPES.Double
TEXT, DATE_TIME = (
    (_FIELD_TYPES.QString, _FIELD_TYPES.QDateTime)
    if Qgis.versionInt() >= 33800
    else (_FIELD_TYPES.String, _FIELD_TYPES.DateTime)
)


@dataclass(frozen=True)
class Column:
    field: QgsField
    values: np.ndarray
    """None, and NaN among floats, are written as NULL."""

    def python_values(self, rows: slice) -> list[Any]:
        """The values in the types that QGIS accepts; it refuses NumPy scalars."""
        values = self.values[rows]
        if values.dtype.kind == "M":
            milliseconds = (values.view(np.int64) + 500) // 1000
            return [
                QDateTime.fromMSecsSinceEpoch(ms, Qt.TimeSpec.UTC) for ms in milliseconds.tolist()
            ]
        if values.dtype.kind == "f" and np.isnan(values).any():
            values = np.where(np.isnan(values), None, values)  # type: ignore[call-overload]
        return values.tolist()


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    shapes: np.ndarray | None = None
    """A shapely geometry for each row."""
    crs: QgsCoordinateReferenceSystem = field(default_factory=QgsCoordinateReferenceSystem)

    def __len__(self) -> int:
        return len(self.columns[0].values)


def integers(name: str, values: Any) -> Column:
    return Column(QgsField(name, LONG), np.asarray(values))


def reals(name: str, values: Any) -> Column:
    return Column(QgsField(name, DOUBLE), np.asarray(values, float))


def texts(name: str, values: Any) -> Column:
    return Column(QgsField(name, TEXT), np.asarray(values, object))


def like(source: QgsField | None, name: str, values: Any) -> Column:
    """Values of an input field, in its type but without its constraints; text if it is None."""
    if source is None:
        return texts(name, values)
    return Column(QgsField(name, source.type()), np.asarray(values, object))
