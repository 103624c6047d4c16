"""Reads any layer through QGIS's feature iterator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from qgis.core import QgsFeature, QgsFeatureRequest, QgsField

from ...core.errors import InputError
from ...core.fixes.columns import objects
from ...core.progress import Progress
from ..field_types import DATE_TIME
from .batches import RowBatch, batch_of, coordinates
from .focus import Focus
from .points import Points
from .stored_text import StoredText

_BATCH_ROWS = 4096


def feature_batches(
    points: Points, fields: Sequence[QgsField], focus: Focus | None, progress: Progress
) -> Iterator[RowBatch]:
    stored = StoredText(points, fields, progress)
    iterator = points.features.getFeatures(_request(points, fields, focus))
    features: Iterator[QgsFeature] = iterator
    if points.filter and points.selection is not None:
        features = (feature for feature in features if feature.id() in points.selection)
    if points.limit >= 0:
        features = islice(features, points.limit)
    try:
        while rows := list(islice(features, _BATCH_ROWS)):
            columns = {
                field.name(): stored.column(rows, field)
                if stored.has(field)
                else _column(points, rows, field)
                for field in fields
            }
            wkbs = objects([row.geometry().asWkb().data() for row in rows])
            matches = np.array([focus.matches(row) for row in rows]) if focus else None
            yield RowBatch(coordinates(wkbs), columns, matches)
    finally:
        iterator.close()
    if not iterator.isValid():
        raise InputError("INPUT could not be read. See the message log for its provider's reason.")


def _column(points: Points, rows: list[QgsFeature], field: QgsField) -> np.ndarray:
    index = points.fields.indexOf(field.name())
    column = batch_of([row.attribute(index) for row in rows], field)
    if points.table and field.type() == DATE_TIME and points.is_stored(field):
        lost = {
            position: row[points.table.key]
            for position, row in enumerate(rows)
            if not column[position]
            and row.id() >= 0
            and index not in points.edits.get(row.id(), ())
        }
        if lost:
            column[list(lost)] = points.table.texts(field.name(), list(lost.values()))
    return column


def _request(points: Points, fields: Sequence[QgsField], focus: Focus | None) -> QgsFeatureRequest:
    request = QgsFeatureRequest().setExpressionContext(points.expression_context)
    if points.filter:
        request.setFilterExpression(points.filter)
    elif points.selection is not None:
        request.setFilterFids(list(points.selection))
    if not (focus and focus.needs_features):
        names = [field.name() for field in (*fields, *(focus.fields if focus else ()))]
        keys = [points.table.key] if points.table else []
        request.setSubsetOfAttributes(names + keys, points.fields)
    return request
