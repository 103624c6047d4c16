"""Where a parameter's data lives: in a file, in a layer of one, or in a database's table."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessing,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
)

from ...core.errors import InputError
from ..run import Run
from .formats import GEOPACKAGE, SQLITE, Format, format_of, with_suffix

_PROVIDER_PREFIX = re.compile(r"(?P<provider>[a-z]{3,}):(//)?(?P<address>.*)", re.DOTALL)
_LAYER_OPTION = re.compile(r"layername=([^|]+)", re.IGNORECASE)


@dataclass(frozen=True)
class FileDestination:
    path: Path
    layer: str = ""
    """Empty for the whole file."""

    @property
    def is_part(self) -> bool:
        """Whether writing here leaves the rest of the file as it is."""
        return False


@dataclass(frozen=True)
class LayerFileDestination(FileDestination):
    form: Format = GEOPACKAGE

    @property
    def is_part(self) -> bool:
        return bool(self.layer) and self.form.holds_layers

    @property
    def shares_file(self) -> bool:
        """Whether this is a layer or sheet beside which the file may have others."""
        return self.is_part or (bool(self.layer) and self.form.is_workbook)


@dataclass(frozen=True)
class TableDestination:
    provider: str
    uri: QgsDataSourceUri


Destination = Union[FileDestination, TableDestination]


def destination_value(run: Run, name: str) -> str:
    """Empty if the parameter is unset, which the batch dialog says with an empty definition."""
    value: Any = run.parameters.get(name)
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.valueAsString(run.context.expressionContext())[0]
    return str(value) if value else ""


def file_destination(run: Run, name: str) -> FileDestination | None:
    """None if the parameter is unset or temporary."""
    text = destination_value(run, name)
    if text in ("", QgsProcessing.TEMPORARY_OUTPUT):
        return None
    return FileDestination(Path(text).absolute())


def layer_destination(run: Run, name: str) -> LayerFileDestination | TableDestination | None:
    """None for a layer in memory."""
    text = destination_value(run, name)
    if text in ("", QgsProcessing.TEMPORARY_OUTPUT) or text.startswith("memory:"):
        return None
    prefixed = _PROVIDER_PREFIX.fullmatch(text)
    if not prefixed:
        return _layer_file(name, text)
    provider, uri = prefixed["provider"], QgsDataSourceUri(prefixed["address"])
    if provider == "ogr":
        return _layer_file(name, uri.database() or prefixed["address"], uri.table(), part=True)
    if not uri.table():
        raise InputError("{name} names no table.", name=name)
    if provider == "spatialite":
        return LayerFileDestination(Path(uri.database()).absolute(), uri.table(), SQLITE)
    provider = provider.replace("postgis", "postgres")
    if provider == "postgres" and not uri.schema():
        uri.setSchema("public")
    return TableDestination(provider, uri)


def _layer_file(
    name: str, address: str, layer: str = "", part: bool = False
) -> LayerFileDestination:
    """With `part`, a package keeps its other layers even if no layer is named."""
    file, bar, options = address.partition("|")
    if bar:
        named = _LAYER_OPTION.fullmatch(options)
        if not named:
            raise InputError(
                'In {name}, only layername=… may follow the file, not "{options}".',
                name=name,
                options=options,
            )
        layer = named[1]
    path = with_suffix(Path(file).absolute())
    form = format_of(path, name)
    if part and form.holds_layers:
        layer = layer or path.stem
    return LayerFileDestination(path, layer, form)
