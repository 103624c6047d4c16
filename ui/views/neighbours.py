"""A trajectory's most similar others, and why they are alike."""

from __future__ import annotations

from html import escape
from typing import Any

import numpy as np
from qgis.core import QgsGeometry
from qgis.PyQt.QtCore import Qt

from ...core import ragged
from ...core.fuzzy.explaining import fired_rules
from ...core.fuzzy.model import Model
from ...core.language import tr
from ...core.progress import silent
from ...processing import palette
from ...processing.results.header import damaged
from ...processing.results.stored import stored_text
from ...processing.results.trajectories import (
    MOST_STORED_NEIGHBOURS,
    NEIGHBOURS_FIELD,
    NUMBER_FIELD,
    Neighbour,
    StoredVariable,
    parse_neighbours,
    read_variables,
)
from ..canvas.marks import Marks
from ..canvas.ranking import mark_ranking
from ..model.panel_model import PanelModel
from ..model.query_layer import query_shape
from ..model.result import Result, missing_field
from ..model.snapshot import Snapshot
from ..plots.bars import Bar, BarsPlot
from ..plots.scale import number
from ..widgets import Choices, Text, column, scrolling
from .view import View

_MOST_CHOICES = 100


class NeighboursView(View):
    def __init__(self, model: PanelModel, marks: Marks) -> None:
        super().__init__(model)
        self._marks = marks
        self.neighbours: list[Neighbour] = []
        self._variables: list[StoredVariable] = []
        self._shapes: dict[int, QgsGeometry] = {}
        """By rank, with the trajectory's own at 0."""
        self._compared = 0
        self.feature = Choices(tr("Which of the selected trajectories to show"))
        self.ranking = BarsPlot(tr("Most similar"))
        self.reasons = BarsPlot(tr("Similarity by variable"))
        self._why, self._rules_title = Text(bold=True), Text(tr("Rules that fired"), bold=True)
        self.rules = Text()
        self.rules.setTextFormat(Qt.TextFormat.RichText)
        parts = Text(tr("Most similar"), bold=True), self.ranking, self._why, self.reasons
        content = column(*parts, self._rules_title, self.rules, None)
        self.lay_out(scrolling(content), above=self.feature)

        self.ranking.picked.connect(self._compare)
        self.ranking.entered.connect(self._mark)
        self.feature.activated.connect(self.refresh)
        model.selection_changed.connect(self.refresh)

    def present(self) -> None:
        result, selection = self.model.result, self.model.selection
        self._marks.clear()
        self.neighbours, self._shapes = [], {}
        listing = result is not None and result.header.kind == "neighbours"
        rows = (_queries(result, selection) if result and listing else selection)[:_MOST_CHOICES]
        self.feature.fill((result.name(row), row) for row in rows.tolist() if result)
        self.feature.setVisible(len(rows) > 0)
        if result is None or not len(rows):
            self.explain(tr("Select a trajectory to see which others are most like it, and why."))
            return
        row, self._variables = self.feature.currentData(), read_variables(result.header)
        compared = 0
        if listing:
            listed = _listed(result, row, Snapshot(self.model.layer), self._variables)
            self.neighbours, ranked = list(listed.values()), list(listed)
            self._shapes = {ranked.index(at) + 1: s for at, s in self.model.shapes(ranked).items()}
            self._shapes.update(query_shape(self.model.layer))
            compared = int(np.isin(ranked, selection).argmax())
        else:
            stored = stored_text(self.model.value(row, NEIGHBOURS_FIELD))
            self.neighbours = parse_neighbours(stored, len(self._variables))
            self._find_shapes(result, row)
        self.explain("" if self.neighbours else tr("This trajectory has no neighbour."))
        if self.neighbours:
            self._compare(compared)

    def _find_shapes(self, result: Result, own: int) -> None:
        numbers = result.texts.get(NUMBER_FIELD, np.empty(0, object))
        ranks = {own: 0}
        for rank, neighbour in enumerate(self.neighbours, 1):
            rows = np.flatnonzero(numbers == str(neighbour.number))
            ranks.update(dict.fromkeys(rows.tolist(), rank))
        self._shapes = {ranks[row]: shape for row, shape in self.model.shapes(ranks).items()}

    def _compare(self, at: int) -> None:
        self._compared, neighbour = at, self.neighbours[at]
        ranking = [
            Bar(f"{rank}. {other.name}", other.similarity, f"{other.similarity:.2f}")
            for rank, other in enumerate(self.neighbours, 1)
        ]
        self.ranking.show_bars(ranking, at)
        self._why.setText(tr("Compared with {name}", name=neighbour.name))
        self.reasons.show_bars(
            [_reason(*each) for each in zip(self._variables, neighbour.sims, neighbour.distances)]
        )
        fuzzy = self.model.fuzzy
        explained = fuzzy is not None and len(fuzzy.variables) == len(neighbour.sims)
        self.rules.setText(_rules_table(fuzzy, neighbour.sims) if fuzzy and explained else "")
        self.rules.setVisible(explained)
        self._rules_title.setVisible(explained)
        self._mark(-1)

    def _mark(self, pointed: int) -> None:
        if not self._shapes or self.model.layer is None:
            return
        strong = 1 + (self._compared if pointed < 0 else pointed)
        mark_ranking(self._marks, self.model.layer.crs(), self._shapes, strong)

    def hideEvent(self, event: Any) -> None:
        super().hideEvent(event)
        self._marks.clear()


def _reason(variable: StoredVariable, sim: float, distance: float) -> Bar:
    if np.isnan(sim):
        return Bar(variable.name, sim, tr("missing"))
    unit = variable.unit
    for small, large, factor in ("m", "km", 1000), ("s", "h", 3600):
        if unit == small and distance >= 2 * factor:
            unit, distance = large, distance / factor
    apart = f"Δ {number(distance)} {unit}".strip()
    return Bar(variable.name, sim, f"{apart} · {sim:.2f}", palette.SERIES[2])


def _rules_table(fuzzy: Model, sims: np.ndarray) -> str:
    """In the order of the chain, each with its share of its step's result."""
    rules = sorted(fired_rules(fuzzy, sims), key=lambda rule: rule.subsystem)
    rows, step = [], -1
    for rule in rules:
        if rule.subsystem != step:
            step = rule.subsystem
            rows.append(
                f"<tr><td colspan=2><i>{tr('Step {number}', number=step + 1)}</i></td></tr>"
            )
        share = f"<td align=right>{rule.share:.0%}&nbsp;</td>"
        rows.append(f"<tr>{share}<td>{escape(rule.text)}</td></tr>")
    return f"<table style='font-size: small' cellspacing=2>{''.join(rows)}</table>"


def _queries(result: Result, selection: np.ndarray) -> np.ndarray:
    """A row for each trajectory that was searched for: of the selected rows or else the first."""
    rows = selection if len(selection) else np.arange(len(result), dtype=np.int64)
    rows = rows[: _MOST_CHOICES * MOST_STORED_NEIGHBOURS]
    keys = (result.texts[name][rows] for name in ("id_a", "part_a") if name in result.texts)
    return rows[ragged.changes(np.zeros(len(rows)), *keys)]


def _listed(
    result: Result, row: int, snapshot: Snapshot, variables: list[StoredVariable]
) -> dict[int, Neighbour]:
    """In the table of pairs: by row, those of the same trajectory, most similar first."""
    if "id_a" not in result.texts:
        raise missing_field("id_a")
    same = result.texts["id_a"] == result.text("id_a", row)
    same &= result.texts.get("part_a", "") == result.text("part_a", row)
    sims, distances = ([f"{kind}_{each.name}" for each in variables] for kind in ("sim", "d"))
    names = ["id_b", "part_b", "similarity", *sims, *distances]
    found = {}
    for fid, values in snapshot.values(names, silent, result.fids[same].tolist()).items():
        texts = [stored_text(values.get(name)) for name in names]
        try:
            similarity, *rest = (float(text or "nan") for text in texts[2:])
        except ValueError:
            raise damaged("similarity") from None
        name = " #".join(filter(None, texts[:2]))
        at = int(np.searchsorted(result.fids, fid))
        found[at] = Neighbour(0, name, similarity, *np.reshape(rest, (2, -1)))
    return dict(
        sorted(found.items(), key=lambda each: -each[1].similarity)[:MOST_STORED_NEIGHBOURS]
    )
