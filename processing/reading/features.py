"""Reads any layer through QGIS's feature iterator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from qgis.core import QgsFeature, QgsFeatureRequest, QgsField

from ...core.columns import objects
from ...core.errors import InputError
from ...core.progress import Progress
from .batches import Batch, batch_of, coordinates
from .focus import Focus
from .points import Points
from .stored_text import StoredText

_BATCH_ROWS = 4096


def feature_batches(
    points: Points, fields: Sequence[QgsField], focus: Focus | None, progress: Progress
) -> Iterator[Batch]:
    stored = StoredText(points, fields, progress)
    indexes = [points.fields.indexOf(field.name()) for field in fields]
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
                else batch_of([row.attribute(index) for row in rows], field)
                for field, index in zip(fields, indexes)
            }
            wkbs = objects([row.geometry().asWkb().data() for row in rows])
            matches = np.array([focus.matches(row) for row in rows]) if focus else None
            yield Batch(coordinates(wkbs), columns, matches)
    finally:
        iterator.close()
    if not iterator.isValid():
        raise InputError("INPUT could not be read. See the message log for its provider's reason.")


def _request(points: Points, fields: Sequence[QgsField], focus: Focus | None) -> QgsFeatureRequest:
    request = QgsFeatureRequest().setExpressionContext(points.expression_context)
    if points.filter:
        request.setFilterExpression(points.filter)
    elif points.selection is not None:
        request.setFilterFids(list(points.selection))
    if not (focus and focus.needs_features):
        needed = [*fields, *(focus.fields if focus else ())]
        request.setSubsetOfAttributes([field.name() for field in needed], points.fields)
    return request
