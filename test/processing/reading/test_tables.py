"""Tables without geometry as input."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException, QgsProcessingFeatureSourceDefinition, QgsVectorLayer

from movesig.core.errors import InputError
from movesig.core.fixes import build_tracks
from movesig.core.space import Space
from movesig.processing.reading import track_layer
from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.test.support import headless
from movesig.test.support.layer_files import assert_same_tracks, layer_of, read, write_csv

ROWS = [
    [name, f"2024-05-02 11:4{step}:00", 10.125 + step / 1000, 50.5 + index / 1000]
    for index, name in enumerate(["a", "b"])
    for step in range(3)
]
ON_EARTH, ON_PLANE = (build_tracks(*zip(*ROWS), geographic=earth) for earth in (True, False))


def table(folder, header="id,t,lon,lat", rows=ROWS):
    return QgsVectorLayer(str(write_csv(folder / "fixes.csv", header, rows)))


@pytest.mark.parametrize(
    ("names", "source", "expected"),
    [
        ("LON,LAT", {}, ON_EARTH),
        ("location-long,location-lat", {}, ON_EARTH),
        ("Longitude (deg),Latitude (deg)", {}, ON_EARTH),
        ("start_lng,start_lat", {"x_field": "start_lng", "y_field": "start_lat"}, ON_EARTH),
        ("x,y", {"crs": "EPSG:4326"}, ON_EARTH),
        ("Easting,Northing", {"local": True}, ON_PLANE),
        ("lon,lat", {"local": True}, ON_PLANE),
        ("u,v", {"x_field": "u", "y_field": "v"}, ON_PLANE),
    ],
)
def test_coordinates_and_their_crs(names, source, expected, tmp_path):
    layer = table(tmp_path, f"id,t,{names}")
    found = read(layer, **source)
    assert_same_tracks(found.tracks, expected)
    assert_same_tracks(read(layer, **found.source).tracks, expected)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"x_field": "lon"}, "both X_FIELD and Y_FIELD"),
        ({"x_field": "lat", "y_field": "lon"}, "Swap them"),
        ({"x_field": "id", "y_field": "lat"}, 'id must hold numbers.*"a"'),
        ({"local": True, "crs": "EPSG:4326"}, "only one"),
        ({"time_field": ""}, "Choose TIME_FIELD among: id, t"),
    ],
)
def test_mistakes_name_the_remedy(source, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(table(tmp_path), **source)


def test_local_ignores_the_layer_s_crs(tmp_path):
    found = read(layer_of("gpkg", tmp_path, "id,t,x,y", ROWS), local=True)
    assert (found.tracks.space, found.crs.isValid()) == (Space.PLANE, False)


@pytest.mark.parametrize(("separator", "point"), [(",", "."), (";", ","), ("\t", "."), ("\t", ",")])
def test_csv_as_spreadsheets_save_it(separator, point, monkeypatch, tmp_path):
    rows = [
        ["id", "t", "lon", "lat"],
        ["", "UTC", "degrees", "degrees"],
        *ROWS,
        ["Sum", "6", "", ""],
    ]
    text = "".join(separator.join(map(str, row)).replace(".", point) + "\r\n" for row in rows)
    (tmp_path / "fixes.csv").write_bytes(text.encode("utf-8-sig"))
    layer = QgsVectorLayer(str(tmp_path / "fixes.csv"))
    through_features = read(layer, QgsProcessingFeatureSourceDefinition("", False, 99))
    monkeypatch.delattr(track_layer, "feature_batches")
    for found in through_features, read(layer):
        assert_same_tracks(found.tracks, ON_EARTH)
        assert found.tracks.skipped == {"no position": 2}


@pytest.mark.parametrize(
    ("driver", "suffix"),
    [("XLSX", "xlsx"), ("ODS", "ods"), ("GPKG", "gpkg"), ("Parquet", "parquet")],
)
def test_sheets_and_other_tables(driver, suffix, tmp_path):
    if gdal.GetDriverByName(driver) is None:
        pytest.skip(f"this GDAL has no {driver}")
    path = str(tmp_path / f"fixes.{suffix}")
    with gdal_failures():
        typed = gdal.OpenEx(table(tmp_path).source(), open_options=["AUTODETECT_TYPE=YES"])
        gdal.VectorTranslate(path, typed, format=driver)
    assert_same_tracks(read(QgsVectorLayer(path)).tracks, ON_EARTH)


@pytest.mark.parametrize("kind", ["delimited", "gpkg"])
def test_a_format_counts_for_times_that_are_typed_already(kind, tmp_path):
    layer = layer_of(kind, tmp_path, "id,t,x,y", ROWS)
    swapped = read(layer, time_format="%Y-%d-%m %H:%M:%S").tracks
    assert swapped.time_us[0] == np.datetime64("2024-02-05T11:40", "us").astype(np.int64)
    with pytest.raises(InputError, match=r"as dates already.*`time_format` cannot apply"):
        read(layer, time_format="%d/%m/%Y %H:%M")


def test_a_plain_path_on_the_command_line_keeps_ids_as_text(tmp_path):
    rows = [[{"a": "007", "b": "400e12"}[name], *rest, name] for name, *rest in ROWS]
    path, output = table(tmp_path, "id,t,lon,lat,flag", rows).source(), tmp_path / "out.gpkg"
    given = {"ID_FIELD": "id", "TIME_FIELD": "t", "KEEP_FIELDS": "flag"}
    headless.qgis_process("qtclabel", INPUT=path, OUTPUT=output, **given)
    row = headless.rows(output)[0]
    assert [row[name] for name in ("id_k", "id_l", "flag_k", "flag_l")] == ["007", "400e12", *"ab"]


def test_the_log_tells_what_was_assumed(tmp_path):
    rows = [[name, time + "Z" * (name == "a"), *xy] for name, time, *xy in ROWS]
    given = {"INPUT": table(tmp_path, rows=rows), "ID_FIELD": "id", "TIME_FIELD": "t"}
    log = headless.run("inspecttracks", **given).log
    assert "fields lon and lat, in EPSG:4326" in log
    assert "lack the offset that others have: 3" in log
    with pytest.raises(QgsProcessingException, match="CRS"):
        headless.run("inspecttracks", CRS="EPSG:none", **given)
