"""What the panel shows: one result, its selection and its cut. Views observe this and nothing else.

The layer's own selection is the only one. Plots ask the layer to select, and redraw when it says
that it has, so nothing can loop.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import QgsFeatureRequest, QgsGeometry, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...core.clock import SECOND_US, Clock
from ...core.errors import InputError
from ...core.fixes.times import NO_TIME
from ...core.fuzzy.model import Model
from ...core.fuzzy.modelfile import MAX_MODEL_BYTES, parse_model
from ...core.language import tr
from ...processing.reading.clock import stored_time_us
from ...processing.results.header import damaged
from ...processing.results.trajectories import read_model
from ..links import Links
from .jobs import Job
from .movement import MovementReader
from .result import Result, clock_of, missing_field, read_result
from .snapshot import Snapshot
from .source import Source

_NO_ROWS = np.empty(0, np.int64)


class PanelModel(QObject):
    result_changed = pyqtSignal()
    selection_changed = pyqtSignal()
    cut_changed = pyqtSignal()
    played = pyqtSignal(object)
    """The time that playing has reached, in microseconds, or None when it stops."""

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self.layer: QgsVectorLayer | None = None
        self.model_file: Path | None = None
        """Shown in place of a layer."""
        self.result: Result | None = None
        self.fuzzy: Model | None = None
        self.problem = ""
        """Why there is neither a result nor a fuzzy model; empty while the layer is being read."""
        self.selection = _NO_ROWS
        self.trial_cut: float | None = None
        """A cut that is shown but not stored."""
        self.labels = _NO_ROWS
        """Each row's cluster under the cut that is shown."""
        self.source = Source(project)
        self.source.objects_selected.connect(self._select_objects)
        self.movement = MovementReader(self.source)
        self._reading = Job(tr("Reading a result"), self._take, self._fail)
        self._reread = QTimer(self)
        self._reread.setSingleShot(True)
        self._reread.timeout.connect(self._read)
        self._project_links, self._layer_links = Links(), Links()
        self._project_links.add(self._on_removal, project.layersWillBeRemoved)

    @property
    def settled(self) -> bool:
        """Whether `result` is the layer as it is now."""
        return not (self._reading.running or self._reread.isActive())

    def show_layer(self, layer: QgsVectorLayer | None, trial_cut: float | None = None) -> None:
        self._leave()
        self.layer, self.trial_cut = layer, trial_cut
        if layer is not None:
            edits = layer.layerModified, layer.afterCommitChanges, layer.afterRollBack
            sources = layer.dataChanged, layer.subsetStringChanged, layer.dataSourceChanged
            self._layer_links.add(self._on_edit, *edits, *sources, layer.updatedFields)
            self._layer_links.add(self._on_selection, layer.selectionChanged)
            self._read()
        self.result_changed.emit()

    def show_model_file(self, path: Path) -> None:
        self._leave()
        self.model_file = path
        try:
            with path.open("rb") as file:
                self.fuzzy = parse_model(file.read(MAX_MODEL_BYTES))
        except InputError as error:
            self.problem = str(error)
        except OSError as error:
            self.problem = tr("Cannot read {path}: {why}", path=path, why=error.strerror)
        self.result_changed.emit()

    def close(self) -> None:
        self.show_layer(None)
        self._project_links.clear()
        self.source.close()

    def select(self, rows: np.ndarray, extend: bool = False) -> None:
        """Extending by rows that are all selected already takes them out."""
        if self.layer is None or self.result is None:
            return
        if extend:
            combine = np.setdiff1d if np.isin(rows, self.selection).all() else np.union1d
            rows = combine(self.selection, rows)
        self.layer.selectByIds(self.result.fids[rows].tolist())

    def try_cut(self, height: float | None) -> None:
        """None goes back to the stored cut."""
        self.trial_cut = height
        self._relabel()
        self.cut_changed.emit()

    def value(self, row: int, name: str) -> Any:
        """An attribute that `result` does not hold."""
        if self.layer is None or self.result is None or self.layer.fields().lookupField(name) < 0:
            raise missing_field(name)
        feature = self.layer.getFeature(int(self.result.fids[row]))
        if not feature.isValid():
            raise InputError("The feature is no longer in the layer.")
        return feature[name]

    def shapes(self, rows: Iterable[int]) -> dict[int, QgsGeometry]:
        """By row, of those that have one."""
        if self.layer is None or self.result is None:
            return {}
        row_of = {int(self.result.fids[row]): row for row in rows}
        request = QgsFeatureRequest().setFilterFids(list(row_of)).setNoAttributes()
        features = self.layer.getFeatures(request)
        return {row_of[each.id()]: each.geometry() for each in features if each.hasGeometry()}

    def clock(self) -> Clock:
        return clock_of(self.result.header) if self.result else Clock()

    def time_us(self, row: int, name: str) -> int:
        time_us = stored_time_us(self.clock(), self.value(row, name))
        if time_us == NO_TIME:
            raise damaged(name)
        return time_us

    def time_text(self, time_us: int) -> str:
        """A bare number says little, so it follows the name of its field: `frame 40`."""
        clock, field = self.clock(), self.source.stored.get("time_field")
        return f"{field} {clock.text(time_us)}" if clock.numeric else clock.text(time_us)

    def rounded_time_text(self, time_us: int, span_us: int) -> str:
        """To about a pixel of the span, or to the second if that is finer."""
        step = min(10 ** len(str(span_us // 1_000)), SECOND_US)
        return self.time_text(round(time_us / step) * step)

    def name(self, row: int) -> str:
        """With its start time, where the layer still has that."""
        name = self.result.name(row) if self.result else ""
        try:
            return f"{name} · {self.time_text(self.time_us(row, 't_start'))}"
        except InputError:
            return name

    def _leave(self) -> None:
        self.try_cut(None)
        self._layer_links.clear()
        self._reading.cancel()
        self._reread.stop()
        self.layer = self.model_file = self.result = self.fuzzy = None
        self.problem, self.selection, self.labels = "", _NO_ROWS, _NO_ROWS
        self.source.follow(None, {})

    def _read(self) -> None:
        if self.layer is not None:
            snapshot = Snapshot(self.layer)
            self._reading.start(lambda progress: read_result(snapshot, progress))

    def _take(self, result: Result) -> None:
        self.result, self.fuzzy, self.problem = result, None, ""
        if "fuzzy" in result.kind.views:
            try:
                self.fuzzy = read_model(self.layer)
            except InputError as error:
                result.problems["fuzzy"] = str(error)
        self._read_selection()
        self._relabel()
        self.source.follow(self.layer, result.header.source)
        self.result_changed.emit()

    def _fail(self, problem: str) -> None:
        self.try_cut(None)
        self.result = self.fuzzy = None
        self.problem, self.selection = problem, _NO_ROWS
        self.result_changed.emit()

    def _relabel(self) -> None:
        tree = self.result.tree if self.result else None
        if tree is None:
            self.labels = _NO_ROWS
        else:
            self.labels = tree.labels if self.trial_cut is None else tree.labels_at(self.trial_cut)

    def _read_selection(self) -> None:
        if self.layer is not None and self.result is not None:
            self.selection = self.result.rows_of(self.layer.selectedFeatureIds())

    def _on_selection(self) -> None:
        self._read_selection()
        self.selection_changed.emit()

    def _on_edit(self) -> None:
        self._reading.cancel()
        self._reread.start(30)

    def _on_removal(self, layer_ids: list[str]) -> None:
        if self.layer is not None and self.layer.id() in layer_ids:
            self.show_layer(None)

    def _select_objects(self, objects: set[tuple[str, str]]) -> None:
        if self.result is not None:
            self.select(self.result.rows_involving(objects))
