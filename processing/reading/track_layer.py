"""The one reader from point layers to tracks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsField

from ...core.errors import InputError
from ...core.fixes.assembly import Rows, Tally, assemble
from ...core.progress import Progress, portion, silent
from ...core.tracks import Tracks
from ..field_types import BOOLEAN, TEXT
from .batches import NeedsProvider, RowBatch
from .conversion import FieldRoles, to_rows
from .features import feature_batches
from .focus import Focus
from .gdal_errors import GdalError
from .layers import OGR
from .limits import refuse_too_many
from .ogr_file import ogr_batches
from .points import Points
from .projection import Projection
from .stored_text import is_distorted
from .text_file import text_batches


@dataclass(frozen=True)
class TrackLayer:
    """Tracks, and all it takes to write results that match the layer they came from."""

    tracks: Tracks
    tally: Tally
    projection: Projection
    id_field: QgsField | None
    scene_field: QgsField | None
    focus: np.ndarray | None
    """For each object, whether any of its rows matches the expression; None without one."""
    source: dict[str, Any]
    """For `Header.source`: layer_id, layer_name, id_field, time_field, scene_field, z_field,
    use_z, time_unit, time_format, numeric_time and utc."""

    @property
    def crs(self) -> QgsCoordinateReferenceSystem:
        return self.projection.crs

    def field_behind(self, column: str) -> QgsField | None:
        """The input field whose values a result's column holds."""
        if column == "scene":
            return self.scene_field
        return self.id_field if re.fullmatch("id(_[klab])?", column) else None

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
) -> TrackLayer:
    """Read on any thread. `source` is laid out like `TrackLayer.source`; it needs `time_field`.

    A background task gets a result's tracks back with
    `read_tracks(points, header.source)`, given `points = Points.of(layer)` from the main thread.
    """
    roles = _roles(points, source, context_fields, text_fields)
    refuse_too_many(points.count, len(roles.context))
    projection = Projection(points.crs)
    rows = _read_rows(
        points,
        roles,
        projection,
        Focus(focus, points) if focus else None,
        portion(progress, 0, 0.8),
    )
    assembly = assemble(rows, portion(progress, 0.8, 1))
    return TrackLayer(
        tracks=assembly.tracks,
        tally=assembly.tally,
        projection=projection,
        id_field=_as_read(points, roles.id),
        scene_field=_as_read(points, roles.scene),
        focus=assembly.focus,
        source={
            "layer_id": points.layer_id,
            "layer_name": points.name,
            "id_field": _name(roles.id),
            "time_field": _name(roles.time),
            "scene_field": _name(roles.scene),
            "z_field": _name(roles.height),
            "use_z": roles.use_z,
            "time_unit": roles.time_unit_s,
            "time_format": roles.time_format,
            "numeric_time": rows.clock.numeric,
            "utc": rows.clock.zoned,
        },
    )


def _read_rows(
    points: Points,
    roles: FieldRoles,
    projection: Projection,
    focus: Focus | None,
    progress: Progress,
) -> Rows:
    def rows_of(batches: Any) -> Rows:
        with closing(batches):
            return to_rows(batches, roles, projection, points.count, progress)

    try:
        return rows_of(_file_batches(points, roles.fields, focus))
    except NeedsProvider:
        pass
    try:
        return rows_of(feature_batches(points, roles.fields, focus, progress))
    except GdalError as error:
        raise InputError("INPUT could not be read: {why}", why=error) from None


def _file_batches(
    points: Points, fields: list[QgsField], focus: Focus | None
) -> Iterator[RowBatch]:
    """Straight from the file, which is many times faster than through features."""
    file = points.file
    if focus:
        if focus.needs_features or any(_as_read(points, field) != field for field in focus.fields):
            raise NeedsProvider
        fields = fields + [field for field in focus.fields if field not in fields]
    if not (file and points.shows_whole_file and all(map(points.is_stored, fields))):
        raise NeedsProvider
    if file.provider == OGR:
        batches: Any = ogr_batches(file, fields, points.count)
    else:
        batches = text_batches(file, fields, points.fields, points.count)
    with closing(batches):
        for batch in batches:
            matches = focus.matches_rows(batch.columns, len(batch.xyz)) if focus else None
            yield replace(batch, focus=matches)


def _roles(
    points: Points, source: dict[str, Any], context: Sequence[str], text_fields: Sequence[str]
) -> FieldRoles:
    def optional(key: str) -> QgsField | None:
        return points.field(source[key]) if source.get(key) else None

    use_z = bool(source.get("use_z"))
    if use_z and source.get("z_field"):
        raise InputError("Heights come from Z_FIELD or from USE_Z. Set only one of them.")
    if use_z and not points.has_z:
        raise InputError(
            "USE_Z is set, but the points have no Z. If the heights are in a field, such as ele "
            "in GPX files, choose it as Z_FIELD instead."
        )
    return FieldRoles(
        time=points.field(source["time_field"]),
        time_unit_s=float(source.get("time_unit", 1)),
        time_format=source.get("time_format", ""),
        id=optional("id_field"),
        scene=optional("scene_field"),
        height=optional("z_field"),
        use_z=use_z,
        context={
            name: (points.field(name), name in text_fields) for name in (*context, *text_fields)
        },
        visible=_movebank_visible(points),
    )


def _movebank_visible(points: Points) -> QgsField | None:
    """R and databases respell Movebank's `event-id`."""
    names = {re.sub(r"[._]", "-", name.lower()) for name in points.fields.names()}
    return points.field("visible") if {"event-id", "visible"} <= names else None


def _as_read(points: Points, field: QgsField | None) -> QgsField | None:
    """The field with the type in which its values arrive."""
    if field is None or field.isNumeric() or field.type() == TEXT:
        return field
    is_boolean = field.type() == BOOLEAN and not is_distorted(points, field)
    return field if is_boolean else QgsField(field.name(), TEXT)


def _name(field: QgsField | None) -> str:
    return "" if field is None else field.name()
