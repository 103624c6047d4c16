"""The object that QGIS loads and unloads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication

from ..processing.provider import MovesigProvider

if TYPE_CHECKING:
    from .desktop import Desktop


class MovesigPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: MovesigProvider | None = None
        self.desktop: Desktop | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = MovesigProvider()
            self._provider.register()

    def initGui(self) -> None:
        from .desktop import Desktop  # here, so that `qgis_process` never touches widgets

        self.initProcessing()
        if self._provider is not None:
            self.desktop = Desktop(self._iface, self._provider)

    def unload(self) -> None:
        if self.desktop is not None:
            self.desktop.unload()
            self.desktop = None
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
