"""A list of bars, each made of coloured parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, pyqtSignal
from qgis.PyQt.QtGui import QColor, QPainter

from .bars import Bar, BarsPlot


class StacksPlot(BarsPlot):
    part_picked = pyqtSignal(int, int, bool)
    """The row, its part or -1 beside the bar, and whether to extend the selection."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.describe: Callable[[int, int], str] = lambda row, part: ""
        self.counts = np.zeros((0, 0), np.int64)
        self._colours: Sequence[str] = []

    def show_stacks(
        self, labels: Sequence[str], counts: np.ndarray, colours: Sequence[str]
    ) -> None:
        """`counts` has a row for each label and a column for each colour."""
        self.counts, self._colours, totals = counts, colours, counts.sum(axis=1)
        shares = totals / max(totals.max(initial=0), 1)
        rows = zip(labels, shares.tolist(), totals.tolist())
        self.show_bars([Bar(label, share, f"{total:,}") for label, share, total in rows])

    def part_edges(self, row: int) -> np.ndarray:
        track, counts = self.track(row), self.counts[row]
        shares = np.append(0, np.cumsum(counts, dtype=float)) / max(counts.sum(), 1)
        return track.left() + track.width() * self.bars[row].share * shares

    def paint_bar(self, painter: QPainter, row: int) -> None:
        track, edges = self.track(row).adjusted(0, -2, 0, 2), self.part_edges(row).tolist()
        for colour, left, right in zip(self._colours, edges, edges[1:]):
            if right > left:
                box = QRectF(left, track.top(), max(right - left, 1), track.height())
                painter.fillRect(box, QColor(colour))

    def _part_at(self, row: int, place: QPointF) -> int:
        part = int(np.searchsorted(self.part_edges(row), place.x())) - 1
        return part if part < len(self._colours) else -1

    def point_at(self, place: QPointF | None) -> str:
        super().point_at(place)
        row = self.row_at(place)
        return "" if place is None or row < 0 else self.describe(row, self._part_at(row, place))

    def click_at(self, place: QPointF, extend: bool) -> None:
        if (row := self.row_at(place)) >= 0:
            self.part_picked.emit(row, self._part_at(row, place), extend)
