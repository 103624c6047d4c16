import csv

import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsProcessingException, QgsVectorLayer

from movesig.test.support.data import ROOT
from movesig.test.support.headless import run
from movesig.test.support.layer_files import write_csv

CASES, SAMPLES = ROOT / "test" / "cases", ROOT / "resources" / "samples"
FIELDS = {"ID_FIELD": "id", "TIME_FIELD": "time"}


def inspect(path, **given):
    return run("inspecttracks", INPUT=str(path), **{**FIELDS, **given}, SKIPPED="TEMPORARY_OUTPUT")


def test_each_row_left_out_is_on_the_map_with_its_reason(tmp_path):
    rows = [["a", step * 60, 10 + step / 1000, 50] for step in range(20)]
    rows[5][3] = 51
    rows += [["a", 600, 11, 50], rows[0], ["b", 0, 9, 49], ["a", "", 9, 48], ["a", 7, 10, 91]]
    outcome = inspect(write_csv(tmp_path / "fixes.csv", "id,time,lon,lat", rows))
    found = [
        (row["row"], row["id"], row["time"], row["reason"], shape.geometry().asWkt(3))
        for row, shape in zip(outcome.rows("SKIPPED"), outcome.layer("SKIPPED").getFeatures())
    ]
    assert found == [
        (6, "a", 300, "spike", "Point (10.005 51)"),
        (21, "a", 600, "second position", "Point (11 50)"),
        (22, "a", 0, "duplicate", "Point (10 50)"),
        (23, "b", 0, "single fix", "Point (9 49)"),
        (24, "a", None, "no time", "Point (9 48)"),
        (25, "a", 7, "no position", ""),
    ]
    assert [row["fixes"] for row in outcome.rows()] == [19]


@pytest.mark.parametrize(
    ("file", "given"),
    [
        (CASES / "spike.csv", {}),
        (CASES / "nanoseconds.csv", {}),
        (CASES / "anchored.csv", {"TIME_UNIT": 1 / 30, "Z_FIELD": "time"}),
        (CASES / "anchored.csv", {"CRS": "EPSG:32633"}),
        (CASES / "date-and-time.csv", {"DATE_FIELD": "date"}),
    ],
)
def test_the_lines_give_the_same_results_as_the_points(file, given, tmp_path):
    lines = inspect(file, OUTPUT=str(tmp_path / "tracks.gpkg"), **given)["OUTPUT"]
    for algorithm in "qtclabel", "cdtw":
        expected = run(algorithm, INPUT=str(file), **FIELDS, **given).rows()
        found = run(algorithm, INPUT=lines).rows()
        assert len(found) == len(expected) > 0
        for row, expected_row in zip(found, expected):
            for name in expected_row.keys() - {"movesig"}:
                value = expected_row[name]
                is_real = isinstance(value, float)
                assert row[name] == (pytest.approx(value, abs=1e-6) if is_real else value), name


def test_lines_of_other_tools(qgis):
    layer = QgsVectorLayer("MultiLineStringM?crs=EPSG:4326&field=start:datetime", "", "memory")
    for wkt in ("((10 50 {0}00, 10.001 50 {0}10), (10.002 50 {0}20, 10.003 50 {0}30))", "EMPTY"):
        feature = QgsFeature(layer.fields())
        feature.setGeometry(QgsGeometry.fromWkt(f"MultiLineStringM {wkt.format(17162916)}"))
        layer.dataProvider().addFeatures([feature, feature])
    rows = run("inspecttracks", INPUT=layer, TIME_FIELD="start").rows()
    assert [(row["id"], row["fixes"], row["duration"]) for row in rows] == [(1, 4, 30), (2, 4, 30)]
    assert rows[0]["t_start"].toString("yyyy-MM-dd hh:mm") == "2024-05-21 11:40"
    with pytest.raises(QgsProcessingException, match="no times as M"):
        run("inspecttracks", INPUT=QgsVectorLayer("LineString", "", "memory"))


@pytest.mark.parametrize(
    ("expression", "fixes"),
    [
        ('hour(to_datetime("time"))', [20, 20]),
        ('to_date("time")', [40]),
        ("$x > 7.2", [6, 34]),
        ("id", [40]),
    ],
)
def test_tracks_are_cut_where_an_expression_changes(expression, fixes):
    rows = inspect(CASES / "clean.csv", SPLIT_BY=expression).rows()
    assert [(row["part"], row["fixes"]) for row in rows if row["id"] == "A"] == [
        *enumerate(fixes, 1)
    ]


def test_kept_fields_whose_names_are_taken_get_a_prefix(tmp_path):
    given = {"ID_FIELD": "MMSI", "TIME_FIELD": "BaseDateTime", "OUTPUT": str(tmp_path / "o.gpkg")}
    rows = inspect(SAMPLES / "ships.csv", KEEP_FIELDS=["VesselName", "Length"], **given).rows()
    (row,) = (row for row in rows if row["id"] == "338531000")
    assert (row["VesselName"], row["input_Length"]) == ("GENESIS VIGILANT", 30.0)
    assert row["length"] > 1000


def test_a_line_round_the_earth_is_read_whole(tmp_path):
    rows = [["a", day * 86_400, (day * 7.1 + 180) % 360 - 180, -55] for day in range(120)]
    first = inspect(write_csv(tmp_path / "albatross.csv", "id,time,lon,lat", rows))
    (again,) = run("inspecttracks", INPUT=first.layer()).rows()
    assert (again["fixes"], again["length"]) == (120, pytest.approx(first.rows()[0]["length"]))


@pytest.mark.parametrize(
    ("algorithm", "name"),
    [
        *[(name, "id_k") for name in ("qtclabel", "findpattern", "sesicluster", "association")],
        *[("findencounters", "id_l"), ("cdtw", "id_b"), ("inspecttracks", "id")],
    ],
)
def test_results_carry_the_kept_fields(algorithm, name):
    given = {"ID_FIELD": "MMSI", "TIME_FIELD": "BaseDateTime", "KEEP_FIELDS": "VesselName"}
    rows = run(algorithm, INPUT=str(SAMPLES / "ships.csv"), MAX_DISTANCE=1000, **given).rows()
    with (SAMPLES / "ships.csv").open() as file:
        names = {row["MMSI"]: row["VesselName"] for row in csv.DictReader(file)}
    kept = name.replace("id", "VesselName")
    assert rows
    assert [row[kept] for row in rows] == [names[row[name]] for row in rows]
