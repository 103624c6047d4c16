"""The steps that the similarity algorithms start with: read the tracks, and compare them."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from ...core.errors import InputError
from ...core.fuzzy.model import Model
from ...core.fuzzy.splits import refuse_too_few
from ...core.similarity.comparison import TrajectoryComparison, compare
from ...core.similarity.dask_cluster import DaskCluster
from ...core.similarity.extraction import scales_by_field
from ...core.similarity.learning import Accuracy
from ...core.similarity.scoring import WeightedCdtw, weights_by_variable
from ...core.similarity.trajectories import Trajectories
from ...core.similarity.variables import Context, Sampling, Scale, ScaleType, Variable
from ...core.similarity.weighting import Guidance
from ...core.threads import cancellable
from ..parameters.context import CONTEXT, DASK_SCHEDULER
from ..parameters.tracks import TRACKS
from ..reading.layers import input_layer
from ..reading.track_layer import TrackLayer
from ..run import Run


@dataclass(frozen=True)
class ComparedLayer:
    layer: TrackLayer
    comparison: TrajectoryComparison
    guidance: Guidance


def connect(run: Run) -> AbstractContextManager[Executor | None]:
    """The Dask cluster, for as long as the block lasts; None if no address is given."""
    address = DASK_SCHEDULER.read(run)
    if not address:
        return nullcontext()
    cluster = cancellable(lambda: DaskCluster(address), run.stage(0, 0).progress)
    if cluster.workers:
        run.log("Dask workers: {count}.", count=cluster.workers)
    else:
        run.warn("The Dask cluster has no workers yet. The job waits for some.")
    return cluster


def compare_layer(run: Run, executor: Executor | None, to_train: bool) -> ComparedLayer:
    """Read the tracks, and compare them as the parameters say."""
    context, guidance = CONTEXT.read(run), CONTEXT.guidance(run)
    for field in {*context.internal_fields, *context.external_fields} - set(context.fields):
        run.warn("{field} is not compared, as DIMENSIONS stops short of it.", field=field)
    if guidance.weights and guidance.class_field:
        run.log("WEIGHTS are used as given; none are learnt from CLASS_FIELD.")
    scales = scales_by_field(context)
    fields = {field: scales.get(field, Scale(ScaleType.NUMERIC)) for field in context.fields}
    layer = _read(run.stage(0, 15), fields, guidance.class_field)

    def check(trajectories: Trajectories, variables: Sequence[Variable]) -> None:
        weights_by_variable(guidance.weights, variables)
        if to_train:
            refuse_too_few(len(trajectories))

    comparison = compare(layer.tracks, context, run.stage(15, 100).progress, executor, check)
    return _counted(run, ComparedLayer(layer, comparison, guidance))


def compare_as(run: Run, model: Model, executor: Executor | None) -> ComparedLayer:
    """Read the tracks, and compare them as the model says."""
    context = CONTEXT.read(run)
    ignored = [parameter.name for parameter in CONTEXT.SET_BY_A_MODEL if parameter.read(run)]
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
    guidance = Guidance(class_field=CONTEXT.CLASS_FIELD.read(run))
    layer = _read(run.stage(0, 15), fields, guidance.class_field)
    comparison = model.compare(layer.tracks, run.stage(15, 100).progress, executor)
    return _counted(run, ComparedLayer(layer, comparison, guidance))


def log_weights(
    run: Run, comparison: TrajectoryComparison, measure: WeightedCdtw, accuracy: Accuracy | None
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
        CONTEXT.ACCURACY.write(run, accuracy.in_context)
        CONTEXT.POSITION_ACCURACY.write(run, accuracy.position_only)


def _read(run: Run, fields: dict[str, Scale], class_field: str) -> TrackLayer:
    if class_field.casefold() in map(str.casefold, fields):
        raise InputError(
            "CLASS_FIELD ({field}) is also compared, which gives the answer away. Take it out "
            "of the context fields, or leave CLASS_FIELD empty.",
            field=class_field,
        )
    texts = [name for name, s in fields.items() if s.kind is ScaleType.NOMINAL or s.levels]
    others = [name for name in fields if name not in texts]
    return TRACKS.read(
        run, context_fields=others, text_fields=[*texts, *filter(None, [class_field])]
    )


def _counted(run: Run, compared: ComparedLayer) -> ComparedLayer:
    trajectories = compared.comparison.trajectories
    run.log("Trajectories: {count:,}.", count=len(trajectories))
    if trajectories.lone_fixes:
        run.log("Skipped, alone between two pauses: {n:,} fixes.", n=trajectories.lone_fixes)
    for variable in compared.comparison.variables:
        if variable.field not in (None, variable.name):
            run.log("The field {v.field} is called {v.name} in the results.", v=variable)
    CONTEXT.TRAJECTORY_COUNT.write(run, len(trajectories))
    CONTEXT.LONE_FIXES.write(run, trajectories.lone_fixes)
    return compared
