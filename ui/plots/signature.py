"""A signature, or two and their difference, under one zoom."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from qgis.PyQt.QtCore import QPointF, QRectF, pyqtSignal
from qgis.PyQt.QtGui import QFont, QFontMetricsF, QPainter

from ...core.language import tr
from ...core.sesi.mosaic import SINGLE
from .grid import Grid
from .plot import Plot
from .raster import Panel, Raster
from .strips import CENTRE, write

_MARGIN = 6
_LONGEST_NAME = 0.26
"""As a share of a panel's room."""


class SignaturePlot(Plot):
    picked = pyqtSignal(int, int, bool)
    """The pair and the cell, and whether to extend the selection."""

    def __init__(self) -> None:
        self.rasters = [Raster() for _ in range(3)]
        self._panels: Sequence[Panel] = []
        super().__init__(tr("Signature"))
        self.setMinimumHeight(170)
        self.describe: Callable[[int, int, bool], str] = lambda pair, cell, feasible: ""
        self._bars: list[QRectF] = []
        self._margins = QPointF()
        self._grid: Grid | None = None
        for raster in self.rasters:
            self.scene().addItem(raster)
            raster.sigRangeChangedManually.connect(self._follow_zoom)

    def show_panels(self, grid: Grid, panels: Sequence[Panel]) -> None:
        """One panel, or three of which the first two share their scale."""
        same, self._grid, self._panels = grid is self._grid, grid, panels
        if not same:
            rows, columns = grid.shape
            least = min(3 / min(grid.shape), 1)
            for raster in self.rasters:
                raster.setLimits(xMin=0, xMax=columns, yMin=0, yMax=rows)
                raster.setLimits(minXRange=least * columns, minYRange=least * rows)
            self.show_all()
        self.redraw()

    def show_all(self) -> None:
        if self._grid:
            self._zoom_to(QRectF(0, 0, *self._grid.shape[::-1]))

    def _follow_zoom(self) -> None:
        self._zoom_to(self.sender().viewRect())

    def _zoom_to(self, view: QRectF) -> None:
        for raster in self.rasters:
            raster.setRange(view, padding=0)
        self.viewport().update()

    def redraw(self) -> None:
        super().redraw()
        for raster in self.rasters[len(self._panels) :]:
            raster.hide()
        if self._grid:
            self._arrange(self._grid)
            for raster, panel in zip(self.rasters, self._panels):
                raster.show_panel(self._grid, panel, self.ink)
                raster.show()
        self.viewport().update()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self._panels:
            self.redraw()

    def _names(self, grid: Grid) -> list[list[str]]:
        """Of the rows and the columns: the objects of a group, or the first relation's symbols."""
        if grid.mosaic is not SINGLE:
            return [list(map(str, ids)) for ids in (grid.mosaic.row_ids, grid.mosaic.column_ids)]
        words = tr("toward"), tr("neither"), tr("away")
        names = [[f"{role} {word} ({s})" for word, s in zip(words, "−0+")] for role in "kl"]
        widest = max(map(QFontMetricsF(self.ink.font).horizontalAdvance, names[0]))
        return names if 3 * widest < self.rasters[0].width() else [list("−0+")] * 2

    def _arrange(self, grid: Grid) -> None:
        """Three panels go in a row or, where that leaves them larger, in a square with the bars."""
        metrics, count = QFontMetricsF(self.ink.font), len(self._panels)
        line, (rows, columns) = metrics.height(), grid.shape
        area = QRectF(self.viewport().rect()).adjusted(_MARGIN, 2, -_MARGIN, -2)
        left, across = (
            min(max(map(metrics.horizontalAdvance, names)), _LONGEST_NAME * room / min(count, 2))
            + 6
            for names, room in zip(self._names(grid), (area.width(), 0.8 * area.height()))
        )
        if grid.mosaic is SINGLE:
            left, across = line + 2, 0
        else:
            left = max(left, line + 5)
        bar, tiles = 1.5 * line + 10, len(self._names(grid)[1])

        def fit(wide: int, high: int, top: float) -> float:
            """Pixels per cell."""
            width = area.width() / wide - left - 4
            height = (area.height() - bar * (high == 1)) / high - top - line - 4
            return max(min(width / columns, height / rows), 1 / max(grid.shape))

        wide, high = (2, 2) if count > 1 and fit(2, 2, line) > fit(3, 1, line) else (count, 1)
        upright = fit(wide, high, line + 2) * columns / tiles >= across - 4
        top = line + 2 if upright else max(across, line + 5)
        scale = fit(wide, high, top)
        self._margins = QPointF(left, top)
        width, height = round(scale * columns), round(scale * rows)
        step_x, step_y = width + left + 4, height + top + line + 4
        x = area.center().x() - wide * step_x / 2 + left
        y = area.center().y() - (high * step_y + bar * (high == 1)) / 2 + top + line + 2
        if count == 1:
            x = max(area.center().x() - width / 2, area.left() + left)
        boxes = [
            QRectF(round(x + at % wide * step_x), round(y + at // wide * step_y), width, height)
            for at in range(4)
        ]
        for raster, box in zip(self.rasters, boxes):
            raster.setGeometry(box)
        if high == 2:
            free = boxes[3].adjusted(-left / 2, height / 2 - bar, 0, 0)
            self._bars = [free, free.translated(0, bar + 4)]
        else:
            below = [box.translated(0, height + 8) for box in boxes]
            self._bars = [below[0].united(below[1]), below[2]] if count > 1 else below[:1]

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if not self._grid or not self._panels:
            return
        ink, bold = self.ink, QFont(self.ink.font)
        bold.setBold(True)
        line = QFontMetricsF(bold).height()
        painter.save()
        for raster, panel in zip(self.rasters, self._panels):
            box = raster.geometry()
            top = box.top() - self._margins.y() - line - 1
            title = QRectF(_MARGIN, top, self.viewport().width() - 2 * _MARGIN, line)
            if len(self._panels) > 1:
                left = self._margins.x()
                title = QRectF(box.left() - left, top, box.width() + left, line)
            painter.setFont(bold)
            painter.setPen(ink.text)
            write(painter, title, panel.title, CENTRE)
            painter.setFont(ink.font)
            painter.setPen(ink.shade(0.75))
            raster.paint_names(painter, self._names(self._grid), self._margins)
        for bar, panel in zip(self._bars, self._panels[::2]):
            panel.scale.paint(painter, bar, ink)
        painter.restore()

    def _cell_at(self, place: QPointF | None) -> tuple[int, int] | None:
        rasters = [] if place is None else self.rasters[: len(self._panels)]
        cell = next(filter(None, (raster.cell_at(place) for raster in rasters)), None)
        return cell if cell and self._grid and self._grid.pattern_at(cell)[0] >= 0 else None

    def point_at(self, place: QPointF | None) -> str:
        cell = self._cell_at(place)
        for raster in self.rasters:
            if raster.marked != cell:
                raster.marked = cell
                raster.update()
        return self.describe(*self._grid.pattern_at(cell)) if cell and self._grid else ""

    def click_at(self, place: QPointF, extend: bool) -> None:
        cell = self._cell_at(place)
        if cell and self._grid:
            self.picked.emit(*self._grid.pattern_at(cell)[:2], extend)
