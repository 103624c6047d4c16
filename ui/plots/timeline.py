"""A pair's episodes as a coloured strip, over their distance."""

from __future__ import annotations

from typing import Callable

import numpy as np
from qgis.PyQt.QtCore import QPointF, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFontMetricsF

from ...core.clock import SECOND_US
from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.timeline import Timeline
from ...processing import palette
from .plot import Plot, pg
from .strips import NO_RUNS, Runs, Strip

_MOST_PERIODS_SHOWN = 12
_MOST_POINTS = 2_000


class _DateAxis(pg.DateAxisItem):
    def tickValues(self, *view: float) -> list[tuple[float, list[float]]]:
        """Without the ticks that crowd a coarser one, as the 31st does the next month."""
        levels, taken = [], np.empty(0)
        for spacing, ticks in super().tickValues(*view):
            clear = [tick for tick in ticks if not np.any(abs(taken - tick) < 0.7 * spacing)]
            levels.append((spacing, clear))
            taken = np.append(taken, clear)
        return levels


class TimelinePlot(Plot):
    moved = pyqtSignal(object)
    """The time under the pointer in microseconds, or None."""

    def __init__(self) -> None:
        super().__init__(tr("Timeline"))
        self.setMinimumHeight(130)
        self.chart = self.add_chart(1)
        self.box = self.chart.getViewBox()
        self.box.setMouseEnabled(x=True, y=False)
        self.box.disableAutoRange()
        self.strip, self._glow = Strip(self.box), Strip(self.box)
        self._glow.setParentItem(self.box)
        self._glow.setZValue(-1000)
        self.box.sigResized.connect(self._fit_glow)
        self.ci.addItem(self.strip, 0, 0)
        self.ci.layout.setRowSpacing(0, 4)
        self._curve = pg.PlotCurveItem(connect="finite", antialias=True)
        self.box.addItem(self._curve)
        self._cursor = pg.InfiniteLine()
        self._cursor.hide()
        self.box.addItem(self._cursor)
        self.describe: Callable[[int], str] = lambda time_us: ""
        self._timeline: Timeline | None = None
        self._period_us = 0, 0
        self._unit_us: float = SECOND_US
        self.box.sigXRangeChanged.connect(self._draw_curve)

    def show_timeline(
        self, timeline: Timeline, period_us: tuple[int, int], unit_s: float | None, distance: str
    ) -> None:
        """`period_us` is lit if it is only a part. Times are dates unless they have a `unit_s`."""
        self._timeline, self._period_us = timeline, period_us
        self._unit_us = (unit_s or 1) * SECOND_US
        dates = unit_s is None
        if dates != isinstance(self.chart.getAxis("bottom"), _DateAxis):
            axis = _DateAxis(utcOffset=0) if dates else pg.AxisItem("bottom")
            self.chart.setAxisItems({"bottom": axis})
        self.chart.setLabel("left", distance)
        low, high = timeline.start_us[0] / self._unit_us, timeline.end_us[-1] / self._unit_us
        self.box.setLimits(xMin=low, xMax=high, minXRange=min(1e4 / self._unit_us, high - low))
        self.show_all()
        start, end = np.divide(period_us, self._unit_us)
        if 0 < (end - start) * _MOST_PERIODS_SHOWN < high - low:
            self.box.setXRange(start, end, padding=_MOST_PERIODS_SHOWN / 4)
        self.redraw()

    def show_all(self) -> None:
        if timeline := self._timeline:
            x = timeline.start_us[0] / self._unit_us, timeline.end_us[-1] / self._unit_us
            farthest = float(np.nan_to_num(timeline.distance_m).max(initial=0)) or 1
            self.box.setRange(xRange=x, yRange=(0, 1.08 * farthest), padding=0)

    def redraw(self) -> None:
        super().redraw()
        ink, timeline = self.ink, self._timeline
        self.strip.setFixedHeight(2 * QFontMetricsF(ink.font).height())
        self._curve.setPen(ink.pen(ink.shade(0.85), width=1.5))
        self._cursor.setPen(ink.pen(ink.accent))
        if timeline is None:
            return
        self._draw_curve()
        labels = relations.labels(timeline.calculus)[timeline.relation]
        episodes = Runs(
            timeline.start_us / self._unit_us,
            timeline.end_us / self._unit_us,
            lambda run: QColor(palette.relation_colour(labels[run])),
            lambda run: labels[run],
        )
        self.strip.show_runs(episodes, ink)
        start, end = np.divide(self._period_us, self._unit_us)[:, None]
        part = (end - start) * self._unit_us < 0.99 * (timeline.end_us[-1] - timeline.start_us[0])
        self._glow.show_runs(Runs(start, end, lambda run: ink.glow) if part else NO_RUNS, ink)

    def _draw_curve(self) -> None:
        """Only what is in view, and from its left edge: SVG neither clips nor keeps ten digits."""
        if self._timeline is None:
            return
        (low, high), time = self.box.viewRange()[0], self._timeline.time_us / self._unit_us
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
            self._cursor.hide()
            self.moved.emit(None)
            return ""
        x = self.box.mapSceneToView(place).x()
        self._cursor.setValue(x)
        self._cursor.show()
        ends_us = self._timeline.start_us[0], self._timeline.end_us[-1]
        time_us = int(np.clip(round(x * self._unit_us), *ends_us))
        self.moved.emit(time_us)
        return self.describe(time_us)
