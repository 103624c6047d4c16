"""Four jobs, each from a plain CSV file to a page that can be printed."""

import pytest
from qgis.PyQt.QtCore import QPoint
from qgis.PyQt.QtWidgets import QDockWidget

from movesig.test.support.data import shared
from movesig.test.support.headless import rows
from movesig.test.ui.analyst import Analyst
from movesig.test.ui.stage import legend, selected


@pytest.fixture
def analyst(stage, request):
    stage.open(380)
    return Analyst(stage, request.node.name.split("_")[1])


def test_close_calls_in_the_harbour(analyst, stage, desktop):
    analyst.open_file(shared("ais_new_york.csv"))
    tracks = analyst.ask("inspecttracks")
    assert 280 <= tracks.featureCount() <= 295 and stage.views.table.isVisible()

    layer = analyst.ask("findencounters")
    viewer = desktop.window.findChild(QDockWidget, "ResultsViewer")
    assert viewer.visibleRegion().isEmpty() and stage.panel.height() > 550
    analyst.click_row(0)
    assert selected(layer, "min_dist") == [min(row["min_dist"] for row in rows(layer))]
    table = stage.views.table
    stage.choose(table.only, f"head-on ({sum(row['kind'] == 'head-on' for row in rows(layer))})")
    analyst.largest_first("closing_speed")
    analyst.click_row(0)
    (fastest,) = layer.selectedFeatures()
    assert fastest["closing_speed"] == max(
        row["closing_speed"] for row in rows(layer) if row["kind"] == "head-on"
    )
    assert stage.views.timeline.timeline is not None
    analyst.look("fastest")
    extent = stage.canvas.extent()
    assert analyst.play() == [fastest["id_k"], fastest["id_l"]]
    assert stage.canvas.extent().width() == pytest.approx(extent.width())
    assert f"Timeline of k = {fastest['id_k']} and l = {fastest['id_l']}" in analyst.print()

    desktop.click(stage.views.find)
    analyst.look("alike")
    assert stage.model.result.text("kind", stage.views.alike.rows[0]) == fastest["kind"]


def test_groups_in_a_crowd(analyst, stage, desktop):
    analyst.open_file(shared("pedestrians_zara01.csv"))
    layer, view = analyst.ask("findgroups", MAX_DISTANCE=2), stage.views.groups
    largest = max(range(layer.featureCount()), key=lambda at: rows(layer)[at]["size"])
    desktop.click(view.plot.viewport(), view.plot.place_of(view.row.tolist().index(largest)))
    stage.settle()
    assert set(selected(layer, "group")) == {rows(layer)[largest]["group"]}
    analyst.look("group")
    assert len(analyst.play()) >= 2
    assert analyst.print() == ["Groups over time"]


def test_phases_of_a_match(analyst, stage, desktop):
    analyst.open_file(shared("football_liverpool_chelsea.csv"))
    layer, view = analyst.ask("hypersesi"), stage.views.clusters
    assert len(view.numbers) > 1 and view.phases.isVisible()
    stage.rename(1, "Counter-attack")
    assert legend(layer)[0] == "1: Counter-attack"
    desktop.click(view.phases.viewport(), view.phases.place_of(layer.featureCount() // 2))
    analyst.look("named")
    assert len(analyst.play()) == 21
    assert analyst.print() == ["Clusters", "Phases"]


def test_storms_like_this_one(analyst, stage, desktop):
    analyst.open_file(shared("storms_atlantic.csv"))
    tracks, search = analyst.ask("inspecttracks"), stage.views.search
    analyst.largest_first("length")
    analyst.click_row(0)
    (storm,) = selected(tracks, "id")
    middle = search.stretch.rect().center()
    desktop.drag(search.stretch, QPoint(search.stretch.width() - 6, middle.y()), middle)
    stage.settle()
    analyst.look("stretch")
    desktop.click(search.button)
    desktop.wait_until(lambda: not search.running)
    stage.settle()
    analyst.look("found")
    found = rows(stage.model.layer)
    assert stage.model.layer.name() == f"Like a stretch of {storm}"
    assert [(row["id_a"], row["rank"]) for row in found] == [(storm, n) for n in range(1, 11)]
    assert len(stage.views.neighbours.ranking.bars) == 10
    assert analyst.print() == ["Most similar", "Similarity by variable"]
