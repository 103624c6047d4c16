"""The parameters that say which variables are compared, and how much each counts."""

from __future__ import annotations

from dataclasses import replace

from qgis.core import QgsProcessing, QgsProcessingFeatureSource, QgsProcessingParameterFeatureSource

from ...core.errors import InputError
from ...core.language import tr
from ...core.similarity.notation import parse_scales, parse_weights
from ...core.similarity.variables import Context, Dimensions, Route, Sampling
from ...core.similarity.weighting import Guidance
from ..run import Run
from .base import Group, Parameter, Total
from .tracks import TRACKS
from .trips import TRIPS
from .values import Choice, Count, FieldName, FieldNames, Seconds, Text


class InputTable(Parameter):
    def definition(self) -> QgsProcessingParameterFeatureSource:
        tables = [QgsProcessing.SourceType.TypeVector]
        return QgsProcessingParameterFeatureSource(self.name, self.label, tables, optional=True)

    def prepare(self, run: Run) -> QgsProcessingFeatureSource | None:
        if not self.is_set(run):
            return None
        table = run.algorithm.parameterAsSource(run.parameters, self.name, run.context)
        if table is None:
            raise InputError("{name} cannot be opened as a table.", name=self.name)
        return table

    def read(self, run: Run) -> QgsProcessingFeatureSource | None:
        return self.prepared(run)


class ContextInput(Group):
    DIMENSIONS = Choice(
        "DIMENSIONS",
        tr("What to compare"),
        Context.dimensions,
        labels={
            Dimensions.S: tr("Route only (S)"),
            Dimensions.ST: tr("Route and duration (ST)"),
            Dimensions.STIC: tr("Also speed, direction and the mover (STIC)"),
            Dimensions.STIEC: tr("Also length, slope and surroundings (STIEC)"),
        },
        help=tr(
            "S compares position. ST adds duration. STIC adds speed, direction and the internal "
            "fields. STIEC adds length, slope (if there are heights) and the external fields."
        ),
    )
    ROUTE = Choice(
        "ROUTE",
        tr("Compare routes by"),
        Sampling.route,
        labels={
            Route.DTW: tr("Their typical distance (dtw)"),
            Route.FRECHET: tr("Their greatest distance, in order (frechet)"),
            Route.HAUSDORFF: tr("Their greatest distance, in any order (hausdorff)"),
            Route.SHAPE: tr("Their shape, wherever they lie (shape)"),
        },
        advanced=True,
        help=tr(
            "Chooses d_position. dtw is dynamic time warping, frechet the discrete Fréchet "
            "distance, hausdorff that between the two sets of fixes, and shape dynamic time "
            "warping after moving both to one centre."
        ),
    )
    INTERNAL_FIELDS = FieldNames(
        "INTERNAL_FIELDS",
        tr("Fields about the mover"),
        help=tr(
            "The internal context, such as vessel type or heart rate. A field that never changes "
            "within a trajectory is compared once; any other, point by point. Empty values are "
            "skipped."
        ),
    )
    EXTERNAL_FIELDS = FieldNames(
        "EXTERNAL_FIELDS",
        tr("Fields about the surroundings"),
        help=tr(
            "The external context, such as wind or land use. It is compared like the internal."
        ),
    )
    SCALES = Text(
        "SCALES",
        tr("Fields that are categories, ranks or angles"),
        advanced=True,
        help=tr(
            "Numbers are compared by their difference, and text is equal or not. Say otherwise "
            "like this: difficulty: easy < moderate < hard; VesselType: nominal; COG: angle; "
            "stars: ordinal. Angles are degrees under 360; other values count as missing."
        ),
    )
    WEIGHTS = Text(
        "WEIGHTS",
        tr("Weights of the variables"),
        advanced=True,
        help=tr(
            "Such as speed: 2; slope: 0. Variables are position, duration, speed, direction, "
            "slope, length and your fields. Those not named weigh 1."
        ),
    )
    CLASS_FIELD = FieldName(
        "CLASS_FIELD",
        tr("Class field, to learn from and predict"),
        advanced=True,
        help=tr(
            "A label such as car or bus, which may be empty for some trajectories. Every "
            "trajectory gets the class of the most similar other labelled one. Unless you give "
            "weights, they are learnt so that neighbours share their class."
        ),
    )
    LABELS = InputTable(
        "LABELS",
        tr("Or a table of classes"),
        advanced=True,
        help=tr(
            "In place of the class field: a table with id, class and, where tracks are cut, part. "
            "An earlier layer of trajectories whose class you filled in will do."
        ),
    )
    MAX_GAP = Seconds(
        "MAX_GAP",
        tr("Longest time between fixes (0 = automatic)"),
        Sampling.max_gap_s,
        advanced=True,
        help=tr(
            "A step of more seconds is a gap: it has no speed, direction or slope, and adds no "
            "length. 0 finds the intervals that are exceptions in an object's schedule."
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
    LONE_FIXES = Total("LONE_FIXES", tr("Fixes in no trip"))
    ACCURACY = Total("ACCURACY", tr("Cross-validated accuracy of the predicted class"))
    POSITION_ACCURACY = Total("POSITION_ACCURACY", tr("The same from position alone"))
    SET_BY_A_MODEL = (INTERNAL_FIELDS, EXTERNAL_FIELDS, SCALES, WEIGHTS)
    MEMBERS = (
        *(TRACKS, DIMENSIONS, *SET_BY_A_MODEL, CLASS_FIELD, LABELS),
        *(ROUTE, TRIPS, MAX_GAP, MAX_POINTS),
        *(TRAJECTORY_COUNT, LONE_FIXES, ACCURACY, POSITION_ACCURACY),
    )

    def read(self, run: Run) -> Context:
        return Context(
            self.DIMENSIONS.read(run),
            self.INTERNAL_FIELDS.read(run),
            self.EXTERNAL_FIELDS.read(run),
            parse_scales(self.SCALES.read(run)),
            Sampling(
                max_gap_s=self.MAX_GAP.read(run),
                max_points=self.MAX_POINTS.read(run),
                route=self.ROUTE.read(run),
                **vars(replace(TRIPS.read(run), split_by=self._split_by(run))),
            ),
        )

    def _split_by(self, run: Run) -> str:
        """The expression names its own column, so that a model can keep it, and never a field's."""
        text = TRIPS.SPLIT_BY.read(run)
        return (
            f"({text})"
            if text in [*self.INTERNAL_FIELDS.read(run), *self.EXTERNAL_FIELDS.read(run)]
            else text
        )

    def check(self, run: Run) -> None:
        super().check(run)
        if self.LABELS.is_set(run) and self.CLASS_FIELD.read(run):
            raise InputError("The classes come from CLASS_FIELD or from LABELS. Set only one.")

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
