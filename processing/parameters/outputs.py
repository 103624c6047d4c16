"""Outputs: layers and files. Each is checked before the work, and taken back if the run fails."""

from __future__ import annotations

import math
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
    QgsWkbTypes,
)

from ...core.errors import InputError
from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ..reading.gdal_errors import gdal_failures
from ..results.on_load import style_on_load
from ..run import Run
from ..writing.batches import Batches
from ..writing.destinations import (
    FileDestination,
    destination_text,
    destination_value,
    layer_destination,
    refuse_overlap,
)
from ..writing.formats import format_of
from ..writing.layer_files import write_file
from ..writing.sinks import write_sink
from ..writing.staging import failing_as, refuse_unwritable, staged
from ..writing.table import Table
from .base import Parameter

NO_GEOMETRY = QgsWkbTypes.Type.NoGeometry
POINTS = QgsWkbTypes.Type.Point
LINES = QgsWkbTypes.Type.LineString
LINES_M = QgsWkbTypes.Type.LineStringM
MULTI_LINES = QgsWkbTypes.Type.MultiLineString


class Output(Parameter):
    """Optional unless it is called OUTPUT; then `by_default` says if dialogs start with it on."""

    def __init__(self, name: str, label: str, *, by_default: bool = True, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.options = {"optional": name != "OUTPUT", "createByDefault": by_default}

    def is_set(self, run: Run) -> bool:
        return bool(destination_value(run, self.name))

    def check(self, run: Run) -> None:
        text = destination_text(run, self.name)
        if text:
            refuse_unwritable(Path(text).absolute(), self.name)
            refuse_overlap(run, self.name)

    @contextmanager
    def _writing(self, run: Run, path: str) -> Iterator[Path]:
        with failing_as(self.name), staged(run, Path(path).absolute()) as draft:
            yield draft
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

    def check(self, run: Run) -> None:
        value = run.parameters.get(self.name)
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping():
            raise InputError(
                "{name} cannot be appended to a layer. Make a new one.", name=self.name
            )
        place = layer_destination(run, self.name)
        if isinstance(place, FileDestination):
            if format_of(place.path, self.name).longest_text < math.inf and self.long_text:
                raise InputError(
                    "{name} holds longer text than a spreadsheet's cell does. Use .gpkg, or .csv "
                    "for the table alone.",
                    name=self.name,
                )
            refuse_unwritable(place.path, self.name)
        refuse_overlap(run, self.name)

    def write(self, run: Run, table: Table) -> None:
        self.write_parts(run, [table], len(table))

    def write_parts(self, run: Run, tables: Iterable[Table], rows: int) -> None:
        """Write one or more tables with the same columns, `rows` in all, one at a time."""
        what = tr("rows in {name}", name=self.name)
        refuse_over(MAX_ROWS_WRITTEN, rows, what, tr("Use a part of INPUT, or narrower settings."))
        place = layer_destination(run, self.name)
        with failing_as(self.name):
            if isinstance(place, FileDestination):
                form = format_of(place.path, self.name)
                refuse_over(form.most_rows, rows, what, tr("Write a GeoPackage (.gpkg) instead."))
                write_file(
                    run, place, form, int(self.geometry), Batches(tables, rows, run.progress)
                )
                destination = str(place.path)
                if place.layer and form.holds_layers:
                    destination += f"|layername={place.layer}"
                self._load_if_asked(run, destination)
            else:
                batches = Batches(tables, rows, run.progress)
                destination = write_sink(run, self.name, place, self.geometry, batches)
        run.results[self.name] = destination
        style_on_load(run.context, destination)

    def _load_if_asked(self, run: Run, destination: str) -> None:
        value = run.parameters[self.name]
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
            details = QgsProcessingContext.LayerDetails(
                value.destinationName or self.label,
                value.destinationProject,
                self.name,
                QgsProcessingUtils.LayerHint.Vector,
            )
            run.context.addLayerToLoadOnCompletion(destination, details)


class FileOutput(Output):
    """With an HTML `file_filter`, Processing lists the file in its results viewer."""

    def __init__(self, name: str, label: str, file_filter: str, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.file_filter = file_filter
        if "*.html" in file_filter:
            self.NEEDS = ("plotly", "jinja2")

    def definition(self) -> QgsProcessingParameterFileDestination:
        return QgsProcessingParameterFileDestination(
            self.name, self.label, self.file_filter, **self.options
        )

    @contextmanager
    def writing(self, run: Run) -> Iterator[Path]:
        """The path of a draft, which takes the output's place once it is complete."""
        path = run.algorithm.parameterAsFileOutput(run.parameters, self.name, run.context)
        with self._writing(run, path) as draft:
            yield draft

    def write(self, run: Run, text: str) -> None:
        with self.writing(run) as path:
            path.write_text(text, encoding="utf-8")


class RasterOutput(Output):
    """A GeoTIFF."""

    def definition(self) -> QgsProcessingParameterRasterDestination:
        return QgsProcessingParameterRasterDestination(self.name, self.label, **self.options)

    def check(self, run: Run) -> None:
        text = destination_text(run, self.name)
        if text and Path(text).suffix.lower() not in (".tif", ".tiff"):
            raise InputError("{name} is a GeoTIFF, so its name must end in .tif.", name=self.name)
        super().check(run)

    @contextmanager
    def writing(self, run: Run) -> Iterator[Path]:
        """As for `FileOutput`. Close the dataset inside the block, so that its failures count."""
        path = run.algorithm.parameterAsOutputLayer(run.parameters, self.name, run.context)
        with self._writing(run, path) as draft, gdal_failures():
            yield draft
