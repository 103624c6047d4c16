"""Colours on the map: by cluster, by relation, or by role."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFeatureRenderer,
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
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.relations import Calculus
from .. import palette
from ..results.clusters import CLUSTER
from ..results.header import Kind

_FEW_FEATURES = 300


def line_renderer(layer: QgsVectorLayer, kind: Kind) -> QgsFeatureRenderer:
    if kind is Kind.MATCHES:
        return _by_role(layer)
    if kind in (Kind.EPISODES, Kind.ENCOUNTERS):
        return _by_relation(layer, arrows=kind is Kind.ENCOUNTERS)
    renderer = cluster_renderer(layer, layer.uniqueValues(layer.fields().lookupField(CLUSTER)))
    if kind is Kind.SIGNATURES and {CLUSTER, "typical", "meaning"} <= set(layer.fields().names()):
        for typical in layer.getFeatures(f'"typical" = 1 and "{CLUSTER}" > 0'):
            title = tr("{number}: {words}", number=typical[CLUSTER], words=typical["meaning"])
            renderer.updateCategoryLabel(renderer.categoryIndexForValue(typical[CLUSTER]), title)
    return renderer


def cluster_renderer(
    layer: QgsVectorLayer, clusters: Iterable[object], expression: str = CLUSTER
) -> QgsCategorizedSymbolRenderer:
    """Colours by the cluster numbers that `expression` gives. Rarer clusters lie on top."""
    numbers = sorted(int(n) for n in clusters if isinstance(n, (int, float)))
    categories = [
        QgsRendererCategory(
            number,
            _line(layer, palette.cluster_colour(number)),
            tr("Cluster {number}", number=number) if number else tr("Outliers"),
        )
        for number in sorted(numbers, key=lambda number: number == 0)
    ]
    renderer = QgsCategorizedSymbolRenderer(expression, categories)
    renderer.setOrderBy(QgsFeatureRequest().addOrderBy(expression).orderBy())
    renderer.setOrderByEnabled(True)
    return renderer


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


def _by_relation(layer: QgsVectorLayer, arrows: bool) -> QgsCategorizedSymbolRenderer:
    """QTC_C's 81 relations take the nine colours of their first two symbols."""
    categories = [
        QgsRendererCategory(
            label[:4], _line(layer, palette.relation_colour(label), arrows), f"{label} {meaning}"
        )
        for label, meaning in zip(relations.labels(Calculus.B), relations.meanings(Calculus.B))
    ]
    return QgsCategorizedSymbolRenderer('left("relation", 4)', categories)


def _by_role(layer: QgsVectorLayer) -> QgsRuleBasedRenderer:
    """The first part of each shape is the path of k, and the second that of l."""
    root = QgsRuleBasedRenderer.Rule(None)
    for part, (colour, title) in enumerate(zip(palette.ROLES, (tr("Object k"), tr("Object l"))), 1):
        path = QgsGeometryGeneratorSymbolLayer.create(
            {"geometryModifier": f"geometry_n($geometry, {part})", "SymbolType": "Line"}
        )
        path.setSubSymbol(_line(layer, colour))
        symbol = QgsLineSymbol()
        symbol.changeSymbolLayer(0, path)  # the constructor would not take ownership in QGIS 3.22
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, label=title))
    return QgsRuleBasedRenderer(root)


def _line(layer: QgsVectorLayer, colour: str, arrows: bool = True) -> QgsLineSymbol:
    """Few lines are bold and show their direction; many are fine."""
    few = layer.featureCount() <= _FEW_FEATURES
    symbol = QgsLineSymbol.createSimple(
        {
            "color": colour,
            "width": "0.5" if few else "0.3",
            "capstyle": "round",
            "joinstyle": "round",
        }
    )
    if arrows:
        head = {"name": "filled_arrowhead", "color": colour, "outline_style": "no"}
        arrow = QgsMarkerLineSymbolLayer.create({"placement": "lastvertex"})
        arrow.setSubSymbol(QgsMarkerSymbol.createSimple({**head, "size": "3" if few else "2"}))
        symbol.appendSymbolLayer(arrow)
    return symbol
