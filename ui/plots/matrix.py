"""A value for each two objects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Callable

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFontMetricsF, QPainter, QPen

from .plot import SELECTED, Plot
from .scale import Scale
from .strips import LEFT, RIGHT, legible_on, write

_LARGEST_CELL = 64
_MARGIN = 6


@dataclass(frozen=True)
class Matrix:
    names: Sequence[str]
    values: np.ndarray
    """NaN where there is none."""
    starred: np.ndarray
    selected: np.ndarray
    scale: Scale


class MatrixPlot(Plot):
    picked = pyqtSignal(int, int, bool)
    """The row and the column, -1 on the names, and whether to extend the selection."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.matrix: Matrix | None = None
        self.describe: Callable[[int, int], str] = lambda row, column: ""

    def show_matrix(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.viewport().update()

    def cell(self, row: int, column: int) -> QRectF:
        names, area = self.matrix.names if self.matrix else [""], self.viewport().rect()
        metrics = QFontMetricsF(self.ink.font)
        label = min(max(map(metrics.horizontalAdvance, names)) + 6, 0.28 * area.width())
        room = min(area.width(), area.height() - 2.2 * metrics.height()) - label - 2 * _MARGIN
        side = max(min(room // len(names), _LARGEST_CELL), 2)
        left = (area.width() - side * len(names) + label) / 2
        return QRectF(round(left) + column * side, round(_MARGIN + label) + row * side, side, side)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if (matrix := self.matrix) is None:
            return
        ink, first, count = self.ink, self.cell(0, 0), len(matrix.names)
        side, line = first.width(), QFontMetricsF(ink.font).height()
        whole = QRectF(first.left(), first.top(), side * count, side * count)
        painter.save()
        painter.setFont(ink.font)
        painter.fillRect(whole, ink.shade(0.06))
        colours = matrix.scale.colours(np.nan_to_num(matrix.values), least_tint=0)
        for row, column in np.argwhere(~np.isnan(matrix.values)).tolist():
            box = first.translated(column * side, row * side).adjusted(0, 0, -1, -1)
            colour, star = QColor(int(colours[row, column])), matrix.starred[row, column]
            painter.fillRect(box, colour)
            if side > 2.4 * line:
                painter.setPen(legible_on(colour))
                write(painter, box, f"{matrix.values[row, column]:.2f}" + "*" * int(star))
            elif star:
                dot = QRectF(0, 0, side // 5 + 1, side // 5 + 1)
                dot.moveCenter(box.center())
                painter.fillRect(dot, legible_on(colour))
        for colour, width in (ink.text, 4), (QColor(SELECTED), 2):
            painter.setPen(QPen(colour, width if side > 12 else width / 2))
            for row, column in np.argwhere(matrix.selected).tolist():
                painter.drawRect(first.translated(column * side, row * side).adjusted(1, 1, -2, -2))
        matrix.scale.paint(painter, QRectF(whole.bottomLeft() + QPointF(0, 6), whole.size()), ink)
        painter.setPen(ink.shade(0.85))
        room = first.top() - _MARGIN
        for at, name in enumerate(matrix.names):
            middle = (at + 0.5) * side - line / 2
            write(
                painter,
                QRectF(whole.left() - room - 3, whole.top() + middle, room, line),
                name,
                RIGHT,
            )
            painter.save()
            painter.translate(whole.left() + middle, whole.top() - 3)
            painter.rotate(-90)
            write(painter, QRectF(0, 0, room, line), name, LEFT)
            painter.restore()
        painter.restore()

    def _cell_at(self, place: QPointF) -> tuple[int, int]:
        first, count = self.cell(0, 0), len(self.matrix.names) if self.matrix else 0
        offset = place - first.topLeft()
        row, column = (max(int(each // first.width()), -1) for each in (offset.y(), offset.x()))
        return (row, column) if max(row, column) < count else (-1, -1)

    def point_at(self, place: QPointF | None) -> str:
        return "" if place is None else self.describe(*self._cell_at(place))

    def click_at(self, place: QPointF, extend: bool) -> None:
        self.picked.emit(*self._cell_at(place), extend)
