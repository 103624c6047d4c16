"""A list of labelled bars."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

from qgis.PyQt.QtCore import QPointF, QRectF, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFontMetricsF, QPainter, QWheelEvent

from .plot import Plot, faded
from .strips import LEFT, RIGHT, write

_MARGIN = 6


@dataclass(frozen=True)
class Bar:
    label: str
    share: float
    """From 0 to 1; NaN draws no bar."""
    figure: str
    colour: str = ""
    """Empty for the theme's accent."""
    detail: str = ""
    """Said when the pointer is on it."""


class BarsPlot(Plot):
    """As tall as its rows need."""

    picked = pyqtSignal(int)
    entered = pyqtSignal(int)
    """The row under the pointer, or -1."""

    def __init__(self, title: str, label_share: float = 0.45) -> None:
        super().__init__(title)
        self.bars: Sequence[Bar] = []
        self._label_share = label_share
        self._current = self._under = -1
        self._widths = 0.0, 0.0
        """Of the longest label and figure."""

    def show_bars(self, bars: Sequence[Bar], current: int = -1) -> None:
        self.bars, self._current = bars, current
        self.redraw()

    def redraw(self) -> None:
        super().redraw()
        width = QFontMetricsF(self.ink.font).horizontalAdvance
        self._widths = (
            max((width(bar.label) for bar in self.bars), default=0) + 2,
            max((width(bar.figure) for bar in self.bars), default=0) + 2,
        )
        self.setFixedHeight(round(self.row_box(len(self.bars)).top()) + 3)
        self.viewport().update()

    def row_box(self, row: int) -> QRectF:
        height = round(QFontMetricsF(self.ink.font).height() + 5)
        return QRectF(0, 3 + row * height, self.viewport().width(), height)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # for the scroll area around it

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        ink = self.ink
        painter.save()
        painter.setFont(ink.font)
        painter.setPen(ink.text)
        for row, bar in enumerate(self.bars):
            box = self.row_box(row)
            if not box.intersects(exposed):
                continue
            if row in (self._current, self._under):
                current = row == self._current
                painter.fillRect(box, faded(ink.accent, 0.22) if current else ink.shade(0.07))
            box.adjust(_MARGIN, 0, -_MARGIN, 0)
            write(painter, box, bar.figure, RIGHT)
            box.setRight(self.track(row).left() - _MARGIN)
            write(painter, box, bar.label, LEFT)
            self.paint_bar(painter, row)
        painter.restore()

    def track(self, row: int) -> QRectF:
        """What a full bar covers."""
        labels, figures = self._widths
        labels = min(labels, self._label_share * self.viewport().width())
        return self.row_box(row).adjusted(labels + 2 * _MARGIN, 5, -figures - 2 * _MARGIN, -5)

    def paint_bar(self, painter: QPainter, row: int) -> None:
        ink, bar, track = self.ink, self.bars[row], self.track(row)
        painter.fillRect(track, faded(ink.text, 0.08))
        if isfinite(bar.share):
            track.setWidth(max(track.width() * min(bar.share, 1), 1))
            painter.fillRect(track, QColor(bar.colour) if bar.colour else ink.accent)

    def row_at(self, place: QPointF | None) -> int:
        first = self.row_box(0)
        row = -1 if place is None else int((place.y() - first.top()) // first.height())
        return row if 0 <= row < len(self.bars) else -1

    def point_at(self, place: QPointF | None) -> str:
        row = self.row_at(place)
        if row != self._under:
            self._under = row
            self.viewport().update()
            self.entered.emit(row)
        return self.bars[row].detail if row >= 0 else ""

    def click_at(self, place: QPointF, extend: bool) -> None:
        if (row := self.row_at(place)) >= 0:
            self.picked.emit(row)
