"""A pair's episodes, and its marks on the map."""

from qgis.core import QgsFeatureRequest
from qgis.PyQt.QtCore import Qt

from movesig.core.qtc.relations import labels
from movesig.processing.palette import ROLES
from movesig.test.support.headless import rows
from movesig.test.ui.stage import under


def shown(view):
    return labels(view.timeline.calculus)[view.timeline.relation].tolist()


def select(stage, layer, expression):
    layer.selectByExpression(expression)
    stage.show("table" if "table" in stage.model.result.kind.views else "timeline")
    return stage.views.timeline


def test_moving_along_the_strip_marks_both_objects(stage, desktop):
    layer = stage.run_sample("sesicluster", "traffic")
    stage.zoom_to(layer)
    view = select(stage, layer, "scene = 4")
    assert shown(view) == ["(- -)", "(0 0)", "(+ +)"]

    desktop.move(view.plot.viewport(), under(view.plot.box, view.plot.strip, 2))
    k, l = (dot.place for dot in stage.panel.marks.dots)
    assert abs(k.x() - 40) < 1 and abs(l.x() - 110) < 1 and (k.y(), l.y()) == (0, 3.5)
    assert "(- -) both approach" in view.readout.text() and " m apart" not in view.readout.text()
    image, place = stage.canvas.viewport().grab().toImage(), stage.on_map(k).toPoint()
    assert image.pixelColor(place.x() - 6, place.y()).name().upper() == ROLES[0]

    desktop.move(stage.canvas.viewport())
    assert not stage.panel.marks.isVisible()


def test_the_bars_count_only_the_window(stage):
    layer = stage.run_sample("sesicluster", "traffic", WINDOW=3)
    view = select(stage, layer, "scene = 4 and t_start = 0")
    assert shown(view) == ["(- -)", "(0 0)", "(+ +)"]
    assert [(bar.label, bar.share) for bar in view.shares.bars] == [("(- -) both approach", 1)]


def test_a_match_keeps_the_patterns_roles(stage):
    view = select(stage, stage.run_sample("findpattern", "traffic"), "scene = 1")
    assert shown(view) == ["(- +)", "(0 0)", "(+ -)"]
    assert view.readout.text().startswith("k = l, l = k")
    assert not stage.views.dendrogram.isVisible()


def test_episodes_need_no_points_and_agree_with_them(stage):
    layer = stage.run_sample("qtclabel", "ships", CALCULUS="C")
    longest = max(rows(layer), key=lambda row: row["seq"])["encounter"]
    stored = [row["relation"] for row in rows(layer) if row["encounter"] == longest]
    view = select(stage, layer, f"encounter = {longest} and seq = 2")
    assert shown(view) == stored

    stage.project.removeMapLayer(stage.model.source.layer)
    stage.settle()
    assert shown(view) == stored and "Add the source points" in view.readout.text()


def test_absent_points_are_named_and_can_be_chosen(stage):
    layer = stage.run_sample("qtclabel", "traffic", "ENCOUNTERS")
    stage.iface.setActiveLayer(layer)
    points = stage.project.mapLayersByName("Five traffic situations")[0]
    copy = points.materialize(QgsFeatureRequest())
    copy.setName("<b>copy")
    stage.project.removeMapLayer(points)
    stage.project.addMapLayer(copy).setCrs(layer.crs())
    stage.settle()
    view = select(stage, layer, "scene = 4")
    assert view.timeline is None and "“Five traffic situations”" in view.notice.text()
    assert view.notice.textFormat() == Qt.TextFormat.PlainText

    stage.views.sources.setCurrentIndex(stage.views.sources.findText("Points: <b>copy"))
    stage.views.sources.activated.emit(stage.views.sources.currentIndex())
    stage.settle()
    assert shown(view) == ["(- -)", "(0 0)", "(+ +)"]

    copy.setSubsetString("situation <> 4")
    stage.settle()
    assert "has no object k" in view.notice.text()
