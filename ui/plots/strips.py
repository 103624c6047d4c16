"""Coloured runs and labels that follow a plot's axis. All text is drawn as it is, never as HTML."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFontMetricsF, QPainter

from ...core import ragged
from .plot import Ink, pg

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def write(
    painter: QPainter, box: QRectF, text: str, alignment: Any = CENTRE, ends: bool = False
) -> None:
    """One line, shortened to fit: at its end or, to keep both `ends`, in its middle."""
    metrics = QFontMetricsF(painter.font())
    where = Qt.TextElideMode.ElideMiddle if ends else Qt.TextElideMode.ElideRight
    fitting = metrics.elidedText(" ".join(text.split()), where, box.width())
    painter.drawText(box, alignment, fitting)


@dataclass(frozen=True)
class Runs:
    """Stretches of the x axis, in order."""

    start: np.ndarray
    end: np.ndarray
    colour: Callable[[int], QColor | None]
    label: Callable[[int], str] = lambda run: ""


NO_RUNS = Runs(np.empty(0), np.empty(0), lambda run: None)


class Strip(pg.GraphicsWidget):
    """Paints runs at the x of `box`. However many there are, it paints at most one per pixel."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__()
        self._box = box
        self._runs = NO_RUNS
        self._ink: Ink | None = None
        self.setFlag(self.GraphicsItemFlag.ItemClipsToShape)
        box.sigXRangeChanged.connect(self._repaint)

    def show_runs(self, runs: Runs, ink: Ink) -> None:
        self._runs, self._ink = runs, ink
        self.update()

    def _repaint(self) -> None:
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        runs, (low, high) = self._runs, self._box.viewRange()[0]
        if self._ink is None or high <= low:
            return
        origin = self.mapFromItem(self._box, QPointF()).x()
        width, height = self._box.width(), self.height()
        visible = np.flatnonzero((runs.end >= low) & (runs.start <= high))
        left, right = (
            np.clip((x[visible] - low) * width / (high - low), 0, width) + origin
            for x in (runs.start, runs.end)
        )
        left, right = left.round(), right.round()
        crowded = len(visible) > width / 3
        widest = np.arange(len(visible))
        if crowded:
            widest = ragged.first_minima(left - right, ragged.run_offsets(left))
        painter.setFont(self._ink.font)
        metrics = QFontMetricsF(self._ink.font)
        # Slivers come last, so that their neighbours do not cover them.
        for at in widest[np.argsort(right[widest] - left[widest] < 2, kind="stable")].tolist():
            box, run = QRectF(left[at], 0, right[at] - left[at], height), int(visible[at])
            if box.width() < 2:
                box = QRectF(left[at] - (not crowded), 0, 2 - crowded, height)
            colour = runs.colour(run)
            if colour is not None:
                painter.fillRect(box, colour)
            label = runs.label(run) if box.width() > 8 else ""
            if label and metrics.horizontalAdvance(label) + 3 <= box.width():
                painter.setPen(self._ink.shade(0.75) if colour is None else legible_on(colour))
                painter.drawText(box, CENTRE, label)


def legible_on(colour: QColor) -> QColor:
    luma = 0.299 * colour.redF() + 0.587 * colour.greenF() + 0.114 * colour.blueF()
    return QColor("black" if luma > 0.58 else "white")
