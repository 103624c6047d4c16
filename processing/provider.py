"""Offers every algorithm in `algorithms/` to Processing."""

from __future__ import annotations

import importlib
import pkgutil

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from . import algorithms, packages
from .algorithm import MovementAlgorithm
from .resources import icon


class MovesigProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "movesig"

    def name(self) -> str:
        return "Movement Signatures"

    def icon(self) -> QIcon:
        return icon("movesig")

    def loadAlgorithms(self) -> None:
        packages.activate()
        for module in pkgutil.iter_modules(algorithms.__path__):
            importlib.import_module(f".{module.name}", algorithms.__name__)
        for algorithm in MovementAlgorithm.__subclasses__():
            self.addAlgorithm(algorithm())
