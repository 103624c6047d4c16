"""Searches for what is like the selected trajectory, or like a stretch of it."""

from __future__ import annotations

from functools import partial
from typing import Any

from qgis.core import QgsExpression, QgsGeometry, QgsProject, QgsVectorLayer
from qgis.gui import QgsRangeSlider
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QPushButton

from ...core.errors import InputError
from ...core.language import tr
from ..canvas.marks import VEIL, Line, Marks
from ..model.panel_model import PanelModel
from ..model.query_layer import add_query_layer
from ..model.rerun import Rerun, parameters_of
from ..plots.plot import SELECTED
from ..widgets import Readout, column, row, theme_icon
from .view import View

_STEPS = 100


class SearchView(View):
    """It lies under the view in which a trajectory is selected."""

    def __init__(self, model: PanelModel, marks: Marks) -> None:
        super().__init__(model)
        self._marks = marks
        self._rerun: Rerun | None = None
        self.stretch, self.readout = QgsRangeSlider(Qt.Orientation.Horizontal), Readout(2)
        self.stretch.setRangeLimits(0, _STEPS)
        self.stretch.setRange(0, _STEPS)
        self.stretch.setToolTip(tr("Drag the ends to search for a stretch only"))
        self.button = QPushButton(theme_icon("search"), tr("Find like this"))
        controls = row(self.stretch, self.button)
        controls.layout().setStretch(0, 1)
        self.lay_out(column(controls, self.readout))
        self.setFixedHeight(self.button.sizeHint().height() + self.readout.height() + 12)
        self.stretch.rangeChanged.connect(self.refresh)
        self.button.clicked.connect(self.search)
        model.selection_changed.connect(self._start_over)
        model.movement.changed.connect(self.refresh)

    @property
    def running(self) -> bool:
        return self._rerun is not None and self._rerun.running

    @property
    def _whole(self) -> bool:
        return (self.stretch.lowerValue(), self.stretch.upperValue()) == (0, _STEPS)

    def present(self) -> None:
        model, result = self.model, self.model.result
        self._marks.clear()
        self.explain("")
        one = result is not None and len(model.selection) == 1
        self.stretch.setEnabled(one)
        self.button.setEnabled(one and not self.running)
        if self.running:
            self.readout.rest(tr("Searching…"))
        elif result is None or not one:
            self.readout.rest(tr("Select one to find others like it, or like a stretch of it."))
        elif self._whole:
            self.readout.rest(
                tr(
                    "All of {name}. Drag the slider's ends for a stretch.",
                    name=result.tag(model.selection[0]),
                )
            )
        else:
            start, end = map(model.time_text, period_us := self._period_us())
            self.readout.rest(tr("The stretch from {start} to {end}", start=start, end=end))
            if movement := model.movement.get(result.header):
                at = model.selection[0]
                own = movement.objects(result.text("scene", at), result.objects(at))
                lines = [
                    Line(path, SELECTED, 6, "black") for path in movement.paths(own, *period_us)
                ]
                self._marks.draw(movement.layer.crs, [], lines, VEIL / 2)

    def search(self) -> None:
        try:
            self._start()
        except InputError as error:
            self.readout.rest(str(error))

    def _start(self) -> None:
        model, result = self.model, self.model.result
        if result is None or len(model.selection) != 1 or self.running:
            return
        at, source = int(model.selection[0]), result.header.source
        parameters = parameters_of(result.header, model.source.layer)
        tests = [
            QgsExpression.createFieldEqualityExpression(source[key], model.value(at, name))
            for key, name in (("id_field", "id"), ("scene_field", "scene"))
            if source.get(key)
        ]
        parameters["QUERY_FILTER"] = " AND ".join(tests) or "TRUE"
        if not self._whole or result.text("part", at):
            times = map(model.clock().text, self._period_us())
            parameters.update(zip(("QUERY_START", "QUERY_END"), times))
        parameters["MATCH"] = "whole" if self._whole else "part"
        name = result.tag(at)
        if self._whole:
            shapes = list(model.shapes([at]).values())
        else:
            shapes = [line.shape for line in self._marks.lines]
            name = tr("a stretch of {name}", name=name)
        self._rerun = Rerun(partial(self._take, name, shapes), self._fail)
        self._rerun.start("cdtw", parameters, "OUTPUT")
        self.refresh()

    def _period_us(self) -> tuple[int, int]:
        at, stretch = int(self.model.selection[0]), self.stretch
        start_us, end_us = (self.model.time_us(at, name) for name in ("t_start", "t_end"))
        low, high = (
            step * (end_us - start_us) // _STEPS
            for step in (stretch.lowerValue(), stretch.upperValue())
        )
        return start_us + low, start_us + high

    def _take(
        self, name: str, shapes: list[QgsGeometry], found: QgsVectorLayer, warnings: list[str]
    ) -> None:
        found.setName(tr("Like {name}", name=name))
        QgsProject.instance().addMapLayer(found)
        for shape in shapes:
            add_query_layer(found, tr("Searched for: {name}", name=name), shape, found.crs())
        everything = QgsGeometry.collectGeometry(
            [*shapes, *(f.geometry() for f in found.getFeatures())]
        )
        self._marks.bring_into_view(found.crs(), everything, always=True)
        self.refresh()

    def _fail(self, why: str) -> None:
        self.refresh()
        self.readout.rest(why)
        self.readout.setToolTip(why)

    def abandon(self) -> None:
        if self._rerun is not None:
            self._rerun.abandon()

    def _start_over(self) -> None:
        self.stretch.setRange(0, _STEPS)
        self.refresh()

    def hideEvent(self, event: Any) -> None:
        super().hideEvent(event)
        self._marks.clear()
