"""Colours on the map: by cluster, by relation, or by role."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFeatureRequest,
    QgsGeometryGeneratorSymbolLayer,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsRuleBasedRenderer,
    QgsSingleBandPseudoColorRenderer,
    QgsSymbol,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtGui import QColor

from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.relations import Calculus
from .. import palette

_FEW_FEATURES = 300


def by_category(
    layer: QgsVectorLayer,
    expression: str,
    categories: Iterable[tuple[object, str, str]],
    arrows: bool = True,
) -> QgsCategorizedSymbolRenderer:
    """Points or lines. A category is a value, its colour and its words in the legend."""
    return QgsCategorizedSymbolRenderer(
        expression,
        [
            QgsRendererCategory(value, symbol(layer, colour, arrows), words)
            for value, colour, words in categories
        ],
    )


def by_cluster(
    layer: QgsVectorLayer, expression: str, names: Mapping[int, str]
) -> QgsCategorizedSymbolRenderer:
    """Colours by the cluster numbers that `expression` gives. Rarer clusters lie on top."""
    categories = (
        (number, palette.cluster_colour(number), cluster_title(number, names[number]))
        for number in sorted(names, key=lambda number: (number == 0, number))
    )
    # A whole group's paths run on from window to window, and arrows on each would bury them.
    shapes = (each.geometry() for each in layer.getFeatures(QgsFeatureRequest().setLimit(1)))
    arrows = all(len(shape.asGeometryCollection()) <= 2 for shape in shapes)
    renderer = by_category(layer, expression, categories, arrows)
    renderer.setOrderBy(QgsFeatureRequest().addOrderBy(expression).orderBy())
    renderer.setOrderByEnabled(True)
    return renderer


def cluster_title(number: int, name: str) -> str:
    if not number:
        return tr("Outliers")
    return f"{number}: {name}" if name else tr("Cluster {number}", number=number)


def signature_renderer(layer: QgsRasterLayer) -> QgsSingleBandPseudoColorRenderer:
    """The first cluster's band, which QGIS would otherwise mix with the next two as a photo."""
    highest = layer.dataProvider().bandStatistics(1).maximumValue or 1
    values = [highest * step / (len(palette.RAMP) - 1) for step in range(len(palette.RAMP))]
    ramp = QgsColorRampShader(0, highest)
    ramp.setColorRampItemList(
        [
            QgsColorRampShader.ColorRampItem(value, QColor(colour), f"{value:.3g}")
            for value, colour in zip(values, palette.RAMP)
        ]
    )
    shader = QgsRasterShader(0, highest)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(highest)
    renderer.setNodataColor(QColor(palette.INFEASIBLE))
    return renderer


def by_relation(layer: QgsVectorLayer, arrows: bool = True) -> QgsCategorizedSymbolRenderer:
    """QTC_C's 81 relations take the nine colours of their first two symbols."""
    categories = (
        (label[:4], palette.relation_colour(label), f"{label} {meaning}")
        for label, meaning in zip(relations.labels(Calculus.B), relations.meanings(Calculus.B))
    )
    return by_category(layer, 'left("relation", 4)', categories, arrows)


def by_role(layer: QgsVectorLayer) -> QgsRuleBasedRenderer:
    """The first part of each shape is the path of k, and the second that of l."""
    root = QgsRuleBasedRenderer.Rule(None)
    for part, (colour, title) in enumerate(zip(palette.ROLES, (tr("Object k"), tr("Object l"))), 1):
        path = QgsGeometryGeneratorSymbolLayer.create(
            {"geometryModifier": f"geometry_n($geometry, {part})", "SymbolType": "Line"}
        )
        path.setSubSymbol(symbol(layer, colour))
        line = QgsLineSymbol()
        line.changeSymbolLayer(0, path)  # the constructor would not take ownership in QGIS 3.22
        root.appendChild(QgsRuleBasedRenderer.Rule(line, label=title))
    return QgsRuleBasedRenderer(root)


def symbol(layer: QgsVectorLayer, colour: str, arrows: bool = True) -> QgsSymbol:
    """For the layer's points or lines. Few are bold, and many are fine."""
    few = layer.featureCount() <= _FEW_FEATURES
    size = "3" if few else "2"
    if layer.geometryType() == QgsWkbTypes.GeometryType.PointGeometry:
        return QgsMarkerSymbol.createSimple(
            {"color": colour, "outline_color": "white", "size": size}
        )
    rounded = {"capstyle": "round", "joinstyle": "round"}
    line = QgsLineSymbol.createSimple(
        {"color": colour, "width": "0.5" if few else "0.3", **rounded}
    )
    if arrows:
        head = {"name": "filled_arrowhead", "color": colour, "outline_style": "no", "size": size}
        arrow = QgsMarkerLineSymbolLayer.create({"placement": "lastvertex"})
        arrow.setSubSymbol(QgsMarkerSymbol.createSimple(head))
        line.appendSymbolLayer(arrow)
    return line
