"""The same rows in each kind of layer, and tracks read from them."""

import csv
import os
import time
from contextlib import contextmanager
from urllib.parse import urlencode

import numpy as np
from osgeo import gdal
from qgis.core import QgsFeatureRequest, QgsVectorLayer

from movesig.core.tracks import Categories
from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.processing.reading.points import Points
from movesig.processing.reading.track_layer import read_tracks

KINDS = ("delimited", "csv", "gpkg", "shp", "geojson", "fgb", "memory")


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def delimited(path, **options):
    query = urlencode({"type": "csv", "xField": "x", "yField": "y", **options}, safe=":;,")
    return QgsVectorLayer(f"{path.as_uri()}?{query}", "fixes", "delimitedtext")


def layer_of(kind, folder, header, rows, crs="EPSG:4326", typed=True):
    """The rows need the columns x and y. With `typed`, GDAL detects numbers and date-times."""
    path = write_csv(folder / "fixes.csv", header, rows)
    if kind == "delimited":
        return delimited(path, **({"crs": crs} if crs else {}))
    if kind == "csv":
        layer = QgsVectorLayer(f"{path}|option:X_POSSIBLE_NAMES=x|option:Y_POSSIBLE_NAMES=y")
        layer.setCrs(type(layer.crs())(crs))
        return layer
    if kind == "memory":
        return layer_of("gpkg", folder, header, rows, crs, False).materialize(QgsFeatureRequest())
    target = path.with_suffix(f".{kind}")
    options = ["X_POSSIBLE_NAMES=x", "Y_POSSIBLE_NAMES=y"]
    options += ["AUTODETECT_TYPE=YES"] * (typed and kind != "shp")
    with gdal_failures():
        gdal.VectorTranslate(
            str(target),
            gdal.OpenEx(str(path), gdal.OF_VECTOR, open_options=options),
            dstSRS=crs or None,
            reproject=False,
            geometryType="POINT",
            layerCreationOptions=["SPATIAL_INDEX=NO", "ENCODING=UTF-8"],
        )
    return QgsVectorLayer(str(target), "fixes")


def read(layer, part=None, context_fields=(), text_fields=(), focus="", **source):
    return read_tracks(
        Points.of(layer, part),
        {"id_field": "id", "time_field": "t", **source},
        context_fields=context_fields,
        text_fields=text_fields,
        focus=focus,
    )


def assert_same_tracks(found, expected, metres=1e-6):
    assert [str(name) for name in found.ids] == [str(name) for name in expected.ids]
    assert found.offsets.tolist() == expected.offsets.tolist()
    assert found.time_us.tolist() == expected.time_us.tolist()
    np.testing.assert_allclose(found.ground, expected.ground, rtol=0, atol=metres)
    assert found.context.keys() == expected.context.keys()
    for name, values in expected.context.items():
        if isinstance(values, Categories):
            assert found.context[name].labels == values.labels
            assert found.context[name].codes.tolist() == values.codes.tolist()
        else:
            np.testing.assert_array_equal(found.context[name], values)


@contextmanager
def machine_zone(name):
    before = os.environ.get("TZ")
    os.environ["TZ"] = name
    time.tzset()
    try:
        yield
    finally:
        os.environ.pop("TZ")
        os.environ.update({"TZ": before} if before else {})
        time.tzset()
