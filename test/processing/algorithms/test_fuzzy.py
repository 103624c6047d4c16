"""trainfuzzy, fuzzysimilarity and comparecontexts."""

import json
from itertools import combinations
from pathlib import Path
from random import Random

import pytest
from qgis.core import QgsProcessingException
from scipy.stats import f_oneway

from movesig.core.similarity import cdtw
from movesig.test.naive import fuzzy as naive
from movesig.test.support.data import DATASETS
from movesig.test.support.headless import Feedback, qgis_process, rows, run
from movesig.test.support.journeys import CONTEXT, journeys, journeys_file, write_rows

pytestmark = pytest.mark.usefixtures("qgis")
QUICK = {"POPULATION": 30, "GENERATIONS": 5}


@pytest.fixture
def walkers(tmp_path):
    return journeys_file(tmp_path / "walkers.csv", journeys(24))


@pytest.fixture
def model(tmp_path, walkers):
    path = tmp_path / "model.json"
    run("trainfuzzy", **walkers, **CONTEXT, **QUICK, MAX_POINTS=8, OUTPUT=str(path))
    return path


def test_the_default_model_on_real_trips_through_qgis_process(tmp_path):
    results = qgis_process(
        "fuzzysimilarity",
        **DATASETS["gotrack"].parameters,
        OUTPUT=tmp_path / "out.gpkg",
        MODEL_OUTPUT=tmp_path / "model.json",
    )
    assert results["RMSE"] < 0.015
    stored = json.loads(Path(results["MODEL_OUTPUT"]).read_text())
    for row in rows(results["OUTPUT"])[::20]:
        sims = {name[4:]: value for name, value in row.items() if name.startswith("sim_")}
        expected = naive.infer(stored["front"][stored["chosen"]], sims)
        assert row["similarity"] == pytest.approx(expected, abs=1e-9)


def test_a_saved_model_needs_no_context_parameters(tmp_path, walkers, model):
    trained = run("fuzzysimilarity", **walkers, **CONTEXT, **QUICK, MAX_POINTS=8)
    report = tmp_path / "report.html"
    applied = run("fuzzysimilarity", **walkers, Z_FIELD="z", MODEL=str(model), REPORT=str(report))
    assert applied.rows() == trained.rows()
    assert "Fit on this layer" in report.read_text(encoding="utf-8")
    small = run("fuzzysimilarity", **walkers, Z_FIELD="z", MODEL=str(model), MAX_RULES=20)
    assert small["RULES"] <= 20 < applied["RULES"]


def test_a_model_scores_two_trajectories_on_its_own_scale(tmp_path, walkers, model):
    two = journeys_file(tmp_path / "two.csv", journeys(2))
    options = {"Z_FIELD": "z", "MODEL": str(model), "NEIGHBOURS": 0}
    (alone,) = run("fuzzysimilarity", **two, **options, REPORT=str(tmp_path / "r.html")).rows()
    among = run("fuzzysimilarity", **walkers, **options).rows()
    (same,) = (row for row in among if (row["id_a"], row["id_b"]) == (0, 1))
    assert alone["similarity"] == pytest.approx(same["similarity"], abs=1e-5)


def test_a_model_that_does_not_fit_says_why(tmp_path, walkers, model):
    def refused(message, **parameters):
        with pytest.raises(QgsProcessingException, match=message):
            run("fuzzysimilarity", **{**walkers, "Z_FIELD": "z", "MODEL": str(model), **parameters})

    calm = [{key: value for key, value in row.items() if key != "wind"} for row in journeys(3)]
    refused("field wind, which this layer lacks", **journeys_file(tmp_path / "calm.csv", calm))
    refused("needs heights", Z_FIELD=None)
    refused("cannot be read", MODEL=str(tmp_path / "absent.json"))
    text = model.read_text()
    model.write_text(text.replace('"version": 2', '"version": 3'))
    refused("newer")
    model.write_text(text[:900])
    refused("damaged")
    with model.open("wb") as file:
        file.truncate(60_000_000)
    refused("limit is 50,000,000")


def test_too_few_trajectories_point_to_cdtw_before_any_warping(tmp_path, monkeypatch):
    monkeypatch.delattr(cdtw, "crossed")
    with pytest.raises(QgsProcessingException, match="cdtw"):
        run("trainfuzzy", **journeys_file(tmp_path / "nine.csv", journeys(9)))


def test_ratings_replace_the_weighted_mean(tmp_path, walkers):
    rated = [
        {"id_a": a, "id_b": f"{b}.0", "similarity": "0,1" if (a + b) % 2 else "0,9"}
        for a, b in combinations(range(25), 2)
    ]
    table = write_rows(tmp_path / "ratings.csv", rated)
    found = run("fuzzysimilarity", **walkers, RATINGS=table, GENERATIONS=40, NEIGHBOURS=0)
    assert "Skipped 24 RATINGS" in found.log
    assert found["RATINGS_EXPLAINED"] > 0.8 and "nothing" not in found.log
    for row in found.rows():
        assert (row["similarity"] < 0.5) == bool((row["id_a"] + row["id_b"]) % 2)


@pytest.mark.parametrize("spread", [0, 0.5])
def test_ratings_that_teach_nothing_are_reported(tmp_path, walkers, spread):
    random = Random(0)
    rated = [
        {"id_a": a, "id_b": b, "similarity": 0.5 + random.uniform(-spread, spread)}
        for a, b in combinations(range(20), 2)
    ]
    table = write_rows(tmp_path / "ratings.csv", rated)
    found = run("trainfuzzy", **walkers, RATINGS=table, GENERATIONS=20)
    assert found["RATINGS_EXPLAINED"] == 0 and "taught the model nothing" in found.log


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"a": 1, "b": 2, "similarity": 1}, "needs the fields"),
        ({"id_a": 1, "id_b": 2, "similarity": 4}, "similarity 4"),
        ({"id_a": 1, "id_b": 2, "similarity": "high"}, "similarity high"),
        ({"id_a": 1, "id_b": 2, "similarity": 1}, "it rates 1"),
        ({"id_a": "x", "id_b": None, "similarity": None}, "it rates 0"),
    ],
)
def test_bad_ratings_get_a_message(tmp_path, walkers, row, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("trainfuzzy", **walkers, RATINGS=write_rows(tmp_path / "ratings.csv", [row] * 30))


def test_contexts_equal_four_separate_runs_from_one_cdtw(walkers, monkeypatch):
    options, calls, crossed = (
        {**walkers, **CONTEXT, **QUICK, "WEIGHTS": "wind: 3"},
        [],
        cdtw.crossed,
    )
    monkeypatch.setattr(cdtw, "crossed", lambda *given: calls.append(1) or crossed(*given))
    table = run("comparecontexts", **options).rows()
    assert len(calls) == len(table[-1]["variables"].split()) == 10
    groups = []
    for row in table:
        own = {"DIMENSIONS": row["dimensions"], "WEIGHTS": "wind: 3" * (row is table[-1])}
        pairs = run("fuzzysimilarity", **{**options, **own}, NEIGHBOURS=0).rows()
        groups.append([pair["similarity"] for pair in pairs])
        assert row["mean"] == pytest.approx(sum(groups[-1]) / len(pairs))
    assert [row["dimensions"] for row in table] == ["S", "ST", "STIC", "STIEC"]
    assert (table[0]["anova_f"], table[0]["anova_p"]) == pytest.approx(tuple(f_oneway(*groups)))


@pytest.mark.parametrize("algorithm", ["trainfuzzy", "fuzzysimilarity", "comparecontexts"])
@pytest.mark.parametrize("dimensions", ["S", "STIEC"])
def test_reports_keep_users_text_as_text(tmp_path, algorithm, dimensions):
    field, report = "<i>{x}%{y}</script>", tmp_path / "report.html"
    fixes = [{**row, "id": f"<i>{row['id']}", field: row["grade"]} for row in journeys(10)]
    options = {"DIMENSIONS": dimensions, "INTERNAL_FIELDS": [field], "CLASS_FIELD": "mode", **QUICK}
    run(algorithm, **journeys_file(tmp_path / "in.csv", fixes), **options, REPORT=str(report))
    body = report.read_text(encoding="utf-8").partition("</head>\n<body>")[2]
    assert "Sensitivity" in body and "&lt;i&gt;{x}" in body
    assert "<i>" not in body and "\\u003ci\\u003e" not in body and "nan" not in body.split()


@pytest.mark.parametrize("percent", [1, 30, 50, 70])
def test_cancel_ends_the_run(walkers, percent):
    feedback = Feedback()
    feedback.progressChanged.connect(lambda done: done >= percent and feedback.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("fuzzysimilarity", feedback, **walkers, **QUICK)
