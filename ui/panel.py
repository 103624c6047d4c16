"""The panel: chooses which result to show, and keeps that in the project."""

from __future__ import annotations

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsIconUtils, QgsMapLayer, QgsProject, QgsVectorLayer
from qgis.gui import QgsDockWidget
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QStackedWidget

from ..core.language import tr
from ..processing.resources import icon
from .canvas.marks import Marks
from .canvas.outline import Outline
from .explorer import Explorer
from .launch import open_dialog
from .links import Links
from .model.cutting import Cutting
from .model.panel_model import PanelModel
from .model.result import is_result
from .model.source import vector_layers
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
        self.marks = Marks(iface.mapCanvas())
        self.outline = Outline(self.model, iface.mapCanvas())
        self.cutting = Cutting(self.model, self._project)
        self.explorer = Explorer(self.model, self.cutting, self.marks)
        self.toolbar = Toolbar(iface, self.model, self.explorer, self.marks)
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
        self.toolbar.asked.connect(self._ask)
        self.toolbar.failed.connect(self._warn)
        self.cutting.failed.connect(self._warn)
        self.cutting.stored.connect(self._on_stored)
        self.visibilityChanged.connect(self._on_visibility)
        # Floating or docking hides the panel for a moment, which is not closing it.
        self._recheck = QTimer(self)
        self._recheck.setSingleShot(True)
        self._recheck.timeout.connect(self._attach)
        project, self._links = self._project, Links()
        self._links.add(self._follow, iface.currentLayerChanged)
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
        self.marks.remove()

    def state(self) -> State:
        if not self._attached:
            return replace(self._state, open=False)
        model, share = self.model, self.explorer.tree_share
        return State(
            open=True,
            layer_id="" if model.layer is None else model.layer.id(),
            model_file=self._project.writePath(str(model.model_file or "")),
            tab=self.explorer.tab,
            length=self.explorer.signature.chosen_length,
            trial_cut=-1.0 if model.trial_cut is None else model.trial_cut,
            tree_share=self._state.tree_share if share is None else share,
        )

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.explorer.fit(self.size())

    def _on_visibility(self, visible: bool) -> None:
        self.marks.setOpacity(visible)
        self._recheck.start(0)

    def _attach(self) -> None:
        opened = not self.isHidden()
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
        self.explorer.show_tab(state.tab)
        self.explorer.divide(state.tree_share)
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
            self._iface.setActiveLayer(layer)
            self._follow(layer)
        elif self.model.layer is None and self.model.model_file is None:
            self._follow(_best(vector_layers(self._project)))
        self._list_results()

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
        self.results.parentWidget().setVisible(bool(entries))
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
            self._pages.setCurrentWidget(self.explorer)
        else:
            self._pages.setCurrentIndex(model.layer is not None or model.model_file is not None)

    def _ask(self, name: str) -> None:
        source = self.model.source.layer
        open_dialog(self._iface, name, self.welcome.layer if source is None else source)

    def _on_stored(self) -> None:
        self._iface.setActiveLayer(self.model.layer)  # the one that Undo and Save act on
        text = tr("The cut is stored. Save the layer's edits to keep it, or undo it.")
        self._iface.messageBar().pushMessage(TITLE, text, Qgis.MessageLevel.Info, 6)

    def _warn(self, text: str) -> None:
        self._iface.messageBar().pushMessage(TITLE, escape(text), Qgis.MessageLevel.Warning, 10)


def _best(layers: list[Any]) -> QgsVectorLayer | None:
    """The first result, and rather one with shapes than a table."""
    return max(filter(is_result, layers), key=QgsVectorLayer.isSpatial, default=None)
