"""The parameters that say which variables are compared, and how much each counts."""

from __future__ import annotations

from ...core.language import tr
from ...core.similarity.notation import parse_scales, parse_weights
from ...core.similarity.variables import Context, Sampling
from ...core.similarity.weighting import Guidance
from ..run import Run
from .base import Group, Total
from .tracks import TRACKS
from .values import Choice, Count, FieldName, FieldNames, Seconds, Text


class ContextInput(Group):
    DIMENSIONS = Choice(
        "DIMENSIONS",
        tr("What to compare"),
        Context.dimensions,
        help=tr(
            "S compares position. ST adds duration. STIC adds speed, direction and the internal "
            "fields. STIEC adds length, slope (if there are heights) and the external fields."
        ),
    )
    INTERNAL_FIELDS = FieldNames(
        "INTERNAL_FIELDS",
        tr("Internal context: fields about the mover"),
        help=tr(
            "Such as vessel type, heart rate or satisfaction. A field that never changes within a "
            "trajectory is compared once; any other, point by point. Empty values are skipped."
        ),
    )
    EXTERNAL_FIELDS = FieldNames(
        "EXTERNAL_FIELDS",
        tr("External context: fields about the surroundings"),
        help=tr("Such as wind, land use or road class. They are compared like internal fields."),
    )
    SCALES = Text(
        "SCALES",
        tr("Scales of the fields"),
        help=tr(
            "Numbers are compared by their difference, and text is equal or not. Say otherwise "
            "like this: difficulty: easy < moderate < hard; VesselType: nominal; COG: angle; "
            "stars: ordinal. Angles are in degrees."
        ),
    )
    WEIGHTS = Text(
        "WEIGHTS",
        tr("Weights of the variables"),
        help=tr(
            "Such as speed: 2; slope: 0. Variables are position, duration, speed, direction, "
            "slope, length and your fields. Those not named weigh 1."
        ),
    )
    CLASS_FIELD = FieldName(
        "CLASS_FIELD",
        tr("Class field, to learn from and predict"),
        help=tr(
            "A label such as car or bus, which may be empty for some trajectories. Every "
            "trajectory gets the class of the most similar other labelled one. Unless you give "
            "weights, they are learnt so that neighbours share their class."
        ),
    )
    SPLIT_GAP = Seconds(
        "SPLIT_GAP",
        tr("Start a new trajectory after a pause of (0 = never)"),
        Sampling.split_gap_s,
        help=tr("Pauses of more seconds cut a track into journeys, numbered as parts."),
    )
    MAX_GAP = Seconds(
        "MAX_GAP",
        tr("Longest time between fixes (0 = automatic)"),
        Sampling.max_gap_s,
        advanced=True,
        help=tr(
            "A step of more seconds is a gap: it has no speed, direction or slope, and adds no "
            "length. 0 takes ten times each object's median interval."
        ),
    )
    MAX_POINTS = Count(
        "MAX_POINTS",
        tr("Thin trajectories to this many points (0 = keep all)"),
        Sampling.max_points,
        advanced=True,
        help=tr(
            "Half the points take a quarter of the time. Speeds and lengths still come from all "
            "the fixes."
        ),
    )
    TRAJECTORY_COUNT = Total("TRAJECTORY_COUNT", tr("Trajectories"))
    LONE_FIXES = Total("LONE_FIXES", tr("Fixes skipped between two pauses"))
    ACCURACY = Total("ACCURACY", tr("Cross-validated accuracy of the predicted class"))
    POSITION_ACCURACY = Total("POSITION_ACCURACY", tr("The same from position alone"))
    SET_BY_A_MODEL = (INTERNAL_FIELDS, EXTERNAL_FIELDS, SCALES, WEIGHTS)
    MEMBERS = (
        *(TRACKS, DIMENSIONS, *SET_BY_A_MODEL, CLASS_FIELD, SPLIT_GAP, MAX_GAP, MAX_POINTS),
        *(TRAJECTORY_COUNT, LONE_FIXES, ACCURACY, POSITION_ACCURACY),
    )

    def read(self, run: Run) -> Context:
        return Context(
            self.DIMENSIONS.read(run),
            self.INTERNAL_FIELDS.read(run),
            self.EXTERNAL_FIELDS.read(run),
            parse_scales(self.SCALES.read(run)),
            Sampling(self.SPLIT_GAP.read(run), self.MAX_GAP.read(run), self.MAX_POINTS.read(run)),
        )

    def guidance(self, run: Run) -> Guidance:
        return Guidance(parse_weights(self.WEIGHTS.read(run)), self.CLASS_FIELD.read(run))


CONTEXT = ContextInput()
DASK_SCHEDULER = Text(
    "DASK_SCHEDULER",
    tr("Dask scheduler (empty = this computer)"),
    advanced=True,
    help=tr(
        "An address such as tcp://host:8786. The trajectories are sent to that cluster, whose "
        "scheduler and workers need the Python package movesig. The result is the same."
    ),
)
