import re
import subprocess
import sys

import pytest
from qgis.core import QgsRenderContext

from movesig.processing.results.on_load import style_result
from movesig.test.support.animals import herd
from movesig.test.support.changes import rows_of
from movesig.test.support.data import ROOT, csv_uri
from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.points import recipe, walks_file

SAMPLE = ROOT / "resources" / "samples" / "animals.csv"
ANIMALS = {
    "INPUT": csv_uri(SAMPLE, "lon", "lat", "EPSG:4326"),
    "ID_FIELD": "animal",
    "TIME_FIELD": "time",
}
BEHIND_H = {"Ada": 0, "Amber": 1, "Asha": 1, "Aziza": 2, "Bea": 0, "Bibi": 1, "Bongi": 1, "Busi": 2}


def herd_file(path, names):
    walks = {}
    for name, time, *place in zip(*rows_of(herd(seed=0, animals=len(names), days=10))):
        walks.setdefault(names[int(name)], []).append((time, place))
    return walks_file(path, walks)


def test_the_sample_is_that_of_its_script():
    script = [sys.executable, ROOT / "scripts" / "simulate-animals"]
    made = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    assert made.splitlines() == SAMPLE.read_text(encoding="utf-8").splitlines()


def test_the_recipe_finds_the_herds_and_their_leaders(qgis, tmp_path):
    results = qgis_process("association", **recipe("association", tmp_path))
    assert (results["PAIR_COUNT"], results["SIGNIFICANT_COUNT"]) == (66, 12)
    for row in rows(results["OUTPUT"]):
        k, l = row["id_k"], row["id_l"]
        assert (row["p_value"] < 0.05) == (k[0] == l[0])
        if k[0] == l[0]:
            assert row["lag"] == pytest.approx(3600 * (BEHIND_H[l] - BEHIND_H[k]), abs=10)
            assert row["leader"] == (k if row["lag"] else None)
        else:
            assert (row["leader"], row["lag"]) == (None, None)
    nodes = {row["id"]: (row["partners"], row["associates"]) for row in rows(results["NODES"])}
    assert (len(nodes), nodes["Ada"], nodes["Neo"]) == (12, (11, 3), (11, 0))
    assert "Bea, by 3,600 s" in (tmp_path / "association.html").read_text(encoding="utf-8")


def test_lines_join_the_nodes_and_show_strength_and_significance(qgis):
    outcome = run("association", **ANIMALS, NODES="TEMPORARY_OUTPUT")
    assert f"Automatic MAX_DISTANCE: {outcome['MAX_DISTANCE_USED']:,}." in outcome.log
    places = {
        node["id"]: node.geometry().asPoint() for node in outcome.layer("NODES").getFeatures()
    }
    lines, context, colours = outcome.layer(), QgsRenderContext(), set()
    for layer in lines, outcome.layer("NODES"):
        style_result(layer)
        assert layer.temporalProperties().isActive()
    assert outcome.layer("NODES").labelsEnabled()
    lines.renderer().startRender(context, lines.fields())
    for line in lines.getFeatures():
        assert line.geometry().asPolyline() == [places[line["id_k"]], places[line["id_l"]]]
        context.expressionContext().setFeature(line)
        symbol = lines.renderer().symbolForFeature(line, context)
        assert symbol.hasDataDefinedProperties()
        colours.add((line["p_value"] < 0.05, symbol.color().name()))
    lines.renderer().stopRender(context)
    assert colours == {(True, "#d55e00"), (False, "#999999")}


def test_a_leader_is_an_id_as_it_came_in(qgis, tmp_path):
    outcome = run("association", **herd_file(tmp_path / "herd.csv", [7, 3]), MAX_DISTANCE=60)
    assert [(row["id_k"], row["id_l"], row["leader"]) for row in outcome.rows()] == [(3, 7, 7)]


@pytest.mark.parametrize("settings", [{"MAX_DISTANCE": 60}, {"MAX_DISTANCE": 0}, {"SHIFTS": 0}])
def test_ids_stay_text_in_the_report(qgis, tmp_path, settings):
    names, report = ["<i>x</i>", "</script>%{y}", "z"], tmp_path / "report.html"
    run("association", **herd_file(tmp_path / "herd.csv", names), **settings, REPORT=str(report))
    page = report.read_text(encoding="utf-8").partition("<body>")[2]
    assert "&lt;i&gt;x" in page
    assert not re.search(r"<i>x|u003ci.u003ex|%\{y\}\"|script>%|NaN", page)


def test_finding_nothing_is_an_empty_layer(qgis, tmp_path):
    outputs = {"NODES": "TEMPORARY_OUTPUT", "REPORT": str(tmp_path / "report.html")}
    outcome = run("association", **ANIMALS, MAX_DISTANCE=0.01, **outputs)
    assert (outcome.rows(), outcome["PAIR_COUNT"]) == ([], 0)
    assert "No two objects have fixes within" in outcome.log
    assert [row["partners"] for row in outcome.rows("NODES")] == [0] * 12
