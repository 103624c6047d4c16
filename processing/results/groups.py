"""Groups as lines, and their members as a table."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from qgis.core import QgsCategorizedSymbolRenderer, QgsRenderContext, QgsVectorLayer

from ...core.groups.table import Groups
from ...core.language import tr
from .. import palette
from ..styles.renderers import by_category
from ..writing.shapes import simplified_lines
from ..writing.table import Table, typed
from .kinds import ResultKind
from .pairs import PairedLayer, row_batches

SIZES = (
    (2, palette.SERIES[0], tr("Two")),
    (3, palette.SERIES[2], tr("Three")),
    (4, palette.SERIES[1], tr("Four")),
    (5, palette.SERIES[4], tr("Five to nine")),
    (10, palette.SERIES[9], tr("Ten or more")),
)
"""The least size of each class, with its colour and words."""

_ALIASES = {
    "group": tr("Group"),
    "party": tr("Party"),
    "size": tr("Size"),
    "members": tr("Members"),
    "joined": tr("Joined"),
    "left": tr("Left"),
    "spread": tr("Spread"),
}


def by_size(layer: QgsVectorLayer) -> QgsCategorizedSymbolRenderer:
    """A line changes colour where someone joins or leaves, and larger groups are wider."""
    largest = layer.maximumValue(layer.fields().lookupField("size")) or 0
    cases = " ".join(f'WHEN "size" >= {least} THEN {least}' for least, *_ in reversed(SIZES))
    renderer = by_category(layer, f"CASE {cases} END", (s for s in SIZES if s[0] <= largest))
    for step, symbol in enumerate(renderer.symbols(QgsRenderContext())):
        line = symbol.symbolLayer(0)
        line.setWidth(line.width() * (1 + step / 2))
    return renderer


GROUPS = ResultKind("groups", ("groups", "table"), by_size, _ALIASES, hidden=("member_ids",))
GROUP_MEMBERS = ResultKind("group-members", ("groups", "table"), None, _ALIASES)


def group_tables(paired: PairedLayer, groups: Groups) -> Iterator[Table]:
    header = paired.header(GROUPS)
    for rows in row_batches(len(groups), len(groups.members) / max(len(groups), 1)):
        shapes = simplified_lines(paired.layer, *groups.centre_lines(rows))
        yield paired.table(groups.columns(rows), header, shapes)


def member_tables(paired: PairedLayer, groups: Groups) -> Iterator[Table]:
    header, members = paired.header(GROUP_MEMBERS), groups.by_member()
    for rows in row_batches(len(members)):
        columns = members.columns(rows)
        stored = header.column(np.ones(len(columns["id"]), bool))
        yield Table([*typed(paired.layer, columns), stored])
