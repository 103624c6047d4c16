"""The questions that the plugin answers, each of which opens its algorithm."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtCore import QSize, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog, QPushButton, QVBoxLayout, QWidget

from ..core.language import tr
from ..processing.resources import icon
from ..processing.samples import load_samples
from .launch import algorithm
from .model.source import track_layers
from .widgets import Choices, Text, row, theme_icon

_QUESTIONS = {
    tr("2. Check them"): {"inspecttracks": tr("What is in my file?")},
    tr("3. Ask how they move among each other"): {
        "findencounters": tr("Who came close, and how?"),
        "findgroups": tr("Who travels with whom?"),
        "association": tr("Who seeks whose company?"),
        "findpattern": tr("Who overtakes, meets or follows?"),
        "sesicluster": tr("Which encounters are alike?"),
        "hypersesi": tr("Which phases does a group have?"),
        "qtclabel": tr("Who approaches, and who leaves?"),
    },
    tr("Or compare whole journeys"): {
        "cdtw": tr("Which journeys are alike?"),
        "fuzzysimilarity": tr("By which rules are they alike?"),
    },
}


class Welcome(QWidget):
    asked = pyqtSignal(str)
    """The algorithm to open."""

    def __init__(self, iface: Any, project: QgsProject) -> None:
        super().__init__()
        self._iface, self._project = iface, project
        self.points = Choices(tr("Points or a table, with an object id and a time in each row"))
        self.open_file = QPushButton(theme_icon("mActionFileOpen"), tr("Open my file…"))
        self.samples = QPushButton(theme_icon("mActionAddLayer"), tr("Load samples"))
        self.samples.setToolTip(tr("Ships, cyclones, and simulated animals and walkers"))
        self.open_file.clicked.connect(self._open_file)
        self.samples.clicked.connect(self._load_samples)
        self.points.activated.connect(self._go_to_points)
        self.questions: dict[str, QPushButton] = {}

        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 10, 6)
        layout.setSpacing(3)
        layout.addWidget(Text(tr("1. Choose positions with an id and a time"), bold=True))
        layout.addWidget(row(self.open_file, self.samples))
        layout.addWidget(self.points)
        for title, questions in _QUESTIONS.items():
            layout.addSpacing(7)
            layout.addWidget(Text(title, bold=True))
            for name in filter(algorithm, questions):
                self.questions[name] = self._question(name, questions[name])
                layout.addWidget(self.questions[name])
        layout.addStretch(1)

    @property
    def layer(self) -> QgsVectorLayer | None:
        return self._project.mapLayer(self.points.currentData() or "")

    def refresh(self, preferred: QgsVectorLayer | None = None) -> None:
        """Offers the layers that can hold tracks, `preferred` or the active one first of all."""
        layers = track_layers(self._project)
        chosen = self._iface.activeLayer() if preferred is None else preferred
        entries = [(layer.name(), layer.id()) for layer in layers]
        self.points.fill(
            entries or [(tr("No layer yet"), "")], chosen.id() if chosen in layers else None
        )
        self.points.setEnabled(bool(layers))

    def _question(self, name: str, question: str) -> QPushButton:
        button = QPushButton(icon(name), " " + question)
        button.setIconSize(QSize(20, 20))
        button.setStyleSheet("text-align: left; padding: 3px 8px")
        button.setToolTip(
            f"<b>{algorithm(name).displayName()}</b><br>{algorithm(name).shortDescription()}"
        )
        button.clicked.connect(lambda: self.asked.emit(name))
        return button

    def _open_file(self) -> None:
        kinds = QgsProviderRegistry.instance().fileVectorFilters()
        if name := QFileDialog.getOpenFileName(self, tr("Open tracks"), "", kinds)[0]:
            self._iface.addVectorLayer(name, Path(name).stem, "ogr")
            self.refresh()

    def _load_samples(self) -> None:
        first = load_samples(self._project)[0]
        self._iface.setActiveLayer(first)
        self.refresh()
        # After QGIS has zoomed to the project's first layer.
        QTimer.singleShot(100, self._iface.zoomToActiveLayer)

    def _go_to_points(self) -> None:
        self._iface.setActiveLayer(self.layer)
        if self.layer is not None and self.layer.isSpatial():
            self._iface.zoomToActiveLayer()
