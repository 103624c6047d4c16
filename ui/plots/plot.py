"""What all plots share: the theme's colours, the mouse, zooming out and export."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from qgis.PyQt.QtCore import QBuffer, QEvent, QPointF, QRectF, QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFont, QImage, QPainter, QPalette, QPen
from qgis.PyQt.QtSvg import QSvgGenerator

# isort: split
import pyqtgraph as pg  # after qgis.PyQt, so that it takes the same Qt

SELECTED = "#FFD500"
_EXPORT_SCALE = 3


@dataclass(frozen=True)
class Ink:
    paper: QColor
    text: QColor
    font: QFont
    pixel_ratio: float

    def pen(
        self, colour: QColor | str, width: float = 1, style: Any = Qt.PenStyle.SolidLine
    ) -> QPen:
        """pyqtgraph's widths are in the device's pixels, which are hairlines at high DPI."""
        return pg.mkPen(colour, width=width * max(int(self.pixel_ratio), 1), style=style)

    def shade(self, strength: float) -> QColor:
        """From the paper at 0 to the text at 1."""
        ends = zip(self.paper.getRgbF(), self.text.getRgbF())
        return QColor.fromRgbF(*(a + strength * (b - a) for a, b in ends))

    @property
    def accent(self) -> QColor:
        return QColor("#56B4E9" if self.paper.lightness() < 128 else "#0072B2")

    @property
    def selection(self) -> QColor:
        """Yellow as on the map, but deep enough to show on white."""
        return QColor(SELECTED)

    @property
    def glow(self) -> QColor:
        """Behind what is selected."""
        return faded(SELECTED, 0.22 if self.paper.lightness() < 128 else 0.4)


def faded(colour: QColor | str, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def _lit(colour: QColor, least: int, most: int) -> QColor:
    hue, saturation, lightness, _ = colour.getHsl()
    return QColor.fromHsl(hue, saturation, min(max(lightness, least), most))


class Plot(pg.GraphicsLayoutWidget):
    """Subclasses keep their data, and draw it in `redraw` with the colours of `ink`."""

    pointed = pyqtSignal(str)
    """Plain text about what is under the pointer; empty when that is nothing."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self._export_ratio, self._on_white = 0, False
        self._charts: list[pg.PlotItem] = []
        self.setAccessibleName(title)
        self.setMinimumHeight(90)
        self.ci.setContentsMargins(4, 6, 8, 4)
        self.ci.setSpacing(0)
        self.scene().sigMouseClicked.connect(self._on_click)

    @property
    def ink(self) -> Ink:
        palette, font = self.palette(), QFont(self.font())
        font.setPointSizeF(max(font.pointSizeF() * 0.88, 7))
        roles = QPalette.ColorRole.Base, QPalette.ColorRole.Text
        paper, text = (palette.color(QPalette.ColorGroup.Active, role) for role in roles)
        if self._on_white:
            paper, text = QColor("white"), QColor("black")
        # Themes in greys leave too little contrast for fine lines and colours.
        if paper.lightness() < text.lightness():
            paper, text = _lit(paper, 0, 36), _lit(text, 220, 255)
        else:
            paper = _lit(paper, 235, 255)
        return Ink(paper, text, font, self._export_ratio or self.devicePixelRatioF())

    @property
    def exporting(self) -> bool:
        return self._export_ratio > 0

    def add_chart(self, row: int, column: int = 0, **options: Any) -> pg.PlotItem:
        """Axes that follow the theme, without pyqtgraph's menus and buttons."""
        chart = self.addPlot(row, column, enableMenu=False, **options)
        chart.hideButtons()
        for side in "left", "bottom":
            chart.getAxis(side).enableAutoSIPrefix(False)
        self._charts.append(chart)
        return chart

    def redraw(self) -> None:
        ink = self.ink
        self.setBackground(ink.paper)
        for chart in self._charts:
            for side in "left", "bottom":
                axis = chart.getAxis(side)
                axis.setPen(ink.pen(ink.shade(0.35)))
                axis.setTextPen(ink.shade(0.75))
                axis.setStyle(tickFont=ink.font, tickLength=3, maxTickLevel=1, maxTextLevel=1)
                axis.label.setFont(ink.font)

    def show_all(self) -> None:
        """Undo the zoom."""

    def point_at(self, place: QPointF | None) -> str:
        """React to the pointer, which is None outside, and say what is there."""
        return ""

    def click_at(self, place: QPointF, extend: bool) -> None:
        """React to a left click; `extend` is true with Ctrl or Shift."""

    def svg(self, on_white: bool = False) -> bytes:
        area, content, drawing = self.viewport().rect(), QBuffer(), QSvgGenerator()
        drawing.setOutputDevice(content)
        drawing.setTitle(self.title)
        drawing.setResolution(self.logicalDpiX())
        drawing.setSize(area.size())
        drawing.setViewBox(area)
        self._paint_on(drawing, 1, on_white)
        # Viewers that lack the font would fall back on one with serifs.
        family = re.compile(rb'(<[^<>]*\sfont-family="[^"]*)')
        return family.sub(rb"\1, sans-serif", bytes(content.data()))

    def png(self, on_white: bool = False) -> bytes:
        content = QBuffer()
        image = QImage(self.viewport().size() * _EXPORT_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_EXPORT_SCALE)
        self._paint_on(image, _EXPORT_SCALE, on_white)
        image.save(content, "PNG")
        return bytes(content.data())

    def _paint_on(self, device: Any, pixel_ratio: int, on_white: bool) -> None:
        self._export_ratio, self._on_white = pixel_ratio, on_white
        self.point_at(None)
        self.redraw()
        area, painter = self.viewport().rect(), QPainter(device)
        try:
            self.render(painter, QRectF(area), area)
        finally:
            painter.end()
            self._export_ratio, self._on_white = 0, False
            self.redraw()

    def _on_click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not event.double():
            keys = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            self.click_at(event.scenePos(), bool(event.modifiers() & keys))

    def sizeHint(self) -> QSize:
        """Qt's own grows with the scene, and would widen the panel."""
        return QSize(200, 200)

    def mouseMoveEvent(self, event: Any) -> None:
        super().mouseMoveEvent(event)
        free = event.buttons() == Qt.MouseButton.NoButton
        self.pointed.emit(self.point_at(self.mapToScene(event.pos()) if free else None))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.pointed.emit(self.point_at(None))

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self.redraw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self.isVisible():
            self.redraw()
