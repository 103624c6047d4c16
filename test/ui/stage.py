"""The panel inside the real desktop, for tests, pictures and the benchmark."""

import processing
from qgis import utils
from qgis.core import QgsApplication, QgsPointXY, QgsProject
from qgis.PyQt.QtCore import QPointF, Qt
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget

from movesig.processing.samples import SAMPLES


class Stage:
    def __init__(self, desktop):
        self.desktop, self.iface = desktop, desktop.iface
        self.project, self.canvas = QgsProject.instance(), desktop.iface.mapCanvas()

    @property
    def toggle(self):
        return self.desktop.window.findChild(QAction, "MovesigToggle")

    @property
    def panel(self):
        return self.desktop.window.findChild(QDockWidget, "MovesigDock")

    @property
    def model(self):
        return self.panel.model

    @property
    def views(self):
        return self.panel.explorer

    def open(self, width=350):
        if not self.toggle.isChecked():
            self.toggle.trigger()
        self.desktop.pause()
        self.desktop.window.resizeDocks([self.panel], [width], Qt.Orientation.Horizontal)
        self.settle()

    def reload_plugin(self):
        utils.reloadPlugin("movesig")

    def clear(self):
        for layer in self.project.mapLayers().values():
            if layer.isEditable():
                layer.rollBack()
        self.iface.newProject(False)
        self.iface.messageBar().clearWidgets()
        self.settle()

    def settle(self):
        """Until the panel's timers have fired and no task is left."""
        for _ in range(2):
            self.desktop.pause(0.07)
            self.desktop.wait_until(lambda: not QgsApplication.taskManager().countActiveTasks())

    def sample(self, name):
        return self.project.addMapLayer(SAMPLES[name].layer()), SAMPLES[name].parameters

    def run(self, algorithm, points, output="OUTPUT", **parameters):
        """The result, loaded as the algorithm's dialog would load it."""
        parameters = {"INPUT": points, output: "TEMPORARY_OUTPUT", **parameters}
        parameters.setdefault("OUTPUT", "TEMPORARY_OUTPUT")
        before = set(self.project.mapLayers())
        results = processing.runAndLoadResults(f"movesig:{algorithm}", parameters)
        self.settle()
        added = [layer for key, layer in self.project.mapLayers().items() if key not in before]
        return next(a for a in added if results[output] in (a.id(), a.source().split("|")[0]))

    def run_sample(self, algorithm, name, output="OUTPUT", **parameters):
        points, suited = self.sample(name)
        return self.run(algorithm, points, output, **{**suited, **parameters})

    def show(self, tab):
        tabs = self.views.tabs
        at = [tabs.tabData(at) for at in range(tabs.count())].index(tab)
        if at != tabs.currentIndex():
            self.desktop.click(tabs, tabs.tabRect(at).center())
        self.settle()

    def choose(self, choices, text):
        """From the list that drops down."""
        self.desktop.click(choices)
        view, entry = choices.view(), choices.model().index(choices.findText(text), 0)
        assert entry.isValid(), f"No entry {text!r}"
        view.scrollTo(entry)
        self.desktop.pause(QApplication.doubleClickInterval() / 1000)  # or the click is ignored
        self.desktop.click(view.viewport(), view.visualRect(entry).center())
        self.settle()

    def rename(self, cluster, name):
        view = self.views.clusters
        pencil = view.cards.places[view.numbers.index(cluster)].pencil.center()
        view.area.ensureVisible(0, view.cards.y() + round(pencil.y()))
        self.desktop.click(view.cards.viewport(), pencil)
        self.desktop.type(name + "\n")
        self.settle()

    def export(self, entry, path):
        """By an entry of the toolbar's last menu."""
        menu = self.panel.toolbar.exports
        menu.aboutToShow.emit()
        (action,) = [each for each in menu.actions() if each.text().startswith(entry)]
        with self.desktop.choosing_file(path):
            action.trigger()
        self.settle()

    def print_layout(self):
        """The designer that the toolbar's button opens."""
        self.desktop.click(self.panel.toolbar.widgetForAction(self.panel.toolbar.print))
        return self.desktop.wait_until(self.iface.openLayoutDesigners)[-1]

    def zoom_to(self, layer, margin=1.1):
        extent = self.canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent())
        extent.scale(margin)
        self.canvas.setExtent(extent)
        self.canvas.refresh()

    def on_map(self, point):
        """Where a point in the map's CRS is in the canvas's viewport."""
        return self.canvas.getCoordinateTransform().transform(QgsPointXY(point)).toQPointF()


def selected(layer, field="sig_id"):
    return sorted(feature[field] for feature in layer.selectedFeatures())


def legend(layer):
    return [item.label() for item in layer.renderer().legendSymbolItems()]


def on_plot(box, x, y):
    """Where a point of a pyqtgraph view box is in its plot's viewport."""
    return box.mapViewToScene(QPointF(x, y))


def under(box, strip, x):
    """The point of a strip at this x of the view box."""
    return QPointF(on_plot(box, x, 0).x(), strip.sceneBoundingRect().center().y())
