"""Lifts a small selection to the top of the map, where other encounters' paths would bury it."""

from __future__ import annotations

from qgis.core import QgsFeatureRequest
from qgis.gui import QgsMapCanvas

from ..links import Links
from ..model.panel_model import PanelModel
from .marks import Line, Marks

_MOST_FEATURES = 100
_MOST_VERTICES = 4_000


class Outline:
    def __init__(self, model: PanelModel, canvas: QgsMapCanvas) -> None:
        self._model, self._canvas = model, canvas
        self.marks = Marks(canvas)
        self.marks.setZValue(self.marks.zValue() - 1)
        self._links = Links()
        changes = model.result_changed, model.selection_changed, canvas.layersChanged
        self._links.add(self._draw, *changes)

    def close(self) -> None:
        self._links.clear()
        self.marks.remove()

    def _draw(self) -> None:
        self.marks.clear()
        layer, result, rows = self._model.layer, self._model.result, self._model.selection
        if layer is None or result is None or layer not in self._canvas.layers():
            return
        if not 0 < len(rows) <= _MOST_FEATURES:
            return
        request = QgsFeatureRequest().setFilterFids(result.fids[rows].tolist()).setNoAttributes()
        shapes = [each.geometry() for each in layer.getFeatures(request) if each.hasGeometry()]
        if sum(shape.constGet().nCoordinates() for shape in shapes) <= _MOST_VERTICES:
            colour = self._canvas.selectionColor().name()
            self.marks.draw(
                layer.crs(), [], [Line(shape, colour, 2, "#333333") for shape in shapes]
            )
