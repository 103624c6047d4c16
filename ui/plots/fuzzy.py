"""A fuzzy model: each step's control surface between its partitions, and the Pareto front."""

from __future__ import annotations

from html import escape

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QFontMetricsF, QPainter

from ...core.fuzzy.explaining import Partition, Stage
from ...core.fuzzy.model import Model
from ...core.language import tr
from ...processing import palette
from .plot import Plot, faded, pg
from .scale import Scale

_SURFACE_STEPS = 161
_SETS_LINES = 3
_LONGEST_TITLE = 32


class StagePlot(Plot):
    """x is the step's own variable and y the similarity so far or, without one, the result."""

    def __init__(self) -> None:
        super().__init__(tr("Control surface"))
        self.setMinimumHeight(220)
        self._stage: Stage | None = None
        self._scale = Scale(tr("similarity"), 1)
        self.top, self.side = self.add_chart(0, 0), self.add_chart(1, 1)
        self.surface = self.add_chart(1, 0)
        for chart in self.top, self.side, self.surface:
            chart.setMouseEnabled(False, False)
            chart.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
        self.top.setYRange(-0.08, 1.05, padding=0)
        self.side.setXRange(-0.08, 1.05, padding=0)
        for margin, along, across in (self.top, "left", "bottom"), (self.side, "bottom", "left"):
            margin.hideAxis(across)
            margin.getAxis(along).setTicks([[]])
        for side in "left", "bottom":
            self.surface.getAxis(side).setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
            self.surface.getAxis(side).setStyle(hideOverlappingLabels=False)

    def show_stage(self, stage: Stage) -> None:
        self._stage = stage
        self.redraw()

    def redraw(self) -> None:
        super().redraw()
        ink, stage = self.ink, self._stage
        line = QFontMetricsF(ink.font).height()
        self.ci.setContentsMargins(4, 6, 8, 2 * line + 4)
        self.ci.layout.setRowFixedHeight(0, _SETS_LINES * line)
        self.ci.layout.setColumnFixedWidth(1, _SETS_LINES * line)
        for chart in self.top, self.surface:
            chart.getAxis("left").setWidth(3.3 * line)
        for chart in self.side, self.surface:
            chart.getAxis("bottom").setHeight(2.7 * line)
        self.top.getAxis("left").setPen(None)
        self.side.getAxis("bottom").setPen(None)
        for chart in self.top, self.side, self.surface:
            chart.clear()
        if stage is None:
            return
        self.surface.setLabel("bottom", _title(stage.own.name))
        self.surface.setLabel("left", _title(stage.so_far.name if stage.so_far else tr("result")))
        self._draw_sets(self.top, stage.own, 1)
        values, outputs = stage.surface(_SURFACE_STEPS)
        if stage.so_far is None:
            self.surface.plot(values, outputs[0], pen=ink.pen(ink.accent, width=2), antialias=True)
            return
        self._draw_sets(self.side, stage.so_far, -1)
        colours = pg.ColorMap(None, palette.RAMP).getLookupTable()
        image = pg.ImageItem(outputs, axisOrder="row-major", levels=(0, 1), lut=colours)
        image.setRect(QRectF(0, 0, 1, 1))
        self.surface.addItem(image)
        for peaks, angle in (stage.own.peaks, 90), (stage.so_far.peaks, 0):
            for peak in peaks[1:-1].tolist():
                self.surface.addItem(pg.InfiniteLine(peak, angle, ink.pen(faded("white", 0.35))))

    def _draw_sets(self, chart: pg.PlotItem, partition: Partition, way: int) -> None:
        """Dotted before tuning. `way` is -1 for sets that lie on their side."""
        ink, untuned = self.ink, partition.untuned
        dotted = ink.pen(ink.shade(0.45), style=Qt.PenStyle.DotLine)
        for sets, pen in (untuned, dotted), (partition, ink.pen(ink.accent, width=1.5)):
            for at, memberships in enumerate(np.eye(len(sets.peaks))):
                near = slice(max(at - 1, 0), at + 2)
                points = sets.peaks[near], memberships[near]
                chart.plot(*points[::way], pen=pen, antialias=True)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if self._stage is not None and self._stage.so_far is not None:
            area = self.surface.getViewBox().sceneBoundingRect()
            area.moveTop(self.surface.sceneBoundingRect().bottom() + 2)
            painter.save()
            painter.setFont(self.ink.font)
            self._scale.paint(painter, area, self.ink)
            painter.restore()

    def point_at(self, place: QPointF | None) -> str:
        box, stage = self.surface.getViewBox(), self._stage
        if place is None or stage is None or not box.sceneBoundingRect().contains(place):
            return ""
        point = box.mapSceneToView(place)
        so_far, own = np.clip([[point.y()], [point.x()]], 0, 1)
        strengths = stage.strengths(so_far, own)[..., 0]
        row, column = np.unravel_index(strengths.argmax(), strengths.shape)
        return tr(
            "Similarity {value:.2f}, mostly because {condition}.",
            value=stage.subsystem.infer(so_far, own)[0],
            condition=stage.condition(int(row), int(column)),
        )


class FrontPlot(Plot):
    def __init__(self) -> None:
        super().__init__(tr("Pareto front"))
        self.setMinimumHeight(160)
        self._model: Model | None = None
        self.chart = self.add_chart(0)
        self.chart.setLabel("bottom", tr("Rules"))
        self.chart.setLabel("left", tr("RMSE"))
        self._legend = self.chart.addLegend(offset=(-4, 4))

    def show_model(self, model: Model) -> None:
        self._model = model
        self.redraw()
        self.show_all()

    def show_all(self) -> None:
        self.chart.enableAutoRange()

    def redraw(self) -> None:
        super().redraw()
        ink = self.ink
        self.chart.clear()
        self._legend.setLabelTextColor(ink.text)
        self._legend.setLabelTextSize(f"{ink.font.pointSizeF():.0f}pt")
        if self._model is None:
            return
        front = sorted(self._model.front, key=lambda candidate: candidate.rules)
        rules = [candidate.rules for candidate in front]
        for name, colour, errors in (
            (tr("training"), ink.shade(0.5), [each.training_rmse for each in front]),
            (tr("validation"), ink.accent, [each.validation_rmse for each in front]),
        ):
            dots = {"symbol": "o", "symbolSize": 5, "symbolPen": None, "symbolBrush": colour}
            self.chart.plot(rules, errors, pen=ink.pen(colour), name=name, antialias=True, **dots)
        chosen, ring = self._model.candidate, ink.pen(palette.ROLES[0], width=2)
        look = {"size": 13, "pen": ring, "brush": None, "antialias": True, "name": tr("chosen")}
        self.chart.addItem(pg.ScatterPlotItem([chosen.rules], [chosen.validation_rmse], **look))

    def point_at(self, place: QPointF | None) -> str:
        box = self.chart.getViewBox()
        if place is None or self._model is None or not box.sceneBoundingRect().contains(place):
            return ""
        x = box.mapSceneToView(place).x()
        nearest = min(self._model.front, key=lambda candidate: abs(candidate.rules - x))
        return tr(
            "{rules} rules. RMSE: training {training:.3f}, validation {validation:.3f}.",
            rules=nearest.rules,
            training=nearest.training_rmse,
            validation=nearest.validation_rmse,
        )


def _title(name: str) -> str:
    """pyqtgraph reads axis titles as HTML."""
    return escape(name if len(name) <= _LONGEST_TITLE else name[: _LONGEST_TITLE - 1] + "…")
