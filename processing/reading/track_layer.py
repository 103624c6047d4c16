"""The one reader from layers to tracks."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsField

from ...core.errors import InputError
from ...core.fixes.assembly import Rows, assemble
from ...core.fixes.positions import refuse_degrees_as_plane
from ...core.fixes.skipped import SkippedRows
from ...core.progress import Progress, portion, silent
from ...core.tracks import Tracks
from ..field_types import LONG
from .batches import NeedsProvider
from .conversion import to_rows
from .expressions import Expression
from .features import feature_batches
from .gdal_errors import GdalError
from .limits import refuse_too_many
from .placement import Placement
from .points import Points
from .projection import Projection
from .quotes import refuse_open_quotes
from .roles import FieldRoles
from .stored_text import as_read
from .whole_file import file_batches

_FOCUS = "FOCUS"


@dataclass(frozen=True)
class TrackLayer:
    """Tracks, and all it takes to write results that match the layer they came from."""

    tracks: Tracks
    projection: Projection
    id_field: QgsField | None
    scene_field: QgsField | None
    focus: np.ndarray | None
    """For each object, whether any of its rows matches the expression; None without one."""
    source: dict[str, Any]
    """For `Header.source`: layer_id, layer_name, numeric_time, utc, and the value of each
    parameter that describes tracks, under its name in lower case."""
    filled_heights: int
    without_offset: int
    """How many times lack the offset that others have."""
    skipped_rows: SkippedRows | None

    @property
    def rows(self) -> int:
        return len(self.tracks.time_us) + sum(self.tracks.skipped.values())

    @property
    def crs(self) -> QgsCoordinateReferenceSystem:
        return self.projection.crs

    def field_behind(self, column: str) -> QgsField | None:
        """The input field whose values a result's column holds."""
        if column == "scene":
            return self.scene_field
        return self.id_field if re.fullmatch("id(_[klab])?|leader", column) else None

    def to_map(self, ground: np.ndarray) -> np.ndarray:
        """(n, 2) coordinates in the layer's CRS."""
        return self.projection.to_map(ground)


def read_tracks(
    points: Points,
    source: dict[str, Any],
    progress: Progress = silent,
    *,
    context_fields: Sequence[str] = (),
    text_fields: Sequence[str] = (),
    focus: str = "",
    conditions: Mapping[str, str] | None = None,
    labels: Mapping[str, str] | None = None,
    list_skipped: bool = False,
) -> TrackLayer:
    """Read on any thread. `source` is laid out like `TrackLayer.source`; any key may be absent.

    `context_fields` and `text_fields` both fill `Tracks.context`; the latter are `Categories` even
    if they hold numbers. `focus` is a QGIS expression.
    `conditions` and `labels` are expressions by the name of their parameter, under which they fill
    `Tracks.context`: with 1 and 0, and with `Categories`.

    A background task gets a result's tracks back with
    `read_tracks(points, header.source)`, given `points = Points.of(layer)` from the main thread.
    """
    conditions = {**(conditions or {}), _FOCUS: focus}
    expressions = {
        name: Expression(name, text, points, name in conditions, points.is_csv)
        for name, text in {**conditions, **(labels or {})}.items()
        if text
    }
    placement = Placement.of(points, source)
    roles = FieldRoles.of(
        points, source, placement.fields, context_fields, text_fields, expressions
    )
    refuse_too_many(points.count, len(roles.context) + len(roles.kept))
    if points.file and points.is_csv:
        refuse_open_quotes(points.file, portion(progress, 0, 0))
    projection = Projection(placement.crs)
    rows, without_offset = _read_rows(points, roles, projection, portion(progress, 0, 0.8))
    if placement.assumes_plane:
        refuse_degrees_as_plane(rows.x, rows.y)
    assembly = assemble(rows, portion(progress, 0.8, 1), source.get("max_speed"), list_skipped)
    tracks, context = assembly.tracks, dict(assembly.tracks.context)
    in_focus = None
    if focus:
        in_focus = np.maximum.reduceat(np.asarray(context.pop(_FOCUS)), tracks.offsets[:-1])
    for name in context.keys() & conditions.keys():
        context[name] = np.asarray(context[name], float)
    numbers_lines = points.is_lines and roles.needs_geometry and not roles.id
    x_field, y_field = roles.xy or (None, None)
    return TrackLayer(
        tracks=replace(tracks, context=context),
        projection=projection,
        id_field=QgsField("id", LONG) if numbers_lines else as_read(points, roles.id),
        scene_field=as_read(points, roles.scene),
        focus=in_focus,
        source={
            "layer_id": points.layer_id,
            "layer_name": points.name,
            "id_field": _name(roles.id),
            "time_field": _name(roles.time),
            "date_field": _name(roles.date),
            "scene_field": _name(roles.scene),
            "x_field": _name(x_field),
            "y_field": _name(y_field),
            "crs": source.get("crs", ""),
            "local": bool(source.get("local")),
            "z_field": _name(roles.height),
            "use_z": roles.use_z,
            "time_unit": roles.time_unit_s,
            "time_format": roles.time_format,
            "max_speed": source.get("max_speed"),
            "keep_fields": [*map(_name, roles.kept)],
            "numeric_time": tracks.clock.numeric,
            "utc": tracks.clock.zoned,
        },
        filled_heights=assembly.filled_heights,
        without_offset=without_offset,
        skipped_rows=assembly.skipped_rows,
    )


def _read_rows(
    points: Points, roles: FieldRoles, projection: Projection, progress: Progress
) -> tuple[Rows, int]:
    def rows_of(batches: Any) -> tuple[Rows, int]:
        with closing(batches):
            return to_rows(batches, roles, projection, points.count, progress)

    try:
        return rows_of(file_batches(points, roles))
    except NeedsProvider:
        pass
    try:
        return rows_of(feature_batches(points, roles, progress))
    except GdalError as error:
        raise InputError("INPUT could not be read: {why}", why=error) from None


def _name(field: QgsField | None) -> str:
    return "" if field is None else field.name()
