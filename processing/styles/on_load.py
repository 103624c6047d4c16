"""Styles a result from what the layer itself stores."""

from __future__ import annotations

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ..results.header import read_header
from .fields import describe_fields, make_temporal
from .renderers import line_renderer, signature_renderer


def style_result(layer: QgsVectorLayer) -> None:
    """Give a result its colours, field aliases and time; leave any other layer as it is."""
    header = read_header(layer)
    if header is None:
        return
    describe_fields(layer)
    if layer.isSpatial():
        layer.setRenderer(line_renderer(layer, header.kind))
        make_temporal(layer, header)
        layer.triggerRepaint()


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        if isinstance(layer, QgsRasterLayer):
            layer.setRenderer(signature_renderer(layer))
        else:
            style_result(layer)


_stylers: list[_Styler] = []
"""QGIS owns each, but forgets its Python methods unless Python holds it too."""


def style_on_load(context: QgsProcessingContext, destination: str) -> None:
    """Style the layer if QGIS is going to load it."""
    if context.willLoadLayerOnCompletion(destination):
        styler = _Styler()
        _stylers.append(styler)
        context.layerToLoadOnCompletionDetails(destination).setPostProcessor(styler)
