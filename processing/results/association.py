"""The network of association as layers: lines between objects, and a point for each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeatureRequest,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRenderContext,
    QgsSymbolLayer,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)

from ...core.association.network import SIGNIFICANT, Network
from ...core.language import tr
from .. import palette
from ..styles.renderers import by_category
from ..writing.shapes import lines, points
from ..writing.table import Table
from .header import Header
from .kinds import ResultKind
from .pairs import PairedLayer, row_batches

LINK_LEGEND = {
    True: (palette.SERIES[4], tr("Together more than by chance (p < 0.05)")),
    False: (palette.OUTLIER, tr("Together, but maybe by chance")),
}
NODE_LEGEND = {
    True: (palette.SERIES[0], tr("With associates")),
    False: (palette.SERIES[5], tr("Without")),
}
_MOST_NAMES = 200


def _by_strength(
    layer: QgsVectorLayer, test: str, legend: dict[bool, tuple[str, str]]
) -> QgsCategorizedSymbolRenderer:
    """Those that pass the test lie on top."""
    passes = f"if({test}, 1, 0)"
    renderer = by_category(
        layer, passes, ((int(key), *look) for key, look in legend.items()), False
    )
    renderer.setOrderBy(QgsFeatureRequest().addOrderBy(passes).addOrderBy('"prox"').orderBy())
    renderer.setOrderByEnabled(True)
    return renderer


def _scaled(layer: QgsVectorLayer, least: float, most: float) -> QgsProperty:
    strongest = float(layer.maximumValue(layer.fields().lookupField("prox")) or 1)
    return QgsProperty.fromExpression(f'scale_linear("prox", 0, {strongest!r}, {least}, {most})')


def style_links(layer: QgsVectorLayer) -> QgsCategorizedSymbolRenderer:
    renderer = _by_strength(layer, f'"p_value" < {SIGNIFICANT}', LINK_LEGEND)
    for symbol in renderer.symbols(QgsRenderContext()):
        width = QgsSymbolLayer.Property.PropertyStrokeWidth
        symbol.symbolLayer(0).setDataDefinedProperty(width, _scaled(layer, 0.15, 1.5))
        symbol.setOpacity(0.8)
    return renderer


def style_nodes(layer: QgsVectorLayer) -> QgsCategorizedSymbolRenderer:
    """Also writes their names beside them, without which a network cannot be read."""
    names = QgsPalLayerSettings()
    names.fieldName, names.dist = "id", 2.5
    text = names.format()
    text.buffer().setEnabled(True)
    names.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(names))
    layer.setLabelsEnabled(layer.featureCount() <= _MOST_NAMES)
    renderer = _by_strength(layer, '"associates" > 0', NODE_LEGEND)
    for symbol in renderer.symbols(QgsRenderContext()):
        symbol.setDataDefinedSize(_scaled(layer, 2.2, 4.5))
    return renderer


LINKS = ResultKind(
    "association",
    ("association", "table"),
    style_links,
    {
        "fixes": tr("Simultaneous fixes"),
        "prox": tr("Share together (Prox)"),
        "ca": tr("Coefficient of association (Ca)"),
        "cr": tr("Correlation of steps (Cr)"),
        "di": tr("Moving alike (DI)"),
        "di_theta": tr("Alike in direction"),
        "di_dist": tr("Alike in step length"),
        "prox_chance": tr("Share together by chance"),
        "p_value": tr("p-value"),
        "leader": tr("Turns first"),
        "lag": tr("Lag (s)"),
    },
)
NODES = ResultKind(
    "association-nodes",
    ("table",),
    style_nodes,
    {
        "fixes": tr("Fixes"),
        "partners": tr("Partners"),
        "associates": tr("Partners beyond chance"),
        "prox": tr("Strength (summed Prox)"),
    },
)


def link_tables(paired: PairedLayer, network: Network) -> Iterator[Table]:
    header, centres = _header(paired, network, LINKS), network.nodes.centres
    for rows in row_batches(len(network)):
        shapes = lines(paired.layer, *link_ends(centres, network.rows[rows]))
        yield paired.table(network.columns(rows), header, shapes)


def link_ends(centres: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions and offsets of lines from k to l."""
    ends = np.column_stack([rows["k"], rows["l"]]).ravel()
    return centres[ends], np.arange(0, len(ends) + 1, 2, dtype=np.int64)


def node_table(paired: PairedLayer, network: Network) -> Table:
    nodes, header = network.nodes, _header(paired, network, NODES)
    return paired.table(nodes.columns(), header, points(paired.layer, nodes.centres))


def _header(paired: PairedLayer, network: Network, kind: ResultKind) -> Header:
    return Header(kind.name, paired.layer.source, {"association": asdict(network.company.rule)})
