"""Each query's neighbours as a layer: a row for each pair, with the neighbour's path."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsCategorizedSymbolRenderer, QgsFeatureRequest, QgsVectorLayer

from ...core import ragged
from ...core.language import tr
from ...core.similarity.neighbours import RankedPairs
from ..reading.track_layer import TrackLayer
from ..styles.renderers import by_category
from ..writing.table import Table, typed
from .kinds import ResultKind
from .trajectories import Scored, paths

MOST_ROWS_WITH_LINES = 1_000_000
_RANKS = ((1, "#B2182B", 1.1), (3, "#E66101", 0.7), (10, "#F0AE4A", 0.45))
"""The last rank of each class, with its colour and its width in millimetres."""
_LOWER_RANKS = "#999999", 0.25


def by_rank(layer: QgsVectorLayer) -> QgsCategorizedSymbolRenderer:
    """The most similar are the boldest, and lie on top."""
    titles = tr("Most similar"), tr("Ranks 2 and 3"), tr("Ranks 4 to 10"), tr("Lower ranks")
    looks = [*(look for _, *look in _RANKS), _LOWER_RANKS]
    expression = " + ".join(f'("rank" > {last})' for last, _, _ in _RANKS)
    colours = [str(colour) for colour, _ in looks]
    renderer = by_category(layer, expression, zip(range(len(looks)), colours, titles))
    for number, (category, (_, width)) in enumerate(zip(renderer.categories(), looks)):
        symbol = category.symbol().clone()
        symbol.symbolLayer(0).setWidth(width)
        renderer.updateCategorySymbol(number, symbol)
    renderer.setOrderBy(QgsFeatureRequest().addOrderBy("rank", False).orderBy())
    renderer.setOrderByEnabled(True)
    return renderer


NEIGHBOURS = ResultKind(
    "neighbours",
    views=("neighbours",),
    renderer=by_rank,
    aliases={
        "id_a": tr("Trajectory"),
        "id_b": tr("Neighbour"),
        "rank": tr("Rank"),
        "similarity": tr("Similarity"),
        "t_start_b": tr("Start of the matched stretch"),
        "t_end_b": tr("End of the matched stretch"),
        "reversed": tr("Matched backwards"),
        "teacher": tr("Weighted CDTW"),
        "sim_*": tr("Similarity in *"),
        "d_*": tr("Difference in *"),
    },
)


def neighbour_table(scored: Scored, asking: TrackLayer, ranked: RankedPairs, rows: int) -> Table:
    """A part of a layer of `rows`. The queries come from `asking`."""
    columns = [
        column
        for name, values in ranked.columns().items()
        for column in typed(asking if _is_querys(name) else scored.layer, {name: values})
    ]
    shapes = np.full(len(ranked), None)
    if 0 < len(ranked) <= rows <= MOST_ROWS_WITH_LINES:
        first, last = ranked.stretch
        keys, stretch = np.unique((first << 32) + last, return_inverse=True)
        shapes = paths(scored, keys >> 32, (keys & 0xFFFFFFFF) - (keys >> 32) + 1)[stretch]
    header = scored.header(NEIGHBOURS).column(ragged.changes(ranked.a))
    return Table([*columns, header], shapes, scored.layer.crs)


def _is_querys(column: str) -> bool:
    return column.endswith("_a") and not column.startswith(("d_", "sim_"))
