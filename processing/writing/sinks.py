"""Writes layers in memory and in databases, through QGIS."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsProcessingException,
    QgsProviderConnectionException,
    QgsProviderRegistry,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from ..run import Run
from .batches import Batch, Batches
from .places import TablePlace
from .table import DATE_TIME


def write_sink(
    run: Run, name: str, table: TablePlace | None, geometry: Any, batches: Batches
) -> str:
    """Returns the layer's id or address."""
    fields = QgsFields()
    for column in batches.first.columns:
        fields.append(column.field)
    try:
        sink, destination = run.algorithm.parameterAsSink(
            run.parameters, name, run.context, fields, geometry, batches.first.crs
        )
    except QgsProcessingException as error:
        # The message starts with the address, which may hold a password.
        raise OSError(_without_password(str(error), table)) from None
    if table is None:
        run.rollback.callback(run.context.temporaryLayerStore().removeMapLayer, destination)
    else:
        run.rollback.callback(_drop, run, table)
    try:
        for batch in batches:
            if not sink.addFeatures(_features(batch, fields), QgsFeatureSink.Flag.FastInsert):
                raise OSError(sink.lastError())
        if not sink.flushBuffer():
            raise OSError(sink.lastError())
    finally:
        del sink
    return destination


def _features(batch: Batch, fields: QgsFields) -> list[QgsFeature]:
    columns = [
        _date_times(values) if field.type() == DATE_TIME else values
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


def _date_times(texts: list[str]) -> list[QDateTime]:
    """Qt has no time without a zone, so one that the machine's clock skips is given in UTC."""
    parsed = {}
    for text in set(texts):
        value = QDateTime.fromString(text, Qt.DateFormat.ISODateWithMs)
        if value.toString(Qt.DateFormat.ISODateWithMs) != text:
            value = QDateTime.fromString(f"{text}Z", Qt.DateFormat.ISODateWithMs)
        parsed[text] = value
    return [parsed[text] for text in texts]


def _drop(run: Run, table: TablePlace) -> None:
    try:
        metadata = QgsProviderRegistry.instance().providerMetadata(table.provider)
        connection = metadata.createConnection(table.uri.uri(False), {})
        connection.dropVectorTable(table.uri.schema(), table.uri.table())
    except QgsProviderConnectionException:
        run.warn(
            "The table {table} is incomplete, and could not be removed.", table=table.uri.table()
        )


def _without_password(message: str, table: TablePlace | None) -> str:
    return message.replace(table.uri.password(), "…") if table and table.uri.password() else message
