"""The one reader from point layers to tracks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsExpression,
    QgsExpressionContext,
    QgsFeatureRequest,
    QgsField,
    QgsProcessingFeatureSource,
)

from ...core.assembly import Rows, Tally, assemble
from ...core.columns import Coder, Measurements
from ...core.times import Times
from ...core.tracks import Tracks
from .clock import Clock
from .projection import Projection
from .values import batch_of


@dataclass(frozen=True)
class TrackLayer:
    """Tracks, and all it takes to write results that match the layer they came from."""

    tracks: Tracks
    tally: Tally
    projection: Projection
    clock: Clock
    id_field: QgsField | None
    scene_field: QgsField | None
    focus: np.ndarray | None
    """For each object, whether any of its rows matches the expression; None without one."""
    source: dict[str, Any]
    """For `Header.source`: layer_id, layer_name, id_field, time_field, scene_field, z_field,
    use_z, time_unit, time_format and numeric_time."""

    @property
    def crs(self) -> QgsCoordinateReferenceSystem:
        return self.projection.crs

    def to_map(self, ground: np.ndarray) -> np.ndarray:
        """(n, 2) coordinates in the layer's CRS."""
        return self.projection.to_map(ground)


def read_features(
    features: Any,
    source: dict[str, Any],
    context_fields: Sequence[str],
    text_fields: Sequence[str],
    focus: str,
) -> TrackLayer:
    fields = features.fields()
    rows = list(
        features.getFeatures(
            QgsFeatureRequest(), QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        )
    )

    def gather(gatherer: Any, name: str) -> Any:
        gatherer.add(batch_of([row[name] if name else 1 for row in rows]))
        return gatherer.finish()

    points = [row.geometry().vertexAt(0) for row in rows]
    projection = Projection(features.sourceCrs(), QgsCoordinateTransformContext())
    xy = projection.from_map(np.array([(p.x(), p.y()) for p in points]).reshape(-1, 2))
    times = Times(source["time_unit"])
    heights = np.array([p.z() for p in points]) if source["use_z"] else None
    expression, scope, matches = QgsExpression(focus), QgsExpressionContext(), []
    for row in rows if focus else []:
        scope.setFeature(row)
        matches.append(bool(expression.evaluate(scope)))
    built = assemble(
        Rows(
            gather(Coder(), source["id_field"]),
            gather(times, source["time_field"]),
            xy[:, 0],
            xy[:, 1],
            projection.space,
            gather(Coder(), source["scene_field"]) if source["scene_field"] else None,
            gather(Measurements(), source["z_field"]) if source["z_field"] else heights,
            {
                name: gather(Measurements(name in text_fields), name)
                for name in [*context_fields, *text_fields]
            },
            np.array(matches) if focus else None,
        )
    )
    id_field, scene_field = (
        fields.field(source[key]) if source[key] else None for key in ("id_field", "scene_field")
    )
    return TrackLayer(
        built.tracks,
        built.tally,
        projection,
        Clock(times.numeric, source["time_unit"]),
        id_field,
        scene_field,
        built.focus,
        {**source, "numeric_time": times.numeric},
    )
