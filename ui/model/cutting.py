"""Shows a trial cut on the map, and stores it in the layer as one step that can be undone."""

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
from ...core.language import tr
from ...processing.results.clusters import LEAF, StoredTree, by_stored_cluster
from ...processing.styles.renderers import by_cluster
from ..links import Links
from .jobs import Job
from .panel_model import PanelModel
from .recut import Changes, recut
from .snapshot import Snapshot

QUndoCommand: Any = getattr(QtGui, "QUndoCommand", None) or QtWidgets.QUndoCommand  # Qt 6 or 5


class Cutting(QObject):
    stored = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, model: PanelModel, project: QgsProject) -> None:
        super().__init__()
        self._model, self._project = model, project
        self._expression = ""
        """Of the renderer that shows the trial."""
        self._own: QgsFeatureRenderer | None = None
        """The layer's renderer, while the trial's stands in for it."""
        self._storing = Job(tr("Storing a cut"), self._write, self.failed.emit)
        self._links = Links()
        self._links.add(self._preview, model.cut_changed, model.result_changed)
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
            tree, snapshot = result.tree, Snapshot(layer)
            self._storing.start(lambda progress: recut(result, tree, snapshot, height, progress))

    def _preview(self) -> None:
        self._storing.cancel()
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
        elif (expression := _cluster_expression(tree, model.labels)) != self._expression:
            self._own = self._own or layer.renderer().clone()
            self._expression = expression
            _render(layer, by_cluster(layer, expression, dict.fromkeys(model.labels.tolist(), "")))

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

    def _write(self, changes: Changes) -> None:
        model, layer = self._model, self._model.layer
        if layer is None or model.result is None or not model.settled:
            self.failed.emit(tr("The layer changed meanwhile. Store the cut again."))
            return
        if not layer.isEditable() and not layer.startEditing():
            self.failed.emit(tr("This layer cannot be edited. Save it as a GeoPackage first."))
            return
        clusters, height = np.unique(model.labels).tolist(), model.trial_cut
        model.try_cut(None)
        with OverrideCursor(Qt.CursorShape.WaitCursor):
            written = _edit(layer, changes, clusters)
        if written:
            self.stored.emit()
        else:
            model.try_cut(height)
            self.failed.emit(tr("The layer refused the new values, and is unchanged."))


def _edit(layer: QgsVectorLayer, changes: Changes, clusters: list[int]) -> bool:
    index = {name.lower(): at for at, name in enumerate(layer.fields().names())}
    layer.beginEditCommand(tr("Cut the dendrogram"))
    for fid, (new, old) in changes.items():
        for name in new:
            if not layer.changeAttributeValue(fid, index[name], new[name], old[name], True):
                layer.destroyEditCommand()
                return False
    if layer.isSpatial():
        renderer = by_stored_cluster(layer)
        # Until edits are saved, QGIS still lists the old numbers among a field's values.
        for at, category in reversed(list(enumerate(renderer.categories()))):
            if category.value() not in clusters:
                renderer.deleteCategory(at)
        restyle = _Restyle(layer, renderer)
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
