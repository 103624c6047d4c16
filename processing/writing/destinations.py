"""Where a parameter's data lives, so that no output overwrites an input or another output."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessing,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterDefinition,
    QgsProperty,
)

from ...core.errors import InputError
from ..reading.gdal_errors import gdal_failures
from ..reading.layers import LayerFile, input_layer
from ..reading.ogr_file import opened
from ..run import Run
from .formats import with_suffix

_PROVIDER_PREFIX = re.compile(r"(?P<provider>[a-z]{3,}):(//)?(?P<address>.*)", re.DOTALL)


@dataclass(frozen=True)
class FileDestination:
    path: Path
    layer: str = ""
    """Empty for the whole file."""

    def overlaps(self, other: object) -> bool:
        if not isinstance(other, FileDestination):
            return False
        if self.layer and other.layer and self.layer.casefold() != other.layer.casefold():
            return False
        if self.path.exists() and other.path.exists():
            return self.path.samefile(other.path)
        return self.path.resolve() == other.path.resolve()


@dataclass(frozen=True)
class TableDestination:
    provider: str
    uri: QgsDataSourceUri

    def overlaps(self, other: object) -> bool:
        """One server has many names, so the host does not count."""
        return isinstance(other, TableDestination) and self._names() == other._names()

    def _names(self) -> tuple[str, ...]:
        return self.uri.database(), self.uri.schema() or "public", self.uri.table()


def destination_value(run: Run, name: str) -> str:
    """Empty if the parameter is unset, which the batch dialog says with an empty definition."""
    value: Any = run.parameters.get(name)
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.valueAsString(run.context.expressionContext())[0]
    return str(value) if value else ""


def destination_text(run: Run, name: str) -> str:
    """Empty if the parameter is unset or temporary."""
    text = destination_value(run, name)
    return "" if text == QgsProcessing.TEMPORARY_OUTPUT else text


def layer_destination(run: Run, name: str) -> FileDestination | TableDestination | None:
    """None for a layer in memory."""
    text = destination_text(run, name)
    if not text or text.startswith("memory:"):
        return None
    prefixed = _PROVIDER_PREFIX.fullmatch(text)
    if not prefixed:
        file, _, layer = text.partition("|layername=")
        return FileDestination(with_suffix(Path(file).absolute()), layer)
    uri = QgsDataSourceUri(prefixed["address"])
    if prefixed["provider"] != "ogr":
        return TableDestination(prefixed["provider"].replace("postgis", "postgres"), uri)
    path = with_suffix(Path(uri.database() or prefixed["address"]).absolute())
    return FileDestination(path, uri.table() or path.stem)


def refuse_overlap(run: Run, name: str) -> None:
    place = _place(run, run.algorithm.parameterDefinition(name))
    if place is None:
        return
    for other in run.algorithm.parameterDefinitions():
        if other.name() != name and place.overlaps(_place(run, other)):
            raise InputError(
                "{name} would overwrite {other}. Choose another file or layer name.",
                name=name,
                other=other.name(),
            )


def _place(
    run: Run, parameter: QgsProcessingParameterDefinition
) -> FileDestination | TableDestination | None:
    name = parameter.name()
    if parameter.type() == "sink":
        return layer_destination(run, name)
    if parameter.isDestination() or parameter.type() == "file":
        text = destination_text(run, name)
        return FileDestination(Path(text)) if text else None
    if parameter.type() not in ("source", "vector") or run.parameters.get(name) in (None, ""):
        return None
    layer = input_layer(run, name)
    if layer is None:
        return None
    file = LayerFile.of(layer)
    if file:
        return FileDestination(file.path, file.parts.get("layerName") or _unnamed_layer(file))
    uri = QgsDataSourceUri(layer.source())
    if layer.providerType() == "spatialite":
        return FileDestination(Path(uri.database()), uri.table())
    return TableDestination(layer.providerType(), uri) if uri.table() else None


def _unnamed_layer(file: LayerFile) -> str:
    """The name of the layer that QGIS opens when it is given a bare path."""
    if file.driver not in ("GPKG", "SQLite"):
        return ""
    with gdal_failures():
        _dataset, layer = opened(file)
        return layer.GetName()
