"""The bundled sample data, with the parameters that suit each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from qgis.core import QgsMarkerSymbol, QgsProject, QgsSingleSymbolRenderer, QgsVectorLayer

from ..core.language import tr
from .resources import RESOURCES


@dataclass(frozen=True)
class Sample:
    title: str
    file: str
    columns: dict[str, str]
    """How the delimited-text provider makes points of it."""
    parameters: dict[str, Any]
    """All but INPUT. Each algorithm ignores those that it does not have."""

    @property
    def uri(self) -> str:
        query = urlencode({"type": "csv", **self.columns}, safe=":")
        return f"{(RESOURCES / 'samples' / self.file).resolve().as_uri()}?{query}"

    def layer(self) -> QgsVectorLayer:
        options = QgsVectorLayer.LayerOptions()
        options.skipCrsValidation = True
        layer = QgsVectorLayer(self.uri, self.title, "delimitedtext", options)
        dot = {"color": "#8a939d", "outline_style": "no", "size": "0.8"}
        layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(dot)))
        return layer


SAMPLES = {
    "ships": Sample(
        tr("Ships in New York harbour"),
        "ships.csv",
        {"xField": "LON", "yField": "LAT", "crs": "EPSG:4326"},
        {"ID_FIELD": "VesselName", "TIME_FIELD": "BaseDateTime", "MAX_DISTANCE": 1000},
    ),
    "cyclones": Sample(
        tr("Tropical cyclones"),
        "cyclones.csv",
        {"xField": "lon", "yField": "lat", "crs": "EPSG:4326"},
        {"ID_FIELD": "track_id", "TIME_FIELD": "time", "INTERNAL_FIELDS": ["wind"]},
    ),
    "animals": Sample(
        tr("Simulated animals"),
        "animals.csv",
        {"xField": "lon", "yField": "lat", "crs": "EPSG:4326"},
        {"ID_FIELD": "animal", "TIME_FIELD": "time", "MAX_DISTANCE": 200},
    ),
    "crowd": Sample(
        tr("Simulated crowd"),
        "crowd.csv",
        {"xField": "x", "yField": "y"},
        {"ID_FIELD": "person", "TIME_FIELD": "t", "MAX_DISTANCE": 2},
    ),
    "traffic": Sample(
        tr("Five traffic situations"),
        "traffic.csv",
        {"xField": "x", "yField": "y"},
        {"ID_FIELD": "car", "TIME_FIELD": "t", "SCENE_FIELD": "situation"},
    ),
}


def load_samples(project: QgsProject) -> list[QgsVectorLayer]:
    """Add all samples but the paper's table, unless they are there. The ships come first."""
    loaded = {layer.source(): layer for layer in project.mapLayers().values()}
    layers: list[QgsVectorLayer] = []
    for name in "cyclones", "crowd", "animals", "ships":
        layer = SAMPLES[name].layer()
        layers.insert(0, loaded.get(layer.source()) or project.addMapLayer(layer))
    return layers
