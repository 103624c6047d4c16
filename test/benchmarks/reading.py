"""Reading tracks, beside the plain PyQGIS way. The argument is the number of points."""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsFeatureRequest, QgsProcessingFeatureSourceDefinition, QgsVectorLayer

from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.processing.reading.points import Points
from movesig.processing.reading.track_layer import read_tracks
from movesig.test.benchmarks.timing import race, row
from movesig.test.support.crowds import team
from movesig.test.support.headless import qgis_process, start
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


def time_parts(path):
    """Each against the whole file, read without looking for spikes."""
    whole, filtered, selected = (QgsVectorLayer(str(path)) for _ in range(3))
    filtered.setSubsetString('"id" % 2 = 0')
    selected.selectByIds(list(range(1, whole.featureCount(), 2)))

    def read(layer, part=None, max_speed=0):
        source = {"id_field": "id", "time_field": "when", "max_speed": max_speed}
        return read_tracks(Points.of(layer, part), source).rows

    ways = {
        "whole": partial(read, whole),
        "With spikes dropped": partial(read, whole, max_speed=None),
        "Half, by a filter": partial(read, filtered),
        "Half, selected": partial(read, selected, QgsProcessingFeatureSourceDefinition("", True)),
    }
    seconds, _ = race(ways, rounds=3)
    row("GeoPackage", "Seconds", "Of the whole")
    for name, taken in seconds.items():
        row(name, f"{taken:.2f}", f"{taken / seconds['whole']:.2f}×")


def time_paths(path):
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(path.with_name("profile"))

    def inspect(suffix):
        given = {"ID_FIELD": "id", "TIME_FIELD": "when", "CRS": CRS}
        output = path.with_name("tracks.gpkg")
        return qgis_process("inspecttracks", INPUT=path.with_suffix(suffix), OUTPUT=output, **given)

    seconds, _ = race({suffix: partial(inspect, suffix) for suffix in (".gpkg", ".csv")}, rounds=2)
    row("qgis_process inspecttracks", "Seconds")
    for suffix, taken in seconds.items():
        row(suffix, f"{taken:.2f}")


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
        time_parts(Path(folder, "team.gpkg"))
        time_paths(Path(folder, "team.csv"))


if __name__ == "__main__":
    main(*sys.argv[1:])
