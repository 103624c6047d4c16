"""Creates a layer in an open GDAL dataset and fills it."""

from __future__ import annotations

import json
from contextlib import suppress
from itertools import repeat
from typing import Any

from qgis.core import QgsField

from ...core.errors import InputError
from ..field_types import BOOLEAN, DATE_TIME, DOUBLE, TEXT
from ..reading.gdal_errors import Failures
from ..reading.projection import spatial_reference
from .batches import Batches
from .formats import GEOPACKAGE, Format
from .table import Table


def create_layer(
    dataset: Any, name: str, form: Format, geometry: int, batches: Batches, failures: Failures
) -> Any:
    """An empty layer with the fields and CRS of `batches`. `geometry` is a WKB type."""
    from osgeo import ogr

    if not form.has_geometry:
        geometry = ogr.wkbNone
    table, options = batches.first, list(form.layer_options)
    if form.driver == "FlatGeobuf" and not batches.rows:
        options.clear()  # without an index, GDAL 3.6 leaves out even the header
    if form is GEOPACKAGE:
        options += [f"FID={_unused('fid', table)}", f"GEOMETRY_NAME={_unused('geom', table)}"]
    has_crs = table.crs.isValid() and geometry != ogr.wkbNone
    layer = dataset.CreateLayer(
        name, spatial_reference(table.crs) if has_crs else None, geometry, options
    )
    failures.check(layer is not None)
    for column in table.columns:
        failures.check(layer.CreateField(_definition(column.field)) == ogr.OGRERR_NONE)
    return layer


def fill_layer(layer: Any, form: Format, batches: Batches, failures: Failures) -> None:
    from osgeo import gdal

    fields = [column.field for column in batches.first.columns]
    failures.check(not (form.holds_layers and layer.StartTransaction()))
    for batch in batches:
        columns = [column.python_values() for column in batch.columns]
        _refuse_unfit_text(columns, fields, form)
        if form.driver == "GeoJSON" and int(gdal.VersionInfo()) < 3080000:
            _keep_json_as_text(columns, fields)
        _add(layer, columns, batch, failures)
    failures.check(not (form.holds_layers and (layer.SyncToDisk() or layer.CommitTransaction())))


def _unused(name: str, table: Table) -> str:
    """A field that is carried over from the input may be called `fid`."""
    while table.fields().lookupField(name) >= 0:
        name += "_"
    return name


def _add(layer: Any, columns: list[list[Any]], batch: Table, failures: Failures) -> None:
    """One feature is filled again and again, and only where a row differs from the one before."""
    from osgeo import ogr

    feature = ogr.Feature(layer.GetLayerDefn())
    by_type = {
        DOUBLE: feature.SetField,
        TEXT: feature.SetFieldString,
        DATE_TIME: feature.SetFieldString,
    }
    setters = [by_type.get(field.type(), feature.SetFieldInteger64) for field in batch.fields()]
    has_geometry = layer.GetGeomType() != ogr.wkbNone
    before: tuple[Any, ...] = (object(),) * len(columns)
    for values, wkb in zip(zip(*columns), batch.wkbs() if has_geometry else repeat(None)):
        for index, value in enumerate(values):
            if value == before[index]:
                continue
            if value is None:
                feature.SetFieldNull(index)
            else:
                setters[index](index, value)
        before = values
        if has_geometry:
            feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(wkb) if wkb else None)
        feature.SetFID(ogr.NullFID)
        if layer.CreateFeature(feature) != ogr.OGRERR_NONE:
            failures.check(False)
    failures.check()


def _definition(field: QgsField) -> Any:
    from osgeo import ogr

    types = {
        TEXT: ogr.OFTString,
        DOUBLE: ogr.OFTReal,
        DATE_TIME: ogr.OFTDateTime,
        BOOLEAN: ogr.OFTInteger,
    }
    definition = ogr.FieldDefn(field.name(), types.get(field.type(), ogr.OFTInteger64))
    if field.type() == BOOLEAN:
        definition.SetSubType(ogr.OFSTBoolean)
    return definition


def _refuse_unfit_text(columns: list[list[Any]], fields: list[QgsField], form: Format) -> None:
    if not form.is_workbook:
        return
    for field, values in zip(fields, columns):
        for text in filter(None, values) if field.type() == TEXT else ():
            if len(text) > form.longest_text or text.startswith(form.formula_prefix or ()):
                raise InputError(
                    'A spreadsheet would cut or alter the text "{start}…" in the field {field}. '
                    "Write a GeoPackage (.gpkg) instead.",
                    start=text[:20],
                    field=field.name(),
                )


def _keep_json_as_text(columns: list[list[Any]], fields: list[QgsField]) -> None:
    """Older GDALs embed text that is JSON as an object, unless a space follows it."""
    for field, values in zip(fields, columns):
        for row, text in enumerate(values) if field.type() == TEXT else ():
            if text and text[0] + text[-1] in ("{}", "[]"):
                with suppress(ValueError):
                    json.loads(text)
                    values[row] = f"{text} "
