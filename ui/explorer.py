"""The views that suit a result, in tabs."""

from __future__ import annotations

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtWidgets import QSplitter, QTabBar, QVBoxLayout, QWidget

from ..core.language import tr
from .canvas.marks import Marks
from .model.cutting import Cutting
from .model.panel_model import PanelModel
from .model.result import Result
from .model.summaries import Summaries
from .player import Player
from .views.alike import AlikeView, has_alike
from .views.association import AssociationView
from .views.clusters import ClustersView
from .views.cut_controls import CutControls
from .views.fuzzy import FuzzyView
from .views.groups import GroupsView
from .views.neighbours import NeighboursView
from .views.search import SearchView
from .views.signature import SignatureView
from .views.source_choice import SourceChoice
from .views.table import TableView
from .views.teach import TeachView
from .views.timeline import TimelineView
from .views.tree import TreeView
from .views.view import View
from .widgets import row, tool_button

_TABS = {
    "clusters": (tr("Clusters"), ()),
    "groups": (tr("Groups"), ()),
    "association": (tr("Matrix"), ()),
    "table": (tr("Table"), ("timeline", "search")),
    "dendrogram": (tr("Tree"), ("signature",)),
    "timeline": (tr("Timeline"), ()),
    "neighbours": (tr("Alike"), ("search",)),
    "alike": (tr("Alike"), ()),
    "teach": (tr("Teach"), ()),
    "fuzzy": (tr("Model"), ()),
}
"""By the name of its first view, a tab's title and the views under that, if the result has them."""
_IMPLIED = {"clusters": "dendrogram", "groups": "table", "association": "table"}
_SIDE_BY_SIDE_RATIO = 1.3
_SIDE_BY_SIDE_PIXELS = 660


class Explorer(QWidget):
    def __init__(
        self, model: PanelModel, summaries: Summaries, cutting: Cutting, canvas: QgsMapCanvas
    ) -> None:
        super().__init__()
        self._model = model
        marks, stretch = self.marks, self._stretch = Marks(canvas), Marks(canvas)
        self.clusters = ClustersView(model, summaries, cutting)
        self.groups, self.association = GroupsView(model), AssociationView(model)
        self.table, self.dendrogram = TableView(model), TreeView(model)
        self.signature, self.timeline = SignatureView(model), TimelineView(model, marks)
        self.neighbours, self.alike = NeighboursView(model, marks), AlikeView(model, marks)
        self.teach, self.fuzzy = TeachView(model, marks), FuzzyView(model)
        self.search = SearchView(model, stretch)
        names = "table", "dendrogram", "signature", *_TABS, "search"
        self.views: dict[str, View] = {name: getattr(self, name) for name in names}
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        for view in self.views.values():
            self.splitter.addWidget(view)
            view.hide()
        self.tabs = QTabBar()
        self.tabs.setDocumentMode(True)
        self.tabs.setAutoHide(True)
        self.tabs.setExpanding(False)
        self.cut, self.sources = CutControls(model, cutting), SourceChoice(model)
        self.player = Player(model, canvas)
        tip = tr("Find the others that are most like the selected one")
        self.find = tool_button("search", tip, self._find, tr("Find like this"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for part in (
            self.sources,
            self.tabs,
            self.cut,
            self.splitter,
            row(self.player, self.find, margin=2),
        ):
            layout.addWidget(part, part is self.splitter)

        self.tab = ""
        """The one that the user last chose, whether or not this result has it."""
        self.tree_share = 0.4
        self._names: set[str] = set()
        self.tabs.currentChanged.connect(lambda at: self.show_tab(self.tabs.tabData(at)))
        self.splitter.splitterMoved.connect(self._remember_share)
        self.teach.offered.connect(marks.zoom_to_lines)
        model.selection_changed.connect(self._enable)

    @property
    def overlays(self) -> tuple[Marks, ...]:
        return self.marks, self._stretch, self.player.marks

    def arrange(self) -> None:
        result = self._model.result
        names = self._names = _view_names(result) if result else {"fuzzy"}
        tabs = [name for name in _TABS if name in names]
        if "table" in names and "timeline" in tabs:
            tabs.remove("timeline")
        self.tabs.blockSignals(True)
        if tabs != self._tabs():
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name in tabs:
                self.tabs.setTabData(self.tabs.addTab(_TABS[name][0]), name)
        self.tabs.blockSignals(False)
        self.player.setVisible(result is not None and result.playable)
        self.show_tab(self.tab)

    def show_tab(self, name: str) -> None:
        self.tab, tabs = name, self._tabs()
        if not tabs:
            return
        name = name if name in tabs else tabs[0]
        if name != "timeline":
            self.player.stop()
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(tabs.index(name))
        self.tabs.blockSignals(False)
        wanted = [self.views[each] for each in (name, *_TABS[name][1]) if each in self._names]
        # Hiding comes first, since it clears the marks on the map.
        for view in sorted(self.views.values(), key=wanted.__contains__):
            view.setVisible(view in wanted)
        share = round(10_000 * (self.tree_share if name == "dendrogram" else 0.45))
        share = 100_000 if self.search in wanted else share
        self.splitter.setSizes(
            [share if v is wanted[0] else max(10_000 - share, 1) for v in self.views.values()]
        )
        self.cut.setVisible(name in ("clusters", "dendrogram"))
        findable = not self._names.isdisjoint({"alike", "search"})
        self.find.setVisible(findable and name != "alike" and self.search not in wanted)
        self._enable()

    def fit(self, size: QSize) -> None:
        """Side by side in a panel that is wide, as at the bottom of the window."""
        wide = size.width() > max(_SIDE_BY_SIDE_RATIO * size.height(), _SIDE_BY_SIDE_PIXELS)
        self.splitter.setOrientation(Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical)

    def _tabs(self) -> list[str]:
        return [self.tabs.tabData(at) for at in range(self.tabs.count())]

    def _remember_share(self) -> None:
        sizes = dict(zip(self.views, self.splitter.sizes()))
        if self.dendrogram.isVisible() and self.signature.isVisible():
            self.tree_share = sizes["dendrogram"] / (sizes["dendrogram"] + sizes["signature"])

    def _enable(self) -> None:
        self.find.setEnabled(len(self._model.selection) == 1)

    def _find(self) -> None:
        self.show_tab("alike" if "alike" in self._names else "neighbours")
        self.marks.zoom_to_lines()


def _view_names(result: Result) -> set[str]:
    """Those that its kind names, and those that follow from them."""
    names = set(result.kind.views)
    names |= {_IMPLIED[name] for name in names & _IMPLIED.keys()}
    if {"clusters", "neighbours"} <= names:
        names |= {"search", "teach"}
    if has_alike(result):
        names.add("alike")
    if not result.header.settings.get("fuzzy"):
        names.discard("fuzzy")
    return names
