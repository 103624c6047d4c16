"""A card for each cluster: its colour, a sketch, its name, its size and what sets it apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFont, QFontMetricsF, QIcon, QPainter, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QLineEdit

from ...core.language import tr
from .plot import Ink, Plot

_SKETCH = 58
_PAD = 6
_PENCIL = 18
_MOST_ARROWS = 6
_WRAPPED = Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Card:
    title: str
    name: str | None
    """What the user can edit; None if nothing."""
    size: str
    description: str
    colour: str
    paths: Sequence[np.ndarray]
    """Each (vertices, 2), to scale, with y northward."""


class Places(NamedTuple):
    whole: QRectF
    sketch: QRectF
    title: QRectF
    pencil: QRectF
    words: QRectF


class CardsPlot(Plot):
    """As tall as its cards need."""

    picked = pyqtSignal(int, bool)
    """A card, and whether to extend the selection."""
    sketch_picked = pyqtSignal(int, bool)
    renamed = pyqtSignal(int, str)

    def __init__(self, title: str, pencil: QIcon) -> None:
        super().__init__(title)
        self.cards: Sequence[Card] = []
        self.places: list[Places] = []
        self._pencil, self._under, self._edited = pencil, -1, -1
        self._selected: Sequence[bool] = []
        self.editor = QLineEdit(self)
        self.editor.hide()
        self.editor.editingFinished.connect(self._finish_editing)

    def show_cards(self, cards: Sequence[Card]) -> None:
        if [card.size for card in cards] != [card.size for card in self.cards]:
            self._stop_editing()
        self.cards, self._selected = cards, [False] * len(cards)
        self.redraw()

    def show_selection(self, selected: Sequence[bool]) -> None:
        self._selected = selected
        self.viewport().update()

    def redraw(self) -> None:
        super().redraw()
        ink, width, top = self.ink, self.viewport().width(), 0.0
        left = _SKETCH + 2 * _PAD + 4
        self.places = []
        for card in self.cards:
            room = QRectF(left, top + _PAD - 1, max(width - left - _PAD - _PENCIL, 40), 1e4)
            title = QFontMetricsF(_bold(ink.font)).boundingRect(room, _WRAPPED, card.title)
            title.setWidth(room.width())
            room = QRectF(left, title.bottom(), room.width() + _PENCIL, 1e4)
            words = QFontMetricsF(ink.font).boundingRect(room, _WRAPPED, _words(card))
            words.setWidth(room.width())
            sketch = QRectF(_PAD + 4, top + _PAD, _SKETCH, _SKETCH)
            whole = QRectF(0, top, width, round(max(words.bottom(), sketch.bottom()) + _PAD - top))
            pencil = QRectF(title.right(), title.top(), _PENCIL, _PENCIL)
            self.places.append(Places(whole, sketch, title, pencil, words))
            top = whole.bottom()
        self.setFixedHeight(round(top) + 1)
        self.viewport().update()

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        ink = self.ink
        painter.save()
        for at, (card, places) in enumerate(zip(self.cards, self.places)):
            box = places.whole
            if not box.intersects(exposed):
                continue
            if not self.exporting and (self._selected[at] or at == self._under):
                painter.fillRect(box, ink.glow if self._selected[at] else ink.shade(0.05))
            painter.fillRect(QRectF(0, box.bottom() - 1, box.width(), 1), ink.shade(0.12))
            painter.fillRect(QRectF(0, box.top(), 5, box.height() - 1), QColor(card.colour))
            _paint_sketch(painter, places.sketch, card, ink)
            painter.setPen(ink.text)
            painter.setFont(_bold(ink.font))
            painter.drawText(places.title, _WRAPPED, card.title)
            painter.setPen(ink.shade(0.72))
            painter.setFont(ink.font)
            painter.drawText(places.words, _WRAPPED, _words(card))
            if card.name is not None and not self.exporting:
                self._pencil.paint(painter, places.pencil.toRect().adjusted(2, 0, 0, -2))
        painter.restore()

    def edit(self, at: int) -> None:
        if (name := self.cards[at].name) is None:
            return
        box, self._edited = self.places[at].title.toRect(), at
        height = self.editor.sizeHint().height()
        self.editor.setGeometry(box.left() - 3, box.top() - 3, box.width() + _PENCIL + 3, height)
        self.editor.setText(name)
        self.editor.selectAll()
        self.editor.show()
        self.editor.setFocus()

    def _finish_editing(self) -> None:
        at, name = self._edited, self.editor.text().strip()
        self._stop_editing()
        if at >= 0 and name != self.cards[at].name:
            self.renamed.emit(at, name)

    def _stop_editing(self) -> None:
        self._edited = -1
        self.editor.hide()

    def _card_at(self, place: QPointF | None) -> int:
        boxes = enumerate(places.whole for places in self.places)
        return next((at for at, box in boxes if place is not None and box.contains(place)), -1)

    def point_at(self, place: QPointF | None) -> str:
        self._under = self._card_at(place)
        self.viewport().update()
        if self._under < 0:
            return ""
        if self.places[self._under].sketch.contains(place):
            return tr("Click to select the one that is drawn.")
        return tr("Click to select them all; the pencil renames.")

    def click_at(self, place: QPointF, extend: bool) -> None:
        if (at := self._card_at(place)) < 0:
            return
        if self.places[at].pencil.contains(place) and self.cards[at].name is not None:
            self.edit(at)
        elif self.places[at].sketch.contains(place):
            self.sketch_picked.emit(at, extend)
        else:
            self.picked.emit(at, extend)

    def mouseDoubleClickEvent(self, event: Any) -> None:
        if (at := self._card_at(QPointF(event.pos()))) >= 0:
            self.edit(at)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._stop_editing()

    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # for the scroll area around it

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if event is not None and event.size().width() != event.oldSize().width():
            self.redraw()


def _bold(font: QFont) -> QFont:
    bold = QFont(font)
    bold.setBold(True)
    return bold


def _words(card: Card) -> str:
    return f"{card.size}\n{card.description}".strip()


def _paint_sketch(painter: QPainter, box: QRectF, card: Card, ink: Ink) -> None:
    """Of a pair, the second is drawn in grey."""
    painter.fillRect(box, ink.shade(0.05))
    if not card.paths:
        return
    low, high = (extreme(np.vstack(card.paths), axis=0) for extreme in (np.min, np.max))
    scale = np.array([1, -1]) * (box.width() - 14) / (max(high - low) or 1)
    few = len(card.paths) <= _MOST_ARROWS
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for at, path in enumerate(card.paths):
        colour = ink.shade(0.6) if at == 1 and len(card.paths) == 2 else QColor(card.colour)
        xy = (path - (low + high) / 2) * scale + (box.center().x(), box.center().y())
        painter.setPen(QPen(colour, 1.8 if few else 1))
        painter.drawPolyline(_polygon(xy))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        _paint_head(painter, xy, 7 if few else 3.5)
    painter.restore()


def _paint_head(painter: QPainter, xy: np.ndarray, size: float) -> None:
    """An arrowhead, or a dot for one that stays put."""
    away = np.flatnonzero(np.hypot(*(xy - xy[-1]).T) > size / 2)
    if not len(away):
        painter.drawEllipse(QPointF(*xy[-1]), size / 2.5, size / 2.5)
        return
    ahead = xy[-1] - xy[away[-1]]
    ahead *= size / np.hypot(*ahead)
    aside, back = ahead[::-1] * (0.5, -0.5), xy[-1] - 0.6 * ahead
    painter.drawPolygon(_polygon(np.array([back + ahead, back + aside, back - aside])))


def _polygon(xy: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in xy.tolist()])
