"""The dendrogram and the raster, linked to the map in both directions."""

import json
from collections import Counter
from xml.etree import ElementTree

import numpy as np
from qgis.core import QgsFeatureRequest, QgsRectangle
from qgis.PyQt.QtCore import QPointF
from qgis.PyQt.QtGui import QImage

from movesig.test.support.headless import rows
from movesig.test.ui.stage import on_plot, selected, under


def lit_leaves(plot):
    """Those with yellow under them on the screen."""
    image = plot.viewport().grab().toImage()
    leaves = range(round(plot.box.viewRange()[0][1] + 0.5))
    places = [under(plot.box, plot.names, leaf).toPoint() for leaf in leaves]
    top = round(plot.names.sceneBoundingRect().top()) + 1
    return [n for n in leaves if image.pixelColor(places[n].x(), top) == plot.ink.selection]


def cell(*relations):
    """The column and row of a pattern's middle, worked out as the paper lays it out."""
    row, column = (int("".join(str("-0+".index(r[at])) for r in relations), 3) for at in (0, 1))
    return column + 0.5, row + 0.5


def test_clicking_the_tree_selects_on_the_map(stage, desktop):
    layer = stage.run_sample("sesicluster", "traffic")
    stage.show("dendrogram")
    plot, changes = stage.views.dendrogram.plot, []
    layer.selectionChanged.connect(lambda *_: changes.append(1))
    scene_of = {row["leaf"]: row["scene"] for row in rows(layer)}
    overtake = next(leaf for leaf, scene in scene_of.items() if scene == 1)
    meeting = next(leaf for leaf, scene in scene_of.items() if scene == 4)
    low = stage.model.result.tree.height / 2

    desktop.click(plot.viewport(), under(plot.box, plot.names, overtake))
    assert selected(layer, "scene") == [1]
    desktop.click(plot.viewport(), on_plot(plot.box, meeting, low))
    assert selected(layer, "scene") == [4, 5]
    desktop.click(plot.viewport(), under(plot.box, plot.band, overtake), key="ctrl")
    assert selected(layer, "scene") == [1, 2, 3, 4, 5]
    desktop.click(plot.viewport(), under(plot.box, plot.names, meeting), key="shift")
    assert selected(layer, "scene") == [1, 2, 3, 5]
    assert len(changes) == 4


def test_selecting_on_the_map_lights_leaves_and_shows_their_mean(stage, desktop):
    layer = stage.run_sample("sesicluster", "ships", MAX_DISTANCE=200)
    stage.show("dendrogram")
    stage.zoom_to(layer)
    toolbar, middle = stage.panel.toolbar, QPointF(stage.canvas.viewport().rect().center())
    desktop.click(toolbar.widgetForAction(toolbar.pick))
    desktop.drag(stage.canvas.viewport(), QPointF(5, 5), middle + QPointF(middle.x() - 5, 0))
    stage.settle()

    count = layer.selectedFeatureCount()
    assert 2 < count < layer.featureCount() < 100
    assert lit_leaves(stage.views.dendrogram.plot) == selected(layer, "leaf")
    assert len(stage.panel.outline.marks.lines) == count
    (panel,) = stage.views.signature.panels
    assert panel.title.startswith(f"Mean of {count} selected")
    total = sum(sum(json.loads(text).values()) for text in selected(layer, "signature"))
    assert np.isclose(panel.values.sum(), total / count)

    desktop.click(toolbar.widgetForAction(toolbar.zoom))
    assert stage.canvas.extent().contains(layer.boundingBoxOfSelected())
    assert not stage.canvas.extent().contains(layer.extent())


def test_hovering_names_a_cell_and_clicking_selects_who_has_it(stage, desktop):
    layer, view = stage.run_sample("sesicluster", "traffic"), stage.views.signature
    stage.show("dendrogram")
    raster, viewport = view.plot.rasters[0], view.plot.viewport()

    desktop.move(viewport, on_plot(raster, *cell("--", "00", "++")))
    symbols, words = view.readout.text().split("\n")
    assert symbols == "(- -) (0 0) (+ +)  0.4 times" and words.startswith("both approach; then")
    desktop.move(viewport, on_plot(raster, *cell("--", "++", "00")))
    assert "(- -) (+ +) (0 0) cannot occur" in view.readout.text()
    desktop.click(viewport, on_plot(raster, *cell("+-", "00", "-+")))
    assert selected(layer, "scene") == [1, 2, 3]

    for _ in range(3):
        desktop.click(viewport, button=4)
    assert raster.viewRect().width() < 20
    stage.panel.toolbar.show_all.trigger()
    assert raster.viewRect().width() == 27


def test_two_signatures_come_with_their_difference(stage):
    layer, view = stage.run_sample("sesicluster", "traffic"), stage.views.signature
    stage.show("dendrogram")
    layer.selectByExpression("scene in (1, 4)")
    a, b, difference = view.panels
    assert np.array_equal(difference.values, a.values - b.values) and difference.values.any()
    assert all(raster.isVisible() for raster in view.plot.rasters)


def test_mirrored_signatures_are_aligned(stage):
    points, suited = stage.sample("traffic")
    points, plane = stage.project.addMapLayer(points.materialize(QgsFeatureRequest())), points.crs()
    points.setCrs(plane)
    renamed = points.getFeatures("situation = 2 and car = 'k'")
    car = points.fields().lookupField("car")
    points.dataProvider().changeAttributeValues({fix.id(): {car: "z"} for fix in renamed})
    layer, view = stage.run("sesicluster", points, MEASURE="frequency", **suited), stage.views
    stage.show("dendrogram")
    layer.selectByExpression("scene <= 3")
    assert len(set(selected(layer, "signature"))) == 2
    (panel,) = view.signature.panels
    assert panel.title == "Mean of 3 selected, 1 mirrored"
    assert set(panel.values) == {0, 1}


def test_selecting_source_points_shows_their_objects_signatures(stage, desktop, ships):
    points = stage.model.source.layer
    name = rows(ships)[0]["id_k"]
    fix = next(f for f in points.getFeatures() if f["VesselName"] == name).geometry().asPoint()
    stage.canvas.setExtent(QgsRectangle.fromCenterAndSize(fix, 1e-5, 1e-5))
    stage.iface.setActiveLayer(points)
    stage.iface.actionSelectRectangle().trigger()
    desktop.click(stage.canvas.viewport(), stage.on_map(fix))
    stage.settle()

    assert set(selected(points, "VesselName")) == {name}
    assert stage.model.layer is ships
    assert selected(ships) == [r["sig_id"] for r in rows(ships) if name in (r["id_k"], r["id_l"])]


def test_a_hyper_signature_is_a_triangle_of_pairs(stage, desktop):
    points, suited = stage.sample("ships")
    busiest = [name for name, _ in Counter(r["VesselName"] for r in rows(points)).most_common(4)]
    points.setSubsetString(f"VesselName in {tuple(busiest)}")
    layer = stage.run("hypersesi", points, **{**suited, "MAX_DISTANCE": 0, "WINDOW": 600})
    stage.show("dendrogram")
    view, (first, second, *_, last) = stage.views.signature, sorted(busiest)
    raster = view.plot.rasters[0]
    tile = raster.viewRect().width() / 3

    desktop.move(view.plot.viewport(), on_plot(raster, 2.5 * tile, 0.5 * tile))
    assert f"{first} – {last}" in view.readout.text()
    desktop.move(view.plot.viewport(), on_plot(raster, 0.5 * tile, 2.5 * tile))
    assert view.readout.text().startswith("Strongest")

    layer.selectByExpression("sig_id = 1")
    stage.show("timeline")
    assert stage.views.timeline.readout.text().startswith(f"k = {first}, l = {second}")


def test_plots_export_as_png_and_svg(stage, desktop, ships, tmp_path):
    stage.export("Dendrogram", tmp_path / "tree")
    stage.export("Signature", tmp_path / "raster.svg")
    assert (
        QImage(str(tmp_path / "tree.png")).width()
        == 3 * stage.views.dendrogram.plot.viewport().width()
    )
    texts = [element.text for element in ElementTree.parse(tmp_path / "raster.svg").iter()]
    assert stage.views.signature.panels[0].title in [(text or "").strip() for text in texts]
