"""Filters, selections, edits, joins and virtual fields count, as for a file with those rows."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from qgis.core import (
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from movesig.core.errors import InputError
from movesig.core.fixes import build_tracks
from movesig.processing.field_types import DOUBLE
from movesig.processing.reading import track_layer
from movesig.processing.reading.points import Points
from movesig.processing.reading.track_layer import read_tracks
from movesig.test.support import headless
from movesig.test.support.layer_files import assert_same_tracks, layer_of, read, write_csv

ROWS = [
    [name, f"2021-03-28T0{hour}:30:00+0{index}:00", hour, index]
    for index, name in enumerate("abc")
    for hour in (2, 3, 4)
]


def tracks_of(rows):
    return build_tracks(*zip(*rows), geographic=True)


@pytest.fixture(params=["gpkg", "delimited", "geojson"])
def layer(request, tmp_path):
    return layer_of(request.param, tmp_path, "id,t,x,y", ROWS)


@pytest.fixture
def from_the_file(monkeypatch):
    monkeypatch.delattr(track_layer, "feature_batches")


def test_a_selection_within_a_filter_is_read_from_the_file(layer, from_the_file):
    assert layer.setSubsetString("\"id\" <> 'a'")
    layer.selectByExpression("x > 2")
    found = read(layer, QgsProcessingFeatureSourceDefinition("", True))
    assert_same_tracks(found.tracks, tracks_of(row for row in ROWS[3:] if row[2] > 2))


def test_filter(layer, from_the_file):
    assert layer.setSubsetString("\"id\" <> 'a'")
    assert_same_tracks(read(layer).tracks, tracks_of(ROWS[3:]))


def test_selection_and_limit(layer):
    layer.selectByExpression("x > 2")
    selected = QgsProcessingFeatureSourceDefinition("", True)
    assert_same_tracks(read(layer, selected).tracks, tracks_of(row for row in ROWS if row[2] > 2))
    assert_same_tracks(read(layer).tracks, tracks_of(ROWS))
    first_five = QgsProcessingFeatureSourceDefinition("", False, 5)
    assert_same_tracks(read(layer, first_five).tracks, tracks_of(ROWS[:5]))
    layer.removeSelection()
    with pytest.raises(InputError, match=r"no points.*selection"):
        read(layer, selected)


def test_the_parameter_s_own_filter(layer):
    part = QgsProcessingFeatureSourceDefinition("", True)
    if not hasattr(part, "filterExpression"):
        pytest.skip("needs QGIS 3.32")
    layer.selectByExpression("x > 2")
    part.filterExpression = "id = 'b'"
    assert_same_tracks(read(layer, part).tracks, tracks_of(ROWS[4:6]))


def test_unsaved_edits(tmp_path):
    layer = layer_of("gpkg", tmp_path, "id,t,x,y", ROWS)
    late = "2021-03-29T00:00:00Z"
    late_value = QDateTime.fromString(late, Qt.DateFormat.ISODate)
    added = QgsFeature(layer.fields())
    added["id"], added["t"] = "c", late_value
    added.setGeometry(QgsGeometry.fromWkt("Point (9 9)"))
    layer.startEditing()
    layer.deleteFeature(1)
    layer.changeAttributeValue(2, layer.fields().indexOf("t"), late_value)
    layer.changeGeometry(3, QgsGeometry.fromWkt("Point (7 7)"))
    layer.addFeature(added)
    expected = [["a", late, 3, 0], ["a", ROWS[2][1], 7, 7], *ROWS[3:], ["c", late, 9, 9]]
    assert_same_tracks(read(layer).tracks, tracks_of(expected))
    layer.rollBack()


def test_joined_and_virtual_fields(layer, tmp_path):
    teams = QgsVectorLayer(str(write_csv(tmp_path / "teams.csv", "id,team", ["ar", "bg"])))
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(teams)
    join.setJoinFieldName("id")
    join.setTargetFieldName("id")
    join.setPrefix("")
    layer.addJoin(join)
    layer.addExpressionField("$x * 2", QgsField("twice", DOUBLE))
    found = read(layer, scene_field="team", context_fields=["twice"], focus="team = 'r'")
    assert found.tracks.scene_ids.tolist() == ["g", "r"]
    assert found.tracks.context["twice"].tolist() == [4, 6, 8] * 2
    assert (found.focus.tolist(), found.tracks.skipped) == ([False, True], {"no scene": 3})


@pytest.mark.parametrize(
    ("focus", "expected"),
    [("$y > 0.5", [0, 1, 1]), ("x = 3 AND id = 'b' -- one row", [0, 1, 0]), ("y", [0, 1, 1])],
)
def test_focus(layer, focus, expected):
    assert read(layer, focus=focus).focus.tolist() == expected


@pytest.mark.parametrize(
    ("focus", "message"),
    [("id = ", "not a valid"), ("id = ball", "single quotes"), ("id / 2", "evaluated")],
)
def test_bad_focus(layer, focus, message):
    with pytest.raises(InputError, match=f"FOCUS.*{message}"):
        read(layer, focus=focus)


def test_a_task_reads_the_tracks_again_from_the_stored_source(layer, tmp_path):
    QgsProject.instance().addMapLayer(layer)
    first = read(layer)
    source = json.loads(json.dumps(first.source))
    assert source["layer_id"] == layer.id()
    assert str(tmp_path) not in str(source)
    layer.selectByExpression("id <> 'a'")
    selected = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    assert headless.run("qtclabel", INPUT=selected, ID_FIELD="id", TIME_FIELD="t")["POINTS"] == 6
    snapshots = [Points.of(layer), Points.of(layer, QgsProcessingFeatureSourceDefinition("", 0, 9))]
    QgsProject.instance().removeMapLayer(layer)
    with ThreadPoolExecutor(2) as pool:
        for again in pool.map(read_tracks, snapshots, [source] * 2):
            assert_same_tracks(again.tracks, first.tracks)
