"""The pictures of the README and the manual, from the bundled samples."""

import sys
from pathlib import Path

import numpy as np

from movesig.test.support.desktop import run_in_desktop

SCALE = 1.5


def take(desktop, folder):
    from qgis.PyQt.QtWidgets import QToolBar

    from movesig.test.ui.stage import Stage

    for toolbar in desktop.window.findChildren(QToolBar):
        if toolbar.parent() is desktop.window:
            toolbar.hide()
    desktop.window.statusBar().hide()
    stage = Stage(desktop)
    stage.open(400)
    for name, arrange in PICTURES.items():
        stage.clear()
        arrange(stage)
        stage.settle()
        desktop.move(desktop.window.menuBar())
        desktop.screenshot(Path(folder) / f"{name}.png")


def in_harbour(stage, algorithm, **parameters):
    from qgis.core import QgsCoordinateReferenceSystem

    layer = stage.run_sample(algorithm, "ships", **parameters)
    stage.project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    stage.settle()
    return layer


def close_calls(stage):
    layer = in_harbour(stage, "findencounters")
    layer.selectByExpression("min_dist = minimum(min_dist, filter := kind = 'head-on')")
    around = stage.canvas.mapSettings().layerExtentToOutputExtent(
        layer, layer.boundingBoxOfSelected()
    )
    stage.canvas.setExtent(around.buffered(2200))
    stage.canvas.refresh()


def groups(stage):
    layer = stage.run_sample("findgroups", "crowd")
    stage.zoom_to(layer)


def association(stage):
    layer = stage.run_sample("association", "animals", NODES="TEMPORARY_OUTPUT")
    stage.model.source.layer.setOpacity(0.2)
    stage.zoom_to(layer, 1.3)


def clusters(stage):
    stage.zoom_to(in_harbour(stage, "sesicluster"), 1.02)


def tree(stage):
    layer = in_harbour(stage, "sesicluster")
    stage.show("dendrogram")
    layer.selectByExpression("cluster = 3")
    stage.panel.toolbar.zoom.trigger()


def playing(stage):
    layer, player = in_harbour(stage, "findpattern"), stage.views.player
    layer.selectByExpression("duration = maximum(duration)")
    stage.settle()
    player.play.click()
    player.play.click()
    player.slider.setValue(player.slider.maximum() * 6 // 10)


def add_land(stage):
    from qgis.core import QgsApplication, QgsFillSymbol, QgsVectorLayer

    world = f"{QgsApplication.pkgDataPath()}/resources/data/world_map.gpkg|layername=countries"
    land = stage.project.addMapLayer(QgsVectorLayer(world, "Land"))
    land.renderer().setSymbol(
        QgsFillSymbol.createSimple({"color": "#a8a89c", "outline_style": "no"})
    )


def search(stage):
    add_land(stage)
    tracks, view = stage.run_sample("inspecttracks", "cyclones"), stage.views.search
    tracks.selectByExpression("length = maximum(length)")
    view.stretch.setUpperValue(40)
    stage.settle()
    view.button.click()
    stage.desktop.wait_until(lambda: not view.running)
    stage.project.layerTreeRoot().findLayer(tracks).setItemVisibilityChecked(False)


def neighbours(stage):
    add_land(stage)
    layer = stage.run_sample("fuzzysimilarity", "cyclones", "TRAJECTORIES", CLUSTERS=4)
    layer.selectByExpression("cluster = 2 and typical = 1")
    stage.views.find.click()


def episodes(stage):
    from qgis.core import QgsRectangle

    layer = in_harbour(stage, "qtclabel")
    east_river = QgsRectangle(-74.005, 40.698, -73.955, 40.728)
    stage.canvas.setExtent(stage.canvas.mapSettings().layerExtentToOutputExtent(layer, east_river))
    layer.selectByExpression("encounter = majority(encounter)")


def overtakes(stage):
    layer = in_harbour(stage, "findpattern")
    stage.zoom_to(layer)
    layer.selectByExpression("duration = maximum(duration)")


PICTURES = {
    "close-calls": close_calls,
    "groups": groups,
    "association": association,
    "clusters": clusters,
    "panel": tree,
    "playing": playing,
    "search": search,
    "panel-neighbours": neighbours,
    "episodes": episodes,
    "overtakes": overtakes,
}


def shrink(path):
    """To 256 colours: the commonest as they are, and the rest in groups."""
    from qgis.PyQt.QtGui import QImage, qRgb
    from scipy.cluster.vq import kmeans2

    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint32)
    colours, counts = np.unique(pixels, return_counts=True)
    rgb = (colours[:, None] >> [16, 8, 0] & 255).astype(float)
    table = [*rgb[np.argsort(-counts)[:64]], *kmeans2(rgb, 192, minit="++", seed=0)[0]]
    table = [qRgb(*map(round, colour)) for colour in table]
    image.convertToFormat(QImage.Format.Format_Indexed8, table).save(str(path), "PNG", 0)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir(parents=True, exist_ok=True)
    run_in_desktop("movesig.test.ui.pictures:take", str(target), size=(1180, 740), scale=SCALE)
    for name in PICTURES:
        shrink(target / f"{name}.png")
