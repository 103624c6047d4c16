"""What the clusters are, in words and sketches, and how they spread over time or a field."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsGeometry
from qgis.PyQt.QtWidgets import QLabel

from ...core.language import tr
from ...processing import palette
from ...processing.styles.renderers import cluster_title
from ..model import breakdown
from ..model.cutting import Cutting
from ..model.panel_model import PanelModel
from ..model.result import Result
from ..model.summaries import Summaries
from ..plots.cards import Card, CardsPlot
from ..plots.lanes import LanesPlot, Spells
from ..plots.stacks import StacksPlot
from ..widgets import Choices, Readout, column, row, scrolling, theme_icon
from .view import View

_MOST_CARDS = 100
_MOST_PHASE_LANES = 6


class ClustersView(View):
    def __init__(self, model: PanelModel, summaries: Summaries, cutting: Cutting) -> None:
        super().__init__(model)
        self._summaries = summaries
        self.numbers: list[int] = []
        """The cluster of each card."""
        self._classes: breakdown.Classes | None = None
        self._classified: tuple[Result | None, str] = None, ""
        self.cards = CardsPlot(tr("Clusters"), theme_icon("mActionToggleEditing"))
        self.phases, self.stacks = LanesPlot(tr("Phases")), StacksPlot(tr("Breakdown"))
        self.by, self.readout = (
            Choices(tr("A field to count each cluster's members by")),
            Readout(1),
        )
        self.area = scrolling(column(self.stacks, self.cards, None))
        choice = row(QLabel(tr("Break down by")), self.by)
        self.lay_out(column(self.phases, choice, self.area, self.readout))

        self.phases.describe, self.stacks.describe = self._describe_phase, self._describe_part
        for plot in self.cards, self.phases, self.stacks:
            plot.pointed.connect(self.readout.say)
        self.cards.picked.connect(self._pick_cluster)
        self.cards.sketch_picked.connect(self._pick_example)
        self.cards.renamed.connect(lambda at, name: cutting.rename(self.numbers[at], name))
        self.phases.picked.connect(self._pick_phase)
        self.stacks.part_picked.connect(
            lambda at, part, more: model.select(self._rows(at, part), more)
        )
        self.by.activated.connect(self._break_down)
        summaries.changed.connect(self.refresh)
        model.selection_changed.connect(self._show_selection)
        model.result_changed.connect(self._on_result)
        model.played.connect(self.phases.show_time)

    def present(self) -> None:
        model, result = self.model, self.model.result
        if result is None or result.tree is None:
            self.numbers = []
            self.explain(result.problems.get("tree", "") if result else "")
            return
        self.explain("")
        clusters, names = self._summaries.clusters, self._summaries.names
        self.numbers = sorted(clusters, key=lambda number: (number == 0, number))[:_MOST_CARDS]
        shapes = model.shapes(clusters[number].example for number in self.numbers if number)
        geographic = model.layer is not None and model.layer.crs().isGeographic()
        cards = []
        for number in self.numbers:
            size, summary = np.count_nonzero(model.labels == number), clusters[number]
            shape = shapes.get(summary.example)
            card = Card(
                cluster_title(number, names[number]),
                names[number] if number else None,
                tr(
                    "{size:,} of {all:,} ({share:.0%})",
                    size=size,
                    all=len(result),
                    share=size / len(result),
                ),
                summary.description if number else tr("Like too few others to be a cluster."),
                palette.cluster_colour(number),
                [] if shape is None else _to_scale(shape, geographic),
            )
            cards.append(card)
        self.cards.show_cards(cards)
        self._show_phases(result)
        self.by.fill([(tr("Nothing"), ""), *breakdown.offered(result)])
        self._show_stacks(result)
        self._show_selection()

    def _show_phases(self, result: Result) -> None:
        """Windows follow one another, so each scene is one strip."""
        shown = result.header.kind == "hyper-signatures" and result.periods_us is not None
        self.phases.setVisible(shown)
        if shown and result.periods_us is not None:
            scenes = result.texts.get("scene", np.full(len(result), ""))
            lanes, lane = np.unique(scenes, return_inverse=True)
            numbers, colour = np.unique(self.model.labels, return_inverse=True)
            colours = [palette.cluster_colour(number) for number in numbers.tolist()]
            start_us, end_us = result.periods_us
            self.phases.setFixedHeight(48 + 14 * min(len(lanes), _MOST_PHASE_LANES))
            spells = Spells(lanes.tolist(), lane, start_us, end_us, colour, colours)
            self.phases.show_spells(spells, self.model.clock())

    def _on_result(self) -> None:
        if self.model.result is None:  # another layer follows
            self.by.clear()

    def _break_down(self) -> None:
        self.refresh()
        self.area.verticalScrollBar().setValue(0)

    def _show_stacks(self, result: Result) -> None:
        key = self.by.currentData()
        if self._classified[0] is not result or self._classified[1] != key:
            self._classes = breakdown.classify(result, key, self.model.clock()) if key else None
            self._classified = result, key
        self.stacks.setVisible(self._classes is not None)
        if self._classes is not None:
            titles, of_row = self._classes
            members = (of_row[self.model.labels == number] for number in self.numbers)
            counts = np.column_stack([np.bincount(each, minlength=len(titles)) for each in members])
            self.stacks.title = tr("Clusters by {field}", field=self.by.currentText())
            self.stacks.show_stacks(titles, counts, [card.colour for card in self.cards.cards])

    def _show_selection(self) -> None:
        model = self.model
        if not self.isVisible() or not self.numbers or not len(model.labels):
            return
        selected = np.zeros(len(model.labels), bool)
        selected[model.selection] = True
        self.cards.show_selection([selected[model.labels == n].any() for n in self.numbers])
        if self.phases.isVisibleTo(self):
            self.phases.show_selection(selected)
        if len(model.selection) == 1:
            self.readout.rest(model.name(model.selection[0]))
        elif len(model.selection):
            self.readout.rest(tr("{count:,} selected", count=len(model.selection)))
        else:
            self.readout.rest(tr("Click a cluster to see it on the map."))

    def _pick_cluster(self, at: int, extend: bool) -> None:
        self.model.select(np.flatnonzero(self.model.labels == self.numbers[at]), extend)

    def _pick_example(self, at: int, extend: bool) -> None:
        self.model.select(np.array([self._summaries.clusters[self.numbers[at]].example]), extend)

    def _pick_phase(self, row: int, extend: bool) -> None:
        self.model.select(np.array([row] if row >= 0 else [], np.int64), extend)

    def _describe_phase(self, row: int) -> str:
        number = int(self.model.labels[row])
        return cluster_title(number, self._summaries.names.get(number, ""))

    def _rows(self, at: int, part: int) -> np.ndarray:
        if self._classes is None:
            return np.empty(0, np.int64)
        in_cluster = part < 0 or self.model.labels == self.numbers[part]
        return np.flatnonzero((self._classes.of_row == at) & in_cluster)

    def _describe_part(self, at: int, part: int) -> str:
        if part < 0:
            return self.stacks.bars[at].label
        count, total = self.stacks.counts[at, part], self.stacks.counts[at].sum()
        title = self.cards.cards[part].title
        return tr(
            "{count:,} ({share:.0%}) in {cluster}", count=count, share=count / total, cluster=title
        )


def _to_scale(shape: QgsGeometry, geographic: bool) -> list[np.ndarray]:
    parts = (part.asQPolygonF() for part in shape.asGeometryCollection())
    narrowing = np.cos(np.radians(shape.boundingBox().center().y())) if geographic else 1
    return [np.array([(p.x() * narrowing, p.y()) for p in part]) for part in parts if len(part)]
