"""What an output would overwrite: an input, another output, or a layer that is being edited."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingParameterDefinition,
    QgsProject,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsVirtualLayerDefinition,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QUrl

from ...core.errors import InputError
from ..reading.gdal_errors import GdalError, gdal_failures
from ..reading.layers import input_layer
from ..run import Run
from .destinations import (
    Destination,
    FileDestination,
    TableDestination,
    file_destination,
    layer_destination,
)

_SQL = re.compile(r"\s*(\(|select\b|with\b)", re.IGNORECASE)
_DRIVER_PREFIX = re.compile(r"^[A-Z]{3,}:", re.IGNORECASE)
_DEEPEST = 8
"""Layers may refer to each other in a ring."""


def refuse_overlap(run: Run, name: str, destination: Destination) -> None:
    for other in run.algorithm.parameterDefinitions():
        if other.name() != name and any(_overlap(destination, s) for s in _used_by(run, other)):
            raise InputError(
                "{name} would overwrite {parameter}. Choose another file or layer name.",
                name=name,
                parameter=other.name(),
            )


def layers_at(run: Run, destination: Destination) -> list[QgsVectorLayer]:
    """The project's layers whose data `destination` would replace."""
    return [
        layer
        for layer in _vector_layers(_project(run))
        if any(_overlap(destination, s) for s in _stored(layer, destination))
    ]


def refuse_edited(name: str, layers: list[QgsVectorLayer]) -> None:
    for layer in layers:
        if not sip.isdeleted(layer) and layer.isEditable():
            raise InputError(
                "{name} would replace the layer {layer}, which is being edited. Stop editing it, "
                "or choose another name.",
                name=name,
                layer=layer.name(),
            )


def _overlap(output: Destination, other: Destination) -> bool:
    if isinstance(output, FileDestination) and isinstance(other, FileDestination):
        if output.is_part and other.layer and not _names(other.layer, output.layer):
            return False
        if output.path.exists() and other.path.exists():
            return output.path.samefile(other.path)
        # Windows and macOS take names in any letter case.
        return str(output.path.resolve()).casefold() == str(other.path.resolve()).casefold()
    if isinstance(output, TableDestination) and isinstance(other, TableDestination):
        # One server has many names, so the host does not count. A service hides its database.
        ours, theirs = output.uri, other.uri
        if len({ours.database(), theirs.database()} - {""}) > 1:
            return False
        if _SQL.match(theirs.table()):
            return _names(theirs.table(), ours.table())
        return len({(uri.schema() or "public", uri.table()) for uri in (ours, theirs)}) == 1
    return False


def _names(layer_or_query: str, name: str) -> bool:
    if _SQL.match(layer_or_query):
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", layer_or_query, re.IGNORECASE))
    return layer_or_query.casefold() == name.casefold()


def _used_by(run: Run, parameter: QgsProcessingParameterDefinition) -> Iterator[Destination]:
    name, kind = parameter.name(), parameter.type()
    if kind == "sink":
        yield from filter(None, [layer_destination(run, name)])
    elif parameter.isDestination() or kind == "file":
        yield from filter(None, [file_destination(run, name)])
    elif kind in ("source", "vector") and run.parameters.get(name) not in (None, ""):
        yield from _behind_layer(input_layer(run, name), _project(run), 0)


def _project(run: Run) -> QgsProject:
    return run.context.project() or QgsProject.instance()


def _vector_layers(project: QgsProject) -> list[QgsVectorLayer]:
    return [layer for layer in project.mapLayers().values() if isinstance(layer, QgsVectorLayer)]


def _stored(layer: QgsVectorLayer, near: Destination) -> Iterator[Destination]:
    """As `_behind_layer`, but opening no file that has nothing to do with `near`."""
    provider, source = layer.providerType(), layer.source()
    path = QgsProviderRegistry.instance().decodeUri(provider, source).get("path")
    if not path or path.lower().endswith(".vrt") or _overlap(near, FileDestination(Path(path))):
        yield from _behind(provider, source, QgsProject.instance(), 0)


def _behind_layer(
    layer: QgsVectorLayer | None, project: QgsProject, depth: int
) -> Iterator[Destination]:
    """All that a layer reads."""
    if layer is not None and depth < _DEEPEST:
        yield from _behind(layer.providerType(), layer.source(), project, depth)
        for join in layer.vectorJoins():
            yield from _behind_layer(join.joinLayer(), project, depth + 1)


def _behind(provider: str, source: str, project: QgsProject, depth: int) -> Iterator[Destination]:
    if provider == "virtual":
        definition = QgsVirtualLayerDefinition.fromUrl(QUrl.fromEncoded(source.encode()))
        for each in definition.sourceLayers():
            if each.isReferenced():
                yield from _behind_layer(project.mapLayer(each.reference()), project, depth + 1)
            else:
                yield from _behind(each.provider(), each.source(), project, depth + 1)
        for layer in _vector_layers(project):
            named = (_names(f"({definition.query()})", n) for n in (layer.name(), layer.id()))
            if layer.source() != source and any(named):
                yield from _behind_layer(layer, project, depth + 1)
        return
    parts = QgsProviderRegistry.instance().decodeUri(provider, source)
    if parts.get("path"):
        subset = parts.get("subset") or ""
        which = subset if _SQL.match(subset) else parts.get("layerName") or parts.get("layerId")
        yield from _behind_file(Path(_DRIVER_PREFIX.sub("", parts["path"])), which or 0, depth)
    elif QgsDataSourceUri(source).table():
        yield TableDestination(provider, QgsDataSourceUri(source))


def _behind_file(path: Path, layer: str | int, depth: int) -> list[Destination]:
    """`layer` is a name, a number or a query."""
    from osgeo import gdal

    if path.is_dir():  # GDAL takes the files of a folder as its layers
        files = sorted(path.iterdir())
        return [
            FileDestination(f) for f in files if isinstance(layer, int) or _names(layer, f.stem)
        ]
    with suppress(GdalError), gdal_failures():
        driver = gdal.IdentifyDriverEx(str(path), gdal.OF_VECTOR) if path.is_file() else None
        if driver and driver.ShortName == "OGR_VRT" and depth < _DEEPEST:
            tree = gdal.ParseXMLString(path.read_text("utf-8", "replace"))
            return [FileDestination(path)] + [
                found
                for source, name in _vrt_sources(tree)
                for folder in (path.parent, Path.cwd())
                for found in _behind_file(folder / _DRIVER_PREFIX.sub("", source), name, depth + 1)
            ]
        if driver and driver.ShortName in ("GPKG", "SQLite"):
            return [FileDestination(path, name) for name in _tables_behind(path, layer)]
    return [FileDestination(path)]


def _vrt_sources(node: list[Any]) -> Iterator[tuple[str, str]]:
    """Each file, with its layer or query. GDAL's own list leaves out those of a union."""
    _kind, _tag, *children = node
    texts = {tag.lower(): inner[-1][1].strip() for _, tag, *inner in children if inner}
    if "srcdatasource" in texts:
        query = texts.get("srcsql") and f"({texts['srcsql']})"
        yield texts["srcdatasource"], query or texts.get("srclayer") or texts.get("name", "")
    for child in children:
        yield from _vrt_sources(child)


def _tables_behind(path: Path, layer: str | int) -> list[str]:
    """The layer's name, and if it is a view, the queries of all views."""
    from osgeo import gdal

    package = gdal.OpenEx(str(path), gdal.OF_VECTOR)
    if package is None:
        return [""]
    if isinstance(layer, int):
        layer = package.GetLayer(layer).GetName() if layer < package.GetLayerCount() else ""
    rows = package.ExecuteSQL("SELECT name, sql FROM sqlite_master WHERE type = 'view'")
    views = {row[0]: f"({row[1]})" for row in rows or ()}
    package.ReleaseResultSet(rows)
    return [layer, *(views.values() if any(_names(str(layer), view) for view in views) else ())]
