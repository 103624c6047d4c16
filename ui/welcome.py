"""What the panel offers while it has no result."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QSize, Qt, QTimer
from qgis.PyQt.QtWidgets import QLabel, QPushButton, QVBoxLayout, QWidget

from ..core.language import tr
from ..processing.resources import icon
from ..processing.samples import load_samples
from .launch import algorithm, open_dialog
from .model.source import point_layers
from .widgets import Choices, Text, row, theme_icon

_QUESTIONS = {
    "sesicluster": tr("Which encounters are alike?"),
    "findpattern": tr("Who overtakes, meets or follows?"),
    "qtclabel": tr("Who approaches, and who leaves?"),
    "hypersesi": tr("Which phases does a group have?"),
    "cdtw": tr("Which journeys are alike?"),
    "fuzzysimilarity": tr("By which rules are they alike?"),
}


class Welcome(QWidget):
    def __init__(self, iface: Any, project: QgsProject) -> None:
        super().__init__()
        self._iface, self._project = iface, project
        logo = QLabel()
        logo.setPixmap(icon("movesig").pixmap(48, 48))
        logo.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.points = Choices(tr("A layer with one point per fix, an object id and a time"))
        self.samples = QPushButton(theme_icon("mActionAddLayer"), tr("Load samples"))
        self.samples.setToolTip(tr("Ships in New York harbour, and tropical cyclones"))
        self.samples.clicked.connect(self._load_samples)
        self.points.activated.connect(self._go_to_points)
        self.questions = {name: self._question(name) for name in _QUESTIONS}

        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 14, 14, 14)
        layout.addStretch(1)
        layout.addWidget(logo)
        layout.addWidget(Text(tr("See how things move relative to each other."), centred=True))
        for title, parts in (
            (tr("1. Choose points with an id and a time"), [row(self.points, self.samples)]),
            (tr("2. Ask a question, and press Run"), self.questions.values()),
        ):
            layout.addSpacing(14)
            layout.addWidget(Text(title, bold=True))
            for part in parts:
                layout.addWidget(part)
        layout.addSpacing(14)
        layout.addWidget(Text(tr("The result appears here, as does any earlier one that you add.")))
        layout.addStretch(3)

    @property
    def layer(self) -> QgsVectorLayer | None:
        return self._project.mapLayer(self.points.currentData() or "")

    def refresh(self) -> None:
        """Offers the project's point layers, the active one first of all."""
        layers, active = point_layers(self._project), self._iface.activeLayer()
        entries = [(layer.name(), layer.id()) for layer in layers]
        self.points.fill(
            entries or [(tr("No point layer"), "")], active.id() if active in layers else None
        )
        self.points.setEnabled(bool(layers))

    def _question(self, name: str) -> QPushButton:
        button = QPushButton(icon(name), " " + _QUESTIONS[name])
        button.setIconSize(QSize(22, 22))
        button.setStyleSheet("text-align: left; padding: 5px 8px")
        button.setToolTip(
            f"<b>{algorithm(name).displayName()}</b><br>{algorithm(name).shortDescription()}"
        )
        button.clicked.connect(lambda: open_dialog(self._iface, name, self.layer))
        return button

    def _load_samples(self) -> None:
        first = load_samples(self._project)[0]
        self._iface.setActiveLayer(first)
        self.refresh()
        # After QGIS has zoomed to the project's first layer.
        QTimer.singleShot(100, self._iface.zoomToActiveLayer)

    def _go_to_points(self) -> None:
        self._iface.setActiveLayer(self.layer)
        self._iface.zoomToActiveLayer()
