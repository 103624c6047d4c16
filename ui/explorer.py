"""The views that suit a result: its dendrogram, and tabs for the details."""

from __future__ import annotations

from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtWidgets import QSplitter, QTabWidget

from .canvas.marks import Marks
from .model.cutting import Cutting
from .model.panel_model import PanelModel
from .views.fuzzy import FuzzyView
from .views.neighbours import NeighboursView
from .views.signature import SignatureView
from .views.timeline import TimelineView
from .views.tree import TreeView
from .views.view import View

_DETAILS = "signature", "timeline", "neighbours", "fuzzy"
_SIDE_BY_SIDE_RATIO = 1.3
_SIDE_BY_SIDE_PIXELS = 660


class Explorer(QSplitter):
    def __init__(self, model: PanelModel, cutting: Cutting, marks: Marks) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._model = model
        self.tree = TreeView(model, cutting)
        self.signature = SignatureView(model)
        self.timeline = TimelineView(model, marks)
        self.neighbours = NeighboursView(model, marks)
        self.fuzzy = FuzzyView(model)
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self.tabs.setTabBarAutoHide(True)
        self._details: list[View] = [self.signature, self.timeline, self.neighbours, self.fuzzy]
        for view in self._details:
            view.setParent(self.tabs)
            view.hide()
        self.addWidget(self.tree)
        self.addWidget(self.tabs)
        self.setChildrenCollapsible(True)
        self._wanted: View = self.signature
        self.tabs.tabBarClicked.connect(self._remember_tab)

    @property
    def tab(self) -> int:
        """The view that the user last chose, whether or not this result has it."""
        return self._details.index(self._wanted)

    def show_tab(self, number: int) -> None:
        self._wanted = self._details[number % len(self._details)]
        if self.tabs.indexOf(self._wanted) >= 0:
            self.tabs.setCurrentWidget(self._wanted)

    @property
    def tree_share(self) -> float | None:
        tree, tabs = self.sizes()
        return tree / (tree + tabs) if self.tree.isVisible() and tree + tabs else None

    def divide(self, tree_share: float) -> None:
        tree = round(10_000 * tree_share) if 0 <= tree_share <= 1 else 5_000
        self.setSizes([tree, 10_000 - tree])

    def arrange(self) -> None:
        result = self._model.result
        names = set(result.views if result else ["fuzzy"])
        if result and not result.header.settings.get("fuzzy"):
            names.discard("fuzzy")
        views = [view for name, view in zip(_DETAILS, self._details) if name in names]
        self.tree.setVisible("clusters" in names)
        if views != [self.tabs.widget(at) for at in range(self.tabs.count())]:
            self.tabs.clear()
            for view in views:
                self.tabs.addTab(view, view.title)
            self.show_tab(self.tab)

    def _remember_tab(self, at: int) -> None:
        self._wanted = self.tabs.widget(at) or self._wanted

    def fit(self, size: QSize) -> None:
        """Side by side in a panel that is wide, as at the bottom of the window."""
        wide = size.width() > max(_SIDE_BY_SIDE_RATIO * size.height(), _SIDE_BY_SIDE_PIXELS)
        self.setOrientation(Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical)
