"""The example models in `resources/models`, offered beside the algorithms."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingModelAlgorithm

from .resources import RESOURCES


class ExampleModel(QgsProcessingModelAlgorithm):
    """Its id is its file's name. A plain model's id is its title, which may change."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.fromFile(str(path))

    def name(self) -> str:
        return self._path.stem

    def createCustomParametersWidget(self, parent: Any = None) -> Any:
        return self.provider().make_dialog(self)

    def createInstance(self) -> ExampleModel:
        return ExampleModel(self._path)


def example_models() -> list[ExampleModel]:
    return [ExampleModel(path) for path in sorted((RESOURCES / "models").glob("*.model3"))]
