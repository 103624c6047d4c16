"""The expression that picks the objects in focus."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from qgis.core import QgsExpression, QgsExpressionContext, QgsFeature, QgsFeatureRequest, QgsField

from ...core.errors import InputError
from ...core.fixes.numerals import text_of
from .points import Points

_PURE_FUNCTIONS = {"lower", "upper", "trim", "left", "right", "coalesce", "to_int", "to_string"}


class Focus:
    def __init__(self, text: str, points: Points) -> None:
        self._points = points
        self._context = QgsExpressionContext(points.expression_context)
        # QGIS's own rules then say what counts as true.
        self._expression = QgsExpression(f"NOT NOT (\n{text}\n)")
        as_given = QgsExpression(text)
        if as_given.hasParserError():
            raise InputError(
                "FOCUS is not a valid expression: {why}", why=as_given.parserErrorString().strip()
            )
        columns = set(as_given.referencedColumns())
        self.needs_features = bool(
            QgsFeatureRequest.ALL_ATTRIBUTES in columns
            or as_given.needsGeometry()
            or set(as_given.referencedFunctions()) - _PURE_FUNCTIONS
        )
        """Whether more than the values of `fields` may matter."""
        self.fields = [
            self._field(name) for name in sorted(columns - {QgsFeatureRequest.ALL_ATTRIBUTES})
        ]
        self._expression.prepare(self._context)

    def matches(self, feature: QgsFeature) -> bool:
        self._context.setFeature(feature)
        result = self._expression.evaluate(self._context)
        if self._expression.hasEvalError():
            raise InputError(
                "FOCUS could not be evaluated: {why}", why=self._expression.evalErrorString()
            )
        return result in (1, True)

    def matches_rows(self, columns: Mapping[str, np.ndarray], count: int) -> np.ndarray:
        """Evaluates each combination of values once."""
        rows = list(zip(*(columns[field.name()].tolist() for field in self.fields))) or [()] * count
        feature, answers = QgsFeature(self._points.fields), {}
        for values in set(rows):
            for field, value in zip(self.fields, values):
                feature[field.name()] = text_of(value)
            answers[values] = self.matches(feature)
        return np.fromiter(map(answers.__getitem__, rows), bool, count)

    def _field(self, name: str) -> QgsField:
        if self._points.fields.lookupField(name) < 0:
            raise InputError(
                'FOCUS uses the field "{name}", which INPUT lacks. Text goes in single quotes, as '
                "in \"team\" = 'home'.",
                name=name,
            )
        return self._points.field(name)
