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

from ..reading.clock import stored_clock
from ..styles.fields import describe_fields, make_temporal
from ..styles.renderers import signature_renderer
from .header import HEADER_FIELD, read_header
from .kinds import kind_of


def style_result(layer: QgsVectorLayer) -> None:
    """Give a result its colours, field aliases and time; leave any other layer as it is."""
    header = read_header(layer)
    if header is None:
        return
    kind = kind_of(header)
    describe_fields(layer, kind.aliases, {HEADER_FIELD, *kind.hidden})
    if layer.isSpatial():
        if kind.renderer:
            layer.setRenderer(kind.renderer(layer))
        if kind.period:
            make_temporal(layer, stored_clock(header.source), *kind.period)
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
