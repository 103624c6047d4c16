"""The base of the plots along time: their axis, and the cursor that playing moves."""

from __future__ import annotations

import numpy as np

from ...core.clock import SECOND_US, Clock
from .plot import Plot, pg


class _DateAxis(pg.DateAxisItem):
    def tickValues(self, *view: float) -> list[tuple[float, list[float]]]:
        """Without the ticks that crowd a coarser one, as the 31st does the next month."""
        levels, taken = [], np.empty(0)
        for spacing, ticks in super().tickValues(*view):
            clear = [tick for tick in ticks if not np.any(abs(taken - tick) < 0.7 * spacing)]
            levels.append((spacing, clear))
            taken = np.append(taken, clear)
        return levels


class TimePlot(Plot):
    """Its x is in the unit of the input's times, or in seconds since 1970."""

    def __init__(self, title: str, row: int = 0) -> None:
        super().__init__(title)
        self.chart = self.add_chart(row)
        self.box = self.chart.getViewBox()
        self.box.setMouseEnabled(x=True, y=False)
        self.box.disableAutoRange()
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.setZValue(10)
        self.cursor_line.hide()
        self.box.addItem(self.cursor_line)
        self.unit_us: float = SECOND_US
        self._whole = 0.0, 1.0

    def set_period(self, clock: Clock, start_us: int, end_us: int) -> None:
        """The most that the axis shows."""
        self.unit_us = (clock.unit_s if clock.numeric else 1) * SECOND_US
        if clock.numeric == isinstance(self.chart.getAxis("bottom"), _DateAxis):
            axis = pg.AxisItem("bottom") if clock.numeric else _DateAxis(utcOffset=0)
            self.chart.setAxisItems({"bottom": axis})
        low, high = self._whole = start_us / self.unit_us, max(end_us, start_us + 1) / self.unit_us
        self.box.setLimits(xMin=low, xMax=high, minXRange=min(1e4 / self.unit_us, high - low))
        self.show_all()

    def show_all(self) -> None:
        self.box.setXRange(*self._whole, padding=0)

    def show_time(self, time_us: int | None) -> None:
        self.cursor_line.setVisible(time_us is not None)
        if time_us is not None:
            self.cursor_line.setValue(time_us / self.unit_us)

    def redraw(self) -> None:
        super().redraw()
        self.cursor_line.setPen(self.ink.pen(self.ink.text, width=2))
