"""Offers every algorithm in `algorithms/`, and the example models, to Processing."""

from __future__ import annotations

import pkgutil
from typing import Any, Callable

from qgis.core import QgsApplication, QgsProcessingAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from . import algorithms, packages
from .algorithm import MovementAlgorithm
from .examples import example_models
from .resources import icon


class MovesigProvider(QgsProcessingProvider):
    def __init__(self) -> None:
        super().__init__()
        self.make_dialog: Callable[[QgsProcessingAlgorithm], Any] = lambda algorithm: None
        """Set by the desktop. None leaves an algorithm with Processing's own dialog."""

    def id(self) -> str:
        return "movesig"

    def name(self) -> str:
        return "Movement Signatures"

    def icon(self) -> QIcon:
        return icon("movesig")

    def loadAlgorithms(self) -> None:
        packages.activate()
        # On a reload, QGIS renews only the modules that it saw pass through `__import__`.
        names = [module.name for module in pkgutil.iter_modules(algorithms.__path__)]
        __import__(algorithms.__name__, fromlist=names)
        for algorithm in MovementAlgorithm.__subclasses__():
            self.addAlgorithm(algorithm())
        # A model finds its steps through the registry, which lacks this provider at first load.
        if QgsApplication.processingRegistry().providerById(self.id()):
            for model in example_models():
                self.addAlgorithm(model)

    def register(self) -> None:
        QgsApplication.processingRegistry().addProvider(self)
        self.refreshAlgorithms()
