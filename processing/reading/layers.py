"""Finds the layer behind a parameter, and the file behind a layer."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingFeatureSourceDefinition,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ..run import Run

DELIMITED_TEXT, OGR = "delimitedtext", "ogr"


def input_layer(run: Run, name: str) -> QgsVectorLayer | None:
    """The whole layer, without the parameter's selection, filter or limit."""
    value = run.parameters.get(name)
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source.valueAsString(run.context.expressionContext())[0]
    # Processing would open a provider://address anew each time, and scan a text file again.
    for layer in run.context.temporaryLayerStore().mapLayers().values():
        if isinstance(value, str) and value == f"{layer.providerType()}://{layer.source()}":
            return layer
    return run.algorithm.parameterAsVectorLayer({name: value}, name, run.context)


def layer_name(layer: QgsVectorLayer) -> str:
    """QGIS 3.22 gives no name to a layer that it opens from an address."""
    file = LayerFile.of(layer)
    return layer.name() or (file.path.stem if file else "")


@dataclass(frozen=True)
class LayerFile:
    """A local file that one of QGIS's two file providers reads."""

    provider: str
    uri: str
    parts: dict[str, Any]
    """The parts of `uri` that are set."""
    driver: str
    encoding: str

    @property
    def path(self) -> Path:
        return Path(self.parts["path"])

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> LayerFile | None:
        provider, uri = layer.providerType(), layer.source()
        if provider not in (OGR, DELIMITED_TEXT):
            return None
        decoded = QgsProviderRegistry.instance().decodeUri(provider, uri)
        parts = {key: value for key, value in decoded.items() if value or value == 0}
        if "vsiPrefix" in parts or not Path(parts.get("path", "")).is_file():
            return None
        return cls(provider, uri, parts, layer.storageType(), layer.dataProvider().encoding())
