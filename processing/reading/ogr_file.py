"""Reads a GeoPackage, CSV file, Shapefile or the like through GDAL's Arrow stream."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from qgis.core import QgsField

from ...core.errors import InputError
from ..field_types import BOOLEAN, DOUBLE, TEXT
from .batches import NeedsProvider, RowBatch, coordinates, no_geometry
from .gdal_errors import GdalError, gdal_failures
from .layers import LayerFile
from .points import Points

_DRIVERS = {
    "GPKG",
    "ESRI Shapefile",
    "FlatGeobuf",
    "GeoJSON",
    "GeoJSONSeq",
    "CSV",
    "GPX",
    "Parquet",
}
_KNOWN_PARTS = {"path", "layerName", "layerId", "openOptions", "subset"}
_BATCH_ROWS = 32768


def opened(file: LayerFile, *options: str) -> tuple[Any, Any]:
    """GDAL's dataset and layer. The layer is valid only while the dataset is referenced."""
    from osgeo import gdal

    all_options = [*file.parts.get("openOptions", ()), *options]
    dataset = gdal.OpenEx(str(file.path), gdal.OF_VECTOR, open_options=all_options)
    which = file.parts.get("layerName", file.parts.get("layerId", 0))
    layer = None if dataset is None else dataset.GetLayer(which)
    if layer is None:
        raise GdalError(f"{file.path.name} cannot be opened.")
    return dataset, layer


def ogr_batches(
    points: Points, file: LayerFile, fields: Sequence[QgsField], with_geometry: bool
) -> Generator[RowBatch, None, None]:
    """Dates and times come as text: as timestamps, older GDALs would drop their offsets."""
    from osgeo import ogr

    has_arrow = hasattr(ogr.Layer, "GetArrowStreamAsNumPy")
    if not has_arrow or file.driver not in _DRIVERS or set(file.parts) - _KNOWN_PARTS:
        raise NeedsProvider
    count, with_fids = 0, points.selection is not None
    options = [
        f"INCLUDE_FID={'YES' if with_fids else 'NO'}",
        f"MAX_FEATURES_IN_BATCH={_BATCH_ROWS}",
    ]
    try:
        with gdal_failures() as failures, ExitStack() as cleanup:
            # Without recoding, a Shapefile gives the bytes that QGIS decodes.
            dataset, layer = opened(file, *["ENCODING="] * (file.driver == "ESRI Shapefile"))
            names = [field.name() for field in fields]
            as_text = all(field.type() == TEXT for field in fields)
            others = {field.GetName() for field in layer.schema}.difference(names)
            plain = as_text and all(map(str.isprintable, others))  # GDAL takes only UTF-8 back
            if file.driver == "CSV" and plain and not (points.subset or with_geometry):
                layer.SetIgnoredFields([*others])  # a query would copy each row once more
            else:
                names = [f"movesig_{position}" for position in range(len(fields))]
                select = _select(layer, fields, file.driver == "GPKG", with_geometry, with_fids)
                layer = dataset.ExecuteSQL(
                    f"{select} WHERE {points.subset}" if points.subset else select
                )
                failures.check(layer is not None)
                cleanup.callback(dataset.ReleaseResultSet, layer)
            fid, stream = layer.GetFIDColumn() or "OGC_FID", layer.GetArrowStreamAsNumPy(options)
            try:
                for arrays in map(dict, stream):
                    fids = arrays.pop(fid).copy() if with_fids else None
                    columns = {
                        field.name(): _checked(arrays.pop(name), field, file.encoding)
                        for field, name in zip(fields, names)
                    }
                    if with_geometry:
                        (wkbs,) = arrays.values()
                        xyzm = coordinates(wkbs)
                    else:
                        xyzm = no_geometry(len(columns[fields[0].name()]))
                    count += len(xyzm)
                    yield RowBatch(xyzm, columns, fids=fids)
            finally:
                del stream
    except UnicodeDecodeError as error:
        if points.is_csv and error.encoding == "utf-8":
            raise InputError(
                "{name} is not in UTF-8, so some of its letters cannot be read. Save it as "
                '"CSV UTF-8", or open it with Add Delimited Text Layer and its encoding.',
                name=file.path.name,
            ) from None
        raise NeedsProvider from None
    except (GdalError, KeyError, ValueError):
        raise NeedsProvider from None
    # Under a filter, newer versions only estimate the count.
    if 0 <= points.total != count and not points.subset:
        raise NeedsProvider


def _select(
    layer: Any, fields: Sequence[QgsField], is_sqlite: bool, with_geometry: bool, with_fids: bool
) -> str:
    from osgeo import ogr

    def quoted(name: str) -> str:
        if '"' in name or "\\" in name:
            raise NeedsProvider
        return f'"{name}"'

    types = {field.GetName(): field.GetType() for field in layer.schema}
    if with_geometry and layer.GetLayerDefn().GetGeomFieldCount() != 1:
        raise NeedsProvider
    if is_sqlite and with_fids and not layer.GetFIDColumn():
        raise NeedsProvider
    implied = [layer.GetFIDColumn()] * with_fids + [layer.GetGeometryColumn()] * with_geometry
    columns = [*map(quoted, implied)] if is_sqlite else []
    for position, field in enumerate(fields):
        column, stored = quoted(field.name()), types.get(field.name())
        if field.isDateOrTime() and stored in (ogr.OFTDate, ogr.OFTTime, ogr.OFTDateTime):
            column = f"CAST({column} AS CHARACTER(64))"
        elif field.type() == BOOLEAN and stored == ogr.OFTInteger:
            column = f"{column} + 0"  # GDAL 3.6 scrambles a stream's booleans
        elif stored not in {TEXT: [ogr.OFTString], DOUBLE: [ogr.OFTReal]}.get(
            field.type(), [ogr.OFTInteger, ogr.OFTInteger64]
        ):
            raise NeedsProvider
        columns.append(f"{column} AS movesig_{position}")
    return " ".join(["SELECT", ", ".join(columns), "FROM", quoted(layer.GetName())])


def _checked(column: np.ndarray, field: QgsField, encoding: str) -> np.ndarray:
    """A copy that outlives the stream. Text must be what QGIS would have decoded."""
    codec = "utf-8" if encoding.upper() == "UTF-8" else "ascii"
    if column.dtype.kind in "SO" and (field.isNumeric() or field.type() == BOOLEAN):
        raise NeedsProvider  # SQLite types a computed column by its first value, which may be NULL
    if field.type() == BOOLEAN:
        return column.astype(bool)
    if column.dtype.kind == "S":
        if np.ma.getdata(column).view(np.uint8).max(initial=0) > 127:
            b" ".join(np.ma.compressed(column).tolist()).decode(codec)
    elif column.dtype.kind == "O":
        texts = [text.encode() if isinstance(text, str) else text for text in column.tolist()]
        return np.array([text if text is None else text.decode(codec) for text in texts], object)
    return column.copy()
