"""Layers in and out, beside the plain PyQGIS way. The argument is the number of points."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from movesig.processing.algorithms.qtclabel import QtcLabel
from movesig.processing.field_types import DATE_TIME
from movesig.processing.parameters.outputs import LINES
from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.processing.reading.points import Points
from movesig.processing.reading.track_layer import read_tracks
from movesig.processing.run import Run
from movesig.processing.writing.table import Column, Table, integers, reals, texts
from movesig.test.benchmarks.timing import race, row
from movesig.test.support.crowds import team
from movesig.test.support.headless import start
from movesig.test.support.layer_files import delimited, write_csv

CRS = "EPSG:32633"
START_US = 1_717_200_000_000_000


def layers(folder, points):
    ids, seconds, x, y = team(points)
    when = np.datetime_as_string((START_US + seconds * 1e6).astype("datetime64[us]"), "ms", "UTC")
    columns = ids, seconds.round(2), when, (x + 5e5).round(3), (y + 4e6).round(3)
    rows = zip(*(column.tolist() for column in columns))
    path = write_csv(folder / "team.csv", "id,seconds,when,x,y", rows)
    options = ["AUTODETECT_TYPE=YES", "X_POSSIBLE_NAMES=x", "Y_POSSIBLE_NAMES=y"]
    yield "delimited text", delimited(path, crs=CRS)
    for suffix in ("gpkg", "fgb", "shp"):
        target = str(path.with_suffix(f".{suffix}"))
        with gdal_failures():
            source = gdal.OpenEx(str(path), gdal.OF_VECTOR, open_options=options)
            gdal.VectorTranslate(
                target,
                source,
                dstSRS=CRS,
                reproject=False,
                layerCreationOptions=["SPATIAL_INDEX=NO"],
            )
        yield suffix, QgsVectorLayer(target)
    yield "memory", QgsVectorLayer(target).materialize(QgsFeatureRequest())


def time_reading(name, layer, time_field):
    """The plain way only fetches the values; it neither parses, projects nor sorts them."""
    calls = []

    def ours():
        calls[:] = [time.perf_counter()]
        source = {"id_field": "id", "time_field": time_field}
        found = read_tracks(Points.of(layer), source, lambda _: calls.append(time.perf_counter()))
        calls.append(time.perf_counter())
        return len(found.tracks.time_us)

    def plain():
        request = QgsFeatureRequest().setSubsetOfAttributes(["id", time_field], layer.fields())
        features = layer.getFeatures(request)
        return len([(f["id"], f[time_field], f.geometry().asPoint()) for f in features])

    seconds, counts = race({"ours": ours, "plain": plain}, rounds=2)
    assert counts["ours"] == counts["plain"]
    report(f"Read {name}, {time_field}", seconds, counts["ours"], f"{np.diff(calls).max():.2f} s")


def episodes(count):
    random, step = np.random.default_rng(0), np.arange(count)
    times = (START_US + step * 40_000).view("datetime64[us]")
    columns = [
        *[integers(name, step // size) for name, size in (("k", 5000), ("l", 500), ("seq", 1))],
        texts("relation", random.choice(["(- +)", "(0 0)", "(+ -)"], count).tolist()),
        *[Column(QgsField(name, DATE_TIME), times) for name in ("t_start", "t_end")],
        *[reals(name, random.random(count)) for name in ("duration", "distance")],
    ]
    lines = shapely.linestrings(random.random((count, 2, 2)))
    return Table(columns, lines, QgsCoordinateReferenceSystem(CRS))


def time_writing(name, destination, table):
    def ours():
        algorithm = QtcLabel().create()
        run = Run(
            algorithm, {"OUTPUT": destination}, QgsProcessingContext(), QgsProcessingFeedback()
        )
        algorithm.OUTPUT.write(run, table)

    def plain():
        fields, context = QgsFields(), QgsProcessingContext()
        columns = [column.python_values(slice(None)) for column in table.columns]
        for column, values in zip(table.columns, columns):
            fields.append(column.field)
            if column.field.type() == DATE_TIME:
                values[:] = [QDateTime.fromString(text, Qt.DateFormat.ISODate) for text in values]
        sink, _ = QgsProcessingUtils.createFeatureSink(
            destination, context, fields, LINES, table.crs
        )
        for *values, wkb in zip(*columns, table.wkbs(slice(None))):
            feature, geometry = QgsFeature(fields), QgsGeometry()
            geometry.fromWkb(wkb)
            feature.setGeometry(geometry)
            feature.setAttributes(values)
            sink.addFeature(feature)

    report(f"Write {name}", race({"ours": ours, "plain": plain}, rounds=2)[0], len(table), "")


def report(job, seconds, rows, pause):
    ours, plain = (f"{seconds[way] / rows * 1e6:.2f} µs" for way in ("ours", "plain"))
    row(job, ours, plain, f"{seconds['plain'] / seconds['ours']:.1f}×", pause)


def main(points=300_000):
    start()
    row("Job", "Per row", "Plain PyQGIS", "Ratio", "Longest wait for cancel")
    with tempfile.TemporaryDirectory() as folder:
        for name, layer in layers(Path(folder), int(points)):
            for time_field in ["seconds", "when"][: 1 if name in ("shp", "memory") else 2]:
                time_reading(name, layer, time_field)
        table = episodes(int(points) // 3)
        time_writing("memory", "memory:", table)
        for suffix in ("gpkg", "csv"):
            time_writing(suffix, f"{folder}/episodes.{suffix}", table)


if __name__ == "__main__":
    main(*sys.argv[1:])
