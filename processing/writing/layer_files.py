"""Writes layers to files with GDAL.

QGIS's own writer drops milliseconds in older versions, shifts times into UTC by the machine's zone
in newer ones, and reports no failure while it closes the file.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.threads import cancellable
from ..reading.gdal_errors import Failures, GdalError, gdal_failures
from ..run import Run
from .batches import Batches
from .destinations import FileDestination
from .formats import GEOPACKAGE, Format
from .ogr_layers import write_layer
from .staging import Scratch, staged


def write_file(
    run: Run, place: FileDestination, form: Format, geometry: int, batches: Batches
) -> None:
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
                write_layer(dataset, name, form, geometry, batches, failures)
            finally:
                del dataset
        # This can take seconds, so it runs cancellable, where cancelling need not wait for it.
        cancellable(lambda: _finish(draft, form, batches.written), batches.waiting)


def _replace_layer(
    run: Run, place: FileDestination, form: Format, geometry: int, rows: Batches
) -> None:
    """In one transaction, with a copy of the old layer for the case that the run fails later."""
    scratch = Scratch(place.path.resolve())
    run.rollback.callback(lambda: scratch.remove())
    with gdal_failures() as failures:
        dataset = _open(place.path, failures, update=True)
        try:
            old = dataset.GetLayerByName(place.layer)
            if old is not None:
                backup = dataset.GetDriver().Create(str(scratch.path / place.path.name), 0, 0, 0, 0)
                failures.check(backup is not None and _copy(old.GetName(), dataset, backup))
                del backup
            write_layer(dataset, place.layer, form, geometry, rows, failures)
            run.rollback.callback(_undo_replacement, place, scratch)
            _index(dataset, dataset.GetLayerByName(place.layer), form)
        finally:
            del dataset


def _undo_replacement(place: FileDestination, scratch: Scratch) -> None:
    backup = scratch.path / place.path.name
    try:
        with gdal_failures() as failures:
            dataset = _open(place.path, failures, update=True)
            dataset.DeleteLayer(place.layer)
            if backup.exists():
                old = _open(backup, failures)
                failures.check(_copy(old.GetLayer(0).GetName(), old, dataset))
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


def _copy(name: str, source: Any, target: Any) -> bool:
    """GDAL's CopyLayer would retry for ever on a full disk."""
    from osgeo import gdal

    options = gdal.VectorTranslateOptions(
        ["-preserve_fid"], layers=[name], layerCreationOptions=["LAUNDER=NO"]
    )
    return bool(gdal.VectorTranslate(target, source, options=options))


def _open(path: Path, failures: Failures, update: bool = False) -> Any:
    from osgeo import gdal

    dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR | (gdal.OF_UPDATE if update else 0))
    failures.check(dataset is not None)
    return dataset


def _index(dataset: Any, layer: Any, form: Format) -> None:
    if form is GEOPACKAGE and layer.GetGeometryColumn():
        table = layer.GetName().replace("'", "''")
        sql = f"SELECT CreateSpatialIndex('{table}', '{layer.GetGeometryColumn()}')"
        dataset.ReleaseResultSet(dataset.ExecuteSQL(sql))


def _finish(path: Path, form: Format, rows: int) -> None:
    """Index the file, and check it: several of GDAL's drivers ignore a write that fails."""
    # A file that was cut short by a full disk, a quota or a size limit cannot grow by a byte.
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        file.write(b" ")
        file.truncate(size)
    if rows:
        with gdal_failures() as failures:
            dataset = _open(path, failures, update=form is GEOPACKAGE)
            layer = dataset.GetLayer(0)
            if layer is None or layer.GetFeatureCount() < rows:
                raise GdalError("The file is incomplete")
            _index(dataset, layer, form)
            del layer, dataset
