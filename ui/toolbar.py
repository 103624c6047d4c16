"""The panel's buttons."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, Callable

from qgis.PyQt.QtCore import Qt, QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QAction, QFileDialog, QMenu, QToolBar, QToolButton

from ..core.errors import MovesigError
from ..core.language import tr
from ..processing.results.header import HEADER_FIELD
from ..processing.results.on_load import style_result
from .explorer import Explorer
from .export import export_plot, report_work
from .model.jobs import Job
from .model.panel_model import PanelModel
from .plots.plot import Plot
from .printing import print_plots
from .widgets import theme_icon


class Toolbar(QToolBar):
    failed = pyqtSignal(str)

    def __init__(self, iface: Any, model: PanelModel, views: Explorer) -> None:
        super().__init__()
        self._iface, self._model, self._views = iface, model, views
        self.reporting = Job(tr("Writing a report"), _open_page, self.failed.emit)
        self.setIconSize(iface.iconSize(True))
        self.ask = self.addAction(theme_icon("processingAlgorithm"), tr("Ask"))
        self.ask.setToolTip(tr("Show the questions, to ask another"))
        self.ask.setCheckable(True)
        self.widgetForAction(self.ask).setToolButtonStyle(
            Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        )
        self._add("mActionFileOpen", tr("Open a fuzzy model…"), self._open_model)
        self.addSeparator()
        self.pick = self._add("mActionSelectRectangle", tr("Select on the map"), self._pick_on_map)
        self.zoom = self._add(
            "mActionZoomToSelected", tr("Zoom the map to the selection"), self._zoom
        )
        self.deselect = self._add("mActionDeselectActiveLayer", tr("Deselect"), self._deselect)
        self.restyle = self._add(
            "propertyicons/symbology", tr("Colour the map like the plots"), self._restyle
        )
        self.restyle.setIconText(tr("Colour map"))
        self.addSeparator()
        self.show_all = self._add("mActionZoomFullExtent", tr("Zoom the plots out"), self._show_all)
        self.print = self._add(
            "mActionNewLayout", tr("Put the map and the plots into a print layout"), self._print
        )
        self.exports = self._menu("mActionSaveMapAsImage", tr("Export a plot or a report"))
        self.exports.aboutToShow.connect(self._offer_exports)
        for signal in model.result_changed, model.selection_changed:
            signal.connect(self._enable)
        self._enable()

    def _add(self, icon_name: str, text: str, slot: Callable[[], None]) -> QAction:
        action = self.addAction(theme_icon(icon_name), text)
        action.triggered.connect(slot)
        return action

    def _menu(self, icon_name: str, text: str) -> QMenu:
        menu = QMenu(text, self)
        menu.setIcon(theme_icon(icon_name))
        self.addAction(menu.menuAction())
        button = self.widgetForAction(menu.menuAction())
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return menu

    def _enable(self) -> None:
        model = self._model
        layer: Any = model.layer
        mapped = model.result is not None and layer.isSpatial()
        self.pick.setEnabled(mapped)
        self.restyle.setEnabled(mapped)
        # A layer from elsewhere comes in one colour, so the button says what it is for.
        plain = (
            mapped
            and layer.editorWidgetSetup(layer.fields().lookupField(HEADER_FIELD)).type() != "Hidden"
        )
        style = Qt.ToolButtonStyle.ToolButtonTextBesideIcon if plain else self.toolButtonStyle()
        self.widgetForAction(self.restyle).setToolButtonStyle(style)
        self.zoom.setEnabled(mapped and len(model.selection) > 0)
        self.deselect.setEnabled(len(model.selection) > 0)
        for action in self.show_all, self.print, self.exports.menuAction():
            action.setEnabled(bool(model.result or model.fuzzy))

    def _plots(self) -> list[Plot]:
        """Those on the screen, from the top."""
        plots = filter(Plot.isVisible, self._views.findChildren(Plot))
        return sorted(plots, key=lambda plot: plot.mapToGlobal(plot.rect().topLeft()).y())

    def _offer_exports(self) -> None:
        self.exports.clear()
        for plot in self._plots():
            self._add_export(plot.title + "…", partial(export_plot, plot))
        if self._views.clusters.cards.isVisible():
            self._add_export(tr("Report with these names…"), self._report)

    def _add_export(self, text: str, export: Callable[[], None]) -> None:
        self.exports.addAction(text).triggered.connect(lambda: self._attempt(export))

    def _report(self) -> None:
        if work := report_work(self._views.clusters):
            self.reporting.start(work)

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except MovesigError as error:
            self.failed.emit(str(error))

    def _print(self) -> None:
        if self._model.layer is not None or self._plots():
            table = self._views.table
            cells = table.first_lines() if table.isVisible() else []
            print_plots(self._iface, self._plots(), cells, self._model.layer)

    def _show_all(self) -> None:
        for plot in self._plots():
            plot.show_all()

    def _open_model(self) -> None:
        title, kinds = tr("Open a fuzzy model"), tr("Models (*.json)")
        if name := QFileDialog.getOpenFileName(self, title, "", kinds)[0]:
            self._model.show_model_file(Path(name))

    def _pick_on_map(self) -> None:
        self._iface.setActiveLayer(self._model.layer)
        self._iface.actionSelectRectangle().trigger()

    def _zoom(self) -> None:
        """A trajectory comes with the neighbours that are marked."""
        if len(self._model.selection) > 1 or not self._views.marks.zoom_to_lines():
            self._iface.mapCanvas().zoomToSelected(self._model.layer)

    def _deselect(self) -> None:
        self._model.select(self._model.selection[:0])

    def _restyle(self) -> None:
        self._model.try_cut(None)
        self._attempt(lambda: style_result(self._model.layer))
        self._enable()


def _open_page(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))
