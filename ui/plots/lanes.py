"""Coloured spells along time, in lanes: who is in which group, or which phase it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Callable

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFontMetricsF, QImage, QPainter

from ...core import ragged
from ...core.clock import Clock
from .plot import Ink, pg
from .strips import RIGHT, write
from .time_axis import TimePlot

_TALLEST_LANE = 34
_UNSELECTED_ALPHA = 0x48


@dataclass(frozen=True)
class Spells:
    lanes: Sequence[str]
    """Their names, from the top."""
    lane: np.ndarray
    start_us: np.ndarray
    end_us: np.ndarray
    colour: np.ndarray
    """An index into `colours`."""
    colours: Sequence[str]


class LanesPlot(TimePlot):
    """Only the lanes with a spell in view are drawn, so zooming in brings out their names."""

    picked = pyqtSignal(int, bool)
    """A spell, or -1, and whether to extend the selection."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.describe: Callable[[int], str] = lambda spell: ""
        self.chart.getAxis("left").setStyle(showValues=False)
        self.chart.getAxis("left").setTicks([])
        self.box.setYRange(0, 1, padding=0)
        self._picture = pg.QtWidgets.QGraphicsPixmapItem(self.box)
        self._picture.setZValue(-10)
        self._spells: Spells | None = None
        self._selected = np.empty(0, bool)
        self._in_view = np.empty(0, np.int64)
        self._spell_at = np.full((1, 1), -1, np.int64)
        """For each pixel of the box."""
        self.box.sigXRangeChanged.connect(self._lay_out)
        self.box.sigResized.connect(self._lay_out)

    def show_spells(self, spells: Spells, clock: Clock) -> None:
        self._spells, self._selected = spells, np.zeros(len(spells.lane), bool)
        metrics = QFontMetricsF(self.ink.font)
        widest = max(map(metrics.horizontalAdvance, spells.lanes[:300]), default=0)
        self.chart.getAxis("left").setWidth(min(widest + 8, 110))
        self.set_period(clock, int(spells.start_us.min()), int(spells.end_us.max()))
        self.redraw()

    def show_selection(self, selected: np.ndarray) -> None:
        """The others fade."""
        self._selected = selected
        self._colour_in()

    def bring_into_view(self, spells: np.ndarray) -> None:
        """Zooms to them if they are out of view, or if the lanes are too thin for names."""
        if self._spells is None or not len(spells):
            return
        start = self._spells.start_us[spells].min() / self.unit_us
        end = self._spells.end_us[spells].max() / self.unit_us
        low, high = self.box.viewRange()[0]
        if end < low or start > high or not self._named(self.ink):
            self.box.setXRange(start, end, padding=0.6)

    def redraw(self) -> None:
        super().redraw()
        self._lay_out()

    def place_of(self, spell: int) -> QPointF:
        """The middle of what shows of it, in the scene."""
        rows, columns = np.nonzero(self._spell_at == spell)
        return self.box.mapToScene(QPointF(np.median(columns) + 0.5, np.median(rows) + 0.5))

    def _lane_height(self) -> float:
        return min(self.box.height() / max(len(self._in_view), 1), _TALLEST_LANE)

    def _named(self, ink: Ink) -> bool:
        return self._lane_height() >= 0.72 * QFontMetricsF(ink.font).height()

    def _lay_out(self) -> None:
        width, height = int(self.box.width()), int(self.box.height())
        if (spells := self._spells) is None or min(width, height) < 1:
            return
        low, high = np.multiply(self.box.viewRange()[0], self.unit_us)
        visible = np.flatnonzero((spells.end_us >= low) & (spells.start_us <= high))
        self._in_view, lane = np.unique(spells.lane[visible], return_inverse=True)
        left, right = (
            ((time_us[visible] - low) * width / (high - low))
            .round()
            .clip(0, width)
            .astype(np.int64)
            for time_us in (spells.start_us, spells.end_us)
        )
        left = np.minimum(left, width - 1)
        lengths = np.maximum(right - left - (right - left > 6), 1)  # a line between long ones
        bands = min(max(len(self._in_view), 1), height)
        first = lane * bands // max(len(self._in_view), 1) * width + left
        drawn = np.unique(first * (width + 1) + lengths, return_index=True)[1]
        drawn = drawn[np.argsort(-lengths[drawn], kind="stable")]  # short ones on top
        banded = np.full((bands + 1, width), -1, np.int64)
        banded.flat[ragged.ranges(first[drawn], lengths[drawn])] = visible[drawn].repeat(
            lengths[drawn]
        )
        band = np.minimum(np.arange(height) // max(self._lane_height(), 1), bands).astype(np.int64)
        if self._lane_height() >= 5:
            band[np.diff(band, append=bands + 1) > 0] = bands
        self._spell_at = banded[band]
        self._colour_in()

    def _colour_in(self) -> None:
        if (spells := self._spells) is None:
            return
        colours = np.array([QColor(each).rgb() & 0xFFFFFF for each in spells.colours], np.uint32)
        strong = self._selected | (not self._selected.any())
        alpha = np.where(strong, 0xFF, _UNSELECTED_ALPHA).astype(np.uint32) << np.uint32(24)
        pixels = np.append(colours[spells.colour] | alpha, np.uint32(0))[self._spell_at]
        image = QImage(pixels.tobytes(), *pixels.shape[::-1], QImage.Format.Format_ARGB32)
        self._picture.setPixmap(pg.QtGui.QPixmap.fromImage(image.copy()))
        self.viewport().update()

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        ink, area, height = self.ink, self.box.sceneBoundingRect(), self._lane_height()
        if self._spells is None or not self._named(ink):
            return
        painter.save()
        painter.setFont(ink.font)
        painter.setPen(ink.shade(0.85))
        for at, lane in enumerate(self._in_view.tolist()):
            box = QRectF(2, area.top() + (at + 0.5) * height - 10, area.left() - 6, 20)
            write(painter, box, self._spells.lanes[lane], RIGHT, ends=True)
        painter.restore()

    def _spell_under(self, place: QPointF | None) -> int:
        if place is None or not self.box.sceneBoundingRect().contains(place):
            return -1
        inside, last = self.box.mapFromScene(place), np.subtract(self._spell_at.shape, 1)
        row, column = np.clip([int(inside.y()), int(inside.x())], 0, last)
        near = self._spell_at[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
        return int(near.max() if self._spell_at[row, column] < 0 else self._spell_at[row, column])

    def point_at(self, place: QPointF | None) -> str:
        spell = self._spell_under(place)
        return self.describe(spell) if spell >= 0 else ""

    def click_at(self, place: QPointF, extend: bool) -> None:
        self.picked.emit(self._spell_under(place), extend)
