"""The toolbar button, the menu and the panel. The panel's packages load when it first opens."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import QgsProject
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QAction, QApplication

from ..core.language import tr
from ..processing import packages, setting_names
from ..processing.provider import MovesigProvider
from ..processing.resources import icon
from ..processing.samples import load_samples
from ..ui.launch import open_dialog
from ..ui.links import Links
from ..ui.state import State
from .algorithm_dialog import DialogMaker
from .choices import ChoiceLabeller
from .install_prompt import ensure_packages

if TYPE_CHECKING:
    from ..ui.panel import MovesigPanel

_MENU = "&Movement Signatures"
_PANEL_NEEDS = "scipy", "shapely", "skfuzzy", "pyqtgraph"
_PANEL_WIDTH = 380


class Desktop:
    def __init__(self, iface: Any, provider: MovesigProvider) -> None:
        self._iface = iface
        self._loaded = True
        self.panel: MovesigPanel | None = None
        setting_names.on_desktop = True
        provider.make_dialog = DialogMaker()

        # Held, because Python forgets the methods of dialogs whose parent it has forgotten.
        window = self._window = iface.mainWindow()
        self.toggle = QAction(icon("movesig"), tr("Movement Signatures Panel"), window)
        self.toggle.setObjectName("MovesigToggle")
        self.toggle.setCheckable(True)
        self.toggle.triggered.connect(self._toggle)
        samples = QAction(tr("Load Samples"), window)
        samples.triggered.connect(lambda: load_samples(QgsProject.instance()))
        install = QAction(icon("installpackages"), tr("Install Missing Packages…"), window)
        install.triggered.connect(lambda: open_dialog(iface, "installpackages"))
        self._actions = self.toggle, samples, install
        iface.addToolBarIcon(self.toggle)
        for action in self._actions:
            iface.addPluginToVectorMenu(_MENU, action)

        self._links = Links()
        self._links.add(self._on_project_read, iface.projectRead)
        self._links.add(self._offer_packages, packages.ALERTS.lacking)
        self._labeller = ChoiceLabeller(provider)
        self._links.add(self._labeller.label_active_dialog, QApplication.instance().focusChanged)

    def unload(self) -> None:
        self._loaded = False
        self._links.clear()
        sip.delete(self._labeller)
        if self.panel is not None:
            self.panel.unload()
            self._iface.removeDockWidget(self.panel)
            sip.delete(self.panel)
            self.panel = None
        self._iface.removeToolBarIcon(self.toggle)
        for action in self._actions:
            self._iface.removePluginVectorMenu(_MENU, action)
            sip.delete(action)

    def _toggle(self, wanted: bool) -> None:
        if self.panel is not None:
            self.panel.setUserVisible(wanted)
        else:
            self.toggle.setChecked(False)
            ensure_packages(self._iface, _PANEL_NEEDS, self._open)

    def _open(self) -> None:
        if not self._loaded:  # unloaded while the packages were being installed
            return
        if self.panel is None:
            from ..ui.panel import MovesigPanel

            self.panel, window = MovesigPanel(self._iface), self._window
            self.panel.visibilityChanged.connect(self.toggle.setChecked)
            if not window.restoreDockWidget(self.panel):
                area = Qt.DockWidgetArea.RightDockWidgetArea
                self._iface.addTabifiedDockWidget(area, self.panel, [], True)
                window.resizeDocks([self.panel], [_PANEL_WIDTH], Qt.Orientation.Horizontal)
        self.panel.setUserVisible(True)

    def _on_project_read(self) -> None:
        if State.read(QgsProject.instance()).open and not packages.missing(_PANEL_NEEDS):
            self._open()

    def _offer_packages(self, modules: list[str]) -> None:
        ensure_packages(self._iface, modules, lambda: None)
