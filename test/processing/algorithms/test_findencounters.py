import numpy as np
import pytest

from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.points import recipe, sample, walks_file
from movesig.test.support.walks import straight

FIELDS = {
    *("scene", "id_k", "id_l", "t_start", "t_end", "duration", "t_closest", "min_dist", "speed_k"),
    *("speed_l", "closing_speed", "course_angle", "bearing", "kind", "gives_way", "fix_gap"),
}


@pytest.fixture
def crossing(tmp_path):
    """`a` goes north, and has the other to starboard."""
    walks = {"a": straight((0, -50), (0, 10)), "<b>": straight((56, 0), (-10, 0))}
    return walks_file(tmp_path / "crossing.csv", walks)


def test_a_point_between_the_two_and_both_paths(qgis, crossing):
    outcome = run("findencounters", **crossing, MAX_DISTANCE=20, PATHS="TEMPORARY_OUTPUT")
    (row,), (point,) = outcome.rows(), outcome.layer().getFeatures()
    assert set(row) >= FIELDS
    assert (row["kind"], row[f"id_{row['gives_way']}"], row["t_closest"]) == ("crossing", "a", 5.3)
    assert list(point.geometry().asPoint()) == pytest.approx([1.5, 1.5])
    (paths,) = outcome.layer("PATHS").getFeatures()
    k, l = paths.geometry().asMultiPolyline()
    assert [k[end].distance(l[end]) for end in (0, -1)] == pytest.approx([20, 20], abs=1e-4)
    assert outcome["ENCOUNTER_COUNT"] == 1


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"MAX_DISTANCE": 1}, "The nearest pass at 4.24264"),
        ({"MAX_DISTANCE": 20, "MIN_DURATION": 60}, "The longest lasts 2.76"),
    ],
)
def test_no_encounter_is_an_empty_layer_and_a_reason(qgis, crossing, tmp_path, settings, why):
    from movesig.processing.results.encounters import by_kind_and_closeness

    report = tmp_path / "report.html"
    outcome = run("findencounters", **crossing, **settings, PATHS="memory:", REPORT=str(report))
    assert outcome.rows() == outcome.rows("PATHS") == []
    assert set(outcome.layer().fields().names()) >= FIELDS
    assert why in outcome.log
    assert "No encounter was found" in report.read_text(encoding="utf-8")
    assert len(by_kind_and_closeness(outcome.layer()).categories()) == 6


def test_ids_stay_text_in_the_report(qgis, crossing, tmp_path):
    run("findencounters", **crossing, MAX_DISTANCE=20, REPORT=str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<td>&lt;b&gt;</td>" in page
    assert r"\u0026lt;b\u0026gt; \u2013 a" in page


def test_closer_encounters_are_larger(qgis):
    from qgis.core import QgsExpression, QgsExpressionContext, QgsRenderContext

    from movesig.processing.results.encounters import by_kind_and_closeness

    outcome = run("findencounters", **sample("ships"))
    layer, context, sizes = outcome.layer(), QgsExpressionContext(), {}
    renderer = by_kind_and_closeness(layer)
    renderer.startRender(QgsRenderContext(), layer.fields())
    for feature in layer.getFeatures():
        context.setFeature(feature)
        size = renderer.originalSymbolForFeature(feature, QgsRenderContext()).dataDefinedSize()
        sizes[feature["min_dist"]] = QgsExpression(size.asExpression()).evaluate(context)
    renderer.stopRender(QgsRenderContext())
    by_distance = [sizes[distance] for distance in sorted(sizes)]
    assert by_distance == sorted(by_distance, reverse=True)
    assert by_distance[0] > 2 * by_distance[-1] > 0


def test_kept_fields_are_those_at_the_closest_approach(qgis):
    found = run("findencounters", **sample("ships"), KEEP_FIELDS=["SOG"]).rows()
    knots, speeds = ([row[name] for row in found] for name in ("SOG_k", "speed_k"))
    assert np.corrcoef(knots, speeds)[0, 1] > 0.8


def test_the_manuals_recipe(qgis, tmp_path):
    found = rows(qgis_process("findencounters", **recipe("findencounters", tmp_path))["OUTPUT"])
    closest = min((row for row in found if row["gives_way"]), key=lambda row: row["min_dist"])
    told = closest["id_k"], closest["id_l"], closest["kind"], closest["fix_gap"]
    assert (*told, round(closest["min_dist"])) == ("H207", "H209", "head-on", 96, 7)
