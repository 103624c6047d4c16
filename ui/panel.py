"""The panel: chooses which result to show, and keeps that in the project."""

from __future__ import annotations

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsIconUtils, QgsMapLayer, QgsProject, QgsVectorLayer, QgsWkbTypes
from qgis.gui import QgsDockWidget
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QDockWidget, QStackedWidget

from ..core.errors import InputError
from ..core.language import tr
from ..processing.resources import icon
from ..processing.results.header import read_header
from ..processing.results.kinds import kind_of
from .canvas.outline import Outline
from .explorer import Explorer
from .launch import open_dialog
from .links import Links
from .model.cutting import Cutting
from .model.panel_model import PanelModel
from .model.result import is_result
from .model.source import vector_layers
from .model.summaries import Summaries
from .state import State
from .toolbar import Toolbar
from .welcome import Welcome
from .widgets import Choices, Text, column, row, scrolling

TITLE = "Movement Signatures"


class MovesigPanel(QgsDockWidget):
    """While it is closed it shows no result, so it neither works nor selects anything."""

    def __init__(self, iface: Any) -> None:
        super().__init__(TITLE, iface.mainWindow())
        self.setObjectName("MovesigDock")
        self._iface, self._project = iface, QgsProject.instance()
        self.model = PanelModel(self._project)
        self.outline = Outline(self.model, iface.mapCanvas())
        self.summaries = Summaries(self.model)
        self.cutting = Cutting(self.model, self.summaries, self._project)
        self.explorer = Explorer(self.model, self.summaries, self.cutting, iface.mapCanvas())
        self.marks = self.explorer.marks
        self.toolbar = Toolbar(iface, self.model, self.explorer)
        self.results = Choices(tr("The result to show"))
        self.welcome, self.notice = Welcome(iface, self._project), Text(centred=True)
        self._pages = QStackedWidget()
        for page in scrolling(self.welcome), column(self.notice, margin=14), self.explorer:
            self._pages.addWidget(page)
        content = column(self.toolbar, row(self.results, margin=3), self._pages)
        content.layout().setSpacing(0)
        self.setWidget(content)

        self._state, self._attached = State.read(self._project), False
        self._added: list[str] = []
        self._settle = QTimer(self)
        self._settle.setSingleShot(True)
        self._settle.timeout.connect(self._on_layers_settled)
        self.model.result_changed.connect(self._show_page)
        self.results.activated.connect(self._choose)
        self.welcome.asked.connect(self._ask)
        self.toolbar.ask.triggered.connect(self._turn_page)
        for part in self.toolbar, self.cutting, self.explorer.player:
            part.failed.connect(self._warn)
        self.cutting.stored.connect(self._on_stored)
        self.visibilityChanged.connect(self._on_visibility)
        # Floating or docking hides the panel for a moment, which is not closing it.
        self._recheck = QTimer(self)
        self._recheck.setSingleShot(True)
        self._recheck.timeout.connect(self._attach)
        project, self._links = self._project, Links()
        self._links.add(self._follow, iface.currentLayerChanged)
        self._viewer = iface.mainWindow().findChild(QDockWidget, "ResultsViewer")
        if self._viewer is not None:
            self._links.add(self._on_visibility, self._viewer.visibilityChanged)
        self._links.add(self._on_added, project.layersAdded)
        self._links.add(self._on_tree, project.layersRemoved, project.layerTreeRoot().nameChanged)
        self._links.add(self._write_state, project.writeProject)
        self._links.add(self._read_state, iface.projectRead, project.cleared)

    def unload(self) -> None:
        self._links.clear()
        self._settle.stop()
        self._recheck.stop()
        self.visibilityChanged.disconnect(self._on_visibility)
        self.model.close()
        self.cutting.close()
        self.outline.close()
        self.toolbar.reporting.cancel()
        for view in self.explorer.views.values():
            view.abandon()
        for marks in self.explorer.overlays:
            marks.remove()

    def state(self) -> State:
        if not self._attached:
            return replace(self._state, open=False)
        model = self.model
        return State(
            open=True,
            layer_id="" if model.layer is None else model.layer.id(),
            model_file=self._project.writePath(str(model.model_file or "")),
            tab=self.explorer.tab,
            length=self.explorer.signature.chosen_length,
            trial_cut=-1.0 if model.trial_cut is None else model.trial_cut,
            tree_share=self.explorer.tree_share,
        )

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.explorer.fit(self.size())

    def _on_visibility(self) -> None:
        self._recheck.start(0)

    def _keep_room(self) -> None:
        """Processing opens its Results Viewer after a run, which would halve the panel."""
        window, viewer = self._iface.mainWindow(), self._viewer
        if viewer is None or viewer.isHidden() or viewer.isFloating() or self.isFloating():
            return
        beside = window.dockWidgetArea(viewer) == window.dockWidgetArea(self)
        if beside and viewer not in window.tabifiedDockWidgets(self):
            window.tabifyDockWidget(self, viewer)
            self.raise_()

    def _attach(self) -> None:
        opened = not self.isHidden()
        if opened:
            self._keep_room()
        for marks in self.explorer.overlays:
            marks.setOpacity(not self.visibleRegion().isEmpty())
        if opened and not self._attached:
            self._attached = True
            self._restore(prefer_active=not self._state.open)
        elif self._attached and not opened:
            self._state, self._attached = replace(self.state(), open=False), False
            self.model.show_layer(None)

    def _write_state(self) -> None:
        self.state().write(self._project)

    def _read_state(self) -> None:
        self._state, self._added = State.read(self._project), []
        if self._attached:
            self._restore(prefer_active=False)

    def _restore(self, prefer_active: bool) -> None:
        state, active = self._state, self._iface.activeLayer()
        self.explorer.tree_share = state.tree_share if 0 <= state.tree_share <= 1 else 0.5
        self.explorer.show_tab(state.tab)
        self.explorer.signature.chosen_length = max(state.length, 0)
        layer = self._project.mapLayer(state.layer_id)
        if prefer_active and is_result(active) and active is not layer:
            self.model.show_layer(active)
        elif state.model_file:
            self.model.show_model_file(Path(self._project.readPath(state.model_file)))
        elif is_result(layer):
            self.model.show_layer(layer, state.trial_cut if state.trial_cut >= 0 else None)
        else:
            self.model.show_layer(_best([active, *vector_layers(self._project)]))

    def _follow(self, layer: QgsMapLayer | None) -> None:
        """Any other layer leaves the result in place, so that its points can be selected."""
        if self._attached and is_result(layer) and layer is not self.model.layer:
            self.model.show_layer(layer)
        self.welcome.refresh()

    def _on_added(self, layers: list[QgsMapLayer]) -> None:
        self._added += [layer.id() for layer in layers]
        self._settle.start(50)

    def _on_tree(self) -> None:
        self._settle.start(50)

    def _on_layers_settled(self) -> None:
        """An algorithm loads its outputs one by one; this picks among them all."""
        added, self._added = [self._project.mapLayer(key) for key in self._added], []
        if not self._attached:
            return
        if (layer := _best(added)) is not None:
            if self.explorer.tab != "teach":  # which says what the new layer has learnt
                self.explorer.tab = ""
            self._iface.setActiveLayer(layer)
            self._follow(layer)
            self._tidy_legend(layer, added)
            if not self.isFloating():
                self.raise_()
        elif self.model.layer is None and self.model.model_file is None:
            self._follow(_best(vector_layers(self._project)))
        self._list_results()

    def _tidy_legend(self, answer: QgsVectorLayer, added: list[Any]) -> None:
        """Opens the answer's, and unticks the neighbours' lines that would cover its clusters."""
        root = self._project.layerTreeRoot()
        if (node := root.findLayer(answer)) is not None:
            node.setExpanded(False)  # or the view misses a legend that came after the layer
            node.setExpanded(True)
        for layer in filter(is_result, added):
            covering = "clusters" in _views(answer) and _views(layer) == {"neighbours"}
            if covering and (node := root.findLayer(layer)) is not None:
                node.setItemVisibilityChecked(False)

    def _list_results(self) -> None:
        model = self.model
        entries = [
            (QgsIconUtils.iconForLayer(layer), layer.name(), layer.id())
            for layer in vector_layers(self._project)
            if is_result(layer) or layer is model.layer
        ]
        if model.model_file:
            entries.insert(0, (icon("trainfuzzy"), model.model_file.name, ""))
        self.results.fill(entries, "" if model.layer is None else model.layer.id())
        self.welcome.refresh()

    def _choose(self) -> None:
        if (layer := self._project.mapLayer(self.results.currentData())) is not None:
            self._iface.setActiveLayer(layer)
            if layer is not self.model.layer or self.model.problem:
                self.model.show_layer(layer)

    def _show_page(self) -> None:
        model = self.model
        self._list_results()
        self.notice.setText(model.problem or tr("Reading…"))
        if model.result or model.fuzzy:
            self.explorer.arrange()
        self.toolbar.ask.setEnabled(model.layer is not None or model.model_file is not None)
        self.toolbar.ask.setChecked(not self.toolbar.ask.isEnabled())
        self._turn_page()

    def _turn_page(self) -> None:
        model, asking = self.model, self.toolbar.ask.isChecked()
        self.results.parentWidget().setVisible(not asking)
        self._pages.setCurrentIndex(0 if asking else 2 if model.result or model.fuzzy else 1)
        if asking:
            self.welcome.refresh(model.source.layer)

    def _ask(self, name: str) -> None:
        """The points of the result that is shown are read as they were for it."""
        points, source = self.welcome.layer, self.model.source
        open_dialog(self._iface, name, points, source.stored if points is source.layer else None)

    def _on_stored(self) -> None:
        self._iface.setActiveLayer(self.model.layer)  # the one that Undo and Save act on
        text = tr("The layer has the new clusters. Save its edits, or undo them.")
        self._iface.messageBar().pushMessage(TITLE, text, Qgis.MessageLevel.Info, 6)

    def _warn(self, text: str) -> None:
        self._iface.messageBar().pushMessage(TITLE, escape(text), Qgis.MessageLevel.Warning, 10)


def _best(layers: list[Any]) -> QgsVectorLayer | None:
    """Of a run's results, the one that says most."""
    return max(filter(is_result, layers), key=_worth, default=None)


def _worth(layer: QgsVectorLayer) -> tuple[bool, ...]:
    views, points = _views(layer), layer.geometryType() == QgsWkbTypes.GeometryType.PointGeometry
    return layer.isSpatial(), "clusters" in views, bool(views - {"table"}), points


def _views(layer: QgsVectorLayer) -> set[str]:
    try:
        header = read_header(layer)
        return set(kind_of(header).views if header else ())
    except InputError:
        return set()
