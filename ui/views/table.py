"""A result's fields as a table that sorts by any of them."""

from __future__ import annotations

from collections import Counter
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
from ..widgets import Choices, Readout, column, row
from .view import View

_LEADING = "id", "id_k", "id_l", "min_dist", "kind", "gives_way", "t_closest"
"""The panel is narrow, so these come first."""
_SORTED_BY = "min_dist"
_FILTERED_BY = "kind", "reason", "meaning", "scene"
"""The first that the layer has."""
_PRINTED_LINES, _PRINTED_COLUMNS = 15, 5
_WIDEST_COLUMN = 100
_ROLES = Qt.ItemDataRole


class _Rows(QAbstractTableModel):
    """Its lines are the result's rows in another order."""

    def __init__(self) -> None:
        super().__init__()
        self.result: Result | None = None
        self.names: list[str] = []
        self.order = np.empty(0, np.int64)
        self.selected, self.kept = np.empty(0, bool), np.empty(0, bool)

    def show_result(self, result: Result) -> None:
        self.beginResetModel()
        filled = [name for name in result.titles if any(result.texts[name])]
        filled.sort(key=lambda name: name.startswith("t_"))  # times are wide
        self.names = list(dict.fromkeys([*(name for name in _LEADING if name in filled), *filled]))
        self.result, self.order = result, np.arange(len(result), dtype=np.int64)
        self.selected, self.kept = np.zeros(len(result), bool), np.ones(len(result), bool)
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
        name, at = self.names[index.column()], self.order[index.row()]
        if role == _ROLES.DisplayRole:
            return _readable(self.result.texts[name][at], name, name in self.result.numeric)
        if role == _ROLES.TextAlignmentRole:
            return RIGHT if name in self.result.numeric else LEFT
        if role == _ROLES.BackgroundRole and self.selected[at]:
            return faded(SELECTED, 0.4)
        return None

    def sort(self, at: int, order: Any = Qt.SortOrder.AscendingOrder) -> None:
        """Empty values come last either way."""
        rows = np.arange(len(self.kept), dtype=np.int64)
        if self.result is not None and 0 <= at < len(self.names):
            name, texts = self.names[at], self.result.texts[self.names[at]]
            keys = self.result.numbers(name) if name in self.result.numeric else texts.astype(str)
            ranks = np.unique(keys, return_inverse=True)[1]
            rows = np.lexsort(
                (ranks if order == Qt.SortOrder.AscendingOrder else -ranks, texts == "")
            )
        self.layoutAboutToBeChanged.emit()
        self.order = rows[self.kept[rows]]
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
        self.only = Choices(tr("Which rows to list"))
        self._anchor, self._filtered_by = 0, ""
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
        below = row(self.only, self.readout)
        below.layout().setStretch(0, 2)
        below.layout().setStretch(1, 3)
        self.lay_out(column(table, below))
        self.only.activated.connect(self._filter)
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
        counts = tr("Rows: {all:,} · selected: {some:,}", all=len(self.rows.order), some=len(lines))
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
                heading = min(header.sectionSizeHint(at), 0.9 * _WIDEST_COLUMN)
                width = wanted if name.startswith("t_") else min(wanted, _WIDEST_COLUMN)
                header.resizeSection(at, round(max(width, heading)))
        self._filtered_by = next((name for name in _FILTERED_BY if name in names), "")
        counts = Counter(result.texts.get(self._filtered_by, [])).most_common(100)
        self.only.fill([(tr("All"), None), *((f"{text} ({n:,})", text) for text, n in counts)])
        self.only.setVisible(len(counts) > 1)
        self._filter()

    def _filter(self) -> None:
        header, wanted = self.table.horizontalHeader(), self.only.currentData()
        if self.rows.result is not None:
            self.rows.beginResetModel()
            self.rows.kept[:] = (
                wanted is None or self.rows.result.texts[self._filtered_by] == wanted
            )
            self.rows.order = np.flatnonzero(self.rows.kept)
            self.rows.endResetModel()
            self.rows.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
            self.refresh()

    def first_lines(self) -> list[list[str]]:
        """The headings and the top of the table, as far as they fit beside a map."""
        rows, columns = self.rows, range(min(len(self.rows.names), _PRINTED_COLUMNS))
        lines = range(min(len(rows.order), _PRINTED_LINES))
        headings = [rows.headerData(at, Qt.Orientation.Horizontal) for at in columns]
        return [headings, *([rows.data(rows.index(line, at)) for at in columns] for line in lines)]

    def _pick(self, index: QModelIndex) -> None:
        keys, line = QApplication.keyboardModifiers(), index.row()
        if not keys & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = line
        rows = self.rows.order[min(self._anchor, line) : max(self._anchor, line) + 1]
        self.model.select(rows, bool(keys & Qt.KeyboardModifier.ControlModifier))
