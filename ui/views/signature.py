"""The raster of the selected signatures, of a cluster, or of all."""

from __future__ import annotations

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap

from ...core.language import tr
from ...core.sesi.cluster_profiles import mean_signature, mirrored
from ...core.sesi.rule import Measure
from ...processing import palette
from ..model.jobs import Job
from ..model.panel_model import PanelModel
from ..model.result import Signed
from ..plots.grid import Grid
from ..plots.raster import Panel
from ..plots.scale import Scale, number
from ..plots.signature import SignaturePlot
from ..widgets import Choices, Readout, column, row
from .view import View

SELECTION, EVERYTHING = -1, -2
_QUICK_VALUES = 1_000_000
_LEGIBLE_CELLS = 100
"""A side of the raster that is shown until the user chooses a length."""


class Mean(NamedTuple):
    values: np.ndarray
    """For each column of the comparison."""
    mirrored: int


class SignatureView(View):
    def __init__(self, model: PanelModel) -> None:
        super().__init__(model)
        self.chosen_length = 0
        """0 until the user chooses."""
        self.plot, self.readout = SignaturePlot(), Readout(3)
        self.subject = Choices(tr("Whose signature to show"))
        self.length = Choices(tr("The length of the patterns"))
        self.length.setMinimumContentsLength(8)
        controls = row(self.subject, self.length)
        controls.layout().setStretch(0, 1)
        self.lay_out(column(controls, self.plot, self.readout))
        self._signed: Signed | None = None
        self._grids: dict[int, Grid] = {}
        self._titles: list[str] = []
        self.panels: list[Panel] = []
        self._clicked: int | None = None
        """The column that made the selection, which the mean keeps the same way round."""
        self.job = Job(tr("Averaging signatures"), self._draw, self.explain)

        self.plot.describe = self._describe
        self.plot.pointed.connect(self.readout.say)
        self.plot.picked.connect(self._pick)
        self.subject.activated.connect(self.refresh)
        self.length.activated.connect(self._choose_length)
        model.selection_changed.connect(self._on_selection)
        model.cut_changed.connect(self._on_cut)
        model.result_changed.connect(self._on_result)

    def present(self) -> None:
        result = self.model.result
        if result is None or result.signed is None:
            self.explain(result.problems.get("signed", "") if result else "")
            return
        signed = result.signed
        if signed is not self._signed:
            self._signed, self._grids = signed, {}
        self._offer_choices(signed)
        rows, title = self._chosen_rows(len(result))
        self._titles = [title]
        if self.subject.currentData() == SELECTION and len(self.model.selection) == 2:
            self._titles = [f"{side}: {result.name(row)}" for side, row in zip("AB", rows)]
        apart, anchor = len(self._titles) == 2, self._anchor(signed, rows)
        size = np.diff(signed.comparison.values.indptr)[rows].sum()
        self.job.start(lambda _: _means(signed, rows, anchor, apart), size <= _QUICK_VALUES)

    def _offer_choices(self, signed: Signed) -> None:
        selected = len(self.model.selection)
        numbers, sizes = np.unique(self.model.labels, return_counts=True)
        clusters = [
            (_swatch(cluster), f"{_cluster_name(cluster)} ({size:,})", cluster)
            for cluster, size in sorted(zip(numbers.tolist(), sizes), key=lambda each: not each[0])
        ]
        selection = [(tr("Selection ({count:,})", count=selected), SELECTION)] * bool(selected)
        self.subject.fill([*selection, (tr("Everything"), EVERYTHING), *clusters[:100]])

        cells, tiles = signed.comparison.cells, len(signed.mosaic.row_ids)
        lengths = range(1, cells.length + 1)
        sides = {n: tiles * 3 ** (n * cells.calculus.width // 2) for n in lengths}
        legible = max((n for n in lengths if sides[n] <= _LEGIBLE_CELLS), default=1)
        names = [tr("1 episode"), *(tr("{count} episodes", count=n) for n in lengths[1:])]
        self.length.fill(zip(names, lengths), min(self.chosen_length, cells.length) or legible)

    def _chosen_rows(self, count: int) -> tuple[np.ndarray, str]:
        subject = self.subject.currentData()
        if subject == SELECTION:
            rows = self.model.selection
            title = tr("Mean of {count:,} selected", count=len(rows))
        elif subject == EVERYTHING:
            rows, title = np.arange(count, dtype=np.int64), tr("Mean of all {count:,}", count=count)
        else:
            rows = np.flatnonzero(self.model.labels == subject)
            title = tr(
                "{cluster}: mean of {count:,}", cluster=_cluster_name(subject), count=len(rows)
            )
        return rows, self.model.name(rows[0]) if len(rows) == 1 else title

    def _anchor(self, signed: Signed, rows: np.ndarray) -> int:
        if self._clicked is None:
            return int(rows[0])
        return int(rows[signed.comparison.values[:, self._clicked].toarray()[rows].argmax()])

    def _draw(self, means: list[Mean]) -> None:
        if self._signed is None:
            return
        signed, comparison, length = (
            self._signed,
            self._signed.comparison,
            self.length.currentData(),
        )
        if length not in self._grids:
            where = signed.mosaic, comparison.pair, comparison.cell
            self._grids[length] = Grid(comparison.cells, length, *where)
        grid = self._grids[length]

        def most(values: np.ndarray) -> float:
            return float(abs(values[grid.columns]).max(initial=0)) or 1

        unit = tr("seconds") if signed.method.rule.measure is Measure.DURATION else tr("times")
        scale = Scale(unit, max(most(mean.values) for mean in means))
        self.panels = [Panel(title, mean.values, scale) for title, mean in zip(self._titles, means)]
        if len(means) == 2:
            difference = means[0].values - means[1].values
            self.panels.append(Panel("A − B", difference, Scale("A − B", most(difference), True)))
        if turned := means[-1].mirrored:
            at, title = len(means) - 1, self._titles[-1]
            if len(means) == 2:
                title = tr("B, mirrored:") + title[2:]
            else:
                title = tr("{title}, {count:,} mirrored", title=title, count=turned)
            self.panels[at] = replace(self.panels[at], title=title)
        self.explain("")
        self.plot.show_panels(grid, self.panels)
        symbols = length * comparison.cells.calculus.width
        self.readout.set_lines(1 + ceil(symbols / 4) + bool(signed.pair_ids))
        self.readout.rest(self._highlight(signed, grid))

    def _highlight(self, signed: Signed, grid: Grid) -> str:
        values = abs(self.panels[-1].values[grid.columns])
        if not values.any():
            if len(self.panels) > 1:
                return tr("The two do not differ in patterns of this length.")
            return tr("No pattern is this long here. Choose fewer episodes.")
        top = grid.columns[values.argmax()]
        text = self._describe(signed.comparison.pair[top], signed.comparison.cell[top], True)
        return tr("Strongest: {pattern}", pattern=text)

    def _describe(self, pair: int, cell: int, feasible: bool) -> str:
        if self._signed is None:
            return ""
        cells = self._signed.comparison.cells
        symbols, words = cells.symbols(cell), cells.words(cell)
        if not feasible:
            symbols = tr("{symbols} cannot occur", symbols=symbols)
            words = tr("A relation repeats, or a symbol jumps between - and +.")
        else:
            at = self._signed.column_of(pair, cell)
            a, *b = (number(0 if at is None else panel.values[at]) for panel in self.panels)
            symbols += f"  A {a}, B {b[0]}" if b else f"  {a} {self.panels[0].scale.title}"
        who = ["{} – {}".format(*self._signed.pair_ids[pair])] if self._signed.pair_ids else []
        return "\n".join([symbols, *who, words])

    def _pick(self, pair: int, cell: int, extend: bool) -> None:
        if self._signed is None:
            return
        self._clicked = self._signed.column_of(pair, cell)
        rows = (
            np.empty(0, np.int64)
            if self._clicked is None
            else self._signed.rows_with(self._clicked)
        )
        self.model.select(rows, extend)
        self._clicked = None

    def _choose_length(self) -> None:
        self.chosen_length = self.length.currentData()
        self.refresh()

    def _on_selection(self) -> None:
        self.subject.clear()  # so that the first entry is chosen
        self.refresh()

    def _on_cut(self) -> None:
        if self.subject.currentData() in (SELECTION, EVERYTHING) and self._signed is not None:
            self._offer_choices(self._signed)
        else:
            self.refresh()

    def _on_result(self) -> None:
        if self.model.result is None or self.model.result.signed is not self._signed:
            self.job.cancel()
            self._signed, self._grids = None, {}
            self.subject.clear()


def _means(signed: Signed, rows: np.ndarray, anchor: int, apart: bool) -> list[Mean]:
    """One for all rows or, `apart`, one for each; either way turned to face alike."""
    comparison = signed.comparison
    flipped = mirrored(comparison, rows, rows[0] if apart else anchor)
    parts = [slice(0, 1), slice(1, 2)] if apart else [slice(None)]
    return [
        Mean(mean_signature(comparison, rows[part], flipped[part]), int(flipped[part].sum()))
        for part in parts
    ]


def _cluster_name(cluster: int) -> str:
    return tr("Cluster {number}", number=cluster) if cluster else tr("Outliers")


def _swatch(cluster: int) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(palette.cluster_colour(cluster)))
    return QIcon(square)
