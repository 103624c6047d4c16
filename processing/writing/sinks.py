"""Gives a result's rows to QGIS, for layers in memory and in databases."""

from __future__ import annotations

from functools import cache
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsMemoryProviderUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from ..field_types import DATE_TIME
from .batches import Batches, FeatureBatch


def memory_layer(name: str, geometry: Any, batches: Batches) -> QgsVectorLayer:
    crs = batches.first.crs
    layer = QgsMemoryProviderUtils.createMemoryLayer(name, batches.first.fields(), geometry, crs)
    layer.setCrs(crs)  # QGIS 3.22 would turn no CRS into WGS 84
    fill(layer.dataProvider(), batches)
    return layer


def fill(sink: QgsFeatureSink, batches: Batches) -> None:
    fields = batches.first.fields()
    for batch in batches:
        added = sink.addFeatures(_features(batch, fields), QgsFeatureSink.Flag.FastInsert)
        if not (added[0] if isinstance(added, tuple) else added):  # a provider returns them too
            raise OSError(sink.lastError())
    if not sink.flushBuffer():
        raise OSError(sink.lastError())


def _features(batch: FeatureBatch, fields: QgsFields) -> list[QgsFeature]:
    date_time = cache(_date_time)
    columns = [
        map(date_time, values) if field.type() == DATE_TIME else values
        for field, values in zip(fields, batch.columns)
    ]
    features, geometry = [], QgsGeometry()
    for values, wkb in zip(map(list, zip(*columns)), batch.wkbs):
        feature = QgsFeature(fields)
        feature.setAttributes(values)
        if wkb:
            geometry.fromWkb(wkb)
            feature.setGeometry(geometry)
        features.append(feature)
    return features


def _date_time(text: str | None) -> QDateTime | None:
    """Qt has no time without a zone, so one that the machine's clock skips is given in UTC."""
    if text is None:
        return None
    value = QDateTime.fromString(text, Qt.DateFormat.ISODateWithMs)
    if value.isValid() and value.time().hour() == int(text[11:13]):
        return value
    return QDateTime.fromString(f"{text}Z", Qt.DateFormat.ISODateWithMs)
