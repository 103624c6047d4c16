"""QGIS expressions, evaluated for each row."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from qgis.core import QgsExpression, QgsExpressionContext, QgsFeature, QgsFeatureRequest, QgsField

from ...core.errors import InputError
from ...core.fixes.columns import objects
from ...core.fixes.numerals import quantities, text_of
from ..field_types import TEXT
from .batches import plain
from .points import Points

_PURE_FUNCTIONS = {
    *("lower", "upper", "trim", "left", "right", "substr", "concat", "coalesce", "if", "length"),
    *("to_int", "to_real", "to_string", "abs", "floor", "ceil", "round", "regexp_match"),
    *("to_date", "to_datetime", "format_date", "year", "month", "week", "day", "hour"),
}


class Expression:
    def __init__(
        self, parameter: str, text: str, points: Points, is_condition: bool, untyped: bool = False
    ) -> None:
        """In an `untyped` file, text that spells numbers is numbers, and a blank is NULL."""
        self._untyped = untyped
        self._numeric: set[str] = set()
        self._parameter = parameter
        self._points = points
        self.is_condition = is_condition
        self._context = QgsExpressionContext(points.expression_context)
        as_given = QgsExpression(text)
        # QGIS's own rules then say what counts as true.
        self._expression = QgsExpression(f"NOT NOT (\n{text}\n)") if is_condition else as_given
        if as_given.hasParserError():
            raise InputError(
                "{parameter} is not a valid expression: {why}",
                parameter=parameter,
                why=as_given.parserErrorString().strip(),
            )
        columns = set(as_given.referencedColumns())
        self.needs_geometry = as_given.needsGeometry()
        self.needs_features = bool(
            QgsFeatureRequest.ALL_ATTRIBUTES in columns
            or self.needs_geometry
            or set(as_given.referencedFunctions()) - _PURE_FUNCTIONS
        )
        """Whether more than the values of `fields` may matter."""
        self.fields = [
            self._field(name) for name in sorted(columns - {QgsFeatureRequest.ALL_ATTRIBUTES})
        ]
        self._expression.prepare(self._context)

    def of_features(self, features: list[QgsFeature]) -> np.ndarray:
        if self._untyped:
            features = [*map(QgsFeature, features)]
            for name in (field.name() for field in self.fields):
                values = self._typed(name, [plain(feature[name]) for feature in features])
                for feature, value in zip(features, values):
                    feature[name] = value
        return self._array([*map(self._value, features)])

    def of_columns(self, columns: Mapping[str, np.ndarray], count: int) -> np.ndarray:
        """Evaluates each combination of values once."""
        names = [field.name() for field in self.fields]
        rows = list(zip(*(self._typed(name, columns[name].tolist()) for name in names)))
        rows = rows or [()] * count
        feature, answers = QgsFeature(self._points.fields), {}
        indexes = [self._points.fields.indexOf(name) for name in names]
        for values in set(rows):
            for index, value in zip(indexes, values):
                feature.setAttribute(index, text_of(value))
            answers[values] = self._value(feature)
        return self._array([*map(answers.__getitem__, rows)])

    def _typed(self, name: str, values: list[Any]) -> list[Any]:
        if not self._untyped or self._points.field(name).type() != TEXT:
            return values
        distinct = list(set(values))
        texts = [text_of(value) or None for value in distinct]
        sizes = quantities(texts)
        # NA alone is a name, unless earlier rows had numbers.
        if sizes is None:
            self._numeric.discard(name)
        elif any(size is not None for size in sizes):
            self._numeric.add(name)
        typed = dict(zip(distinct, sizes if sizes and name in self._numeric else texts))
        return [typed[value] for value in values]

    def _array(self, values: list[Any]) -> np.ndarray:
        return np.array(values, bool) if self.is_condition else objects(values)

    def _value(self, feature: QgsFeature) -> Any:
        self._context.setFeature(feature)
        result = self._expression.evaluate(self._context)
        if self._expression.hasEvalError():
            raise InputError(
                "{parameter} could not be evaluated: {why}",
                parameter=self._parameter,
                why=self._expression.evalErrorString(),
            )
        return result in (1, True) if self.is_condition else plain(result)

    def _field(self, name: str) -> QgsField:
        if self._points.fields.lookupField(name) < 0:
            raise InputError(
                '{parameter} uses the field "{name}", which INPUT lacks. Text goes in single '
                "quotes, as in \"team\" = 'home'.",
                parameter=self._parameter,
                name=name,
            )
        return self._points.field(name)
