"""The same rows give the same tracks, whatever holds them and whichever way they are read."""

import csv
import random

import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException, QgsProcessingFeatureSourceDefinition, QgsVectorLayer

from movesig.core.errors import Cancelled, InputError, LimitError
from movesig.core.fixes import build_tracks
from movesig.processing.reading import limits, ogr_file, text_file, track_layer
from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.processing.reading.points import Points
from movesig.test.support import headless
from movesig.test.support.data import DATASETS, shared
from movesig.test.support.layer_files import (
    KINDS,
    assert_same_tracks,
    delimited,
    layer_of,
    read,
)

HEADER = "id,t,x,y,speed,level,flag"
WALL_CLOCK = ["2021-03-28 01:30:00", "2021-03-28 02:30:00.250", "2021-03-28 03:30:00"]
OFFSETS = ["2021-03-28T03:30:00+02:00", "2021-03-27T21:00:00.250-05:30", "2021-03-28T03:30:00Z"]


def rows_at(times):
    return [
        ["Zoë", times[2], 10.2, 50.5, 3.5, "High", 1],
        ["Zoë", times[0], 10.0, 50.5, "", "high", 0],
        ["<b>", times[1], 11.1, 51, 2, "NA", 0],
        ["Zoë", times[1], 10.1, 50.5, 1, "", 1],
        ["<b>", times[0], 11.0, 51, 0, "High", 1],
        ["<b>", times[2], "", "", 9, "low", 1],
        ["", times[0], 1, 1, 9, "low", 1],
        ["<b>", "", 1, 1, 9, "low", 1],
        ["lone", times[0], 1, 1, 9, "low", 1],
    ]


def through_features():
    """A limit that cuts nothing makes the reader go through QGIS's features."""
    return QgsProcessingFeatureSourceDefinition("", False, 10**9)


@pytest.fixture(params=["file", "features"])
def part(request, monkeypatch):
    if request.param == "features":
        return through_features()
    features = track_layer.feature_batches

    def only_without_a_file(points, *more):
        assert points.file is None
        return features(points, *more)

    monkeypatch.setattr(track_layer, "feature_batches", only_without_a_file)
    return None


@pytest.mark.parametrize("times", [WALL_CLOCK, OFFSETS], ids=["wall clock", "offsets"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_source_gives_the_same_tracks(kind, times, part, tmp_path):
    ids, when, x, y, speed, level, flag = zip(*rows_at(WALL_CLOCK)[:5])
    context = {"speed": [*map(str, speed)], "level": level, "flag": flag}
    expected = build_tracks(ids, when, x, y, geographic=True, context=context)

    layer = layer_of(kind, tmp_path, HEADER, rows_at(times))
    found = read(layer, part, context_fields=list(context), focus="lower(id) = 'zoë'")

    assert_same_tracks(found.tracks, expected)
    assert found.focus.tolist() == [False, True]
    assert found.tracks.clock.zoned == (times is OFFSETS)
    skipped = dict(found.tracks.skipped)
    assert skipped.pop("no position", 0) == layer.featureCount() - 8
    assert skipped == {"no id": 1, "no time": 1, "single fix": 1}


@pytest.mark.parametrize("kind", ["delimited", "gpkg"])
def test_ids_of_zero_and_one_and_codes_stay_as_written(kind, part, tmp_path):
    rows = [[n % 2, n, n, n, ["60.0", "31.0", ""][n % 3]] for n in range(6)]
    found = read(layer_of(kind, tmp_path, "id,t,x,y,code", rows), part, text_fields=["code"])
    assert [str(name) for name in found.tracks.ids] == ["0", "1"]
    assert found.tracks.context["code"].labels == ["31", "60"]


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_both_ways_agree_on_random_rows_with_holes(kind, monkeypatch, tmp_path):
    draw = random.Random(kind)
    makers = [
        lambda: draw.choice(["a", "é", "long name " * 9]),
        lambda: (
            f"2021-03-28T0{draw.randrange(5)}:{draw.randrange(60):02}:00.5+0{draw.randrange(3)}:00"
        ),
        *[draw.random] * 3,
        lambda: draw.randrange(2**40),
        lambda: draw.choice(["true", "false"]),
    ]
    rows = [
        [make() if row < 2 or draw.random() < 0.8 else "" for make in makers] for row in range(600)
    ]
    layer = layer_of(kind, tmp_path, "id,t,x,y,real,whole,flag", rows)
    asked = {"context_fields": ["real", "whole", "flag"], "focus": "real > '0.99' OR id IS NULL"}
    expected = read(layer, through_features(), **asked)
    monkeypatch.setattr(ogr_file, "_BATCH_ROWS", 101)
    monkeypatch.setattr(text_file, "_BATCH_ROWS", 101)
    monkeypatch.delattr(track_layer, "feature_batches")
    found = read(layer, **asked)
    assert_same_tracks(found.tracks, expected.tracks, metres=0)
    assert found.focus.tolist() == expected.focus.tolist()


@pytest.mark.parametrize("name", DATASETS)
def test_real_files_read_the_same_both_ways(name, part):
    data = DATASETS[name]
    layer = QgsVectorLayer(data.parameters["INPUT"].partition("://")[2], name, "delimitedtext")
    settings = {"id_field": data.id, "time_field": data.time, "time_unit": data.time_unit}
    with shared(data.file).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    ids, times, x, y = ([row[key] for row in rows] for key in (data.id, data.time, data.x, data.y))
    if data.time_unit != 1:
        times = [float(time) * data.time_unit for time in times]
    expected = build_tracks(ids, times, x, y, geographic=bool(data.crs))
    assert_same_tracks(read(layer, part, **settings).tracks, expected)


def test_gpx_track_points(part, tmp_path):
    points = "".join(
        f'<trkpt lat="50.5" lon="10.{n}"><ele>{100 + n}</ele><time>{time}</time></trkpt>'
        for n, time in enumerate(OFFSETS)
    )
    path = tmp_path / "walk.gpx"
    path.write_text(f'<gpx version="1.1" creator="t"><trk><trkseg>{points}</trkseg></trk></gpx>')
    layer = QgsVectorLayer(f"{path}|layername=track_points")
    found = read(layer, part, id_field="", time_field="time", z_field="ele").tracks
    expected = build_tracks([1] * 3, WALL_CLOCK, [10, 10.1, 10.2], [50.5] * 3, geographic=True)
    assert_same_tracks(found, expected)
    assert found.heights.tolist() == [100, 101, 102]
    with pytest.raises(InputError, match="track_points"):
        read(QgsVectorLayer(f"{path}|layername=tracks"))


@pytest.mark.parametrize("kind", ["delimited", "csv", "gpkg"])
def test_movebank_outliers_are_skipped(kind, part, tmp_path):
    rows = [[n, "false" if n == 1 else "true", "a", n, n, 50] for n in range(4)]
    found = read(layer_of(kind, tmp_path, "event-id,visible,id,t,x,y", rows), part)
    assert (found.tracks.time_us.tolist(), found.tracks.skipped) == ([0, 2e6, 3e6], {"outlier": 1})


def test_a_spreadsheet_export_with_a_title_and_decimal_commas(part, tmp_path):
    path = tmp_path / "a b#é.csv"
    text = "Walks\r\nid;t;x;y\r\nä;0,5;1,5;2\r\n;;;\r\n\r\nä;1,5;2;3\r\nä;2;3;4\r\n"
    path.write_bytes(text.encode("utf-8-sig"))
    found = read(delimited(path, delimiter=";", decimalPoint=",", skipLines=1), part)
    assert_same_tracks(found.tracks, build_tracks(["ä"] * 3, [0.5, 1.5, 2], [1.5, 2, 3], [2, 3, 4]))
    with pytest.raises(InputError, match="Decimal separator is comma"):
        read(delimited(path, delimiter=";", skipLines=1))


def test_rows_that_qgis_overlooks_are_not_lost_in_silence(tmp_path):
    path = tmp_path / "fixes.csv"
    path.write_bytes(b"id,t,x,y,note\r\n1,0,0,0,a\n1,1,1,1,a\r\n1,2,2,2,a\n1,3,3,3,a\r\n")
    with pytest.raises(InputError, match=r"4 points.*only 2.*line end"):
        read(delimited(path))


def test_a_database_time_in_the_daylight_saving_gap(tmp_path):
    package = layer_of("gpkg", tmp_path, HEADER, rows_at(WALL_CLOCK))
    path = tmp_path / "fixes.sqlite"
    with gdal_failures():
        gdal.VectorTranslate(str(path), package.source(), datasetCreationOptions=["SPATIALITE=YES"])
    table = QgsVectorLayer(f"dbname='{path}' table=\"fixes\" (geom)", "", "spatialite")
    assert_same_tracks(read(table).tracks, read(package).tracks)


def test_a_shapefile_is_decoded_as_the_layer_says(tmp_path):
    layer = layer_of("shp", tmp_path, HEADER, rows_at(WALL_CLOCK))
    layer.setProviderEncoding("ISO-8859-1")
    assert set(read(layer).tracks.ids) <= {feature["id"] for feature in layer.getFeatures()}


def test_skipped_rows_are_in_the_log_and_the_outputs(tmp_path):
    layer = layer_of("gpkg", tmp_path, HEADER, rows_at(OFFSETS) + rows_at(OFFSETS)[:1])
    outcome = headless.run("qtclabel", INPUT=layer, ID_FIELD="id", TIME_FIELD="t")
    for reason in ("NO_POSITION", "NO_ID", "NO_TIME", "SINGLE_FIX"):
        assert outcome[f"SKIPPED_{reason}"] == 1
    assert outcome["MERGED_DUPLICATES"] == 1
    assert "no position: 1" in outcome.log
    assert "from 2021-03-28 01:30:00 UTC to 2021-03-28 03:30:00 UTC" in outcome.log
    with pytest.raises(QgsProcessingException, match=r'no field "when".*speed'):
        headless.run("qtclabel", INPUT=layer, TIME_FIELD="when")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_POINTS_READ", 8, "9 points"), ("BYTES_PER_POINT", 1e15, "MB of memory")],
)
def test_too_many_points_are_refused(limit, value, message, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitError, match=f"{message}.*Filter INPUT"):
        read(layer_of("gpkg", tmp_path, HEADER, rows_at(OFFSETS)))


@pytest.mark.parametrize("kind", ["delimited", "gpkg"])
def test_cancelling_stops_the_reading(kind, part, tmp_path):
    def cancel(fraction):
        raise Cancelled("Cancelled at {fraction}.", fraction=fraction)

    points = Points.of(layer_of(kind, tmp_path, HEADER, rows_at(OFFSETS)), part)
    with pytest.raises(Cancelled, match=r"at 0\.[0-7]"):
        track_layer.read_tracks(points, {"time_field": "t"}, cancel)
