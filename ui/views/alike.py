"""The encounters or windows that are most like the selected one."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.core import QgsGeometry
from qgis.PyQt.QtWidgets import QPushButton

from ...core.language import tr
from ...core.pairs.likeness import COMPARED, encounter_distances
from ..canvas.marks import Marks
from ..canvas.ranking import mark_ranking
from ..model.jobs import Job
from ..model.panel_model import PanelModel
from ..model.result import Result
from ..plots.bars import Bar, BarsPlot
from ..widgets import Readout, Text, column, scrolling
from .view import View

_COUNT = 10
_QUICK_FEATURES = 2_000


def has_alike(result: Result) -> bool:
    return "signature" in result.kind.views or {*COMPARED, "kind"} <= result.texts.keys()


class AlikeView(View):
    def __init__(self, model: PanelModel, marks: Marks) -> None:
        super().__init__(model)
        self._marks = marks
        self.rows = np.empty(0, np.int64)
        self._shapes: dict[int, QgsGeometry] = {}
        self.job = Job(tr("Finding the most alike"), self._draw, self.explain)
        self.heading, self.readout = Text(bold=True), Readout(2)
        self.ranking = BarsPlot(tr("Most alike"), label_share=0.72)
        self.select_all = QPushButton(tr("Select these"))
        parts = self.heading, self.ranking, self.readout, self.select_all
        self.lay_out(scrolling(column(*parts, None)))
        self.ranking.pointed.connect(self.readout.say)
        self.ranking.entered.connect(self._mark)
        self.ranking.picked.connect(lambda at: model.select(self.rows[at : at + 1]))
        self.select_all.clicked.connect(lambda: model.select(self.rows))
        model.selection_changed.connect(self.refresh)

    def present(self) -> None:
        result, selection = self.model.result, self.model.selection
        self.job.cancel()
        self._marks.clear()
        self._shapes = {}
        if result is None or len(selection) != 1:
            self.explain(tr("Select just one, to see which others are most like it."))
        elif why := result.problems.get("signed"):
            self.explain(why)
        else:
            row = int(selection[0])
            self.job.start(lambda _: _distances(result, row), len(result) <= _QUICK_FEATURES)

    def _draw(self, distances: np.ndarray) -> None:
        model, result = self.model, self.model.result
        if result is None or len(model.selection) != 1 or len(distances) != len(result):
            return
        own, order = int(model.selection[0]), np.argsort(distances, kind="stable")
        self.rows = order[order != own][:_COUNT]
        likeness = 1 - distances[self.rows] / max(distances.max(), 1)
        self.explain("" if len(self.rows) else tr("There is no other."))
        self.heading.setText(tr("Most like {name}", name=result.name(own)))
        self.ranking.show_bars(
            [
                Bar(f"{rank}. {result.name(row)}", share, f"{share:.2f}", detail=model.name(row))
                for rank, (row, share) in enumerate(zip(self.rows.tolist(), likeness), 1)
            ]
        )
        by = tr("By their sequences of relations.")
        if result.signed is None:
            by = tr("By kind, speeds, angle and closest approach.")
        self.readout.rest(f"{by} {tr('The map shows their ranks.')}")
        ranked = [own, *self.rows.tolist()]
        self._shapes = {ranked.index(row): shape for row, shape in model.shapes(ranked).items()}
        self._mark(-1)

    def _mark(self, pointed: int) -> None:
        if self._shapes and self.model.layer is not None:
            mark_ranking(self._marks, self.model.layer.crs(), self._shapes, max(pointed, 0) + 1)

    def hideEvent(self, event: Any) -> None:
        super().hideEvent(event)
        self.job.cancel()
        self._marks.clear()


def _distances(result: Result, row: int) -> np.ndarray:
    if result.signed:
        return result.signed.comparison.distances(np.array([row]))(np.arange(len(result)))[:, 0]
    measures = {name: result.numbers(name) for name in COMPARED}
    return encounter_distances(measures, result.column("kind"), row)
