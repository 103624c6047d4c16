"""cdtw, and what fuzzysimilarity shares with it."""

import json
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsRenderContext, QgsVectorLayer

from movesig.core.errors import InputError
from movesig.processing.results.header import read_header
from movesig.processing.results.on_load import style_result
from movesig.processing.results.trajectories import parse_neighbours, read_model, read_variables
from movesig.test.naive import similarity as naive
from movesig.test.support.data import DATASETS, csv_uri
from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.journeys import (
    CONTEXT,
    damaged_copies,
    journeys,
    journeys_file,
    write_rows,
)

pytestmark = pytest.mark.usefixtures("qgis")


@pytest.fixture
def walkers(tmp_path):
    return journeys_file(tmp_path / "walkers.csv", journeys(24))


def test_every_kind_of_variable_equals_the_twin_through_qgis_process(tmp_path):
    fixes = journeys(14)
    far = [{**r, "id": 20, "x": r["x"] * 3e3 + 9e6} for r in fixes if r["id"] == 1]
    fixes += far + [{**r, "id": 21, "y": r["y"] + 0.01 * (k % 3)} for k, r in enumerate(far)]
    results = qgis_process(
        "cdtw",
        **journeys_file(tmp_path / "in.csv", fixes),
        **CONTEXT,
        WEIGHTS="speed: 2; slope: 0.5; duration: 0",
        NEIGHBOURS=0,
        OUTPUT=tmp_path / "out.gpkg",
    )
    expected = naive.similarities(fixes, {"speed": 2, "slope": 0.5, "duration": 0})
    found = rows(results["OUTPUT"])
    assert len(found) == results["PAIR_COUNT"] == len(expected)
    for row in found:
        values = {k: v for k, v in row.items() if k.startswith(("sim", "d_")) and v is not None}
        assert values == pytest.approx(expected[row["id_a"], row["id_b"]], rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("algorithm", ["cdtw", "fuzzysimilarity"])
def test_easy_is_closer_to_moderate_than_to_hard(tmp_path, algorithm):
    fixes = journeys(30)
    for number, grade in enumerate(["easy", "moderate", "hard", "easy"], 100):
        fixes += [{**row, "id": number, "grade": grade} for row in fixes if row["id"] == 1]
    found = run(
        algorithm,
        **journeys_file(tmp_path / "in.csv", fixes),
        INTERNAL_FIELDS=["grade"],
        SCALES="grade: easy < moderate < hard",
        NEIGHBOURS=0,
        GENERATIONS=60,
    )
    to = {row["id_b"]: row["similarity"] for row in found.rows() if row["id_a"] == 100}
    assert to[102] < to[101] < to[103] == 1


def test_some_labels_predict_the_rest(tmp_path):
    fixes = [{**row, "mode": row["mode"] if row["id"] < 16 else None} for row in journeys(30)]
    source = journeys_file(tmp_path / "in.csv", fixes)
    found = run("cdtw", **source, CLASS_FIELD="mode", TRAJECTORIES="TEMPORARY_OUTPUT")
    lines = found.rows("TRAJECTORIES")
    assert [line["predicted"] for line in lines] == ["foot", "bike"] * 15
    assert [line["class"] for line in lines[14:18]] == ["foot", "bike", None, None]
    assert found["ACCURACY"] > found["POSITION_ACCURACY"]
    assert "by position alone" in found.log


def test_the_trajectories_layer_is_enough_for_the_panel(tmp_path, walkers):
    path = tmp_path / "lines.gpkg"
    found = run("fuzzysimilarity", **walkers, **CONTEXT, GENERATIONS=5, TRAJECTORIES=str(path))
    layer = QgsVectorLayer(str(path))
    layer.setSubsetString("id = 7")
    header, model, (line,) = read_header(layer), read_model(layer), rows(layer)
    names = [variable.name for variable in read_variables(header)]
    assert header.kind == "trajectories" and header.settings["cut"] > 0
    assert names == [variable.name for variable in model.variables]
    listed = [row for row in found.rows() if row["id_a"] == 7]
    neighbours = parse_neighbours(line["neighbours"], len(names))
    assert len(neighbours) == len(listed) == 10
    for neighbour, row in zip(neighbours, listed):
        assert (neighbour.name, neighbour.number) == (str(row["id_b"]), row["id_b"] + 1)
        assert model.system.infer(neighbour.sims) == pytest.approx(row["similarity"], abs=1e-3)
        distances = np.array([row[f"d_{name}"] for name in names], float)
        np.testing.assert_allclose(neighbour.distances, distances, 1e-4)
    assert read_header(found.layer()).kind == "neighbours"


def test_clusters_are_found_only_for_the_outputs_that_show_them(walkers):
    plain, lines = run("cdtw", **walkers), run("cdtw", **walkers, TRAJECTORIES="TEMPORARY_OUTPUT")
    assert "Clusters:" not in plain.log and "Clusters:" in lines.log
    assert pairs(plain) == pairs(lines) and lines["CLUSTER_COUNT"] > 1


def pairs(found):
    return [(row["id_a"], row["id_b"], row["rank"]) for row in found.rows()]


@pytest.mark.parametrize("algorithm", ["cdtw", "fuzzysimilarity"])
def test_a_filter_gives_those_rows_of_the_whole_search(walkers, algorithm):
    everyone = run(algorithm, **walkers, GENERATIONS=2)
    some = run(algorithm, **walkers, GENERATIONS=2, QUERY_FILTER='"id" in (3, 20)')
    assert some.rows() == [row for row in everyone.rows() if row["id_a"] in (3, 20)]
    assert (some["QUERY_COUNT"], some["PAIR_COUNT"]) == (2, 20)


def test_a_stretch_from_another_layer_finds_its_trip_and_is_drawn(tmp_path, walkers):
    stretch = [{**row, "id": "q"} for row in journeys(24) if row["id"] == 5][1:4]
    query = journeys_file(tmp_path / "query.csv", stretch)["INPUT"]
    results = qgis_process(
        "cdtw", **walkers, QUERY=query, MATCH="part", NEIGHBOURS=0, OUTPUT=tmp_path / "out.gpkg"
    )
    layer = QgsVectorLayer(results["OUTPUT"])
    best, *others = layer.getFeatures()
    assert (best["id_a"], best["id_b"], best["similarity"]) == ("q", 5, pytest.approx(1))
    assert [best["t_start_b"], best["t_end_b"]] == pytest.approx([stretch[0]["t"], stretch[2]["t"]])
    line = best.geometry().asPolyline()
    assert [line[0].x(), line[-1].x()] == pytest.approx([stretch[0]["x"], stretch[2]["x"]])
    style_result(layer)
    renderer, context = layer.renderer(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    widths = []
    for feature in (best, others[0], others[5], others[-1]):
        context.expressionContext().setFeature(feature)
        widths.append(renderer.symbolForFeature(feature, context).symbolLayer(0).width())
    renderer.stopRender(context)
    assert len(others) == 23 and widths == sorted(set(widths), reverse=True)


def test_the_start_of_irma_finds_irma_and_the_others_that_began_like_it(tmp_path):
    storms = DATASETS["storms"]
    start = [row for row in storms.rows() if row["name"] == "Irma" and row["time"] > "2017"][:20]
    query = csv_uri(Path(write_rows(tmp_path / "irma.csv", start)), "long", "lat", storms.crs)
    found = run("cdtw", **storms.parameters, QUERY=query, MATCH="part", NEIGHBOURS=4)
    stretch = {
        "QUERY_FILTER": f"storm_id = '{start[0]['storm_id']}'",
        "QUERY_END": start[-1]["time"],
    }
    others = run("cdtw", **storms.parameters, **stretch, MATCH="part", NEIGHBOURS=3)
    ids = [[row["id_b"] for row in outcome.rows()] for outcome in (found, others)]
    assert ids[0] == [start[0]["storm_id"], *ids[1]]


def test_a_filter_picks_one_trip_and_a_model_cuts_as_it_was_taught(tmp_path):
    fixes = [
        {**r, "id": 2 + r["id"] % 2, "t": r["t"] + 1000 * r["id"], "day": r["id"]}
        for r in journeys(12)
    ]
    source, model = journeys_file(tmp_path / "in.csv", fixes), str(tmp_path / "model.json")
    asked = {**source, "QUERY_FILTER": "day = 5", "KEEP_FIELDS": ["day"], "MAX_SPEED": 0}
    trained = run("fuzzysimilarity", **asked, SPLIT_BY="day", GENERATIONS=2, MODEL_OUTPUT=model)
    assert {(row["id_a"], row["part_a"], row["day_a"]) for row in trained.rows()} == {(3, 3, 5)}
    assert all(row["day_b"] == row["id_b"] + 2 * row["part_b"] - 4 for row in trained.rows())
    applied = run("fuzzysimilarity", **asked, MODEL=model)
    assert [row["day_b"] for row in applied.rows()] == [row["day_b"] for row in trained.rows()]


def test_a_model_keeps_its_route(tmp_path, walkers):
    model = str(tmp_path / "model.json")
    trained = run("fuzzysimilarity", **walkers, ROUTE="frechet", GENERATIONS=2, MODEL_OUTPUT=model)
    applied = run("fuzzysimilarity", **walkers, MODEL=model, ROUTE="shape")
    assert applied.rows() == trained.rows() and "brings its own ROUTE." in applied.log
    row, fixes = applied.rows()[0], journeys(24)
    lines = [[(r["x"], r["y"]) for r in fixes if r["id"] == row[key]] for key in ("id_a", "id_b")]
    assert row["d_position"] == pytest.approx(naive.frechet(*lines), 1e-4)


def test_a_table_of_labels_does_what_a_class_field_does(tmp_path):
    fixes = [{**row, "mode": row["mode"] if row["id"] < 16 else None} for row in journeys(30)]
    source, lines = journeys_file(tmp_path / "in.csv", fixes), str(tmp_path / "lines.gpkg")
    by_field = run("cdtw", **source, CLASS_FIELD="mode", TRAJECTORIES=lines)
    by_table = run("cdtw", **source, LABELS=lines, TRAJECTORIES="TEMPORARY_OUTPUT")
    assert pairs(by_table) == pairs(by_field) and by_table["ACCURACY"] == by_field["ACCURACY"]
    assert [line["predicted"] for line in by_table.rows("TRAJECTORIES")] == ["foot", "bike"] * 15


@pytest.mark.parametrize("marker", [511, 360, -999])
def test_an_angle_outside_the_circle_is_missing(tmp_path, marker):
    outcomes = []
    for value in (None, marker):
        fixes = [{**row, "wind": value} if k % 3 else row for k, row in enumerate(journeys(6))]
        source = journeys_file(tmp_path / f"{value}.csv", fixes)
        outcomes.append(run("cdtw", **source, EXTERNAL_FIELDS=["wind"], SCALES="wind: angle"))
    blank, marked = ([row["d_wind"] for row in found.rows()] for found in outcomes)
    assert marked == blank and f"outside the circle, such as {marker}." in outcomes[1].log


def test_damaged_neighbours_give_a_clear_error():
    outcomes = set()
    for text in [*damaged_copies([[1, "a", 0.5, [0.5, None], [3, None]]], 1000), None, ""]:
        try:
            outcomes.add(all(0 <= n.similarity <= 1 for n in parse_neighbours(text, 2)))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_parts_stand_beside_ids_as_they_came(tmp_path):
    fixes = [
        {**row, "id": ["007", "<b>é"][row["id"] % 2], "t": row["t"] + 1000 * row["id"]}
        for row in journeys(4)
    ]
    source = journeys_file(tmp_path / "in.csv", fixes)
    found = run("cdtw", **source, SPLIT_GAP=100, TRAJECTORIES="TEMPORARY_OUTPUT")
    whose = [("007", 1), ("007", 2), ("<b>é", 1), ("<b>é", 2)]
    assert [(row["id"], row["part"]) for row in found.rows("TRAJECTORIES")] == whose
    assert {(row["id_b"], row["part_b"]) for row in found.rows()} == set(whose)
    assert json.loads(found.rows("TRAJECTORIES")[0]["neighbours"])[0][1] == "007 (2)"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"ID_FIELD": None}, "Set ID_FIELD"),
        ({"INTERNAL_FIELDS": ["grade"], "SCALES": "grade: easy < hard"}, "holds 'moderate'"),
        ({"INTERNAL_FIELDS": ["mode"], "CLASS_FIELD": "mode"}, "gives the answer away"),
        ({"DIMENSIONS": "S", "WEIGHTS": "position: 0"}, "leaves no variable"),
        ({"MAX_POINTS": 1}, "MAX_POINTS must be 2"),
        ({"SPLIT_GAP": 0.001}, "No trip"),
        ({"QUERY_FILTER": "id = 99"}, "nothing to search for"),
        ({"QUERY_START": "2020-01-01"}, "QUERY_START and QUERY_END take a time such as 0"),
        ({"NEIGHBOURS": -1}, "NEIGHBOURS must be"),
    ],
)
def test_mistakes_get_a_message(walkers, parameters, message):
    with pytest.raises(QgsProcessingException, match=message) as error:
        run("cdtw", **{**walkers, **parameters})
    assert "Traceback" not in str(error.value)


@pytest.mark.parametrize("name", ["ais", "football", "eth"])
def test_real_files_run(name):
    found = run("cdtw", **DATASETS[name].parameters, TRAJECTORIES="TEMPORARY_OUTPUT")
    assert len(found.rows("TRAJECTORIES")) == found["TRAJECTORY_COUNT"] == found["OBJECTS"]
    assert all(0 < row["similarity"] <= 1 for row in found.rows())
