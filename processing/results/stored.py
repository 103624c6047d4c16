"""Reads a result's text fields back, whatever format it has been saved in since."""

from __future__ import annotations

import json
from typing import Any

from qgis.core import QgsExpression, QgsFeatureRequest, QgsVectorLayer

from ..reading.batches import plain


def stored_text(value: Any) -> str:
    """Empty for NULL. Saving edits to GeoJSON turns JSON text into objects; this turns it back."""
    if isinstance(value, (dict, list)):
        return json.dumps(value, ensure_ascii=False, default=lambda null: None)
    value = plain(value)
    return "" if value is None else str(value)


def first_text(layer: QgsVectorLayer, field: str) -> str:
    """The first value of a field that only some rows fill; empty if it or they are gone."""
    if layer.fields().lookupField(field) < 0:
        return ""
    filled = QgsExpression(f"{QgsExpression.quotedColumnRef(field)} IS NOT NULL")
    texts = (
        stored_text(feature[field]) for feature in layer.getFeatures(QgsFeatureRequest(filled))
    )
    return next(filter(None, texts), "")
