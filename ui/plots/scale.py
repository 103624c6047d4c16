"""From values to colours, and the bar that explains them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter

from ...processing import palette
from .plot import Ink
from .strips import CENTRE, LEFT, RIGHT, write

_DIVERGING = ("#B8E6FF", "#3D8FD1", palette.RAMP[0], "#D9772B", "#FFD9A0")
_LEAST_TINT = 0.15
"""However small, a value must not look like none."""


def number(value: float) -> str:
    """Three digits, but no exponent for large numbers."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


@dataclass(frozen=True)
class Scale:
    title: str
    most: float
    signed: bool = False
    """Whether it runs from -`most` rather than 0."""

    @property
    def _ramp(self) -> Sequence[str]:
        return _DIVERGING if self.signed else palette.RAMP

    def colours(self, values: np.ndarray, least_tint: float = _LEAST_TINT) -> np.ndarray:
        """As 32-bit ARGB."""
        share = values / (self.most or 1)
        share = np.sign(share) * np.maximum(abs(share), least_tint)
        stops = np.linspace(-self.signed, 1, len(self._ramp))
        pixels = np.full(values.shape, 0xFF, np.uint32)
        for channel in zip(*(QColor(colour).getRgb()[:3] for colour in self._ramp)):
            pixels = pixels << np.uint32(8) | np.interp(share, stops, channel).astype(np.uint32)
        return pixels

    def paint(self, painter: QPainter, area: QRectF, ink: Ink) -> None:
        """A bar along the top of `area`, with its ends and title below."""
        line = QFontMetricsF(ink.font).height()
        bar = QRectF(area.left(), area.top(), area.width(), line / 2)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for stop, colour in zip(np.linspace(0, 1, len(self._ramp)).tolist(), self._ramp):
            gradient.setColorAt(stop, QColor(colour))
        painter.setPen(ink.shade(0.3))
        painter.setBrush(gradient)
        painter.drawRect(bar)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(ink.shade(0.75))
        below, most = QRectF(bar.left(), bar.bottom() + 1, bar.width(), line), number(self.most)
        write(painter, below, f"−{most}" if self.signed else "0", LEFT)
        write(painter, below, most, RIGHT)
        room = QFontMetricsF(ink.font).horizontalAdvance(f"−{most}")
        write(painter, below.adjusted(room, 0, -room, 0), self.title, CENTRE)
