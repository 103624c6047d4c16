"""A result's fields as a table that sorts by any of them."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from qgis.PyQt.QtWidgets import QApplication, QTableView

from ...core.language import tr
from ..model.panel_model import PanelModel
from ..model.result import Result
from ..plots.plot import SELECTED, faded
from ..plots.scale import number
from ..plots.strips import LEFT, RIGHT
from ..widgets import Readout, column
from .view import View

_LEADING = "id", "id_k", "id_l", "min_dist", "kind", "gives_way", "t_closest"
"""The panel is narrow, so these come first."""
_SORTED_BY = "min_dist"
_WIDEST_COLUMN = 100
_ROLES = Qt.ItemDataRole


class _Rows(QAbstractTableModel):
    """Its lines are the result's rows in another order."""

    def __init__(self) -> None:
        super().__init__()
        self.result: Result | None = None
        self.names: list[str] = []
        self.order = np.empty(0, np.int64)
        self.selected = np.empty(0, bool)

    def show_result(self, result: Result) -> None:
        self.beginResetModel()
        filled = [name for name in result.titles if any(result.texts[name])]
        self.names = list(dict.fromkeys([*(name for name in _LEADING if name in filled), *filled]))
        self.result, self.order = result, np.arange(len(result), dtype=np.int64)
        self.selected = np.zeros(len(result), bool)
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.names)

    def headerData(self, section: int, orientation: Any, role: Any = _ROLES.DisplayRole) -> Any:
        named = orientation == Qt.Orientation.Horizontal and section < len(self.names)
        if self.result and named and role in (_ROLES.DisplayRole, _ROLES.ToolTipRole):
            return self.result.titles[self.names[section]]
        return None

    def data(self, index: QModelIndex, role: Any = _ROLES.DisplayRole) -> Any:
        if self.result is None:
            return None
        name, row = self.names[index.column()], self.order[index.row()]
        if role == _ROLES.DisplayRole:
            return _readable(self.result.texts[name][row], name, name in self.result.numeric)
        if role == _ROLES.TextAlignmentRole:
            return RIGHT if name in self.result.numeric else LEFT
        if role == _ROLES.BackgroundRole and self.selected[row]:
            return faded(SELECTED, 0.4)
        return None

    def sort(self, at: int, order: Any = Qt.SortOrder.AscendingOrder) -> None:
        """Empty values come last either way."""
        if self.result is None or not 0 <= at < len(self.names):
            return
        name, texts = self.names[at], self.result.texts[self.names[at]]
        keys = self.result.numbers(name) if name in self.result.numeric else texts.astype(str)
        ranks = np.unique(keys, return_inverse=True)[1]
        self.layoutAboutToBeChanged.emit()
        self.order = np.lexsort(
            (ranks if order == Qt.SortOrder.AscendingOrder else -ranks, texts == "")
        )
        self.layoutChanged.emit()


def _readable(text: str, name: str, numeric: bool) -> str:
    if name.startswith("t_"):
        return text.replace("T", " ").replace(".000", "").removesuffix(".0")
    measured = numeric and "." in text and not name.startswith(("id", "scene"))
    return number(float(text)) if measured else text


class _Table(QTableView):
    """The layer has the only selection, so the arrow keys click."""

    def keyPressEvent(self, event: Any) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self.clicked.emit(self.currentIndex())


class TableView(View):
    def __init__(self, model: PanelModel) -> None:
        super().__init__(model)
        self.rows, self.table, self.readout = _Rows(), _Table(), Readout(1)
        self._anchor = 0
        table = self.table
        table.setModel(self.rows)
        table.setSelectionMode(table.SelectionMode.NoSelection)
        table.setHorizontalScrollMode(table.ScrollMode.ScrollPerPixel)
        table.setWordWrap(False)
        table.setSortingEnabled(True)
        table.setStyleSheet(self.readout.styleSheet().partition(";")[0])
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.readout.height() + 3)
        table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        table.horizontalHeader().setDefaultAlignment(LEFT)
        self.lay_out(column(table, self.readout))
        table.clicked.connect(self._pick)
        model.selection_changed.connect(self.refresh)

    def present(self) -> None:
        model, result = self.model, self.model.result
        if result is None:
            return
        if result is not self.rows.result:
            self._fill(result)
        self.rows.selected[:] = False
        self.rows.selected[model.selection] = True
        self.table.viewport().update()
        lines = np.flatnonzero(self.rows.selected[self.rows.order])
        if len(lines) and self.table.currentIndex().row() not in lines:
            left = self.table.horizontalScrollBar().value()
            self.table.scrollTo(self.rows.index(int(lines[0]), 0))
            self.table.horizontalScrollBar().setValue(left)
        counts = tr("Rows: {all:,} · selected: {some:,}", all=len(result), some=len(lines))
        self.readout.rest(counts)

    def _fill(self, result: Result) -> None:
        names, header = self.rows.names, self.table.horizontalHeader()
        self.rows.show_result(result)
        if names != self.rows.names:
            names = self.rows.names
            first = names.index(_SORTED_BY) if _SORTED_BY in names else -1
            header.setSortIndicator(first, Qt.SortOrder.AscendingOrder)
            for at, name in enumerate(names):
                wanted = self.table.sizeHintForColumn(at) + 4
                heading = min(header.sectionSizeHint(at), 0.8 * _WIDEST_COLUMN)
                width = wanted if name.startswith("t_") else min(wanted, _WIDEST_COLUMN)
                header.resizeSection(at, round(max(width, heading)))
        self.rows.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())

    def _pick(self, index: QModelIndex) -> None:
        keys, line = QApplication.keyboardModifiers(), index.row()
        if not keys & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = line
        rows = self.rows.order[min(self._anchor, line) : max(self._anchor, line) + 1]
        self.model.select(rows, bool(keys & Qt.KeyboardModifier.ControlModifier))
