"""The parameters with which every algorithm reads its tracks."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProcessing, QgsProcessingParameterFeatureSource

from ...core.language import tr
from ..reading.points import Points
from ..reading.summary import log_summary
from ..reading.track_layer import TrackLayer, read_tracks
from ..run import Run
from .base import Group, Parameter, Total
from .values import FieldName, Flag, Number, Text

_TALLIES = {
    "rows": Total("POINTS", tr("Rows read")),
    "no_position": Total("SKIPPED_NO_POSITION", tr("Rows without a position")),
    "no_id": Total("SKIPPED_NO_ID", tr("Rows without an id")),
    "no_time": Total("SKIPPED_NO_TIME", tr("Rows without a time")),
    "no_scene": Total("SKIPPED_NO_SCENE", tr("Rows without a scene")),
    "outliers": Total("SKIPPED_OUTLIERS", tr("Rows that Movebank marks as outliers")),
    "single_fix": Total("SKIPPED_SINGLE_FIX", tr("Objects with only one fix")),
    "merged": Total("MERGED_DUPLICATES", tr("Rows that repeat an id and time")),
}


class PointLayer(Parameter):
    def definition(self) -> QgsProcessingParameterFeatureSource:
        points = QgsProcessing.SourceType.TypeVectorPoint
        return QgsProcessingParameterFeatureSource(self.name, self.label, [points])

    def prepare(self, run: Run) -> Points:
        return Points.of_parameter(run, self.name)


class TrackInput(Group):
    INPUT = PointLayer(
        "INPUT",
        tr("Points"),
        help=tr("One point per fix, in any order and any CRS, or on a plane without a CRS."),
    )
    ID_FIELD = FieldName(
        "ID_FIELD",
        tr("Object id field"),
        help=tr("Tells the moving objects apart. Without it, all points are one object."),
    )
    TIME_FIELD = FieldName(
        "TIME_FIELD",
        tr("Time field"),
        optional=False,
        help=tr(
            "Date-times, dates, numbers or text. Offsets such as +02:00 count; a time without "
            "one is taken as written, whatever this computer's time zone."
        ),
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
    OBJECTS = Total("OBJECTS", tr("Objects read"))
    MEMBERS = (
        *(INPUT, ID_FIELD, TIME_FIELD, TIME_UNIT, TIME_FORMAT, Z_FIELD, USE_Z),
        *(OBJECTS, *_TALLIES.values()),
    )

    def read(
        self,
        run: Run,
        scene_field: str = "",
        context_fields: Sequence[str] = (),
        text_fields: Sequence[str] = (),
        focus: str = "",
    ) -> TrackLayer:
        """Read the tracks, log what became of the rows, and write those totals.

        `context_fields` and `text_fields` both fill `Tracks.context`; the latter are `Categories`
        even if they hold numbers. `focus` is a QGIS expression.
        """
        source = {
            "id_field": self.ID_FIELD.read(run),
            "time_field": self.TIME_FIELD.read(run),
            "scene_field": scene_field,
            "z_field": self.Z_FIELD.read(run),
            "use_z": self.USE_Z.read(run),
            "time_unit": self.TIME_UNIT.read(run),
            "time_format": self.TIME_FORMAT.read(run),
        }
        layer = read_tracks(
            self.INPUT.prepared(run),
            source,
            run.progress,
            context_fields=context_fields,
            text_fields=text_fields,
            focus=focus,
        )
        log_summary(run, layer)
        for count, total in _TALLIES.items():
            total.write(run, getattr(layer.tally, count))
        self.OBJECTS.write(run, len(layer.tracks))
        return layer


TRACKS = TrackInput()
