"""Shows a trial cut on the map, and stores cuts and clusters' names in the layer."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeatureRenderer,
    QgsProject,
    QgsReadWriteContext,
    QgsVectorLayer,
)
from qgis.PyQt import QtGui, QtWidgets
from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal
from qgis.utils import OverrideCursor

from ...core import ragged
from ...core.errors import InputError
from ...core.language import tr
from ...processing.results.clusters import CLUSTER, CLUSTER_NAME, LEAF, StoredTree
from ...processing.styles.renderers import by_cluster, cluster_title
from ..links import Links
from .edits import set_text, start_editing
from .jobs import Job
from .panel_model import PanelModel
from .recut import Changes, recut
from .snapshot import Snapshot
from .summaries import Summaries

QUndoCommand: Any = getattr(QtGui, "QUndoCommand", None) or QtWidgets.QUndoCommand  # Qt 6 or 5


class Cutting(QObject):
    stored = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, model: PanelModel, summaries: Summaries, project: QgsProject) -> None:
        super().__init__()
        self._model, self._summaries, self._project = model, summaries, project
        self._expression = ""
        """Of the renderer that shows the trial."""
        self._names: dict[int, str] = {}
        self._stored_names: dict[int, str] = {}
        self._own: QgsFeatureRenderer | None = None
        """The layer's renderer, while the trial's stands in for it."""
        self._storing = Job(tr("Storing a cut"), self._write, self.failed.emit)
        self._links = Links()
        self._links.add(self._storing.cancel, model.cut_changed, model.result_changed)
        self._links.add(self._preview, model.cut_changed, summaries.changed)
        self._links.add(self._keep_trial_out_of_project, project.writeMapLayer)

    @property
    def storing(self) -> bool:
        return self._storing.running

    def close(self) -> None:
        self._storing.cancel()
        self._links.clear()

    def store(self) -> None:
        model = self._model
        layer, result, height = model.layer, model.result, model.trial_cut
        if layer is None or result is None or result.tree is None or height is None:
            return
        if layer.subsetString():
            self.failed.emit(
                tr("Clear the layer's filter first, so that all features get the cut.")
            )
        elif "signed" in result.problems:
            self.failed.emit(result.problems["signed"])
        elif not model.settled:
            self.failed.emit(tr("The layer is still being read. Try again in a moment."))
        else:
            given = result, result.tree, Snapshot(layer), height, dict(self._summaries.typed)
            self._storing.start(lambda progress: recut(*given, progress))

    def rename(self, number: int, name: str) -> None:
        """A trial's names wait until it is stored."""
        model, layer, result = self._model, self._model.layer, self._model.result
        if layer is None or result is None:
            return
        if model.trial_cut is None:
            if layer.subsetString():
                self.failed.emit(tr("Clear the layer's filter first, so that all get the name."))
                return
            try:
                fids = result.fids[model.labels == number].tolist()
                set_text(layer, fids, CLUSTER_NAME, name, tr("Name a cluster"))
            except InputError as error:
                self.failed.emit(str(error))
                return
        self._summaries.rename(number, name)

    def _preview(self) -> None:
        model, layer = self._model, self._model.layer
        tree = model.result.tree if model.result else None
        if layer is None or not layer.isSpatial():
            return
        if not self._showing_trial():  # the user may have restyled the layer meanwhile
            self._expression, self._own = "", None
        if tree is None or model.trial_cut is None:
            if self._own is not None:
                _render(layer, self._own)
            self._expression, self._own = "", None
            self._label_legend(layer)
            return
        expression, names = _cluster_expression(tree, model.labels), self._summaries.names
        if (expression, names) != (self._expression, self._names):
            self._own = self._own or layer.renderer().clone()
            self._expression, self._names = expression, names
            _render(layer, by_cluster(layer, expression, names))

    def _label_legend(self, layer: QgsVectorLayer) -> None:
        """Follows the names that change in the layer, by typing or by undoing."""
        before, renderer = self._stored_names, layer.renderer()
        result, typed = self._model.result, self._summaries.typed
        if result is None or result.tree is None:
            self._stored_names = {}
            return
        numbers, rows = np.unique(result.tree.labels, return_index=True)
        stored = {n: result.text(CLUSTER_NAME, row) for n, row in zip(numbers.tolist(), rows)}
        self._stored_names = {**stored, **typed}
        if (
            isinstance(renderer, QgsCategorizedSymbolRenderer)
            and renderer.classAttribute() == CLUSTER
        ):
            changed = [
                each
                for each in self._stored_names.items()
                if before.get(each[0], each[1]) != each[1]
            ]
            for number, name in changed:
                at = renderer.categoryIndexForValue(number)
                renderer.updateCategoryLabel(at, cluster_title(number, name))
            if changed:
                layer.emitStyleChanged()
                layer.legendChanged.emit()

    def _showing_trial(self) -> bool:
        renderer = self._model.layer.renderer() if self._model.layer is not None else None
        categorised = isinstance(renderer, QgsCategorizedSymbolRenderer)
        return categorised and renderer.classAttribute() == self._expression  # type: ignore[union-attr]

    def _keep_trial_out_of_project(self, layer: Any, element: Any, document: Any) -> None:
        if layer is self._model.layer and self._own is not None and self._showing_trial():
            context = QgsReadWriteContext()
            context.setPathResolver(self._project.pathResolver())
            saved = element.firstChildElement("renderer-v2")
            element.replaceChild(self._own.save(document, context), saved)

    def _write(self, cut: tuple[Changes, dict[int, str]]) -> None:
        model, layer = self._model, self._model.layer
        if layer is None or model.result is None or not model.settled:
            self.failed.emit(tr("The layer changed meanwhile. Store the cut again."))
            return
        try:
            start_editing(layer)
        except InputError as error:
            self.failed.emit(str(error))
            return
        height = model.trial_cut
        model.try_cut(None)
        with OverrideCursor(Qt.CursorShape.WaitCursor):
            written = _edit(layer, *cut)
        if written:
            self.stored.emit()
        else:
            model.try_cut(height)
            self.failed.emit(tr("The layer refused the new values, and is unchanged."))


def _edit(layer: QgsVectorLayer, changes: Changes, names: dict[int, str]) -> bool:
    index = {name.lower(): at for at, name in enumerate(layer.fields().names())}
    layer.beginEditCommand(tr("Cut the dendrogram"))
    for fid, (new, old) in changes.items():
        for name in new:
            if not layer.changeAttributeValue(fid, index[name], new[name], old[name], True):
                layer.destroyEditCommand()
                return False
    if layer.isSpatial():
        restyle = _Restyle(layer, by_cluster(layer, CLUSTER, names))
        layer.undoStack().push(restyle)
        # Qt owns the command but would forget its Python methods; the lambda holds on to them.
        layer.undoStack().destroyed.connect(lambda: restyle)
    layer.endEditCommand()
    return True


class _Restyle(QUndoCommand):
    """Keeps the legend in step with the clusters through undo and redo."""

    def __init__(self, layer: QgsVectorLayer, renderer: QgsFeatureRenderer) -> None:
        super().__init__()
        self._layer, self._before, self._after = layer, layer.renderer().clone(), renderer

    def redo(self) -> None:
        _render(self._layer, self._after.clone())

    def undo(self) -> None:
        _render(self._layer, self._before.clone())


def _render(layer: QgsVectorLayer, renderer: QgsFeatureRenderer) -> None:
    layer.setRenderer(renderer)
    layer.triggerRepaint()


def _cluster_expression(tree: StoredTree, labels: np.ndarray) -> str:
    """A cluster is a run of leaves, so it can be drawn before any feature is changed."""
    by_leaf = labels[tree.owner]
    lasts = ragged.run_offsets(by_leaf)[1:] - 1
    cases = (f'WHEN "{LEAF}" <= {tree.numbers[last]} THEN {by_leaf[last]}' for last in lasts)
    return f"CASE {' '.join(cases)} END"
