"""Tracks as lines with times as M, and the rows that were left out of them."""

from __future__ import annotations

from dataclasses import asdict
from itertools import cycle

import numpy as np
from qgis.core import (
    QgsFeatureRenderer,
    QgsProperty,
    QgsSingleSymbolRenderer,
    QgsSymbolLayer,
    QgsVectorLayer,
)

from ...core.clock import SECOND_US
from ...core.fixes.skipped import Reason, SkippedRows
from ...core.inspection import TrackSummaries
from ...core.language import tr
from .. import palette
from ..reading.track_layer import TrackLayer
from ..styles.renderers import by_category, symbol
from ..writing.shapes import lines_m, points
from ..writing.table import Table, typed
from .header import Header
from .kinds import ResultKind

_IDS_IN_LEGEND = 20
_REASON_COLOURS = {
    Reason.SPIKE: "#D7191C",
    Reason.SECOND_POSITION: "#AA4499",
    Reason.OUTLIER: "#E69F00",
    Reason.DUPLICATE: palette.OUTLIER,
}


def _by_track(layer: QgsVectorLayer) -> QgsFeatureRenderer:
    ids = layer.uniqueValues(layer.fields().indexOf("id"), _IDS_IN_LEGEND + 1)
    if 1 < len(ids) <= _IDS_IN_LEGEND:
        coloured = zip(sorted(ids, key=str), cycle(palette.SERIES))
        return by_category(layer, "id", ((id_, colour, str(id_)) for id_, colour in coloured))
    line = symbol(layer, palette.SERIES[0], arrows=False)
    colours = ", ".join(f"'{colour}'" for colour in palette.SERIES)
    line.symbolLayer(0).setDataDefinedProperty(
        QgsSymbolLayer.Property.PropertyStrokeColor,
        QgsProperty.fromExpression(f"array({colours})[abs($id - 1) % {len(palette.SERIES)}]"),
    )
    return QgsSingleSymbolRenderer(line)


def _by_reason(layer: QgsVectorLayer) -> QgsFeatureRenderer:
    found = layer.uniqueValues(layer.fields().indexOf("reason"))
    categories = (
        (reason.words, _REASON_COLOURS.get(reason, "#333333"), reason.words.capitalize())
        for reason in Reason
        if reason.words in found
    )
    return by_category(layer, "reason", categories)


TRACK_LINES = ResultKind(
    "tracks",
    views=("table", "search"),
    renderer=_by_track,
    aliases={
        "fixes": tr("Fixes"),
        "length": tr("Length"),
        "interval": tr("Usual interval (s)"),
        "speed": tr("Usual speed"),
        "top_speed": tr("Top speed"),
        "gap_time": tr("Time in gaps (s)"),
    },
)
SKIPPED_ROWS = ResultKind(
    "skipped-rows",
    views=("table",),
    renderer=_by_reason,
    aliases={"row": tr("Row"), "time": tr("Time"), "reason": tr("Reason")},
    period=("time", "time"),
)


def track_table(layer: TrackLayer, summaries: TrackSummaries) -> Table:
    """M is in the input's unit if its times are numbers, and else in seconds since 1970."""
    tracks, trips = layer.tracks, summaries.trips
    fixes = trips.fixes if summaries.splitting.cuts else slice(None)
    time_us = tracks.time_us[fixes]
    m = tracks.clock.values(time_us) if tracks.clock.numeric else time_us / SECOND_US
    z = None if tracks.heights is None else tracks.heights[fixes] / layer.projection.z_unit
    shapes = lines_m(layer, tracks.ground[fixes], trips.offsets, m, z)
    header = Header(TRACK_LINES.name, layer.source, {"splitting": asdict(summaries.splitting)})
    stored = header.column(np.ones(len(trips), bool))
    return Table([*typed(layer, summaries.columns()), stored], shapes, layer.crs)


def skipped_table(layer: TrackLayer, rows: SkippedRows) -> Table:
    placed = np.isfinite(rows.ground).all(axis=1)
    shapes = np.full(len(placed), None)
    shapes[placed] = points(layer, rows.ground[placed])
    stored = Header(SKIPPED_ROWS.name, layer.source, {}).column(np.arange(len(placed)) % 100 == 0)
    return Table([*typed(layer, rows.columns()), stored], shapes, layer.crs)
