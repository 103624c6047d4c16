"""Lifts a small selection to the top of the map, where other encounters' paths would bury it."""

from __future__ import annotations

from qgis.core import QgsFeatureRequest, QgsVectorLayer, QgsVectorLayerTemporalContext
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
        self._links.add(self._draw, model.result_changed, model.selection_changed)
        self._links.add(self._draw, canvas.layersChanged, canvas.temporalRangeChanged)
        self._links.add(self._draw, canvas.renderStarting)  # the controller is turned off unsaid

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
        request = QgsFeatureRequest().setFilterFids(result.fids[rows].tolist())
        if now := self._time_filter(layer):
            test, context = QgsFeatureRequest().setFilterExpression(now), layer.getFeatures(request)
            features = filter(test.acceptFeature, context)
        else:
            features = layer.getFeatures(request.setNoAttributes())
        shapes = [each.geometry() for each in features if each.hasGeometry()]
        if sum(shape.constGet().nCoordinates() for shape in shapes) <= _MOST_VERTICES:
            colour = self._canvas.selectionColor().name()
            self.marks.draw(layer.crs(), [], [Line(each, colour, 2, "#333333") for each in shapes])

    def _time_filter(self, layer: QgsVectorLayer) -> str:
        """What the Temporal Controller lets the map show; empty for everything."""
        if not self._canvas.mapSettings().isTemporal():
            return ""
        context = QgsVectorLayerTemporalContext()
        context.setLayer(layer)
        return layer.temporalProperties().createFilterString(context, self._canvas.temporalRange())
