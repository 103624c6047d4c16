"""The parameters that say which variables are compared, and how much each counts."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

from ...core.errors import InputError
from ...core.fuzzy.model import Model
from ...core.fuzzy.splits import refuse_too_few
from ...core.language import tr
from ...core.similarity.comparison import TrajectoryComparison, compare
from ...core.similarity.extraction import scales_by_field
from ...core.similarity.learning import Accuracy
from ...core.similarity.notation import parse_scales, parse_weights
from ...core.similarity.scoring import WeightedCdtw, weights_by_variable
from ...core.similarity.trajectories import Trajectories
from ...core.similarity.variables import Context, Sampling, Scale, ScaleType, Variable
from ...core.similarity.weighting import Guidance
from ..reading.layers import input_layer
from ..reading.track_layer import TrackLayer
from ..run import Run
from .base import Group, Total
from .tracks import TRACKS
from .values import Choice, Count, FieldName, FieldNames, Seconds, Text


@dataclass(frozen=True)
class ComparedLayer:
    layer: TrackLayer
    comparison: TrajectoryComparison
    guidance: Guidance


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
    _SET_BY_A_MODEL = (INTERNAL_FIELDS, EXTERNAL_FIELDS, SCALES, WEIGHTS)
    MEMBERS = (
        *(TRACKS, DIMENSIONS, *_SET_BY_A_MODEL, CLASS_FIELD, SPLIT_GAP, MAX_GAP, MAX_POINTS),
        *(TRAJECTORY_COUNT, LONE_FIXES, ACCURACY, POSITION_ACCURACY),
    )

    def compare(self, run: Run, executor: Executor | None, to_train: bool) -> ComparedLayer:
        """Read the tracks, and compare them as the parameters say."""
        context = self._context(run)
        guidance = Guidance(parse_weights(self.WEIGHTS.read(run)), self.CLASS_FIELD.read(run))
        for field in {*context.internal_fields, *context.external_fields} - set(context.fields):
            run.warn("{field} is not compared, as DIMENSIONS stops short of it.", field=field)
        if guidance.weights and guidance.class_field:
            run.log("WEIGHTS are used as given; none are learnt from CLASS_FIELD.")
        scales = scales_by_field(context)
        fields = {field: scales.get(field, Scale(ScaleType.NUMERIC)) for field in context.fields}
        layer = self._read(run.stage(0, 15), fields, guidance.class_field)

        def check(trajectories: Trajectories, variables: Sequence[Variable]) -> None:
            weights_by_variable(guidance.weights, variables)
            if to_train:
                refuse_too_few(len(trajectories))

        comparison = compare(layer.tracks, context, run.stage(15, 100).progress, executor, check)
        return self._counted(run, ComparedLayer(layer, comparison, guidance))

    def compare_as(self, run: Run, model: Model, executor: Executor | None) -> ComparedLayer:
        """Read the tracks, and compare them as the model says."""
        context = self._context(run)
        ignored = [parameter.name for parameter in self._SET_BY_A_MODEL if parameter.read(run)]
        ignored += ["DIMENSIONS"] * (context.dimensions is not Context.dimensions)
        if context.sampling not in (Sampling(), model.sampling):
            ignored += ["SPLIT_GAP", "MAX_GAP", "MAX_POINTS"]
        if ignored:
            run.warn("The model brings its own {names}.", names=", ".join(ignored))
        fields = {variable.field: variable.scale for variable in model.variables if variable.field}
        available = input_layer(run, "INPUT")
        for field in fields:
            if available is not None and available.fields().lookupField(field) < 0:
                raise InputError(
                    "The model compares the field {field}, which this layer lacks. Add or rename "
                    "the field, or train a model without it.",
                    field=field,
                )
        guidance = Guidance(class_field=self.CLASS_FIELD.read(run))
        layer = self._read(run.stage(0, 15), fields, guidance.class_field)
        comparison = model.compare(layer.tracks, run.stage(15, 100).progress, executor)
        return self._counted(run, ComparedLayer(layer, comparison, guidance))

    def describe(
        self,
        run: Run,
        comparison: TrajectoryComparison,
        measure: WeightedCdtw,
        accuracy: Accuracy | None,
    ) -> None:
        """Log what counts how much, and whether context helped."""
        for variable in comparison.variables:
            if variable not in measure.variables:
                run.log("{name} is left out, as it is absent or never differs.", name=variable.name)
        weights = zip(measure.variables, measure.weights)
        run.log("Weights: {weights}.", weights=", ".join(f"{v.name} {w:.2f}" for v, w in weights))
        if accuracy is not None:
            run.log(
                "Cross-validated on {a.examples:,} labelled trajectories, the predicted class is "
                "right for {a.in_context:.1%} in context, {a.position_only:.1%} by position alone, "
                "and {a.commonest_class:.1%} by always guessing the commonest class.",
                a=accuracy,
            )
            self.ACCURACY.write(run, accuracy.in_context)
            self.POSITION_ACCURACY.write(run, accuracy.position_only)

    def _context(self, run: Run) -> Context:
        return Context(
            self.DIMENSIONS.read(run),
            self.INTERNAL_FIELDS.read(run),
            self.EXTERNAL_FIELDS.read(run),
            parse_scales(self.SCALES.read(run)),
            Sampling(self.SPLIT_GAP.read(run), self.MAX_GAP.read(run), self.MAX_POINTS.read(run)),
        )

    def _read(self, run: Run, fields: dict[str, Scale], class_field: str) -> TrackLayer:
        if class_field.casefold() in map(str.casefold, fields):
            raise InputError(
                "CLASS_FIELD ({field}) is also compared, which gives the answer away. Take it out "
                "of the context fields, or leave CLASS_FIELD empty.",
                field=class_field,
            )
        texts: Sequence[str] = [
            *(
                name
                for name, scale in fields.items()
                if scale.kind is ScaleType.NOMINAL or scale.levels
            ),
            *filter(None, [class_field]),
        ]
        others = [name for name in fields if name not in texts]
        return TRACKS.read(run, context_fields=others, text_fields=texts)

    def _counted(self, run: Run, compared: ComparedLayer) -> ComparedLayer:
        trajectories = compared.comparison.trajectories
        run.log("Trajectories: {count:,}.", count=len(trajectories))
        if trajectories.lone_fixes:
            run.log("Skipped, alone between two pauses: {n:,} fixes.", n=trajectories.lone_fixes)
        for variable in compared.comparison.variables:
            if variable.field not in (None, variable.name):
                run.log("The field {v.field} is called {v.name} in the results.", v=variable)
        self.TRAJECTORY_COUNT.write(run, len(trajectories))
        self.LONE_FIXES.write(run, trajectories.lone_fixes)
        return compared


CONTEXT = ContextInput()
