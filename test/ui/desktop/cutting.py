"""Dragging the cut, and storing it."""

import json

import pytest
from qgis.core import QgsExpressionContextUtils, QgsRenderContext, QgsVectorLayer

from movesig.processing.palette import cluster_colour
from movesig.test.support.headless import rows
from movesig.test.ui.stage import legend, on_plot


def colours(layer):
    """As the map draws each feature."""
    context, renderer = QgsRenderContext(), layer.renderer().clone()
    context.expressionContext().appendScope(QgsExpressionContextUtils.layerScope(layer))
    renderer.startRender(context, layer.fields())
    drawn = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        drawn.append(renderer.symbolForFeature(feature, context).color().name().upper())
    renderer.stopRender(context)
    return drawn


def cut_of(layer):
    (height,) = {json.loads(row["movesig"])["settings"]["cut"] for row in rows(layer)}
    return height


def clustering(layer, fields=("cluster", "typical", "pattern", "meaning")):
    return [[row[name] for name in fields] for row in rows(layer)]


def store(stage):
    stage.desktop.click(stage.views.cut.store)
    stage.settle()


def test_dragging_recolours_the_map_before_the_button_is_released(stage, desktop, ships):
    plot, before, drawn = stage.views.dendrogram.plot, rows(ships), colours(ships)
    with desktop.holding(plot.viewport(), on_plot(plot.box, 80, cut_of(ships))):
        desktop.move(plot.viewport(), on_plot(plot.box, 80, 0.45))
        desktop.move(plot.viewport(), on_plot(plot.box, 80, 0.3))
        assert abs(stage.model.trial_cut - 0.3) < 0.03
        assert drawn != colours(ships) == [cluster_colour(n) for n in stage.model.labels]
    assert rows(ships) == before and not ships.isEditable() and not ships.selectedFeatureCount()

    desktop.click(stage.views.cut.discard)
    assert colours(ships) == drawn and plot.cut_line.value() == cut_of(ships)


@pytest.mark.parametrize("wanted", [3, 8])
def test_a_stored_cut_equals_a_new_run_and_is_one_undo_step(stage, tmp_path, wanted):
    anew = stage.run_sample("sesicluster", "ships", CLUSTERS=wanted)
    path = str(tmp_path / "five.gpkg")
    layer = stage.run_sample("sesicluster", "ships", CLUSTERS=5, OUTPUT=path)
    before = rows(layer), legend(layer), colours(layer)
    stage.views.cut.count.setValue(wanted)
    store(stage)

    assert clustering(layer) == clustering(anew) and cut_of(layer) == cut_of(anew)
    assert (legend(layer), colours(layer)) == (legend(anew), colours(anew))
    assert layer.undoStack().count() == 1 and stage.model.trial_cut is None

    stage.iface.mainWindow().findChild(type(stage.toggle), "mActionUndo").trigger()
    stage.settle()
    assert (rows(layer), legend(layer), colours(layer)) == before
    assert stage.views.cut.count.value() == 5

    layer.undoStack().redo()
    assert layer.commitChanges()
    stage.settle()
    assert clustering(QgsVectorLayer(path)) == clustering(anew)
    assert stage.views.cut.count.value() == wanted


def test_a_new_cut_of_trajectories_does_not_guess_the_typical_ones(stage):
    layer = stage.run_sample("cdtw", "cyclones", "TRAJECTORIES", CLUSTERS=2)
    before = clustering(layer, ["cluster", "typical"])
    stage.views.cut.count.setValue(3)
    store(stage)

    for number in 1, 2, 3:
        members = [at for at, row in enumerate(rows(layer)) if row["cluster"] == number]
        same = members == [at for at, (old, _) in enumerate(before) if old == before[members[0]][0]]
        typical = [rows(layer)[at]["typical"] for at in members]
        assert typical == ([before[at][1] for at in members] if same else [None] * len(members))


def test_geojson_survives_the_saving_of_one_cut_after_another(stage, tmp_path):
    layer = stage.run_sample("sesicluster", "traffic", OUTPUT=str(tmp_path / "result.geojson"))
    settings = stage.model.result.header.settings
    for height in 0.25, 0.9:
        stage.model.try_cut(height)
        store(stage)
        assert layer.commitChanges()
        stage.settle()
        assert stage.model.result.header.settings == {**settings, "cut": height}
        assert not stage.model.result.problems


def test_a_filtered_layer_is_not_cut_in_part(stage, ships):
    ships.setSubsetString("cluster <> 1")
    stage.settle()
    stage.model.try_cut(0.3)
    store(stage)
    assert not ships.isEditable()
    assert "filter" in stage.iface.messageBar().currentItem().text()


def test_leaving_a_layer_gives_it_its_colours_back(stage, ships):
    drawn = colours(ships)
    stage.model.try_cut(0.3)
    assert colours(ships) != drawn
    stage.panel.setFloating(True)
    stage.panel.setFloating(False)
    stage.settle()
    assert stage.model.trial_cut == 0.3 and colours(ships) != drawn
    stage.panel.close()
    stage.settle()
    assert colours(ships) == drawn
