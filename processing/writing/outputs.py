"""Outputs: layers and files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsProcessing,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterDestination,
    QgsWkbTypes,
)

from ...core.errors import InputError
from ..parameters.base import Parameter
from ..run import Run
from ..styles import style_on_load
from .table import Table

NO_GEOMETRY = QgsWkbTypes.Type.NoGeometry
LINES = QgsWkbTypes.Type.LineString
MULTI_LINES = QgsWkbTypes.Type.MultiLineString
_BATCH_ROWS = 5000


class Output(Parameter):
    """Optional unless it is called OUTPUT; then `by_default` says if dialogs start with it on."""

    def __init__(self, name: str, label: str, *, by_default: bool = True, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.options = {"optional": name != "OUTPUT", "createByDefault": by_default}


class LayerOutput(Output):
    def __init__(self, name: str, label: str, geometry: Any, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.geometry = geometry

    def definition(self) -> QgsProcessingParameterFeatureSink:
        kinds = QgsProcessing.SourceType
        kind = kinds.TypeVector if self.geometry == NO_GEOMETRY else kinds.TypeVectorLine
        return QgsProcessingParameterFeatureSink(self.name, self.label, kind, **self.options)

    def write(self, run: Run, table: Table) -> None:
        self.write_parts(run, [table], len(table))

    def write_parts(self, run: Run, tables: Iterable[Table], rows: int) -> None:
        """Write one or more tables with the same columns, `rows` in all, one at a time."""
        tables = iter(tables)
        first = next(tables)
        fields = QgsFields()
        for column in first.columns:
            fields.append(column.field)
        sink, destination = run.algorithm.parameterAsSink(
            run.parameters, self.name, run.context, fields, self.geometry, first.crs
        )
        written = 0
        for table in chain([first], tables):
            for start in range(0, len(table), _BATCH_ROWS):
                run.progress(written / rows)
                features = _features(table, slice(start, start + _BATCH_ROWS), fields)
                if not sink.addFeatures(features, QgsFeatureSink.Flag.FastInsert):
                    raise InputError(
                        "{name} could not be written: {why}", name=self.name, why=sink.lastError()
                    )
                written += len(features)
        run.results[self.name] = destination
        style_on_load(run.context, destination)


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
        """The path to write to."""
        path = Path(run.algorithm.parameterAsFileOutput(run.parameters, self.name, run.context))
        yield path
        run.results[self.name] = str(path)

    def write(self, run: Run, text: str) -> None:
        with self.writing(run) as path:
            path.write_text(text, encoding="utf-8")


class RasterOutput(Output):
    """A GeoTIFF."""

    def definition(self) -> QgsProcessingParameterRasterDestination:
        return QgsProcessingParameterRasterDestination(self.name, self.label, **self.options)

    @contextmanager
    def writing(self, run: Run) -> Iterator[Path]:
        """The path to write to."""
        path = Path(run.algorithm.parameterAsOutputLayer(run.parameters, self.name, run.context))
        yield path
        run.results[self.name] = str(path)


def _features(table: Table, rows: slice, fields: QgsFields) -> list[QgsFeature]:
    features = []
    for values in zip(*(column.python_values(rows) for column in table.columns)):
        feature = QgsFeature(fields)
        feature.setAttributes(list(values))
        features.append(feature)
    if table.shapes is not None:
        import shapely

        for feature, wkb in zip(features, shapely.to_wkb(table.shapes[rows])):
            geometry = QgsGeometry()
            geometry.fromWkb(wkb)
            feature.setGeometry(geometry)
    return features
