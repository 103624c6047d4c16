"""The object that QGIS loads and unloads."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication

from ..processing.provider import MovesigProvider


class MovesigPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: MovesigProvider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = MovesigProvider()
            self._provider.register()

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
