"""A pair's episodes as a coloured strip, over their distance."""

from __future__ import annotations

from typing import Callable

import numpy as np
from qgis.PyQt.QtCore import QPointF, QSize, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFontMetricsF

from ...core.clock import Clock
from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.timeline import Timeline
from ...processing import palette
from .plot import pg
from .strips import NO_RUNS, Runs, Strip
from .time_axis import TimePlot

_MOST_PERIODS_SHOWN = 12
_MOST_POINTS = 2_000


class TimelinePlot(TimePlot):
    moved = pyqtSignal(object)
    """The time under the pointer in microseconds, or None."""

    def __init__(self) -> None:
        super().__init__(tr("Timeline"), row=1)
        self.setMinimumHeight(120)
        self.strip, self._glow = Strip(self.box), Strip(self.box)
        self._glow.setParentItem(self.box)
        self._glow.setZValue(-1000)
        self.box.sigResized.connect(self._fit_glow)
        self.ci.addItem(self.strip, 0, 0)
        self.ci.layout.setRowSpacing(0, 4)
        self._curve = pg.PlotCurveItem(connect="finite", antialias=True)
        self.box.addItem(self._curve)
        self.describe: Callable[[int], str] = lambda time_us: ""
        self._timeline: Timeline | None = None
        self._period_us = 0, 0
        self.box.sigXRangeChanged.connect(self._draw_curve)

    def show_timeline(
        self, timeline: Timeline, period_us: tuple[int, int], clock: Clock, distance: str
    ) -> None:
        """`period_us` is lit if it is only a part."""
        self._timeline, self._period_us = timeline, period_us
        self.chart.setLabel("left", distance)
        self.set_period(clock, int(timeline.start_us[0]), int(timeline.end_us[-1]))
        farthest = float(np.nan_to_num(timeline.distance_m).max(initial=0)) or 1
        self.box.setYRange(0, 1.08 * farthest, padding=0)
        low, high = self.box.viewRange()[0]
        start, end = np.divide(period_us, self.unit_us)
        if 0 < (end - start) * _MOST_PERIODS_SHOWN < high - low:
            self.box.setXRange(start, end, padding=_MOST_PERIODS_SHOWN / 4)
        self.redraw()

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def redraw(self) -> None:
        super().redraw()
        ink, timeline = self.ink, self._timeline
        self.strip.setFixedHeight(2 * QFontMetricsF(ink.font).height())
        self._curve.setPen(ink.pen(ink.shade(0.85), width=1.5))
        if timeline is None:
            return
        self._draw_curve()
        labels = relations.labels(timeline.calculus)[timeline.relation]
        episodes = Runs(
            timeline.start_us / self.unit_us,
            timeline.end_us / self.unit_us,
            lambda run: QColor(palette.relation_colour(labels[run])),
            lambda run: labels[run],
        )
        self.strip.show_runs(episodes, ink)
        start, end = np.divide(self._period_us, self.unit_us)[:, None]
        part = (end - start) * self.unit_us < 0.99 * (timeline.end_us[-1] - timeline.start_us[0])
        self._glow.show_runs(Runs(start, end, lambda run: ink.glow) if part else NO_RUNS, ink)

    def _draw_curve(self) -> None:
        """Only what is in view, and from its left edge: SVG neither clips nor keeps ten digits."""
        if self._timeline is None:
            return
        (low, high), time = self.box.viewRange()[0], self._timeline.time_us / self.unit_us
        distance, inside = self._timeline.distance_m, (time > low) & (time < high)
        first, last = np.interp([low, high], time, distance)
        x, y = np.hstack([low, time[inside], high]), np.hstack([first, distance[inside], last])
        if len(x) > _MOST_POINTS:
            starts = np.arange(0, len(x), 2 * len(x) // _MOST_POINTS)
            extremes = [extreme.reduceat(y, starts) for extreme in (np.minimum, np.maximum)]
            x, y = np.repeat(x[starts], 2), np.column_stack(extremes).ravel()
        self._curve.setData(x - low, y)
        self._curve.setPos(low, 0)

    def _fit_glow(self) -> None:
        self._glow.setGeometry(self.box.rect())

    def point_at(self, place: QPointF | None) -> str:
        area = self.box.sceneBoundingRect()
        if place is None or not self._timeline or not area.left() <= place.x() <= area.right():
            self.show_time(None)
            self.moved.emit(None)
            return ""
        x = self.box.mapSceneToView(place).x()
        ends_us = self._timeline.start_us[0], self._timeline.end_us[-1]
        time_us = int(np.clip(round(x * self.unit_us), *ends_us))
        self.show_time(time_us)
        self.moved.emit(time_us)
        return self.describe(time_us)
