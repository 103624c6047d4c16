"""A snapshot of a layer of fixes that any thread can read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
    QgsWkbTypes,
)

from ...core.errors import InputError
from ...core.language import tr
from ..run import Run
from .database import DatabaseTable
from .layers import OGR, LayerFile, input_layer, layer_name


@dataclass(frozen=True)
class Points:
    """Make it with `of`, on the layer's thread."""

    features: QgsVectorLayerFeatureSource
    fields: QgsFields
    crs: QgsCoordinateReferenceSystem
    wkb_type: Any
    total: int
    """The layer's features; negative if they are not counted."""
    count: int
    """About this many features will be read; negative if unknown."""
    name: str
    storage: str
    layer_id: str
    """Empty unless the layer is in a project."""
    expression_context: QgsExpressionContext
    file: LayerFile | None
    """None also if the file's rows cannot be matched with the layer's features."""
    table: DatabaseTable | None
    edits: Mapping[int, Mapping[int, Any]]
    """Unsaved values by feature id and field index."""
    is_modified: bool
    subset: str
    """The layer's own filter, in its provider's language."""
    selection: frozenset[int] | None = None
    limit: int = -1
    filter: str = ""
    parameter: str = "INPUT"
    """For messages."""
    origin: Mapping[str, Any] | None = None
    """For lines that this plugin made of tracks, the `TrackLayer.source` of those."""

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
        file = LayerFile.of(layer)
        # Counting the rows of a CSV file takes nearly as long as reading them.
        csv_file = file if file and file.provider == OGR and file.driver == "CSV" else None
        total = -1 if csv_file else layer.featureCount()
        count = _estimated_lines(csv_file.path) if csv_file else total
        count = count if selection is None else len(selection)
        subset = layer.subsetString().strip()
        rows_match = not (layer.dataProvider().transaction() or subset[:6].upper() == "SELECT")
        return cls(
            features=QgsVectorLayerFeatureSource(layer),
            fields=layer.fields(),
            crs=layer.crs() if layer.isSpatial() else QgsCoordinateReferenceSystem(),
            wkb_type=_wkb_type(layer),
            total=total,
            count=count if limit < 0 else min(count, limit),
            name=layer_name(layer),
            storage=layer.storageType(),
            layer_id=layer.id() if project and project.mapLayer(layer.id()) else "",
            expression_context=scopes,
            file=file if rows_match else None,
            table=DatabaseTable.of(layer),
            edits=layer.editBuffer().changedAttributeValues() if layer.isEditable() else {},
            is_modified=layer.isModified(),
            subset=subset,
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
        return replace(cls.of(layer, part, run.context), parameter=name)

    @property
    def is_csv(self) -> bool:
        """Whether GDAL reads it as CSV, which has only text."""
        return self.storage == "CSV"

    @property
    def is_spatial(self) -> bool:
        return self.wkb_type != QgsWkbTypes.Type.NoGeometry

    @property
    def is_lines(self) -> bool:
        return QgsWkbTypes.geometryType(self.wkb_type) == QgsWkbTypes.GeometryType.LineGeometry

    @property
    def has_z(self) -> bool:
        return QgsWkbTypes.hasZ(self.wkb_type)

    @property
    def has_m(self) -> bool:
        return QgsWkbTypes.hasM(self.wkb_type)

    @property
    def field_names(self) -> str:
        return ", ".join(self.fields.names()[:60])

    @property
    def header_advice(self) -> str:
        if self.is_spatial:
            return ""
        return tr(
            "If those are not the names of its columns, the first row is no header. Delete the "
            "rows above the header, or skip them with Layer > Add Layer > Add Delimited Text "
            "Layer. For another sheet of a workbook, add |layername=SHEET to its path."
        )

    def field(self, name: str) -> QgsField:
        index = self.fields.lookupField(name)
        trimmed = [field.strip() for field in self.fields.names()]
        if index < 0 and name in trimmed:
            index = trimmed.index(name)
        if index < 0:
            raise InputError(
                '{parameter} has no field "{name}". Its fields are: {names}. {advice}',
                parameter=self.parameter,
                name=name,
                names=self.field_names,
                advice=self.header_advice,
            )
        return self.fields.at(index)

    def is_stored(self, field: QgsField) -> bool:
        """False for joined, virtual and unsaved fields."""
        origin = self.fields.fieldOrigin(self.fields.indexOf(field.name()))
        return origin == QgsFields.FieldOrigin.OriginProvider


def _wkb_type(layer: QgsVectorLayer) -> Any:
    """A plain SQLite table declares M as Z."""
    if layer.storageType() == "SQLite" and QgsWkbTypes.hasZ(layer.wkbType()):
        for feature in layer.getFeatures(QgsFeatureRequest().setLimit(1)):
            if QgsWkbTypes.hasM(feature.geometry().wkbType()):
                return feature.geometry().wkbType()
    return layer.wkbType()


def _refuse_other_geometry(layer: QgsVectorLayer) -> None:
    if layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry:
        raise InputError("INPUT must have a point or a row for each fix, or lines with times as M.")
    if not layer.isSpatial() and "xField=" in layer.source():
        raise InputError(
            "INPUT has no points: the file has no rows, or QGIS can read none of its coordinates. "
            "They must be plain numbers; for decimal commas, add &decimalPoint=, to its address."
        )


def _estimated_lines(path: Path) -> int:
    with path.open("rb") as file:
        start = file.read(1 << 18)
    return path.stat().st_size * start.count(b"\n") // max(len(start), 1)
