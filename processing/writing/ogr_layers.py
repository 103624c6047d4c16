"""Creates a layer in an open GDAL dataset and fills it."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from qgis.core import QgsField

from ...core.errors import InputError
from ..field_types import BOOLEAN, DATE_TIME, DOUBLE, TEXT
from ..reading.gdal_errors import Failures
from ..reading.projection import spatial_reference
from .batches import Batches, FeatureBatch
from .formats import Format


def write_layer(
    dataset: Any, name: str, form: Format, geometry: int, batches: Batches, failures: Failures
) -> None:
    """`geometry` is a WKB type."""
    from osgeo import gdal, ogr

    if not form.has_geometry:
        geometry = ogr.wkbNone
    if form.holds_layers:
        failures.check(dataset.StartTransaction() == ogr.OGRERR_NONE)
    crs = batches.first.crs
    options = list(form.layer_options)
    if form.driver == "FlatGeobuf" and not batches.rows:
        options.clear()  # without an index, GDAL 3.6 leaves out even the header
    reference = spatial_reference(crs) if crs.isValid() and geometry != ogr.wkbNone else None
    layer = dataset.CreateLayer(name, reference, geometry, options)
    failures.check(layer is not None)
    fields = [column.field for column in batches.first.columns]
    for field in fields:
        failures.check(layer.CreateField(_definition(field, form)) == ogr.OGRERR_NONE)
    for batch in batches:
        _refuse_unfit_text(batch, fields, form)
        if form.driver == "GeoJSON" and int(gdal.VersionInfo()) < 3080000:
            _keep_json_as_text(batch, fields)
        _add(layer, batch, fields, failures)
    if form.holds_layers:
        failures.check(layer.SyncToDisk() == ogr.OGRERR_NONE)
        failures.check(dataset.CommitTransaction() == ogr.OGRERR_NONE)


def _add(layer: Any, batch: FeatureBatch, fields: list[QgsField], failures: Failures) -> None:
    """One feature is filled again and again, and only where a row differs from the one before."""
    from osgeo import ogr

    feature = ogr.Feature(layer.GetLayerDefn())
    by_type = {
        DOUBLE: feature.SetField,
        TEXT: feature.SetFieldString,
        DATE_TIME: feature.SetFieldString,
    }
    setters = [by_type.get(field.type(), feature.SetFieldInteger64) for field in fields]
    has_geometry = layer.GetGeomType() != ogr.wkbNone
    before: tuple[Any, ...] = (object(),) * len(fields)
    for values, wkb in zip(zip(*batch.columns), batch.wkbs):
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


def _definition(field: QgsField, form: Format) -> Any:
    from osgeo import ogr

    # GDAL would spell a CSV's date-times with slashes.
    date_time = ogr.OFTString if form.driver == "CSV" else ogr.OFTDateTime
    types = {
        TEXT: ogr.OFTString,
        DOUBLE: ogr.OFTReal,
        DATE_TIME: date_time,
        BOOLEAN: ogr.OFTInteger,
    }
    definition = ogr.FieldDefn(field.name(), types.get(field.type(), ogr.OFTInteger64))
    if field.type() == BOOLEAN:
        definition.SetSubType(ogr.OFSTBoolean)
    return definition


def _refuse_unfit_text(batch: FeatureBatch, fields: list[QgsField], form: Format) -> None:
    if not form.is_workbook:
        return
    for field, values in zip(fields, batch.columns):
        for text in filter(None, values) if field.type() == TEXT else ():
            if len(text) > form.longest_text or text.startswith(form.formula_prefix or ()):
                raise InputError(
                    'A spreadsheet would cut or alter the text "{start}…" in the field {field}. '
                    "Write a GeoPackage (.gpkg) instead.",
                    start=text[:20],
                    field=field.name(),
                )


def _keep_json_as_text(batch: FeatureBatch, fields: list[QgsField]) -> None:
    """Older GDALs embed text that is JSON as an object, unless a space follows it."""
    for field, values in zip(fields, batch.columns):
        for row, text in enumerate(values) if field.type() == TEXT else ():
            if text and text[0] + text[-1] in ("{}", "[]"):
                with suppress(ValueError):
                    json.loads(text)
                    values[row] = f"{text} "
