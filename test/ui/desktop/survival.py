"""Layers, projects and the plugin change around the panel."""

import os

import numpy as np
import processing
import pytest
from qgis.core import QgsApplication, QgsFeature, QgsProject, QgsVectorLayer, edit
from qgis.PyQt.QtWidgets import QAction, QDockWidget

from movesig.processing.samples import SAMPLES
from movesig.test.support.headless import qgis_process, rows


def test_it_follows_the_active_result(stage, ships):
    matches = stage.run_sample("findpattern", "traffic")
    assert stage.model.layer is matches
    stage.iface.setActiveLayer(ships)
    stage.settle()
    assert stage.model.layer is ships and stage.panel.results.currentData() == ships.id()

    stage.project.removeMapLayer(ships)
    stage.settle()
    assert stage.model.layer is matches
    stage.project.removeMapLayer(matches)
    stage.settle()
    assert stage.panel.welcome.isVisible()


def test_a_layer_removed_while_it_is_read_is_dropped(stage, ships):
    stage.model.show_layer(ships)
    stage.project.removeMapLayer(ships)
    stage.settle()
    assert stage.model.result is None and stage.panel.welcome.isVisible()


def test_joins_lost_to_a_filter_or_deletion_are_unknown(stage, ships):
    whole, view = stage.model.result.tree.joins, stage.views.dendrogram
    ships.setSubsetString("leaf not in (10, 11, 12, 50)")
    stage.settle()
    joins = stage.model.result.tree.joins
    assert np.flatnonzero(np.isnan(joins)).tolist() == [9] and joins[46] == whole[49:51].max()
    assert "Dotted joins (1)" in view.readout.text()

    ships.setSubsetString("false")
    stage.settle()
    assert stage.panel.notice.isVisible() and "filter" in stage.panel.notice.text()

    ships.setSubsetString("")
    ships.startEditing()
    ships.deleteFeatures([feature.id() for feature in ships.getFeatures("leaf > 0")])
    ships.addFeature(QgsFeature(ships.fields()))
    ships.selectAll()
    stage.settle()
    assert len(stage.model.result) == 1 and view.plot.isVisible()
    stage.views.cut.count.setValue(2)
    stage.model.try_cut(None)

    ships.rollBack()
    stage.settle()
    assert np.array_equal(stage.model.result.tree.joins, whole)


@pytest.mark.parametrize("algorithm", ["sesicluster", "qtclabel", "cdtw"])
def test_any_field_can_go(stage, desktop, algorithm):
    data, output = ("cyclones", "TRAJECTORIES") if algorithm == "cdtw" else ("traffic", "OUTPUT")
    layer, tabs = stage.run_sample(algorithm, data, output), stage.views.tabs
    if algorithm == "qtclabel":
        stage.project.removeMapLayer(stage.model.source.layer)
    layer.selectByIds([1])
    layer.startEditing()
    said = {}
    for name in layer.fields().names():
        layer.deleteAttribute(layer.fields().lookupField(name))
        desktop.wait_until(lambda: stage.model.settled)
        notices = [stage.panel.notice.text()]
        for at in range(tabs.count()):
            tabs.setCurrentIndex(at)
            desktop.wait_until(lambda: not stage.views.timeline.labelling.running)
            notices += [v.notice.text() for v in stage.views.views.values() if v.isVisible()]
        said[name] = any(f"field {name}," in notice for notice in notices)
        layer.undoStack().undo()
    needed = {"sesicluster": "signature", "qtclabel": "relation", "cdtw": "neighbours"}[algorithm]
    assert said[needed] and said["movesig"] and said["leaf" if "leaf" in said else "t_start"]


@pytest.mark.parametrize(
    "algorithm, sample",
    [("findencounters", "traffic"), ("findgroups", "crowd"), ("association", "animals")],
)
def test_the_answers_on_pairs_outlive_any_field(stage, desktop, algorithm, sample):
    layer, views = stage.run_sample(algorithm, sample), stage.views
    layer.selectByIds([1])
    layer.startEditing()
    said = ""
    for name in layer.fields().names():
        layer.deleteAttribute(layer.fields().lookupField(name))
        desktop.wait_until(lambda: stage.model.settled)
        for at in range(views.tabs.count()):
            views.tabs.setCurrentIndex(at)
            desktop.pause(0.01)
            said += "".join(view.notice.text() for view in views.views.values() if view.isVisible())
        views.player.play.click()
        layer.undoStack().undo()
    assert ("field party," if algorithm == "findgroups" else "field id_k,") in said


def test_a_search_is_dropped_with_its_project_or_the_plugin(stage):
    for leave in stage.clear, stage.reload_plugin:
        stage.run_sample("inspecttracks", "cyclones").selectByIds([1])
        stage.views.search.search()
        assert stage.views.search.running
        leave()
        stage.settle()
        assert not [a for a in stage.project.mapLayers().values() if a.name().startswith("Like")]


def test_a_project_of_version_1_opens_on_its_dendrogram(stage, tmp_path, request):
    stored = request.path.parents[2] / "stored" / "1" / "signatures.geojson"
    project, layer = QgsProject(), QgsVectorLayer(str(stored), "Signatures")
    project.addMapLayer(layer)
    entry = (
        f'{{"format": 1, "open": true, "layer_id": "{layer.id()}", "model_file": "", "tab": 0, '
        '"length": 2, "trial_cut": 0.6, "tree_share": 0.3}'
    )
    project.writeEntry("movesig", "dock", entry)
    assert project.write(str(tmp_path / "old.qgs"))
    stage.iface.addProject(str(tmp_path / "old.qgs"))
    stage.settle()
    tree, raster = stage.views.dendrogram, stage.views.signature
    assert tree.isVisible() and tree.plot.cut_line.value() == 0.6
    assert raster.length.currentData() == 2
    assert tree.height() / (tree.height() + raster.height()) == pytest.approx(0.3, abs=0.02)


def test_damage_is_named_and_spares_the_other_views(stage):
    layer = stage.run_sample("sesicluster", "traffic")
    stage.show("dendrogram")
    with edit(layer):
        layer.changeAttributeValue(1, layer.fields().lookupField("signature"), "{")
    stage.settle()
    assert "signature of this layer is damaged" in stage.views.signature.notice.text()
    assert stage.views.dendrogram.plot.isVisible()


def test_a_result_from_the_command_line_comes_back_with_its_project(stage, tmp_path):
    sample, path = SAMPLES["ships"], str(tmp_path / "signatures.gpkg")
    profile = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path / "profile")}
    points = str(tmp_path / "fixes.gpkg")
    processing.run("native:savefeatures", {"INPUT": sample.layer(), "OUTPUT": points})
    qgis_process(
        "sesicluster",
        profile,
        INPUT=points,
        OUTPUT=path,
        **sample.parameters,
    )
    stage.project.addMapLayer(QgsVectorLayer(points, "renamed"))
    layer = stage.project.addMapLayer(QgsVectorLayer(path, "from elsewhere"))
    stage.settle()
    assert len(stage.model.result) == len(rows(path))
    stage.panel.toolbar.restyle.trigger()
    layer.selectByIds([1])
    stage.show("timeline")
    assert stage.views.timeline.timeline is not None
    stage.project.addMapLayer(QgsVectorLayer(path, "another"))
    stage.settle()
    stage.iface.setActiveLayer(layer)
    stage.settle()
    stage.show("timeline")
    stage.model.try_cut(0.5)
    stage.settle()
    assert stage.project.write(str(tmp_path / "project.qgs"))
    assert "CASE WHEN" not in (tmp_path / "project.qgs").read_text()

    stage.clear()
    assert stage.panel.welcome.isVisible()
    stage.reload_plugin()
    assert stage.panel is None
    stage.iface.addProject(str(tmp_path / "project.qgs"))
    stage.settle()
    assert stage.model.layer.name() == "from elsewhere" and stage.model.trial_cut == 0.5
    assert stage.views.timeline.isVisible()


def test_reloading_the_plugin_leaves_nothing_behind(stage, desktop, ships):
    stage.model.try_cut(0.3)
    ships.selectByIds([1])
    stage.views.show_tab("timeline")
    assert "Marks" in [type(item).__name__ for item in stage.canvas.scene().items()]
    stage.reload_plugin()
    stage.settle()
    assert ships.renderer().classAttribute() == "cluster"
    assert "Marks" not in [type(item).__name__ for item in stage.canvas.scene().items()]
    assert not desktop.window.findChildren(QDockWidget, "MovesigDock")
    assert len(desktop.window.findChildren(QAction, "MovesigToggle")) == 1

    ships.selectByIds([2])
    stage.open()
    assert stage.model.layer is ships and len(stage.model.selection) == 1


def test_plots_follow_a_change_of_theme(stage, desktop, ships):
    def lightness():
        return stage.views.dendrogram.plot.viewport().grab().toImage().pixelColor(2, 2).lightness()

    assert lightness() > 200
    QgsApplication.setUITheme("Night Mapping")  # last, since QGIS cannot take it back
    desktop.wait_until(lambda: lightness() < 80, 10)
