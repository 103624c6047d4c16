"""Writes layers in memory and in databases, through QGIS."""

from __future__ import annotations

from functools import cache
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

from ...core.errors import InputError
from ..field_types import DATE_TIME
from ..run import Run
from .batches import Batches, FeatureBatch
from .destinations import TableDestination


def write_sink(
    run: Run, name: str, table: TableDestination | None, geometry: Any, batches: Batches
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
        raise _failure(name, str(error), table) from None
    if table is None:
        store = run.context.temporaryLayerStore()
        run.rollback.callback(store.removeMapLayer, destination)
        if scratch := store.mapLayer(destination):
            scratch.setCrs(batches.first.crs)  # QGIS 3.22 would turn no CRS into WGS 84
    else:
        run.rollback.callback(_drop, run, table)
    try:
        for batch in batches:
            if not sink.addFeatures(_features(batch, fields), QgsFeatureSink.Flag.FastInsert):
                raise _failure(name, sink.lastError(), table)
        if not sink.flushBuffer():
            raise _failure(name, sink.lastError(), table)
    finally:
        del sink
    return destination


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


def _drop(run: Run, table: TableDestination) -> None:
    try:
        metadata = QgsProviderRegistry.instance().providerMetadata(table.provider)
        connection = metadata.createConnection(table.uri.uri(False), {})
        connection.dropVectorTable(table.uri.schema(), table.uri.table())
    except QgsProviderConnectionException:
        run.warn(
            "The table {table} is incomplete, and could not be removed.", table=table.uri.table()
        )


def _failure(name: str, why: str, table: TableDestination | None) -> InputError:
    """QGIS's reason may quote the address, with its password."""
    password = table.uri.password() if table else ""
    why = why.replace(password, "…") if password else why
    return InputError("{name} could not be written: {why}", name=name, why=why)
