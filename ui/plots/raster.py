"""One signature's raster, with its nested grid and the names of its rows and columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QLineF, QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFontMetricsF, QImage, QPaintEngine, QPainter, QPen, QTransform

from ...processing import palette
from .grid import INFEASIBLE, NO_PAIR, Grid
from .plot import Ink, faded, pg
from .scale import Scale
from .strips import CENTRE, LEFT, RIGHT, write

_LEAST_GRID_PIXELS = 7
_SVG_SCALE = 4
_LINES = "#9AA3B2"


@dataclass(frozen=True)
class Panel:
    title: str
    values: np.ndarray
    """For each column of the comparison."""
    scale: Scale


class Raster(pg.ViewBox):
    """x counts the raster's columns and y its rows. Its owner gives it the raster's proportions."""

    def __init__(self) -> None:
        super().__init__(invertY=True, enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.marked: tuple[int, int] | None = None
        self._shown: tuple[Grid, Panel, Ink] | None = None

    def show_panel(self, grid: Grid, panel: Panel, ink: Ink) -> None:
        self._shown = grid, panel, ink
        self.update()

    def cell_at(self, place: QPointF) -> tuple[int, int] | None:
        """The row and column that shows there: of a block drawn as one, the strongest cell."""
        if self._shown is None or not self.mapRectToScene(self.rect()).contains(place):
            return None
        grid, panel, _ = self._shown
        point, size = self.mapSceneToView(place), self._block_size(grid)
        row, column = np.clip([point.y(), point.x()], 0, np.subtract(grid.shape, 1)).astype(
            np.int64
        )
        block = (range(number // size, number // size + 1) for number in (row, column))
        strongest = grid.picture(panel.values, size, *block).item()
        return grid.place_of(strongest) if 0 <= strongest < grid.empty else (row, column)

    def _block_size(self, grid: Grid) -> int:
        return grid.block_size(self.viewRect().width() / max(self.width(), 1))

    def _box(self, row: float, column: float, rows: float, columns: float) -> QRectF:
        view = self.viewRect()
        x, y = self.width() / view.width(), self.height() / view.height()
        return QRectF((column - view.left()) * x, (row - view.top()) * y, columns * x, rows * y)

    def _visible(self, size: int) -> tuple[range, range]:
        """The rows and columns of blocks."""
        columns, rows = (
            range(max(floor(low / size + 1e-6), 0), ceil(high / size - 1e-6))
            for low, high in self.viewRange()
        )
        return rows, columns

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self._shown is None or self.width() < 1:
            return
        grid, panel, ink = self._shown
        painter.setClipRect(self.rect())
        size = self._block_size(grid)
        self._paint_cells(painter, grid, panel, size)
        self._paint_grid(painter, grid, ink)
        if self.marked:
            row, column = (number // size * size for number in self.marked)
            box = self._box(row, column, size, size)
            for colour, width in (QColor("black"), 4), (ink.selection, 2):
                painter.setPen(QPen(colour, width, join=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(box.adjusted(-1, -1, 1, 1))

    def _paint_cells(self, painter: QPainter, grid: Grid, panel: Panel, size: int) -> None:
        rows, columns = self._visible(size)
        picture = grid.picture(panel.values, size, rows, columns)
        pixels = panel.scale.colours(np.append(panel.values, 0)[picture.clip(0)])
        pixels[picture == INFEASIBLE] = QColor(palette.INFEASIBLE).rgba()
        pixels[picture == NO_PAIR] = 0
        content = pixels.tobytes()
        image = QImage(content, len(columns), len(rows), QImage.Format.Format_ARGB32).copy()
        box = self._box(*(size * n for n in (rows.start, columns.start, len(rows), len(columns))))
        if painter.paintEngine().type() == QPaintEngine.Type.SVG:
            # Viewers blur a small image, and Qt writes no clip.
            enlarge = QTransform.fromScale(_SVG_SCALE, _SVG_SCALE)
            image = image.scaled(enlarge.mapRect(box).size().toSize())
            image = image.copy(enlarge.mapRect(self.rect().translated(-box.topLeft())).toRect())
            box = self.rect()
        painter.drawImage(box, image)

    def _paint_grid(self, painter: QPainter, grid: Grid, ink: Ink) -> None:
        """The coarser a level of the nesting, the stronger its lines."""
        tile = self._box(0, 0, grid.side, grid.side).width()
        levels = [3**n for n in range(1, 7) if 3**n <= grid.side]
        levels = [parts for parts in levels if tile / parts >= _LEAST_GRID_PIXELS]
        rows, columns = self._visible(grid.side)
        boxes = [
            self._box(row * grid.side, column * grid.side, grid.side, grid.side)
            for row in rows
            for column in columns
            if tile > _LEAST_GRID_PIXELS + 2 and grid.pair_of_tile[row, column] >= 0
        ]
        looks = (_LINES, 1.4), (faded(_LINES, 0.35), 1), (faded(palette.INFEASIBLE, 0.7), 1)
        for depth, parts in reversed(list(enumerate(levels))):
            colour, width = looks[min(depth + (len(grid.mosaic.tiles) > 1), 2)]
            painter.setPen(QPen(QColor(colour), width))
            painter.drawLines([line for box in boxes for line in self._lines(box, parts)])
        painter.setPen(QPen(QColor(_LINES), 2) if tile > 40 else QPen(ink.paper, 1))
        painter.drawRects([box.intersected(self.rect().adjusted(-1, -1, 1, 1)) for box in boxes])

    def _lines(self, tile: QRectF, parts: int) -> Iterator[QLineF]:
        seen = tile.intersected(self.rect())
        for offset in (np.arange(1, parts, dtype=float) * tile.width() / parts).tolist():
            x, y = tile.left() + offset, tile.top() + offset
            if seen.left() < x < seen.right():
                yield QLineF(x, seen.top(), x, seen.bottom())
            if seen.top() < y < seen.bottom():
                yield QLineF(seen.left(), y, seen.right(), y)

    def paint_names(
        self, painter: QPainter, names: Sequence[Sequence[str]], margins: QPointF
    ) -> None:
        """Left of and above the raster, in the scene's coordinates. Crowded names take turns.

        Names run along an edge whose margin is one line deep, and otherwise stand out from it.
        """
        if self._shown is None:
            return
        area, line = self.mapRectToScene(self.rect()), QFontMetricsF(painter.font()).height()
        size = self._shown[0].shape[0] // len(names[0])
        every = ceil(0.85 * line / self._box(0, 0, size, size).width())
        rows, columns = (blocks[::every] for blocks in self._visible(size))
        for at_top, blocks, margin in (False, rows, margins.x()), (True, columns, margins.y()):
            for block in blocks:
                box = self._box(block * size, block * size, size, size)
                start, end = (box.left(), box.right()) if at_top else (box.top(), box.bottom())
                start, end = max(start, 0), min(end, area.width() if at_top else area.height())
                if block >= len(names[at_top]) or (end - start) * every < line / 2:
                    continue
                middle, name = (start + end) / 2, names[at_top][block]
                along = margin <= line + 4 and (at_top or len(name) > 1)
                painter.save()
                painter.translate(area.topLeft() + QPointF(middle * at_top, middle * (not at_top)))
                painter.rotate(-90 if at_top != along else 0)
                if along:
                    box, side = QRectF(start - middle - 2, -line - 2, end - start + 4, line), CENTRE
                elif at_top:
                    box, side = QRectF(4, -line / 2, margin - 4, line), LEFT
                else:
                    box, side = QRectF(-margin, -line / 2, margin - 4, line), RIGHT
                write(painter, box, name, side, ends=True)
                painter.restore()
