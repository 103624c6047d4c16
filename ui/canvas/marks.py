"""What the panel draws on the map: labelled dots and highlighted lines."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsWkbTypes,
)
from qgis.gui import QgsMapCanvas, QgsMapCanvasItem
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

VEIL = 0.65
_Z_ABOVE_THE_MAP = 100
_SMALLEST_SHARE = 0.25
_LONGEST_LABEL_ON_A_DOT = 3


class Dot(NamedTuple):
    place: QgsPointXY
    label: str
    colour: str


class Line(NamedTuple):
    shape: QgsGeometry
    colour: str
    width: float
    """In pixels."""
    halo: str = "white"


class Marks(QgsMapCanvasItem):
    """Later marks lie on top. The project is never changed."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.dots: Sequence[Dot] = []
        self.lines: Sequence[Line] = []
        self._crs = QgsCoordinateReferenceSystem()
        self._veil, self.caption = 0.0, ""
        self.setZValue(_Z_ABOVE_THE_MAP)
        self.hide()

    def draw(
        self,
        crs: QgsCoordinateReferenceSystem,
        dots: Sequence[Dot],
        lines: Sequence[Line],
        veil: float = 0,
        caption: str = "",
    ) -> None:
        """`veil`, from 0 to 1, fades the map under the marks."""
        self._crs, self.dots, self.lines, self._veil = crs, dots, lines, veil
        self.caption = caption
        self.updatePosition()
        self.show()

    def clear(self) -> None:
        self.dots, self.lines = [], []
        self.hide()

    def zoom_to_lines(self) -> bool:
        """Whether there are any."""
        if self.lines:
            shapes = QgsGeometry.collectGeometry([line.shape for line in self.lines])
            self.bring_into_view(self._crs, shapes, always=True)
        return bool(self.lines)

    def bring_into_view(
        self, crs: QgsCoordinateReferenceSystem, shape: QgsGeometry, always: bool = False
    ) -> None:
        """Unless `always`, the map stays as it is if the shape is in it and not tiny."""
        with suppress(QgsCsException):
            shape.transform(self._to_map(crs))
            wanted, now = shape.boundingBox(), self._canvas.extent()
            share = max(wanted.width() / now.width(), wanted.height() / now.height())
            if always or not now.contains(wanted) or share < _SMALLEST_SHARE:
                wanted.scale(1.25)
                self._canvas.zoomToFeatureExtent(wanted)

    def _to_map(self, crs: QgsCoordinateReferenceSystem) -> QgsCoordinateTransform:
        target = self._canvas.mapSettings().destinationCrs()
        return QgsCoordinateTransform(crs, target, QgsProject.instance())

    def remove(self) -> None:
        self._canvas.scene().removeItem(self)
        sip.delete(self)

    def boundingRect(self) -> QRectF:
        return QRectF(-1e5, -1e5, 2e5, 2e5)

    def updatePosition(self) -> None:
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        transform, veil = self._to_map(self._crs), self._canvas.canvasColor()
        veil.setAlphaF(self._veil)
        painter.fillRect(self._canvas.sceneRect(), veil)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for line in self.lines:
            with suppress(QgsCsException):  # it lies outside the map's projection
                self._paint_line(painter, line, transform)
        for dot in self.dots:
            with suppress(QgsCsException):
                self._paint_dot(painter, dot, transform)
        if self.caption:
            top = QPointF(self._canvas.sceneRect().center().x(), 16)
            self._paint_label(painter, top, self.caption, "#333333")

    def _paint_line(self, painter: QPainter, line: Line, transform: QgsCoordinateTransform) -> None:
        shape = QgsGeometry(line.shape)
        shape.transform(transform)
        shape.transform(self._canvas.getCoordinateTransform().transform())
        parts: list[QPolygonF] = [part.asQPolygonF() for part in shape.asGeometryCollection()]
        is_point = shape.type() == QgsWkbTypes.GeometryType.PointGeometry
        for colour, width in (line.halo, line.width + 2), (line.colour, line.width):
            pen = QPen(QColor(colour), width)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            if is_point:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(shape.boundingBox().center().toQPointF(), 10, 10)
            for part in parts:
                painter.drawPolyline(part)

    def _paint_dot(self, painter: QPainter, dot: Dot, transform: QgsCoordinateTransform) -> None:
        """A long label stands above its dot, so as not to hide the place."""
        place = self.toCanvasCoordinates(transform.transform(dot.place))
        if not 0 < len(dot.label) <= _LONGEST_LABEL_ON_A_DOT:
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(QColor(dot.colour))
            painter.drawEllipse(place, 5.5, 5.5)
            place -= QPointF(0, 18)
        if dot.label:
            self._paint_label(painter, place, dot.label, dot.colour)

    def _paint_label(self, painter: QPainter, place: QPointF, label: str, colour: str) -> None:
        font = self._canvas.font()
        font.setBold(True)
        font.setPointSizeF(0.85 * font.pointSizeF())
        metrics = QFontMetricsF(font)
        height = metrics.height() + 3
        box = QRectF(0, 0, max(height, metrics.horizontalAdvance(label) + 8), height)
        box.moveCenter(place)
        painter.setFont(font)
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(box, height / 2, height / 2)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)
