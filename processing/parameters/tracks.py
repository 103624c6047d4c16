"""The parameters with which every algorithm reads its tracks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessing,
    QgsProcessingParameterCrs,
    QgsProcessingParameterFeatureSource,
)

from ...core.errors import InputError
from ...core.fixes.skipped import Reason
from ...core.language import tr
from ..reading.layers import input_layer
from ..reading.points import Points
from ..reading.summary import SKIPPED, log_summary
from ..reading.track_layer import TrackLayer, read_tracks
from ..results.header import read_header
from ..run import Run
from .base import Group, Parameter, Total
from .values import FieldName, FieldNames, Flag, Number, Text

_SKIPPED = {
    reason: Total(name, SKIPPED[reason])
    for reason, name in {
        Reason.NO_POSITION: "SKIPPED_NO_POSITION",
        Reason.NO_ID: "SKIPPED_NO_ID",
        Reason.NO_TIME: "SKIPPED_NO_TIME",
        Reason.NO_SCENE: "SKIPPED_NO_SCENE",
        Reason.OUTLIER: "SKIPPED_OUTLIERS",
        Reason.SECOND_POSITION: "SKIPPED_SECOND_POSITIONS",
        Reason.SPIKE: "SKIPPED_SPIKES",
        Reason.SINGLE_FIX: "SKIPPED_SINGLE_FIX",
        Reason.DUPLICATE: "MERGED_DUPLICATES",
    }.items()
}


class PointLayer(Parameter):
    """Fixes as points, as rows of a table, or as the vertices of lines with M."""

    def __init__(self, name: str, label: str, *, optional: bool = False, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.optional = optional

    def definition(self) -> QgsProcessingParameterFeatureSource:
        kinds = [QgsProcessing.SourceType.TypeVector]
        return QgsProcessingParameterFeatureSource(
            self.name, self.label, kinds, optional=self.optional
        )

    def prepare(self, run: Run) -> Points | None:
        if self.optional and not self.is_set(run):
            return None
        points = Points.of_parameter(run, self.name)
        header = points.is_lines and points.has_m and read_header(input_layer(run, self.name))
        return replace(points, origin=header.source) if header else points


class Crs(Parameter):
    def definition(self) -> QgsProcessingParameterCrs:
        return QgsProcessingParameterCrs(self.name, self.label, optional=True)

    def prepare(self, run: Run) -> str:
        """Its code or WKT; empty when not given. It may be that of a layer or the project."""
        crs = run.algorithm.parameterAsCrs(run.parameters, self.name, run.context)
        given = run.parameters.get(self.name)
        if not crs.isValid() and isinstance(given, str) and given:
            raise InputError('`crs` is "{given}", which is none. Try EPSG:4326.', given=given)
        if crs.authid() and not crs.authid().startswith("USER:"):
            return crs.authid()
        return crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED)


class TrackInput(Group):
    INPUT = PointLayer(
        "INPUT",
        tr("Points"),
        help=tr(
            "A point for each fix, in any order and any CRS. Or a table with coordinates, such "
            "as a CSV file or a sheet. Or lines with times as M."
        ),
    )
    ID_FIELD = FieldName(
        "ID_FIELD",
        tr("Object id field"),
        help=tr("Tells the moving objects apart. Without it, all points are one object."),
    )
    TIME_FIELD = FieldName(
        "TIME_FIELD",
        tr("Time field"),
        help=tr(
            "Date-times, dates, numbers or text. Offsets such as +02:00 count; a time without "
            "one is taken as written, whatever this computer's time zone. Lines with "
            "times as M need none."
        ),
    )
    KEEP_FIELDS = FieldNames(
        "KEEP_FIELDS",
        tr("Fields to copy to the results"),
        advanced=True,
        help=tr(
            "Such as vessel type, team or sex. A value that varies is taken at the closest "
            "approach, or else at the start."
        ),
    )
    X_FIELD = FieldName(
        "X_FIELD",
        tr("X or longitude field"),
        advanced=True,
        help=tr("For a table whose coordinates have none of the usual names, such as lon or x."),
    )
    Y_FIELD = FieldName(
        "Y_FIELD",
        tr("Y or latitude field"),
        advanced=True,
        help=tr("For a table whose coordinates have none of the usual names, such as lat or y."),
    )
    CRS = Crs(
        "CRS",
        tr("CRS of the coordinates"),
        advanced=True,
        help=tr(
            "Unset, it is the layer's. In a table, fields named as longitude and latitude are "
            "EPSG:4326, and others lie on a plane."
        ),
    )
    LOCAL = Flag(
        "LOCAL",
        tr("Coordinates are on a pitch, stage or other plane"),
        advanced=True,
        help=tr("Ignores the layer's CRS. Lengths are then in the unit of the coordinates."),
    )
    DATE_FIELD = FieldName(
        "DATE_FIELD",
        tr("Date field (if the time has no date)"),
        advanced=True,
        help=tr("For files with the date in one field and the time of day in another."),
    )
    TIME_UNIT = Number(
        "TIME_UNIT",
        tr("Seconds per unit of a numeric time"),
        1,
        minimum=1e-9,
        maximum=1e9,
        advanced=True,
        help=tr("For example 0.04 for frames at 25 a second, or 0.001 for milliseconds."),
    )
    TIME_FORMAT = Text(
        "TIME_FORMAT",
        tr("Format of a time stored as text"),
        advanced=True,
        help=tr(
            "Needed only if the text is ambiguous or unusual. For example %d/%m/%Y %H:%M, or "
            "dd/MM/yyyy HH:mm as in QGIS expressions."
        ),
    )
    Z_FIELD = FieldName(
        "Z_FIELD",
        tr("Height field"),
        advanced=True,
        help=tr(
            "Heights in metres or, without a CRS, in the unit of the coordinates. In GPX files "
            "this is the field ele."
        ),
    )
    USE_Z = Flag(
        "USE_Z",
        tr("Use the points' Z as height"),
        advanced=True,
        help=tr("Z is in metres, unless the CRS states another vertical unit or is missing."),
    )
    MAX_SPEED = Number(
        "MAX_SPEED",
        tr("Drop spikes faster than (m/s; not set = automatic, 0 = keep all)"),
        None,
        advanced=True,
        help=tr(
            "A spike is a fix, or a short run of fixes, that leaves the track and comes back. "
            "Unset, it is dropped if that takes a speed far beyond the object's own."
        ),
    )
    OBJECTS = Total("OBJECTS", tr("Objects read"))
    POINTS = Total("POINTS", tr("Rows read"))
    MEMBERS = (
        *(INPUT, ID_FIELD, TIME_FIELD, KEEP_FIELDS, X_FIELD, Y_FIELD, CRS, LOCAL),
        *(DATE_FIELD, TIME_UNIT, TIME_FORMAT, Z_FIELD, USE_Z, MAX_SPEED),
        *(OBJECTS, POINTS, *_SKIPPED.values()),
    )

    def read(self, run: Run, scene_field: str = "", **asked: Any) -> TrackLayer:
        """Read INPUT as `read_like` does, and write the totals of what became of its rows."""
        layer = self.read_like(run, self.INPUT, scene_field, **asked)
        for reason, total in _SKIPPED.items():
            total.write(run, layer.tracks.skipped.get(reason.words, 0))
        self.POINTS.write(run, layer.rows)
        self.OBJECTS.write(run, len(layer.tracks))
        return layer

    def read_like(
        self, run: Run, parameter: PointLayer, scene_field: str = "", **asked: Any
    ) -> TrackLayer:
        """Read a layer with the settings for INPUT, and log it. `asked` goes to `read_tracks`."""
        points = parameter.prepared(run)
        fields = self.ID_FIELD, self.TIME_FIELD, self.DATE_FIELD, self.X_FIELD, self.Y_FIELD
        values = self.LOCAL, self.Z_FIELD, self.USE_Z, self.TIME_UNIT, self.TIME_FORMAT
        source = {
            **{member.name.lower(): member.read(run) for member in (*fields, *values)},
            "scene_field": scene_field,
            "keep_fields": self.KEEP_FIELDS.read(run),
            "crs": self.CRS.prepared(run),
            "max_speed": self.MAX_SPEED.read_if_set(run),
        }
        if points.origin:
            source.update(_as_made(points, points.origin, source))
            if points.origin.get("scene_field") and run.algorithm.parameterDefinition(
                "SCENE_FIELD"
            ):
                source["scene_field"] = scene_field or "scene"
        layer = read_tracks(points, source, run.progress, **asked)
        log_summary(run, layer)
        return layer


def _as_made(lines: Points, origin: Mapping[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Our own lines are clean already, and know their ids, clock, heights and kept fields."""
    names = lines.fields.names()
    kept = [f"input_{n}" if f"input_{n}" in names else n for n in origin.get("keep_fields", ())]
    return {
        "keep_fields": given["keep_fields"] or [name for name in kept if name in names],
        **{key: origin[key] for key in ("time_unit", "numeric_time", "utc")},
        "id_field": given["id_field"] or "id",
        "use_z": lines.has_z and not given["z_field"],
        "max_speed": given["max_speed"] or 0,
    }


TRACKS = TrackInput()
