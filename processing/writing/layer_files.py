"""Writes layers to files with GDAL.

QGIS's own writer drops milliseconds in older versions, shifts times into UTC by the machine's zone
in newer ones, and reports no failure while it closes the file.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsField

from ...core.errors import InputError
from ..reading.gdal_errors import Failures, GdalError, gdal_failures
from ..reading.projection import spatial_reference
from ..run import Run
from .batches import Batch, Batches
from .formats import GEOPACKAGE, Format
from .places import FilePlace
from .staging import Scratch, staged
from .table import BOOLEAN, DATE_TIME, DOUBLE, TEXT


def write_file(run: Run, place: FilePlace, form: Format, geometry: int, batches: Batches) -> None:
    """`geometry` is a WKB type. A named layer replaces only its namesake in an existing file."""
    from osgeo import gdal

    name = place.layer or place.path.stem
    if place.layer and form.holds_layers and place.path.exists():
        _replace_layer(run, place, form, geometry, batches)
        return
    with staged(run, place.path) as draft:
        with gdal_failures() as failures:
            dataset = gdal.GetDriverByName(form.driver).Create(
                str(draft), 0, 0, 0, gdal.GDT_Unknown
            )
            failures.check(dataset is not None)
            try:
                _write_layer(dataset, name, form, geometry, batches, failures)
            finally:
                del dataset
        _verify(draft, batches.written)


def _replace_layer(run: Run, place: FilePlace, form: Format, geometry: int, rows: Batches) -> None:
    """In one transaction, with a copy of the old layer for the case that the run fails later."""
    scratch = Scratch(place.path.resolve())
    run.rollback.callback(lambda: scratch.remove())
    with gdal_failures() as failures:
        dataset = _open(place.path, failures, update=True)
        try:
            old = dataset.GetLayerByName(place.layer)
            if old is not None:
                backup = dataset.GetDriver().Create(str(scratch.path / place.path.name), 0, 0, 0, 0)
                failures.check(backup is not None and _copy(old, backup))
                del backup
            _write_layer(dataset, place.layer, form, geometry, rows, failures)
            run.rollback.callback(_undo_replacement, place, scratch)
        finally:
            del dataset


def _undo_replacement(place: FilePlace, scratch: Scratch) -> None:
    backup = scratch.path / place.path.name
    try:
        with gdal_failures() as failures:
            dataset = _open(place.path, failures, update=True)
            dataset.DeleteLayer(place.layer)
            if backup.exists():
                old = _open(backup, failures)
                failures.check(_copy(old.GetLayer(0), dataset))
            del dataset
    except GdalError as error:
        scratch.keep()
        raise InputError(
            "The run failed, and its layer {layer} could not be taken back: {why} Any earlier "
            "layer of that name is in {folder}.",
            layer=place.layer,
            why=error,
            folder=scratch.path,
        ) from None


def _copy(layer: Any, dataset: Any) -> bool:
    options = [f"FID={layer.GetFIDColumn()}", f"GEOMETRY_NAME={layer.GetGeometryColumn()}"]
    return dataset.CopyLayer(layer, layer.GetName(), [*options, "LAUNDER=NO"]) is not None


def _write_layer(
    dataset: Any, name: str, form: Format, geometry: int, batches: Batches, failures: Failures
) -> None:
    from osgeo import gdal, ogr

    if not form.has_geometry:
        geometry = ogr.wkbNone
    if form.holds_layers:
        failures.check(dataset.StartTransaction() == ogr.OGRERR_NONE)
    try:
        crs = batches.first.crs
        options = [*form.layer_options, "OVERWRITE=YES"]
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
        if form is GEOPACKAGE and geometry != ogr.wkbNone:
            quoted = name.replace("'", "''")
            sql = f"SELECT CreateSpatialIndex('{quoted}', '{layer.GetGeometryColumn()}')"
            dataset.ReleaseResultSet(dataset.ExecuteSQL(sql))
        if form.holds_layers:
            failures.check(layer.SyncToDisk() == ogr.OGRERR_NONE)
            failures.check(dataset.CommitTransaction() == ogr.OGRERR_NONE)
    except BaseException:
        if form.holds_layers:
            dataset.RollbackTransaction()
        raise
    finally:
        # A traceback would keep the file open.
        del dataset


def _add(layer: Any, batch: Batch, fields: list[QgsField], failures: Failures) -> None:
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


def _refuse_unfit_text(batch: Batch, fields: list[QgsField], form: Format) -> None:
    if form.longest_text == float("inf"):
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


def _keep_json_as_text(batch: Batch, fields: list[QgsField]) -> None:
    """Older GDALs embed text that is JSON as an object, unless a space follows it."""
    for field, values in zip(fields, batch.columns):
        for row, text in enumerate(values) if field.type() == TEXT else ():
            if text and text[0] + text[-1] in ("{}", "[]"):
                with suppress(ValueError):
                    json.loads(text)
                    values[row] = f"{text} "


def _open(path: Path, failures: Failures, update: bool = False) -> Any:
    from osgeo import gdal

    dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR | (gdal.OF_UPDATE if update else 0))
    failures.check(dataset is not None)
    return dataset


def _verify(path: Path, rows: int) -> None:
    """Several of GDAL's drivers ignore a write that fails.

    A file that was cut short by a full disk, a quota or a size limit cannot grow by another byte.
    """
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        file.write(b" ")
        file.truncate(size)
    if rows:
        with gdal_failures() as failures:
            dataset = _open(path, failures)
            layer = dataset.GetLayer(0)
            if layer is None or layer.GetFeatureCount() < rows:
                raise GdalError("The file is incomplete")
