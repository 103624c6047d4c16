"""Small widgets. Their text is always plain, since much of it is the user's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)


def theme_icon(name: str) -> QIcon:
    return QgsApplication.getThemeIcon(f"/{name}.svg")


class Text(QLabel):
    """Wraps, and never widens the panel."""

    def __init__(self, text: str = "", bold: bool = False, centred: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        if bold:
            self.setStyleSheet("font-weight: bold")
        if centred:
            self.setAlignment(Qt.AlignmentFlag.AlignCenter)


class Readout(Text):
    """Says what is under the pointer, and something else meanwhile. Its height stays put."""

    def __init__(self, lines: int) -> None:
        super().__init__()
        self._resting = ""
        self.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        points = max(round(self.font().pointSizeF() * 0.9), 7)
        self.setStyleSheet(f"font-size: {points}pt; padding: 0 2px; margin: 0; border: none")
        self.set_lines(lines)

    def set_lines(self, lines: int) -> None:
        self.ensurePolished()
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 3)

    def rest(self, text: str) -> None:
        self._resting = text
        self.setText(text)

    def say(self, text: str) -> None:
        self.setText(text or self._resting)


class Choices(QComboBox):
    """Shrinks with the panel, however long its entries. Listen to `activated`."""

    def __init__(self, purpose: str) -> None:
        super().__init__()
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def fill(self, entries: Iterable[tuple[Any, ...]], current: Any = None) -> None:
        """Entries are (text, data) or (icon, text, data). The choice is kept where it can be."""
        current = self.currentData() if current is None else current
        self.clear()
        for entry in entries:
            self.addItem(*entry)
        self.setCurrentIndex(max(self.findData(current), 0))


def tool_button(icon: str, tip: str, slot: Callable[[], object], text: str = "") -> QToolButton:
    button = QToolButton()
    button.setIcon(theme_icon(icon))
    button.setToolTip(tip)
    button.setText(text or tip)
    button.setAutoRaise(True)
    if text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.clicked.connect(lambda: slot())
    return button


def row(*parts: QWidget | None, margin: int = 0) -> QWidget:
    """None is a stretch."""
    return _box(QHBoxLayout(), parts, margin)


def column(*parts: QWidget | None, margin: int = 0) -> QWidget:
    return _box(QVBoxLayout(), parts, margin)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidgetResizable(True)
    area.setWidget(content)
    return area


def _box(layout: Any, parts: Iterable[QWidget | None], margin: int) -> QWidget:
    box = QWidget()
    box.setLayout(layout)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(part)
    return box
