"""What is written in bulk equals what GDAL writes feature by feature."""

import csv
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import shapely
from osgeo import gdal, ogr
from qgis.core import QgsCoordinateReferenceSystem, QgsField, QgsGeometry, QgsRectangle

from movesig.core.progress import silent
from movesig.processing.field_types import BOOLEAN, DATE_TIME
from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.processing.writing.batches import Batches
from movesig.processing.writing.formats import CSV, GEOPACKAGE
from movesig.processing.writing.ogr_layers import create_layer, fill_layer
from movesig.processing.writing.table import Column, Table, integers, reals, texts
from movesig.test.support.writing import in_package, lines_of, table, write

TEXTS = ["a", "007", "1e5", 'say "x"', "a,b", "a;b", "two\nlines", " pad", "100%d", "Zoë", "", None]
NAME = 'it\'s a "layer"'


def custom_crs(longitude):
    return QgsCoordinateReferenceSystem.fromProj(f"+proj=tmerc +lon_0={longitude} +ellps=WGS84")


def mixed(count, zoned=False, crs=None):
    random = np.random.default_rng(count)
    gaps = random.random((4, count)) < 0.1
    gaps[:, 0] = False
    times = random.integers(-(10**15), 4 * 10**15, count, np.int64).view("datetime64[us]")
    times[::3] = times[::3].astype("datetime64[s]")
    times[gaps[0]] = np.datetime64("NaT", "us")
    sizes = 10.0 ** random.integers(-20, 20, count)
    columns = [
        texts("id", random.choice(np.array(TEXTS, object), count)),
        Column(QgsField("t", DATE_TIME), times, zoned),
        integers("n", np.ma.array(random.integers(-(2**62), 2**62, count, np.int64), mask=gaps[1])),
        reals("x, y", np.where(gaps[2], np.nan, random.normal(size=count) * sizes)),
        Column(QgsField("leads", BOOLEAN), random.random(count) < 0.5),
        integers("fid", np.ones(count, np.int64)),
    ]
    xy = 1e6 * random.normal(size=(count, 1, 2)) + 1e4 * random.normal(size=(count, 3, 2))
    lines = np.where(gaps[3], None, shapely.linestrings(xy))
    return Table(columns, lines, crs or QgsCoordinateReferenceSystem("EPSG:32633"))


def by_gdal(path, form, result):
    with gdal_failures() as failures:
        dataset = gdal.GetDriverByName(form.driver).Create(str(path), 0, 0, 0, 0)
        batches = Batches([result], len(result), silent)
        layer = create_layer(dataset, "lines", form, ogr.wkbLineString, batches, failures)
        fill_layer(layer, form, batches, failures)
    return path


def sql(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize(("count", "zoned"), [(1, True), (57, False), (59, True), (4500, False)])
def test_a_geopackage_is_as_gdal_writes_it(count, zoned, existing, qgis, tmp_path):
    result, path = mixed(count, zoned), tmp_path / "it's.gpkg"
    if existing:
        write(lines_of(table()), OUTPUT=f"{path}|layername=Lines")
    write(lines_of(result), OUTPUT=f"{path}|layername=lines")
    twin = by_gdal(tmp_path / "twin.gpkg", GEOPACKAGE, result)
    # Newer GDALs leave out a time's fraction if it is zero.
    for query in (
        "SELECT fid_, geom, id, replace(t, '.000', ''), n, \"x, y\", leads, fid FROM lines",
        "SELECT * FROM gpkg_ogr_contents",
        "SELECT * FROM gpkg_geometry_columns",
        "SELECT * FROM sqlite_sequence",
        "SELECT round(min_x), round(min_y), round(max_x), round(max_y) FROM gpkg_contents",
        "SELECT type, name FROM sqlite_master ORDER BY name",
        "SELECT id FROM rtree_lines_geom ORDER BY id",
        "SELECT rtreecheck('rtree_lines_geom')",
        "PRAGMA integrity_check",
    ):
        assert sql(path, query) == sql(twin, query), query


@pytest.mark.parametrize("before", ["nothing", "a layer", "another custom CRS", "small pages"])
def test_the_index_finds_the_lines_also_after_edits(before, qgis, tmp_path):
    result, path = mixed(3000, crs=custom_crs(7)), tmp_path / "a.gpkg"
    if before != "nothing":
        crs = custom_crs(8 if before == "another custom CRS" else 7)
        write(lines_of(mixed(2, crs=crs)), OUTPUT=in_package(path, "first"))
    if before == "small pages":
        with closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA page_size = 1024; VACUUM")
    outcome = write(lines_of(result), OUTPUT=f"{path}|layername={NAME}")
    layer = outcome.layer()
    assert "+lon_0=7" in layer.crs().toProj()
    [(crs_id,)] = sql(path, "SELECT srs_id FROM gpkg_geometry_columns WHERE table_name != 'first'")
    [(blob,)] = sql(path, 'SELECT geom FROM "it\'s a ""layer""" LIMIT 1')
    assert int.from_bytes(blob[4:8], "little") == crs_id

    def found(*box):
        return sorted(feature.id() - 1 for feature in layer.getFeatures(QgsRectangle(*box)))

    for x, y in np.random.default_rng(0).normal(size=(10, 2)) * 1e6:
        box = (x, y, x + 3e5, y + 3e5)
        near = set(found(*box))
        assert near >= set(np.flatnonzero(shapely.intersects(result.shapes, shapely.box(*box))))
        assert len(near) < 100
    layer.dataProvider().deleteFeatures(list(range(2, 200)))
    layer.dataProvider().changeGeometryValues({1: QgsGeometry.fromWkt("LineString (9e7 0, 9e7 1)")})
    assert found(8e7, -1, 1e8, 2) == [0]
    assert sql(path, "SELECT rtreecheck('rtree_it''s a \"layer\"_geom')") == [("ok",)]


def test_a_csv_is_as_gdal_writes_it(qgis, tmp_path):
    result = mixed(4500)
    write(lines_of(result), OUTPUT=tmp_path / "a.csv")
    result.columns[1] = texts("t", result.columns[1].python_values())
    by_gdal(tmp_path / "twin.csv", CSV, result)
    ours, twin = (
        list(csv.reader((tmp_path / name).read_text("utf-8").splitlines(keepends=True)))
        for name in ("a.csv", "twin.csv")
    )
    assert ours == twin
    assert '\n"007",' in (tmp_path / "a.csv").read_text("utf-8")


@pytest.mark.parametrize("utc", [False, True])
@pytest.mark.parametrize("span_us", [10**4, 10**11, 6 * 10**16, 10**18])
def test_times_are_spelled_as_numpy_does(span_us, utc, qgis):
    times = np.random.default_rng(0).integers(-span_us, span_us, 5000).view("datetime64[us]")
    nearest = times + np.timedelta64(500, "us")
    expected = np.datetime_as_string(nearest, "ms", "UTC" if utc else "naive").tolist()
    assert Column(QgsField("t", DATE_TIME), times, utc).python_values() == expected
