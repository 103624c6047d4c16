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
        desktop.screenshot(Path(folder) / f"{name}.png")


def in_harbour(stage, algorithm, **parameters):
    from qgis.core import QgsCoordinateReferenceSystem

    layer = stage.run_sample(algorithm, "ships", **parameters)
    stage.project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    stage.settle()
    return layer


def cluster(stage):
    layer = in_harbour(stage, "sesicluster", CLUSTERS=6)
    layer.selectByExpression("cluster = 4")
    stage.panel.toolbar.zoom.trigger()


def pair(stage):
    layer = in_harbour(stage, "sesicluster", CLUSTERS=6)
    layer.selectByIds([max(layer.getFeatures(), key=lambda each: len(each["signature"])).id()])
    stage.panel.toolbar.zoom.trigger()
    stage.show("timeline")
    stage.desktop.move(stage.views.timeline.plot.viewport())


def neighbours(stage):
    from qgis.core import QgsApplication, QgsFillSymbol, QgsVectorLayer
    from qgis.PyQt.QtWidgets import QDockWidget

    stage.desktop.window.findChild(QDockWidget, "Layers").hide()
    world = f"{QgsApplication.pkgDataPath()}/resources/data/world_map.gpkg|layername=countries"
    land = stage.project.addMapLayer(QgsVectorLayer(world, "Land"))
    land.renderer().setSymbol(
        QgsFillSymbol.createSimple({"color": "#c8c8c0", "outline_style": "no"})
    )
    layer = stage.run_sample("fuzzysimilarity", "cyclones", "TRAJECTORIES", CLUSTERS=4)
    layer.selectByExpression("cluster = 2 and typical = 1")
    stage.settle()
    stage.panel.toolbar.zoom.trigger()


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
    "panel": cluster,
    "panel-timeline": pair,
    "episodes": episodes,
    "overtakes": overtakes,
    "panel-neighbours": neighbours,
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
