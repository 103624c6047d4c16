"""A file's own text for the fields that QGIS's providers distort.

The OGR provider of older versions drops offsets. The delimited-text provider turns date-times into
dates if one of them falls in the machine's daylight-saving gap, rounds to milliseconds and, in
newer versions, turns a column of 0 and 1 into booleans.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from qgis.core import QgsFeature, QgsFeatureRequest, QgsField, QgsVectorLayer

from ...core.fixes.columns import objects
from ...core.fixes.growing_array import GrowingArray
from ...core.fixes.numerals import text_of
from ...core.progress import Progress
from ..field_types import BOOLEAN, DATE_TIME, TEXT
from .batches import plain
from .gdal_errors import gdal_failures
from .layers import DELIMITED_TEXT, LayerFile
from .ogr_file import opened
from .points import Points
from .text_file import text_options, with_options

_BATCH_ROWS = 8192


def is_distorted(points: Points, field: QgsField) -> bool:
    if points.file is None or not points.is_stored(field):
        return False
    if points.file.provider == DELIMITED_TEXT:
        return not field.isNumeric() and field.type() != TEXT
    return field.type() == DATE_TIME


def as_read(points: Points, field: QgsField | None) -> QgsField | None:
    """The field with the type in which its values arrive."""
    if field is None or field.isNumeric() or field.type() == TEXT:
        return field
    is_boolean = field.type() == BOOLEAN and not is_distorted(points, field)
    return field if is_boolean else QgsField(field.name(), TEXT)


class StoredText:
    """Looks the text up by feature id. Unsaved values come from the features themselves."""

    def __init__(self, points: Points, fields: Sequence[QgsField], progress: Progress) -> None:
        self._points = points
        names = [field.name() for field in fields if is_distorted(points, field)]
        ids = GrowingArray(np.int64)
        texts = {name: GrowingArray("S1") for name in names}
        if names and points.file:
            read = _text_rows if points.file.provider == DELIMITED_TEXT else _ogr_rows
            with gdal_failures():
                rows = read(points.file, names)
                while batch := list(islice(rows, _BATCH_ROWS)):
                    progress(0)
                    batch_ids, *columns = zip(*batch)
                    ids.add(np.array(batch_ids, np.int64))
                    for name, column in zip(names, columns):
                        texts[name].add(np.array([text.encode() for text in column], "S"))
        self._ids = ids.take()
        self._order = np.argsort(self._ids, kind="stable")
        self._texts = {name: column.take() for name, column in texts.items() if len(self._ids)}

    def has(self, field: QgsField) -> bool:
        return field.name() in self._texts

    def column(self, features: Sequence[QgsFeature], field: QgsField) -> np.ndarray:
        ids = np.array([feature.id() for feature in features], np.int64)
        rows = self._order.take(np.searchsorted(self._ids, ids, sorter=self._order), mode="clip")
        texts = self._texts[field.name()][rows]
        index, edits = self._points.fields.indexOf(field.name()), self._points.edits
        unsaved = self._ids[rows] != ids
        if edits:
            unsaved |= [index in edits.get(feature_id, ()) for feature_id in ids.tolist()]
        if not unsaved.any():
            return texts
        values = objects([text_of(text) for text in texts.tolist()])
        for row in np.flatnonzero(unsaved).tolist():
            values[row] = plain(features[row].attribute(index))
        return values


def _ogr_rows(file: LayerFile, names: list[str]) -> Iterator[tuple[Any, ...]]:
    _dataset, layer = opened(file)
    others = [field.GetName() for field in layer.schema if field.GetName() not in names]
    layer.SetIgnoredFields([*filter(str.isprintable, others), "OGR_GEOMETRY"])
    indexes = [layer.GetLayerDefn().GetFieldIndex(name) for name in names]
    for feature in layer if min(indexes) >= 0 else ():
        yield feature.GetFID(), *map(feature.GetFieldAsString, indexes)


def _text_rows(file: LayerFile, names: list[str]) -> Iterator[tuple[Any, ...]]:
    dropped = {"subset", "field", "xField", "yField", "wktField", "spatialIndex", "watchFile"}
    options = {key: value for key, value in text_options(file).items() if key not in dropped}
    uri = with_options(file, {**options, "detectTypes": "no", "geomType": "none"})
    table = QgsVectorLayer(uri, "", DELIMITED_TEXT)
    indexes = [table.fields().indexOf(name) for name in names]
    request = QgsFeatureRequest().setSubsetOfAttributes(indexes)
    for feature in table.getFeatures(request) if min(indexes) >= 0 else ():
        yield feature.id(), *(str(plain(feature.attribute(index)) or "") for index in indexes)
