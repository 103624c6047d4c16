"""A snapshot of a point layer that any thread can read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsField,
    QgsFields,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
    QgsWkbTypes,
)

from ...core.errors import InputError
from ..run import Run
from .database import DatabaseTable
from .layers import LayerFile, input_layer, layer_name


@dataclass(frozen=True)
class Points:
    """Make it with `of`, on the layer's thread."""

    features: QgsVectorLayerFeatureSource
    fields: QgsFields
    crs: QgsCoordinateReferenceSystem
    has_z: bool
    count: int
    """At most this many features will be read; negative if unknown."""
    name: str
    layer_id: str
    """Empty unless the layer is in a project."""
    expression_context: QgsExpressionContext
    file: LayerFile | None
    """None also if the file's rows cannot be matched with the layer's features."""
    table: DatabaseTable | None
    edits: Mapping[int, Mapping[int, Any]]
    """Unsaved values by feature id and field index."""
    shows_whole_file: bool
    selection: frozenset[int] | None = None
    limit: int = -1
    filter: str = ""

    @classmethod
    def of(cls, layer: QgsVectorLayer, part: Any = None, context: Any = None) -> Points:
        """All of the layer, or what `part`, a QgsProcessingFeatureSourceDefinition, picks."""
        _refuse_other_geometry(layer)
        project = context.project() if context else QgsProject.instance()
        scopes = QgsExpressionContext(context.expressionContext()) if context else None
        if scopes is None:
            scopes = layer.createExpressionContext()
        else:
            scopes.appendScope(QgsExpressionContextUtils.layerScope(layer))
        scopes.setFields(layer.fields())
        selection = None
        if part and part.selectedFeaturesOnly:
            selection = frozenset(layer.selectedFeatureIds())
        limit, row_filter = part.featureLimit if part else -1, getattr(part, "filterExpression", "")
        count = layer.featureCount() if selection is None else len(selection)
        subset = layer.subsetString().strip()
        rows_match = not (layer.dataProvider().transaction() or subset[:6].upper() == "SELECT")
        is_part = selection is not None or limit >= 0 or bool(row_filter or subset)
        return cls(
            features=QgsVectorLayerFeatureSource(layer),
            fields=layer.fields(),
            crs=layer.crs(),
            has_z=QgsWkbTypes.hasZ(layer.wkbType()),
            count=count if limit < 0 else min(count, limit),
            name=layer_name(layer),
            layer_id=layer.id() if project and project.mapLayer(layer.id()) else "",
            expression_context=scopes,
            file=LayerFile.of(layer) if rows_match else None,
            table=DatabaseTable.of(layer),
            edits=layer.editBuffer().changedAttributeValues() if layer.isEditable() else {},
            shows_whole_file=not (is_part or layer.isModified()),
            selection=selection,
            limit=limit,
            filter=row_filter,
        )

    @classmethod
    def of_parameter(cls, run: Run, name: str) -> Points:
        layer = input_layer(run, name)
        if layer is None or not layer.isValid():
            raise InputError("{name} could not be opened as a layer.", name=name)
        value = run.parameters[name]
        part = value if isinstance(value, QgsProcessingFeatureSourceDefinition) else None
        return cls.of(layer, part, run.context)

    def field(self, name: str) -> QgsField:
        index = self.fields.lookupField(name)
        if index < 0:
            raise InputError(
                'INPUT has no field "{name}". Its fields are: {names}.',
                name=name,
                names=", ".join(self.fields.names()[:60]),
            )
        return self.fields.at(index)

    def is_stored(self, field: QgsField) -> bool:
        """False for joined, virtual and unsaved fields."""
        origin = self.fields.fieldOrigin(self.fields.indexOf(field.name()))
        return origin == QgsFields.FieldOrigin.OriginProvider


def _refuse_other_geometry(layer: QgsVectorLayer) -> None:
    kinds = QgsWkbTypes.GeometryType
    if layer.geometryType() in (kinds.LineGeometry, kinds.PolygonGeometry):
        raise InputError(
            "INPUT must be a point layer, with a feature for each fix. In a GPX file that is "
            "track_points, opened as FILE.gpx|layername=track_points."
        )
    if not layer.isSpatial() and "xField=" in layer.source():
        raise InputError(
            "INPUT has no points: the file has no rows, or QGIS can read none of its coordinates. "
            "They must be plain numbers; for decimal commas, add &decimalPoint=, to its address."
        )
    if not layer.isSpatial():
        file, names = LayerFile.of(layer), layer.fields().names()
        x, y = _likely(names, "lon", "lng", "east", "x"), _likely(names, "lat", "north", "y")
        raise InputError(
            "INPUT is a table without geometry. Open it as points with Layer > Add Layer > Add "
            "Delimited Text Layer, which can also skip title rows. In a script or qgis_process, "
            'pass INPUT="delimitedtext://{url}?type=csv&xField={x}&yField={y}{crs}", with your '
            "coordinate fields, &crs=EPSG:... if they have a CRS, and &delimiter=; and "
            "&decimalPoint=, if the file needs them.",
            url=file.path.resolve().as_uri() if file else "file:///path/to/table.csv",
            x=x,
            y=y,
            crs="&crs=EPSG:4326" if "lat" in y.lower() else "",
        )


def _likely(names: list[str], *hints: str) -> str:
    """The field that the first hint occurs in; a one-letter hint must be the whole name."""
    for hint in hints:
        for name in names:
            if hint == name.lower() or (len(hint) > 1 and hint in name.lower()):
                return name
    return hints[-1].upper()
