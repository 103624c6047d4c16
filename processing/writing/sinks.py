"""Gives a result's rows to QGIS, for layers in memory and in databases."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureSink,
    QgsGeometry,
    QgsMemoryProviderUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from ..field_types import DATE_TIME
from .batches import Batches


def memory_layer(name: str, geometry: Any, batches: Batches) -> QgsVectorLayer:
    crs = batches.first.crs
    layer = QgsMemoryProviderUtils.createMemoryLayer(name, batches.first.fields(), geometry, crs)
    layer.setCrs(crs)  # QGIS 3.22 would turn no CRS into WGS 84
    fill(layer.dataProvider(), batches)
    return layer


def fill(sink: QgsFeatureSink, batches: Batches) -> None:
    """One feature is filled again and again, as making one costs more than filling it."""
    feature, geometry = QgsFeature(batches.first.fields()), QgsGeometry()
    set_values, set_geometry, add = feature.setAttributes, feature.setGeometry, sink.addFeature
    date_time = lru_cache(2**17)(_date_time)
    for batch in batches:
        columns = [
            map(date_time, values) if column.field.type() == DATE_TIME else values
            for column, values in ((column, column.python_values()) for column in batch.columns)
        ]
        feature.clearGeometry()
        for values, wkb in zip(map(list, zip(*columns)), batch.wkbs()):
            set_values(values)
            if wkb:
                geometry.fromWkb(wkb)
                set_geometry(geometry)
            elif batch.shapes is not None:
                feature.clearGeometry()
            if not add(feature):
                raise OSError(sink.lastError())
    if not sink.flushBuffer():
        raise OSError(sink.lastError())


def _date_time(text: str | None) -> QDateTime | None:
    """Qt has no time without a zone, so one that the machine's clock skips is given in UTC."""
    if text is None:
        return None
    value = QDateTime.fromString(text, Qt.DateFormat.ISODateWithMs)
    if value.isValid() and value.time().hour() == int(text[11:13]):
        return value
    return QDateTime.fromString(f"{text}Z", Qt.DateFormat.ISODateWithMs)
