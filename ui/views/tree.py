"""The dendrogram, whose cut can be dragged."""

from __future__ import annotations

import numpy as np

from ...core.language import tr
from ...processing.results.clusters import StoredTree
from ..model.panel_model import PanelModel
from ..plots.dendrogram import DendrogramPlot
from ..widgets import Readout, column
from .view import View


class TreeView(View):
    def __init__(self, model: PanelModel) -> None:
        super().__init__(model)
        self._tree: StoredTree | None = None
        self.plot, self.readout = DendrogramPlot(), Readout(2)
        self.lay_out(column(self.plot, self.readout))

        self.plot.describe = self._describe
        self.plot.pointed.connect(self.readout.say)
        self.plot.picked.connect(self._pick)
        self.plot.cut_dragged.connect(model.try_cut)
        model.cut_changed.connect(self.refresh)
        model.selection_changed.connect(self._show_selection)

    def present(self) -> None:
        model, result = self.model, self.model.result
        tree = result.tree if result else None
        if result is None or tree is None:
            self._tree = None
            self.explain(result.problems.get("tree", "") if result else "")
            return
        self.explain("")
        before, self._tree = self._tree, tree
        if before is None or not np.array_equal(before.joins, tree.joins, equal_nan=True):
            self.plot.show_tree(tree.joins, self._leaf_name)
        trial = model.trial_cut
        self.plot.show_clusters(model.labels[tree.owner], tree.height if trial is None else trial)
        self._show_selection()

    def _current(self) -> StoredTree | None:
        result = self.model.result
        return self._tree if result is not None and result.tree is self._tree else None

    def _show_selection(self) -> None:
        if (tree := self._current()) is None or not self.isVisible():
            return
        selected = np.zeros(len(tree.owner), bool)
        selected[tree.leaf[self.model.selection]] = True
        self.plot.show_selection(selected)
        self.readout.rest(self._summary(tree))

    def _summary(self, tree: StoredTree) -> str:
        labels, selected = self.model.labels, len(self.model.selection)
        counts = tr(
            "Features: {all:,} · outliers: {outliers:,} · selected: {selected:,}",
            all=len(labels),
            outliers=np.count_nonzero(labels == 0),
            selected=selected,
        )
        if unknown := np.count_nonzero(np.isnan(tree.joins)):
            more = tr("Dotted joins ({count:,}) are unknown: features are gone.", count=unknown)
        elif self.model.trial_cut is not None:
            more = tr("The cut at {height:.3g} is not kept yet.", height=self.model.trial_cut)
        elif not tree.sampled.all():
            more = tr("The tree holds a sample; the rest follow a leaf.")
        else:
            more = tr("Click a branch, or drag the dashed line.")
        return f"{counts}\n{more}"

    def _leaf_name(self, leaf: int) -> str:
        tree, result = self._current(), self.model.result
        return result.tag(tree.owner[leaf]) if tree and result else ""

    def _describe(self, leaves: np.ndarray) -> str:
        if (tree := self._current()) is None:
            return ""
        rows = np.flatnonzero(leaves[tree.leaf])
        clusters = np.unique(self.model.labels[rows]).tolist()
        if len(clusters) > 1:
            where = tr("Across clusters")
        else:
            where = tr("Cluster {number}", number=clusters[0]) if clusters[0] else tr("Outliers")
        if len(rows) == 1:
            return f"{self.model.name(rows[0])}\n{where}"
        first, last = np.flatnonzero(leaves)[[0, -1]]
        height = tree.joins[first:last].max(initial=0)
        what = tr("{count:,} features", count=len(rows))
        if not np.isnan(height):
            what = tr("{what}, joined at distance {height:.3g}", what=what, height=height)
        return f"{what}\n{where}"

    def _pick(self, leaves: np.ndarray, extend: bool) -> None:
        if tree := self._current():
            self.model.select(np.flatnonzero(leaves[tree.leaf]), extend)
