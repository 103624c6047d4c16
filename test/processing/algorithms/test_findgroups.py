import json
import subprocess
import sys

import pytest
from qgis.core import QgsProcessingException, QgsRenderContext

from movesig.processing.results.on_load import style_result
from movesig.test.support import headless
from movesig.test.support.data import ROOT, csv_uri
from movesig.test.support.groups import CROWD
from movesig.test.support.points import sample

TEMPORARY = "TEMPORARY_OUTPUT"


def on_crowd(**parameters):
    crowd = {"INPUT": csv_uri(CROWD), "ID_FIELD": "person", "TIME_FIELD": "t", "MAX_DISTANCE": 2}
    return headless.run("findgroups", **{**crowd, **parameters})


def abreast(tmp_path, names):
    rows = [f'"{name}",{t},{t},{y}' for y, name in enumerate(names) for t in range(30)]
    (path := tmp_path / "abreast.csv").write_text("\n".join(["id,t,x,y", *rows]), encoding="utf-8")
    return {"INPUT": csv_uri(path), "ID_FIELD": "id", "TIME_FIELD": "t"}


def test_groups_and_their_members_agree(qgis):
    done = on_crowd(MEMBERS=TEMPORARY)
    groups, members = done.rows(), done.rows("MEMBERS")
    assert (done["GROUP_COUNT"], done["PARTY_COUNT"]) == (len(groups), 12)
    assert [row["group"] for row in groups] == list(range(1, len(groups) + 1))
    for group in groups:
        own = [row for row in members if row["group"] == group["group"]]
        assert len(own) == group["size"]
        assert ", ".join(str(row["id"]) for row in own) == group["members"]
        assert {(row["t_start"], row["t_end"]) for row in own} == {
            (group["t_start"], group["t_end"])
        }
    assert all(isinstance(row["id"], int) for row in members)
    assert all(each.geometry().length() > 5 for each in done.layer().getFeatures())


def test_the_smallest_and_shortest_groups_can_be_left_out(qgis):
    assert {row["size"] for row in on_crowd(MIN_SIZE=3).rows()} == {3, 4}
    assert min(row["duration"] for row in on_crowd(MIN_DURATION=30).rows()) >= 30
    with pytest.raises(QgsProcessingException, match="MIN_SIZE"):
        on_crowd(MIN_SIZE=1)


def test_the_result_is_styled_by_size_and_plays(qgis):
    done = on_crowd()
    style_result(layer := done.layer())
    assert layer.temporalProperties().isActive()
    renderer, context = layer.renderer(), QgsRenderContext()
    context.setExpressionContext(layer.createExpressionContext())
    renderer.startRender(context, layer.fields())
    looks = set()
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        line = renderer.symbolForFeature(feature, context).symbolLayer(0)
        looks.add((feature["size"], line.width(), line.color().name()))
    renderer.stopRender(context)
    assert [len(set(values)) for values in zip(*looks)] == [3, 3, 3]


def test_finding_nothing_is_an_empty_result(qgis, tmp_path):
    report = tmp_path / "report.html"
    files = {"OUTPUT": str(tmp_path / "groups.gpkg"), "MEMBERS": str(tmp_path / "members.csv")}
    done = on_crowd(MAX_DISTANCE=0.001, REPORT=str(report), **files)
    assert (done["GROUP_COUNT"], done.rows(), done.rows("MEMBERS")) == (0, [], [])
    assert "members" in done.layer().fields().names()
    assert "No group was found" in done.log
    assert "No objects travel together" in report.read_text(encoding="utf-8")


def test_ids_stay_text_in_the_layer_and_the_report(qgis, tmp_path):
    names = ["<img src=x onerror=go()>", "Smith, Åsa"]
    report = tmp_path / "report.html"
    done = headless.run("findgroups", **abreast(tmp_path, names), REPORT=str(report))
    (row,) = done.rows()
    assert json.loads(row["member_ids"]) == names
    page = report.read_text(encoding="utf-8")
    assert "Smith, Åsa" in page
    assert "<img src=x" not in page
    assert "\\u003cimg src=x" not in page


def test_dates_come_back_as_dates(qgis, tmp_path):
    done = headless.run("findgroups", **sample("ships"), REPORT=str(tmp_path / "report.html"))
    assert {row["t_start"].date().year() for row in done.rows()} == {2020}


def test_the_sample_is_what_its_script_makes():
    script = [sys.executable, ROOT / "scripts" / "simulate-crowd"]
    made = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    assert made == CROWD.read_text(encoding="utf-8")
