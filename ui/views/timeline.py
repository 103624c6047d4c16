"""The episodes of a selected pair, with both objects marked on the map."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from qgis.core import QgsGeometry

from ...core import ragged
from ...core.clock import SECOND_US
from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.relations import Calculus
from ...core.qtc.timeline import Timeline
from ...core.space import Space
from ...processing import palette
from ...processing.reading.projection import Projection
from ..canvas.marks import VEIL, Dot, Line, Marks
from ..model.jobs import Job
from ..model.movement import Movement
from ..model.panel_model import PanelModel
from ..model.result import Result, missing_field
from ..model.snapshot import Snapshot
from ..model.timelines import Pair, labelled_timeline, stored_timeline
from ..plots.bars import Bar, BarsPlot
from ..plots.scale import number
from ..plots.timeline import TimelinePlot
from ..widgets import Choices, Readout, column, row, scrolling
from .view import View

_MOST_CHOICES = 100
_QUICK_FIXES = 50_000


class TimelineView(View):
    def __init__(self, model: PanelModel, marks: Marks) -> None:
        super().__init__(model)
        self._marks = marks
        self._movement: Movement | None = None
        self._pair: Pair | None = None
        self.timeline: Timeline | None = None
        self._paths: list[QgsGeometry] = []
        self._unit = ""
        self.labelling = Job(tr("Labelling a pair"), self._draw, self._fail)

        self.feature = Choices(tr("Which feature to show: one of the selected, if any are"))
        self.pairs = Choices(tr("Which pair of the group to show"))
        self.plot, self.readout = TimelinePlot(), Readout(2)
        self.shares = BarsPlot(tr("Time in each relation"), label_share=0.6)
        self.plot.setMaximumHeight(280)
        plots = column(self.plot, self.readout, self.shares, None)
        plots.layout().setStretch(0, 100)
        self.lay_out(scrolling(plots), above=row(self.feature, self.pairs))

        self.plot.describe = self._describe
        self.plot.pointed.connect(self.readout.say)
        self.shares.pointed.connect(self.readout.say)
        self.plot.moved.connect(self._mark)
        self.feature.activated.connect(self.refresh)
        self.pairs.activated.connect(self.refresh)
        model.selection_changed.connect(self.refresh)
        model.movement.changed.connect(self.refresh)
        model.played.connect(self._on_played)

    def present(self) -> None:
        model, result = self.model, self.model.result
        self.labelling.cancel()
        self._marks.clear()
        self._pair = self.timeline = self._movement = None
        self._offer_choices(result)
        if result is None:
            return
        if "table" in result.kind.views and not len(model.selection):
            self.feature.hide()
            self.explain(tr("Click a row to see how the two moved."))
            return
        at = self.feature.currentData()
        pair = self._pair = self._pair_of(result, at)
        if model.source.layer is None and result.header.kind == "episodes":
            stored = result, at, Snapshot(model.layer), model.clock()
            self.labelling.start(lambda progress: stored_timeline(*stored, progress))
        elif movement := model.movement.get(result.header):
            self._movement = movement
            fixes = np.diff(movement.whole.offsets)[pair.objects(movement)].sum()
            self.labelling.start(partial(labelled_timeline, movement, pair), fixes <= _QUICK_FIXES)
        else:
            self.explain(tr("Reading the points…"))

    def _offer_choices(self, result: Result | None) -> None:
        rows = _offered(result, self.model.selection) if result else []
        self.feature.fill((result.name(at), at) for at in rows if result)
        self.feature.setVisible(len(rows) > 1 or not (result and result.titles))
        signed, pairs = result.signed if result else None, []
        if signed and signed.pair_ids and rows:
            present = np.sort(signed.comparison.presence[self.feature.currentData()].indices)
            pairs = [("{} – {}".format(*signed.pair_ids[at]), at) for at in present.tolist()]
        self.pairs.fill(pairs)
        self.pairs.setVisible(bool(pairs))

    def _pair_of(self, result: Result, at: int) -> Pair:
        if result.header.kind == "hyper-signatures":
            if result.signed is None:
                raise missing_field("signature")
            k, l = map(str, result.signed.pair_ids[self.pairs.currentData()])
        elif absent := {"id_k", "id_l"} - result.texts.keys():
            raise missing_field(min(absent))
        else:
            k, l = result.text("id_k", at), result.text("id_l", at)
        period_us = self.model.time_us(at, "t_start"), self.model.time_us(at, "t_end")
        return Pair(result.text("scene", at), k, l, period_us)

    def _fail(self, why: str) -> None:
        self.timeline = None
        self.explain(why)

    def _draw(self, timeline: Timeline) -> None:
        if (pair := self._pair) is None or self.model.layer is None:
            return
        self.timeline, clock = timeline, self.model.clock()
        if movement := self._movement:
            ends_us = timeline.start_us[0], timeline.end_us[-1]
            self._paths = movement.paths(pair.objects(movement), *ends_us)
        crs = self._movement.layer.crs if self._movement else self.model.layer.crs()
        self._unit = "m" if Projection(crs).space is Space.EARTH else ""
        title = tr("Distance (m)") if self._unit else tr("Distance")
        self.explain("")
        self.plot.title = tr("Timeline of k = {k} and l = {l}", k=pair.k, l=pair.l)
        self.plot.show_timeline(timeline, pair.period_us, clock, title)
        whole_us = int(timeline.start_us[0]), int(timeline.end_us[-1])
        episode = self.model.result is not None and self.model.result.header.kind == "episodes"
        self.shares.show_bars(_shares(timeline, whole_us if episode else pair.period_us))
        hint = tr("Move along the strip to see both on the map.")
        if self._movement is None:
            hint = tr("Add the source points to see both on the map.")
        self.readout.set_lines(1 + timeline.calculus.width // 2)
        self.readout.rest(f"k = {pair.k}, l = {pair.l}\n{hint}")

    def _describe(self, time_us: int) -> str:
        if (timeline := self.timeline) is None:
            return ""
        span_us = int(timeline.end_us[-1] - timeline.start_us[0])
        when = self.model.rounded_time_text(time_us, span_us)
        if (episode := timeline.episode_at(time_us)) is None:
            return tr("{when}\nNo encounter", when=when)
        relation = timeline.relation[episode]
        distance = float(np.interp(time_us, timeline.time_us, timeline.distance_m))
        return tr(
            "{when} · {distance} apart\n{relation} {meaning}, for {seconds} s",
            when=when,
            distance=f"{number(distance)} {self._unit}".strip(),
            relation=relations.labels(timeline.calculus)[relation],
            meaning=relations.meanings(timeline.calculus)[relation],
            seconds=number((timeline.end_us[episode] - timeline.start_us[episode]) / SECOND_US),
        )

    def _mark(self, time_us: int | None) -> None:
        timeline, movement, pair = self.timeline, self._movement, self._pair
        if (
            time_us is None
            or not (timeline and movement and pair)
            or timeline.episode_at(time_us) is None
        ):
            self._marks.clear()
            return
        ends = movement.paths(pair.objects(movement), time_us, time_us)
        link = QgsGeometry.fromPolylineXY([each.asPolyline()[0] for each in ends])
        lines = [Line(path, colour, 2) for path, colour in zip(self._paths, palette.ROLES)]
        dots = [Dot(*dot) for dot in zip(link.asPolyline(), "kl", palette.ROLES)]
        self._marks.draw(movement.layer.crs, dots, [*lines, Line(link, "#333333", 1.5)], VEIL)

    def _on_played(self, time_us: int | None) -> None:
        if self.isVisible():
            self.plot.show_time(time_us)
            self.readout.say("" if time_us is None else self._describe(time_us))

    def hideEvent(self, event: Any) -> None:
        super().hideEvent(event)
        self._marks.clear()


def _offered(result: Result, selection: np.ndarray) -> list[int]:
    """The selected rows or, without any, the first; of an encounter's episodes only one."""
    rows = selection if len(selection) else np.arange(len(result))
    if "encounter" in result.texts:
        rows = rows[ragged.changes(result.texts["encounter"][rows])]
    return rows[:_MOST_CHOICES].tolist()


def _shares(timeline: Timeline, period_us: tuple[int, int]) -> list[Bar]:
    """The period's relations, longest first. Like the strip's colours, by the first two symbols."""
    basic = timeline.relation // (timeline.calculus.size // Calculus.B.size)
    within_us = timeline.end_us.clip(*period_us) - timeline.start_us.clip(*period_us)
    seconds = np.bincount(basic, within_us) / SECOND_US
    labels, meanings = relations.labels(Calculus.B), relations.meanings(Calculus.B)
    sides = " ?" * (timeline.calculus.width - Calculus.B.width)
    bars = []
    for at in np.argsort(-seconds, kind="stable")[: np.count_nonzero(seconds)].tolist():
        label, share = f"{labels[at][:-1]}{sides}) {meanings[at]}", seconds[at] / seconds.sum()
        detail = tr(
            "{relation}\n{seconds} s in all. Episodes: {count:,}.",
            relation=label,
            seconds=number(seconds[at]),
            count=np.count_nonzero(within_us[basic == at]),
        )
        bars.append(Bar(label, share, f"{share:.0%}", palette.relation_colour(label), detail))
    return bars
