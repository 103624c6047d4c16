"""Runs an algorithm again on a result's points, in the background."""

from __future__ import annotations

from typing import Any, Callable

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsVectorLayer,
)

from ...core.errors import InputError
from ...core.language import tr
from ...processing.results.header import Header
from ...processing.results.on_load import style_result
from ...processing.setting_names import parameter_name
from ..launch import algorithm


def parameters_of(header: Header, points: QgsVectorLayer | None) -> dict[str, Any]:
    """Those that made a result, as far as it knows them."""
    if points is None:
        name = header.source.get("layer_name")
        raise InputError("Add the source points, “{layer}”, to the project first.", layer=name)
    given = {
        parameter_name(key): value
        for key, value in header.source.items()
        if value not in ("", None)
    }
    compared = header.settings.get("parameters")
    return {**given, **(compared if isinstance(compared, dict) else {}), "INPUT": points.id()}


class Rerun(QgsProcessingFeedback):
    """One run at a time. `done` gets the styled layer and the run's warnings."""

    def __init__(
        self, done: Callable[[QgsVectorLayer, list[str]], None], failed: Callable[[str], None]
    ) -> None:
        super().__init__(False)
        self._done, self._failed = done, failed
        self._task: QgsProcessingAlgRunnerTask | None = None
        self._warnings: list[str] = []
        self._error = ""

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(
        self, name: str, parameters: dict[str, Any], output: str, *inputs: QgsVectorLayer
    ) -> None:
        """`inputs` are layers from outside the project, which `parameters` name by id."""
        context = QgsProcessingContext()
        context.setProject(QgsProject.instance())
        context.temporaryLayerStore().addMapLayers(inputs)
        outputs = dict.fromkeys(("OUTPUT", output), "TEMPORARY_OUTPUT")
        self._task = QgsProcessingAlgRunnerTask(
            algorithm(name), {**parameters, **outputs}, context, self
        )
        self._task.executed.connect(lambda _, results: self._finish(context, results.get(output)))
        QgsProject.instance().cleared.connect(self.abandon)
        QgsApplication.taskManager().addTask(self._task)

    def abandon(self) -> None:
        """Nothing more is heard of it."""
        self._done, self._failed = lambda *_: None, lambda *_: None
        self.cancel()

    def pushWarning(self, warning: str) -> None:
        self._warnings.append(warning)

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self._error = error

    def _finish(self, context: QgsProcessingContext, layer_id: str | None) -> None:
        self._task = None
        QgsProject.instance().cleared.disconnect(self.abandon)
        if layer_id and (layer := context.takeResultLayer(layer_id)) is not None:
            style_result(layer)
            self._done(layer, self._warnings)
        else:
            self._failed(self._error or tr("Cancelled."))
