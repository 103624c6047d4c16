"""The encounters of findencounters as layers: a point at the closest approach, or both paths."""

from __future__ import annotations

from collections.abc import Iterator

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeatureRequest,
    QgsProperty,
    QgsVectorLayer,
)

from ...core.encounters.kinds import Kind
from ...core.encounters.table import EncounterTable
from ...core.language import tr
from .. import palette
from ..styles.renderers import by_category
from ..writing.shapes import points
from ..writing.table import Table
from .kinds import ResultKind
from .pairs import PairedLayer, row_batches

LEGEND = {
    Kind.HEAD_ON: (palette.SERIES[4], tr("Head-on")),
    Kind.CROSSING: (palette.SERIES[1], tr("Crossing")),
    Kind.OVERTAKING: (palette.SERIES[0], tr("Overtaking")),
    Kind.TOGETHER: (palette.SERIES[2], tr("Travelling together")),
    Kind.PASSING: (palette.SERIES[3], tr("Passing one that stands")),
    Kind.STANDING: (palette.OUTLIER, tr("Both standing")),
}
"""Each kind's colour and words, those under way first."""

_ALIASES = {
    "speed_k": tr("Speed of k (m/s)"),
    "speed_l": tr("Speed of l (m/s)"),
    "closing_speed": tr("Closing speed (m/s)"),
    "course_angle": tr("Angle between courses (°)"),
    "bearing": tr("Bearing of l from k's heading (°)"),
    "kind": tr("Kind"),
    "gives_way": tr("Gives way"),
    "relations": tr("QTC relations"),
    "fix_gap": tr("Time between fixes then (s)"),
}
_SMALLEST_SHARE, _LARGEST_SHARE = 0.45, 1.7


def by_kind(layer: QgsVectorLayer) -> QgsCategorizedSymbolRenderer:
    """Closer encounters lie on top, and those of objects under way above all others."""
    renderer = by_category(layer, "kind", ((kind.value, *look) for kind, look in LEGEND.items()))
    order = QgsFeatureRequest().addOrderBy(""""kind" != 'standing'""")
    order = order.addOrderBy(""""gives_way" IS NOT NULL""").addOrderBy('"min_dist"', False)
    renderer.setOrderBy(order.orderBy())
    renderer.setOrderByEnabled(True)
    return renderer


def by_kind_and_closeness(layer: QgsVectorLayer) -> QgsCategorizedSymbolRenderer:
    renderer = by_kind(layer)
    widest = float(layer.maximumValue(layer.fields().lookupField("min_dist")) or 1)
    for index, category in enumerate(renderer.categories()):
        symbol = category.symbol().clone()
        large, small = (share * symbol.size() for share in (_LARGEST_SHARE, _SMALLEST_SHARE))
        size = f'scale_linear(sqrt("min_dist" / {widest!r}), 0, 1, {large:g}, {small:g})'
        symbol.setDataDefinedSize(QgsProperty.fromExpression(size))
        renderer.updateCategorySymbol(index, symbol)
    return renderer


_VIEWS = "table", "timeline"
CLOSE_ENCOUNTERS = ResultKind("close-encounters", _VIEWS, by_kind_and_closeness, _ALIASES)
CLOSE_ENCOUNTER_PATHS = ResultKind("close-encounter-paths", _VIEWS, by_kind, _ALIASES)


def point_tables(paired: PairedLayer, found: EncounterTable) -> Iterator[Table]:
    header = paired.header(CLOSE_ENCOUNTERS)
    for rows in row_batches(len(found)):
        yield paired.table(found.columns(rows), header, points(paired.layer, found.places(rows)))


def path_tables(paired: PairedLayer, found: EncounterTable) -> Iterator[Table]:
    return paired.path_tables(found, paired.header(CLOSE_ENCOUNTER_PATHS))
