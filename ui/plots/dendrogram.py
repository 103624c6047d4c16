"""A tree with a cut line to drag, over a band of its clusters."""

from __future__ import annotations

from typing import Callable

import numpy as np
from qgis.PyQt.QtCore import QPointF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QFontMetricsF

from ...core import ragged
from ...core.clustering.dendrogram import forks
from ...core.language import tr
from ...processing import palette
from .plot import Plot, faded, pg
from .strips import NO_RUNS, Runs, Strip

_ABOVE_CUT, _UNKNOWN = -1, -2
_GRAB_PIXELS = 4


class DendrogramPlot(Plot):
    """Leaves are numbered from the left. Joins that are NaN are drawn as unknown."""

    picked = pyqtSignal(object, bool)
    """Whether each leaf was picked, and whether to extend the selection."""
    cut_dragged = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__(tr("Dendrogram"))
        self.chart = self.add_chart(0)
        self.chart.hideAxis("bottom")
        self.box = self.chart.getViewBox()
        self.box.setMouseEnabled(x=True, y=False)
        self.box.disableAutoRange()
        self._glow, self._hover = Strip(self.box), Strip(self.box)
        for backdrop in self._glow, self._hover:
            backdrop.setParentItem(self.box)
            backdrop.setZValue(-1000)
        self.band, self.names = Strip(self.box), Strip(self.box)
        self.ci.addItem(self.band, 1, 0)
        self.ci.addItem(self.names, 2, 0)
        self._curves: dict[int, pg.PlotCurveItem] = {}
        self.cut_line = pg.InfiniteLine(angle=0, movable=True)
        self.cut_line.addMarker("<|>", 0.97, 8)
        self.cut_line.setCursor(Qt.CursorShape.SizeVerCursor)
        self.cut_line.setZValue(10)
        self.cut_line.sigDragged.connect(self._on_drag)
        self.box.addItem(self.cut_line)
        self.describe: Callable[[np.ndarray], str] = lambda leaves: ""
        """Words for the leaves under the pointer, which are true in the array."""
        self.show_tree(np.empty(0), str)
        self.box.sigXRangeChanged.connect(self._draw_branches)
        self.box.sigResized.connect(self._draw_branches)

    def show_tree(self, joins: np.ndarray, name: Callable[[int], str]) -> None:
        self._joins, self._name = joins, name
        self._labels = np.zeros(len(joins) + 1, np.int64)
        self._selected = np.zeros(len(joins) + 1, bool)
        unknown = np.isnan(joins)
        highest = float(joins[~unknown].max(initial=0)) or 1
        self._top = highest * (1.12 if unknown.any() else 1)
        heights = np.where(unknown, self._top, joins)
        self._forks = forks(heights + _centring(heights) * highest * 1e-9)
        self.cut_line.setBounds((0, highest * 1.04))
        self.box.setLimits(xMin=-0.5, xMax=len(joins) + 0.5, minXRange=min(3, len(joins) + 1))
        self.show_all()

    def show_clusters(self, labels: np.ndarray, height: float) -> None:
        """The cluster of each leaf, and where the tree is cut."""
        self._labels = labels
        self.cut_line.setValue(height)
        self.redraw()

    def show_selection(self, selected: np.ndarray) -> None:
        self._selected, ink = selected, self.ink
        offsets = ragged.run_offsets(selected)
        chosen = selected[offsets[:-1]]
        start, end = offsets[:-1][chosen] - 0.5, offsets[1:][chosen] - 0.5
        glow = ink.glow
        self._hover.show_runs(NO_RUNS, ink)
        self._glow.show_runs(Runs(start, end, lambda run: glow), ink)
        self._draw_names()

    def show_all(self) -> None:
        x, y = (-0.5, len(self._joins) + 0.5), (-0.015 * self._top, 1.08 * self._top)
        self.box.setRange(xRange=x, yRange=y, padding=0)

    def redraw(self) -> None:
        super().redraw()
        ink = self.ink
        for strip in self.band, self.names:
            strip.setFixedHeight(QFontMetricsF(ink.font).height() + 2)
        self.cut_line.setPen(ink.pen(ink.shade(0.8), style=Qt.PenStyle.DashLine))
        self.cut_line.setHoverPen(ink.pen(ink.accent, width=2))
        offsets = ragged.run_offsets(self._labels)
        cluster = self._labels[offsets[:-1]].tolist()
        clusters = Runs(
            offsets[:-1] - 0.5,
            offsets[1:] - 0.5,
            lambda run: QColor(palette.cluster_colour(cluster[run])),
            lambda run: str(cluster[run] or ""),
        )
        self.band.show_runs(clusters, ink)
        self.show_selection(self._selected)
        self._draw_branches()

    def _draw_names(self) -> None:
        ink, selected = self.ink, self._selected
        low, high = self.box.viewRange()[0]
        roomy = self.box.width() > 12 * (high - low)
        leaves = np.arange(len(selected)) if roomy else np.flatnonzero(selected)
        names = Runs(
            leaves - 0.5,
            leaves + 0.5,
            lambda run: ink.selection if selected[leaves[run]] else None,
            lambda run: self._name(leaves[run]),
        )
        self.names.show_runs(names, ink)

    def _draw_branches(self) -> None:
        """A branch narrower than a pixel is one line to the ground, for speed."""
        lines, (low, high) = self._forks, self.box.viewRange()[0]
        for backdrop in self._glow, self._hover:
            backdrop.setGeometry(self.box.rect())
        self._draw_names()
        pixel = (high - low) / max(self.box.width(), 1)
        wide = (lines.last - lines.first >= pixel) & (lines.last >= low) & (lines.first <= high)
        join = np.flatnonzero(wide)
        first, last, x, y = (values[join] for values in lines)
        cut, heights = self.cut_line.value(), self._joins[join]
        kind = np.where(heights <= cut, self._labels[join], _ABOVE_CUT)
        kind[np.isnan(heights)] = _UNKNOWN
        stems = (kind < 0)[:, None] & (y[:, [0, 3]] <= cut + 1e-8 * self._top)
        y[join - first < pixel, 0] = 0
        y[last - join - 1 < pixel, 3] = 0
        # Each fork is three lines. One that crosses the cut has its cluster's colour below it.
        x, y = (values[:, [0, 1, 1, 2, 3, 2]].reshape(-1, 3, 2) for values in (x, y))
        stem_x, stem_y = x[:, ::2][stems], y[:, ::2][stems]
        stem_y[:, 1] = cut
        y[:, ::2, 0][stems] = cut
        clusters = self._labels[np.column_stack([join, join + 1])][stems]
        self._draw_lines(
            np.vstack([x.reshape(-1, 2), stem_x]),
            np.vstack([y.reshape(-1, 2), stem_y]),
            np.append(np.repeat(kind, 3), clusters),
            bold=pixel < 1 / 6,
        )

    def _draw_lines(self, x: np.ndarray, y: np.ndarray, kind: np.ndarray, bold: bool) -> None:
        ink, (low, high) = self.ink, self.box.viewRange()[0]
        inside = (x.max(axis=1) >= low) & (x.min(axis=1) <= high)  # SVG would not clip them
        x, y, kind = x[inside].clip(low, high), y[inside], kind[inside]
        for number in {*self._curves, *np.unique(kind).tolist()}:
            if number not in self._curves:
                self._curves[number] = pg.PlotCurveItem()
                self.box.addItem(self._curves[number])
            pen = ink.pen(
                palette.cluster_colour(number) if number >= 0 else ink.shade(0.6),
                width=2 if bold and number >= 0 else 1,
                style=Qt.PenStyle.DotLine if number == _UNKNOWN else Qt.PenStyle.SolidLine,
            )
            ends = x[kind == number].ravel(), y[kind == number].ravel()
            self._curves[number].setData(*ends, pen=pen, connect="pairs", antialias=False)

    def leaves_at(self, place: QPointF) -> np.ndarray | None:
        """In the tree a branch, on the band a cluster, and below it one leaf."""
        area = self.box.sceneBoundingRect()
        if not area.left() <= place.x() <= area.right():
            return None
        point = self.box.mapSceneToView(place - QPointF(0, _GRAB_PIXELS))
        leaf = int(np.clip(round(point.x()), 0, len(self._joins)))
        if place.y() >= self.names.sceneBoundingRect().top():
            return np.arange(len(self._labels)) == leaf
        if place.y() >= self.band.sceneBoundingRect().top():
            return self._labels == self._labels[leaf]
        branch = np.cumsum(np.append(False, ~(self._joins <= point.y())))
        return branch == branch[leaf]

    def point_at(self, place: QPointF | None) -> str:
        leaves = None if place is None else self.leaves_at(place)
        if leaves is None:
            self._hover.show_runs(NO_RUNS, self.ink)
            return ""
        edges = np.flatnonzero(np.diff(leaves, prepend=False, append=False)) - 0.5
        tint = faded(self.ink.text, 0.09)
        self._hover.show_runs(Runs(edges[::2], edges[1::2], lambda run: tint), self.ink)
        return self.describe(leaves)

    def click_at(self, place: QPointF, extend: bool) -> None:
        leaves = self.leaves_at(place)
        if leaves is not None:
            self.picked.emit(leaves, extend)

    def _on_drag(self) -> None:
        self.cut_dragged.emit(float(self.cut_line.value()))


def _centring(heights: np.ndarray) -> np.ndarray:
    """Up to 1 in the middle of each run of equal joins, so that its stem rises from there."""
    if not len(heights):
        return heights
    offsets = ragged.run_offsets(heights)
    middle = ((offsets[:-1] + offsets[1:] - 1) / 2)[ragged.owners(offsets)]
    return 1 - abs(np.arange(len(heights)) - middle) / len(heights)
