"""What was searched for, as a layer of its own, so that it shows on a printed map too."""

from __future__ import annotations

from itertools import islice

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsProject,
    QgsVectorLayer,
)

from ...processing.styles.renderers import symbol

_QUERY = "movesig/query"
"""A property of a search's result: the id of that layer."""


def add_query_layer(
    found: QgsVectorLayer, name: str, shape: QgsGeometry, crs: QgsCoordinateReferenceSystem
) -> None:
    options = QgsVectorLayer.LayerOptions()
    options.skipCrsValidation = True
    layer, feature = QgsVectorLayer("MultiLineString", name, "memory", options), QgsFeature()
    layer.setCrs(crs)
    feature.setGeometry(QgsGeometry.collectGeometry([shape]))
    layer.dataProvider().addFeature(feature)
    line = symbol(layer, "black")
    line.symbolLayer(0).setWidth(1.1)
    layer.renderer().setSymbol(line)
    found.setCustomProperty(_QUERY, layer.id())
    QgsProject.instance().addMapLayer(layer)


def query_shape(found: QgsVectorLayer) -> dict[int, QgsGeometry]:
    """At rank 0, if the project still has it."""
    layer = QgsProject.instance().mapLayer(found.customProperty(_QUERY, ""))
    return (
        {}
        if layer is None
        else dict(enumerate(f.geometry() for f in islice(layer.getFeatures(), 1)))
    )
