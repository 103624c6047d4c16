"""Output layers and files. Each is checked before the work, and kept only if the run succeeds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterDestination,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.errors import InputError
from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ..reading.gdal_errors import gdal_failures
from ..results.on_load import style_on_load
from ..run import Run
from ..writing.batches import Batches
from ..writing.databases import DatabaseDraft
from ..writing.destinations import (
    Destination,
    LayerFileDestination,
    TableDestination,
    destination_value,
    file_destination,
    layer_destination,
)
from ..writing.drafts import failing_as
from ..writing.file_drafts import FileDraft, refuse_unwritable
from ..writing.formats import SQLITE
from ..writing.layer_files import LayerFileDraft, check_layer_file
from ..writing.overlaps import layers_at, refuse_edited, refuse_overlap
from ..writing.sinks import memory_layer
from ..writing.table import Table
from .base import Parameter

NO_GEOMETRY = QgsWkbTypes.Type.NoGeometry
POINTS = QgsWkbTypes.Type.Point
LINES = QgsWkbTypes.Type.LineString
LINES_M = QgsWkbTypes.Type.LineStringM
LINES_ZM = QgsWkbTypes.Type.LineStringZM
MULTI_LINES = QgsWkbTypes.Type.MultiLineString


class Output(Parameter):
    """Optional unless it is called OUTPUT; then `by_default` says if dialogs start with it on."""

    def __init__(self, name: str, label: str, *, by_default: bool = True, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.options = {"optional": name != "OUTPUT", "createByDefault": by_default}

    def is_set(self, run: Run) -> bool:
        return bool(destination_value(run, self.name))

    def destination(self, run: Run) -> Destination | None:
        """None if the output is unset or temporary."""
        return file_destination(run, self.name)

    def prepare(self, run: Run) -> list[QgsVectorLayer]:
        destination = self.destination(run)
        if destination is None:
            return []
        refuse_overlap(run, self.name, destination)
        return layers_at(run, destination)

    def check(self, run: Run) -> None:
        replaced = self.prepared(run)
        refuse_edited(self.name, replaced)
        run.drafts.last_checks.append(lambda: refuse_edited(self.name, replaced))
        destination = self.destination(run)
        if isinstance(destination, TableDestination):
            DatabaseDraft(self.name, destination).check(destination)
        elif isinstance(destination, LayerFileDestination):
            check_layer_file(destination, self.name)
        elif destination:
            refuse_unwritable(destination.path, self.name)

    @contextmanager
    def _writing(self, run: Run, path: str) -> Iterator[Path]:
        with failing_as(self.name):
            yield run.drafts.of(self.name, lambda: FileDraft(self.name, Path(path))).path
        run.results[self.name] = path


class LayerOutput(Output):
    """With `long_text`, the layer has text for the panel that a spreadsheet's cell cannot hold."""

    def __init__(
        self, name: str, label: str, geometry: Any, *, long_text: bool = False, **common: Any
    ) -> None:
        super().__init__(name, label, **common)
        self.geometry = geometry
        self.long_text = long_text

    def definition(self) -> QgsProcessingParameterFeatureSink:
        kinds = QgsProcessing.SourceType
        not_lines = {NO_GEOMETRY: kinds.TypeVector, POINTS: kinds.TypeVectorPoint}
        kind = not_lines.get(self.geometry, kinds.TypeVectorLine)
        return QgsProcessingParameterFeatureSink(self.name, self.label, kind, **self.options)

    def of(self, geometry: Any) -> LayerOutput:
        """The same output, for a run whose shapes have more dimensions."""
        return LayerOutput(self.name, self.label, geometry, help=self.help)

    def destination(self, run: Run) -> LayerFileDestination | TableDestination | None:
        return layer_destination(run, self.name)

    def check(self, run: Run) -> None:
        value = run.parameters.get(self.name)
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping():
            raise InputError(
                "{name} cannot be appended to a layer. Make a new one.", name=self.name
            )
        file = self.destination(run)
        if self.long_text and isinstance(file, LayerFileDestination) and file.form.is_workbook:
            raise InputError(
                "{name} holds longer text than a spreadsheet's cell does. Use .gpkg, or .csv "
                "for the table alone.",
                name=self.name,
            )
        super().check(run)

    def write(self, run: Run, table: Table) -> None:
        self.write_parts(run, [table], len(table))

    def write_parts(self, run: Run, tables: Iterable[Table], rows: int) -> None:
        """Write one or more tables with the same columns, `rows` in all, one at a time."""
        what = tr("rows in {name}", name=self.name)
        refuse_over(MAX_ROWS_WRITTEN, rows, what, tr("Use a part of INPUT, or narrower settings."))
        destination = self.destination(run)
        with failing_as(self.name):
            if isinstance(destination, LayerFileDestination):
                remedy = tr("Write a GeoPackage (.gpkg) instead.")
                refuse_over(destination.form.most_rows, rows, what, remedy)
                self._write_file(run, destination, Batches(tables, rows, run.progress))
            elif destination:
                self._write_table(run, destination, Batches(tables, rows, run.progress))
            else:
                name = destination_value(run, self.name).partition("memory:")[2] or "output"
                layer = memory_layer(name, self.geometry, Batches(tables, rows, run.progress))
                run.drafts.once_published.append(lambda: self._announce(run, layer))

    def _write_file(self, run: Run, file: LayerFileDestination, batches: Batches) -> None:
        draft = run.drafts.of(file.path.resolve(), lambda: LayerFileDraft(self.name, file))
        draft.write(file, int(self.geometry), batches)
        address = str(file.path)
        if file.is_part or file.form is SQLITE:  # which lists no table without geometry
            address += f"|layername={file.layer or file.path.stem}"
        run.drafts.once_published.append(lambda: self._announce(run, address))

    def _write_table(self, run: Run, table: TableDestination, batches: Batches) -> None:
        database = table.provider, table.uri.connectionInfo(False)
        draft = run.drafts.of(database, lambda: DatabaseDraft(self.name, table))
        uri = draft.write(table, self.geometry, batches)
        run.drafts.once_published.append(
            lambda: self._announce(run, QgsVectorLayer(uri.uri(False), uri.table(), table.provider))
        )

    def _announce(self, run: Run, layer: QgsVectorLayer | str) -> None:
        """Name the layer or its file in the results, and have it loaded if that was asked."""
        if isinstance(layer, QgsVectorLayer):
            layer = run.context.temporaryLayerStore().addMapLayer(layer).id()
        run.results[self.name] = layer
        value = run.parameters.get(self.name)
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
            details = QgsProcessingContext.LayerDetails(
                value.destinationName or self.label,
                value.destinationProject,
                self.name,
                QgsProcessingUtils.LayerHint.Vector,
            )
            run.context.addLayerToLoadOnCompletion(layer, details)
        style_on_load(run.context, layer)


class FileOutput(Output):
    def __init__(self, name: str, label: str, file_filter: str, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.file_filter = file_filter

    def definition(self) -> QgsProcessingParameterFileDestination:
        return QgsProcessingParameterFileDestination(
            self.name, self.label, self.file_filter, **self.options
        )

    @contextmanager
    def writing(self, run: Run) -> Iterator[Path]:
        """The path of a draft, which takes the output's place once the run has succeeded."""
        path = run.algorithm.parameterAsFileOutput(run.parameters, self.name, run.context)
        with self._writing(run, path) as draft:
            yield draft

    def write(self, run: Run, text: str) -> None:
        with self.writing(run) as path:
            path.write_text(text, encoding="utf-8")


class ReportOutput(FileOutput):
    """An HTML page, which Processing lists in its results viewer."""

    NEEDS = ("plotly", "jinja2")

    def __init__(self, help: str) -> None:
        super().__init__("REPORT", tr("Report"), tr("HTML files (*.html)"), help=help)


class RasterOutput(Output):
    """A GeoTIFF."""

    def definition(self) -> QgsProcessingParameterRasterDestination:
        return QgsProcessingParameterRasterDestination(self.name, self.label, **self.options)

    def check(self, run: Run) -> None:
        file = file_destination(run, self.name)
        if file and file.path.suffix.lower() not in (".tif", ".tiff"):
            raise InputError("{name} is a GeoTIFF, so its name must end in .tif.", name=self.name)
        super().check(run)

    @contextmanager
    def writing(self, run: Run) -> Iterator[Path]:
        """As for `FileOutput`. Close the dataset inside the block, so that its failures count."""
        path = run.algorithm.parameterAsOutputLayer(run.parameters, self.name, run.context)
        with self._writing(run, path) as draft, gdal_failures():
            yield draft
