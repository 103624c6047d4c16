"""Writes layers to files, and adds them to existing packages.

QGIS's own writer drops milliseconds in older versions, shifts times into UTC by the machine's zone
in newer ones, and reports no failure while it closes the file.
"""

from __future__ import annotations

import errno
import os
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.progress import Progress
from ...core.threads import cancellable
from ..reading.gdal_errors import GdalError, gdal_failures
from .batches import Batches
from .csv_files import write_csv
from .destinations import LayerFileDestination
from .drafts import failing_as
from .file_drafts import FileDraft, refuse_unwritable
from .formats import CSV, GEOPACKAGE, Format
from .geopackage import copy_layer, fill_draft
from .ogr_layers import create_layer, fill_layer


class LayerFileDraft(FileDraft):
    """Named layers join a package that exists by then, in one transaction."""

    def __init__(self, output: str, destination: LayerFileDestination) -> None:
        super().__init__(output, destination.path)
        self._destination = destination
        self._layers: list[str] = []
        self._package: _Dataset | None = None

    def write(self, destination: LayerFileDestination, geometry: int, batches: Batches) -> None:
        name, form = destination.layer or destination.path.stem, destination.form
        self._layers.append(name)
        if form is CSV:
            write_csv(self.path, batches)
            return
        with gdal_failures() as failures, closing(_Dataset(self.path, form)) as draft:
            layer = create_layer(draft, name, form, geometry, batches, failures)
            if form is not GEOPACKAGE:
                fill_layer(layer, form, batches, failures)
        if form is GEOPACKAGE:
            fill_draft(self.path, name, batches)
        else:
            # This can take seconds, so it runs where cancelling need not wait for it.
            cancellable(lambda: _check(self.path, name, form, batches.written), batches.waiting)

    def prepare(self, progress: Progress) -> None:
        if self._joins_package():
            form = self._destination.form
            with gdal_failures() as failures, closing(_Dataset(self.path, form, False)) as draft:
                self._package = _Dataset(self.target, form)
                if form is GEOPACKAGE:
                    self._package.attach_draft(self.path)
                failures.check(not self._package.StartTransaction())
                for name in self._layers:
                    failures.check(_copy(draft.GetLayer(name), self._package, form, progress))
        else:
            super().prepare(progress)

    def swap(self, undo: ExitStack) -> None:
        if self._package is None:
            if self._destination.shares_file and self.target.exists():
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
            super().swap(undo)

    def commit(self) -> None:
        if self._package is not None:
            with gdal_failures() as failures:
                failures.check(not self._package.CommitTransaction())

    def discard(self) -> None:
        if self._package is not None:
            with suppress(GdalError), gdal_failures(), closing(self._package):
                self._package.RollbackTransaction()  # after a commit there is none
        super().discard()

    def _joins_package(self) -> bool:
        return self._destination.is_part and self.target.exists()


def check_layer_file(destination: LayerFileDestination, output: str) -> None:
    """Refuse before the work what would fail after it."""
    path, form = destination.path, destination.form
    refuse_unwritable(path, output, whole=not destination.is_part)
    if destination.shares_file and form.is_workbook and path.exists():
        raise InputError(
            "{output} cannot add a sheet to {path} and keep the rest of it whole. Choose a new "
            "file, or give the file's name alone to replace all of it.",
            output=output,
            path=path,
        )
    if destination.is_part and path.exists():
        with failing_as(output), gdal_failures():
            _Dataset(path, form).close()


class _Dataset:
    """GDAL's dataset, opened or created. Before GDAL 3.8 only its last reference closes it, and
    a traceback would keep that.
    """

    def __init__(self, path: Path, form: Format, update: bool = True) -> None:
        from osgeo import gdal

        if path.exists():
            mode = gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR | gdal.OF_UPDATE * update
            self.gdal = gdal.OpenEx(str(path), mode, [form.driver])
        else:
            self.gdal = gdal.GetDriverByName(form.driver).Create(str(path), 0, 0, 0, 0)
        self.has_draft = False
        if self.gdal is None:
            raise GdalError(gdal.GetLastErrorMsg())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.gdal, name)

    def sql(self, statement: str) -> list[Any]:
        rows = self.gdal.ExecuteSQL(statement)
        if rows is None:
            return []
        found = [list(row.items().values()) for row in rows]
        self.gdal.ReleaseResultSet(rows)
        return found

    def attach_draft(self, path: Path) -> None:
        """SQLite attaches only a file with the same text encoding."""
        with suppress(GdalError):
            with gdal_failures():
                self.sql("ATTACH DATABASE '{}' AS draft".format(str(path).replace("'", "''")))
            self.has_draft = True

    def close(self) -> None:
        self.gdal = None


def _copy(source: Any, package: _Dataset, form: Format, progress: Progress) -> bool:
    """GDAL's ways to copy end the transaction, alter times, or retry for ever on a full disk."""
    package.GetLayer(source.GetName())  # SQLite overwrites only the tables that it has opened
    options = ["OVERWRITE=YES", f"FID={source.GetFIDColumn()}", *form.layer_options]
    options += [f"GEOMETRY_NAME={source.GetGeometryColumn()}"] * bool(source.GetGeometryColumn())
    layer = package.CreateLayer(
        source.GetName(), source.GetSpatialRef(), source.GetGeomType(), options
    )
    if layer is None or any(layer.CreateField(field) for field in source.schema):
        return False
    if package.has_draft and not layer.SyncToDisk() and copy_layer(package.sql, source.GetName()):
        return True
    for feature in source:
        if feature.GetFID() % 4096 == 0:
            progress(1)
        if layer.CreateFeature(feature):
            return False
    return not layer.SyncToDisk()


def _check(path: Path, name: str, form: Format, rows: int) -> None:
    """Several of GDAL's drivers ignore a write that fails."""
    # A file that was cut short by a full disk, a quota or a size limit cannot grow by a byte.
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        file.write(b" ")
        file.truncate(size)
    if rows:
        with gdal_failures(), closing(_Dataset(path, form, update=False)) as dataset:
            layer = dataset.GetLayer(name if form.holds_layers else 0)
            if layer is None or layer.GetFeatureCount() < rows:
                raise GdalError("The file is incomplete")
