"""A layer's attributes as they are now, for another thread to read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from qgis.core import QgsFeature, QgsFeatureRequest, QgsVectorLayer, QgsVectorLayerFeatureSource

from ...core.fixes.columns import objects
from ...core.progress import Progress, silent
from ...processing.results.stored import stored_text

_ROWS_PER_REPORT = 1024


class Snapshot:
    def __init__(self, layer: QgsVectorLayer) -> None:
        self._features = QgsVectorLayerFeatureSource(layer)
        self.fields, self._count = layer.fields(), max(layer.featureCount(), 1)

    def columns(
        self, names: Sequence[str], progress: Progress, fids: list[int] | None = None
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The features' ids, and the values of those fields that exist, as text."""
        indices = self._indices(names)
        ids: list[int] = []
        values: dict[str, list[str]] = {name: [] for name in indices}
        known: dict[str, str] = {}  # ids and headers repeat, and are kept once
        for feature in self._read(indices, progress, fids):
            ids.append(feature.id())
            for name, at in indices.items():
                text = stored_text(feature.attribute(at))
                values[name].append(known.setdefault(text, text))
        return np.array(ids, np.int64), {name: objects(values[name]) for name in indices}

    def values(
        self, names: Sequence[str], progress: Progress, fids: list[int] | None = None
    ) -> dict[int, dict[str, Any]]:
        """By feature id, the values of those fields that exist."""
        indices = self._indices(names)
        return {
            feature.id(): {name: feature.attribute(at) for name, at in indices.items()}
            for feature in self._read(indices, progress, fids)
        }

    def wkbs(self, progress: Progress) -> dict[int, bytes]:
        """By feature id, of those that have a shape."""
        features = self._reported(QgsFeatureRequest().setNoAttributes(), progress)
        return {
            each.id(): bytes(each.geometry().asWkb()) for each in features if each.hasGeometry()
        }

    def first_text(self, name: str) -> str:
        """Empty if no feature has a value."""
        indices = self._indices([name])
        features = self._read(indices, silent, None) if indices else ()
        return next(filter(None, (stored_text(each[indices[name]]) for each in features)), "")

    def _indices(self, names: Sequence[str]) -> dict[str, int]:
        return {name: at for name in names if (at := self.fields.lookupField(name)) >= 0}

    def _read(
        self, indices: dict[str, int], progress: Progress, fids: list[int] | None
    ) -> Iterator[QgsFeature]:
        request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)
        request.setSubsetOfAttributes(list(indices.values()))
        if fids is not None:
            request.setFilterFids(fids)
        return self._reported(request, progress)

    def _reported(self, request: QgsFeatureRequest, progress: Progress) -> Iterator[QgsFeature]:
        for done, feature in enumerate(self._features.getFeatures(request)):
            if done % _ROWS_PER_REPORT == 0:
                progress(min(done / self._count, 1))
            yield feature
