"""Playing the selection, and the Temporal Controller."""

import pytest
from qgis.core import QgsDateTimeRange, QgsInterval, QgsTemporalNavigationObject

from movesig.test.support.headless import rows


def test_both_move_on_the_map_while_the_cursor_runs(stage, desktop):
    layer, player = stage.run_sample("sesicluster", "traffic"), stage.views.player
    fixes = [row for row in rows(stage.model.source.layer) if row["situation"] == 4]
    layer.selectByExpression("scene = 4")
    stage.show("timeline")
    desktop.click(player.play)
    desktop.wait_until(lambda: player.slider.value() > 200)
    desktop.click(player.play)
    paused = player.slider.value()
    desktop.pause(0.1)
    assert player.slider.value() == paused

    first, last = min(row["t"] for row in fixes), max(row["t"] for row in fixes)
    player.slider.setValue(round(player.slider.maximum() * (2 - first) / (last - first)))
    places = {dot.label: dot.place.x() for dot in player.marks.dots}
    assert places == pytest.approx({r["car"]: r["x"] for r in fixes if r["t"] == 2}, abs=0.05)
    assert stage.views.timeline.plot.cursor_line.value() == pytest.approx(2, abs=0.01)
    assert all(0 < line.shape.length() < 40 for line in player.marks.lines)

    layer.removeSelection()
    assert not player.marks.isVisible() and not player.play.isEnabled()
    assert not stage.views.timeline.plot.cursor_line.isVisible()


def test_playing_says_which_points_it_lacks(stage, desktop):
    layer = stage.run_sample("sesicluster", "traffic")
    stage.project.removeMapLayer(stage.model.source.layer)
    layer.selectByIds([1])
    desktop.click(stage.views.player.play)
    assert "Five traffic situations" in stage.iface.messageBar().currentItem().text()


def test_outlines_obey_the_temporal_controller(stage, ships):
    features = sorted(ships.getFeatures(), key=lambda each: each["t_end"])
    early, late = features[0], max(features, key=lambda each: each["t_start"])
    ships.selectByIds([early.id(), late.id()])
    stage.settle()
    outline, controller = stage.panel.outline.marks, stage.canvas.temporalController()
    assert len(outline.lines) == 2

    modes = QgsTemporalNavigationObject.NavigationMode
    controller.setFrameDuration(QgsInterval(30))
    controller.setTemporalExtents(QgsDateTimeRange(late["t_start"], late["t_end"]))
    controller.setNavigationMode(modes.FixedRange)
    stage.settle()
    shown = [line.shape.asWkt() for line in outline.lines]
    controller.setNavigationMode(modes.NavigationOff)
    assert shown == [late.geometry().asWkt()]
    stage.desktop.wait_until(lambda: len(outline.lines) == 2, 5)
