"""Reads any layer through QGIS's feature iterator."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from qgis.core import QgsFeature, QgsFeatureRequest, QgsField, QgsGeometry, QgsPoint

from ...core import ragged
from ...core.errors import InputError
from ...core.fixes.columns import objects
from ...core.fixes.numerals import Numerals
from ...core.progress import Progress
from ..field_types import DATE_TIME
from .batches import RowBatch, batch_of, coordinates, no_geometry, vertices
from .points import Points
from .roles import FieldRoles
from .stored_text import StoredText

_BATCH_ROWS, _BATCH_LINES = 4096, 256


def feature_batches(points: Points, roles: FieldRoles, progress: Progress) -> Iterator[RowBatch]:
    stored = StoredText(points, roles.fields, progress)
    iterator = points.features.getFeatures(_request(points, roles))
    features: Iterator[QgsFeature] = iterator
    if points.filter and points.selection is not None:
        features = (feature for feature in features if feature.id() in points.selection)
    if points.limit >= 0:
        features = islice(features, points.limit)
    try:
        while rows := list(islice(features, _BATCH_LINES if points.is_lines else _BATCH_ROWS)):
            columns = {
                field.name(): stored.column(rows, field)
                if stored.has(field)
                else _column(points, rows, field)
                for field in roles.fields
            }
            batch = RowBatch(no_geometry(len(rows)), columns)
            if points.is_lines and roles.needs_geometry:
                yield _vertex_batch(rows, batch, roles)
                continue
            if roles.needs_geometry:
                wkbs = objects([row.geometry().asWkb().data() for row in rows])
                batch = replace(batch, xyzm=coordinates(wkbs))
            if roles.xy and _looks_at_geometry(roles):
                xy = (Numerals(f.name(), True, True).read(columns[f.name()]) for f in roles.xy)
                for row, x, y in zip(rows, *xy):
                    row.setGeometry(QgsGeometry(QgsPoint(x, y)))
            yield replace(batch, answers=_answers(rows, roles))
    finally:
        iterator.close()
    if not iterator.isValid():
        raise InputError("INPUT could not be read. See the message log for its provider's reason.")


def _vertex_batch(lines: list[QgsFeature], batch: RowBatch, roles: FieldRoles) -> RowBatch:
    """A row for each vertex, with its line's attributes."""
    parts = [vertices(line.geometry()) for line in lines]
    line = ragged.owners(ragged.offsets_of(np.array([*map(len, parts)], np.int64)))
    xyzm = np.concatenate(parts)
    if _looks_at_geometry(roles):
        fixes = [QgsFeature(lines[index]) for index in line.tolist()]
        for fix, position in zip(fixes, xyzm.tolist()):
            fix.setGeometry(QgsGeometry(QgsPoint(*position)))
        batch = replace(batch[line], answers=_answers(fixes, roles))
    else:
        batch = replace(batch, answers=_answers(lines, roles))[line]
    return replace(batch, xyzm=xyzm, lines=np.array([row.id() for row in lines], np.int64)[line])


def _looks_at_geometry(roles: FieldRoles) -> bool:
    return any(expression.needs_geometry for expression in roles.expressions.values())


def _answers(features: list[QgsFeature], roles: FieldRoles) -> dict[str, np.ndarray]:
    return {key: expression.of_features(features) for key, expression in roles.expressions.items()}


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


def _request(points: Points, roles: FieldRoles) -> QgsFeatureRequest:
    request = QgsFeatureRequest().setExpressionContext(points.expression_context)
    if points.filter:
        request.setFilterExpression(points.filter)
    elif points.selection is not None:
        request.setFilterFids(list(points.selection))
    expressions = roles.expressions.values()
    if not any(expression.needs_features for expression in expressions):
        used = [field for expression in expressions for field in expression.fields]
        names = [field.name() for field in (*roles.fields, *used)]
        keys = [points.table.key] if points.table else []
        request.setSubsetOfAttributes(names + keys, points.fields)
    return request
