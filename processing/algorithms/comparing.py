"""The steps that the similarity algorithms start with: read the tracks, and compare them."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.fuzzy.model import Model
from ...core.fuzzy.splits import refuse_too_few
from ...core.similarity.comparison import TrajectoryComparison, compare
from ...core.similarity.dask_cluster import DaskCluster
from ...core.similarity.extraction import outside_circle, scales_by_field
from ...core.similarity.learning import Accuracy
from ...core.similarity.query import Query
from ...core.similarity.scoring import WeightedCdtw, weights_by_variable
from ...core.similarity.trajectories import Trajectories
from ...core.similarity.variables import SPEED, Context, Sampling, Scale, ScaleType, Variable
from ...core.similarity.weighting import Guidance
from ...core.threads import cancellable
from ..parameters.context import CONTEXT, DASK_SCHEDULER
from ..parameters.query import QUERY
from ..parameters.tracks import TRACKS
from ..parameters.trips import TRIPS
from ..reading.layers import input_layer
from ..reading.ratings import read_labels
from ..reading.track_layer import TrackLayer
from ..run import Run
from ..setting_names import parameter_name

_IS_QUERY, _TRIP = QUERY.FILTER.name, TRIPS.SPLIT_BY.name


@dataclass(frozen=True)
class ComparedLayer:
    layer: TrackLayer
    comparison: TrajectoryComparison
    guidance: Guidance
    query: Query
    query_layer: TrackLayer
    """Where the queries come from, which may be `layer`."""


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


def compare_layer(
    run: Run, executor: Executor | None, to_train: bool, searches: bool = False
) -> ComparedLayer:
    """Read the tracks, and compare them as the parameters say."""
    context, guidance = CONTEXT.read(run), CONTEXT.guidance(run)
    for field in {*context.internal_fields, *context.external_fields} - set(context.fields):
        run.warn("{field} is not compared, as DIMENSIONS stops short of it.", field=field)
    if guidance.weights and guidance.class_field:
        run.log("WEIGHTS are used as given; none are learnt from CLASS_FIELD.")
    scales = scales_by_field(context)
    fields = {field: scales.get(field, Scale(ScaleType.NUMERIC)) for field in context.fields}
    layers = _read(run.stage(0, 15), fields, context.sampling, guidance.class_field, searches)

    def check(trajectories: Trajectories, variables: Sequence[Variable]) -> None:
        weights_by_variable(guidance.weights, variables)
        if to_train:
            refuse_too_few(len(trajectories))

    progress, narrowed = run.stage(15, 100).progress, searches and QUERY.is_narrowed(run)
    comparison = compare(layers[0].tracks, context, progress, executor, check, narrowed)
    return _compared(run, *layers, comparison, guidance, searches)


def compare_as(run: Run, model: Model, executor: Executor | None) -> ComparedLayer:
    """Read the tracks, and compare them as the model says."""
    context = CONTEXT.read(run)
    ignored = [parameter.name for parameter in CONTEXT.SET_BY_A_MODEL if parameter.read(run)]
    ignored += ["DIMENSIONS"] * (context.dimensions is not Context.dimensions)
    ignored += [
        parameter_name(name)
        for name, value in vars(context.sampling).items()
        if value not in (getattr(Sampling, name), getattr(model.sampling, name))
    ]
    if ignored:
        run.warn("The model brings its own {setting}.", setting=", ".join(ignored))
    if model.sampling.split_by:
        run.log("The model cuts tracks wherever this changes: {text}", text=model.sampling.split_by)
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
    layers, progress = (
        _read(run.stage(0, 15), fields, model.sampling, guidance.class_field, True),
        run.stage(15, 100).progress,
    )
    comparison = model.compare(layers[0].tracks, progress, executor, QUERY.is_narrowed(run))
    return _compared(run, *layers, comparison, guidance, True)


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


def _read(
    run: Run, fields: dict[str, Scale], sampling: Sampling, class_field: str, searches: bool
) -> tuple[TrackLayer, TrackLayer]:
    """The input, and the layer that the queries come from."""
    if class_field.casefold() in map(str.casefold, fields):
        raise InputError(
            "CLASS_FIELD ({field}) is also compared, which gives the answer away. Take it out "
            "of the context fields, or leave CLASS_FIELD empty.",
            field=class_field,
        )
    texts = [name for name, s in fields.items() if s.kind is ScaleType.NOMINAL or s.levels]
    others = [name for name in fields if name not in texts]
    asked: dict[str, Any] = {"context_fields": others, "labels": {_TRIP: sampling.split_by}}
    layer = asking = _named(
        TRACKS.read(
            run,
            **asked,
            text_fields=[*texts, *filter(None, [class_field])],
            conditions={_IS_QUERY: QUERY.FILTER.read(run) if searches else ""},
        ),
        sampling,
    )
    if searches and QUERY.LAYER.is_set(run):
        asking = TRACKS.read_like(run.stage(100, 100), QUERY.LAYER, **asked, text_fields=texts)
        asking = _named(asking, sampling)
    for name in (name for name, scale in fields.items() if scale.kind is ScaleType.ANGLE):
        for tracks in [layer.tracks, asking.tracks][: 1 + (asking is not layer)]:
            _warn_of_angles(run, name, tracks.context[name])
    return layer, asking


def _named(layer: TrackLayer, sampling: Sampling) -> TrackLayer:
    """With the values that cut its tracks under the name that the sampling knows them by."""
    context = layer.tracks.context
    context = {sampling.split_by if name == _TRIP else name: context[name] for name in context}
    return replace(layer, tracks=replace(layer.tracks, context=context))


def _warn_of_angles(run: Run, field: str, degrees: object) -> None:
    if isinstance(degrees, np.ndarray) and len(outside := degrees[outside_circle(degrees)]):
        values, counts = np.unique(outside, return_counts=True)
        run.warn(
            "{field} holds {count:,} values outside the circle, such as {value:g}. They count as "
            "missing.",
            field=field,
            count=len(outside),
            value=values[counts.argmax()],
        )


def _compared(
    run: Run,
    layer: TrackLayer,
    asking: TrackLayer,
    comparison: TrajectoryComparison,
    guidance: Guidance,
    searches: bool,
) -> ComparedLayer:
    trajectories, query = comparison.trajectories, QUERY.read(run) if searches else Query()
    if asking is not layer:
        query = replace(query, tracks=asking.tracks)
    if isinstance(matches := layer.tracks.context.get(_IS_QUERY), np.ndarray):
        query = replace(query, only=np.unique(trajectories.owners[matches[trajectories.fixes] > 0]))
    if (labels := CONTEXT.LABELS.read(run)) is not None:
        guidance = replace(guidance, labels=read_labels(run.stage(100, 100), labels, trajectories))
    run.log("Trajectories: {count:,}.", count=len(trajectories))
    if SPEED in comparison.variables:
        lost = trajectories.lost_share(comparison.sampling.max_gap_s)
        run.log("Time lost to gaps between fixes: {share:.1%}.", share=lost)
    if trajectories.lone_fixes:
        run.log(
            "Fixes in no trip, as they lie in stays or alone between two cuts: {n:,}.",
            n=trajectories.lone_fixes,
        )
    for variable in comparison.variables:
        if variable.field not in (None, variable.name):
            run.log("The field {v.field} is called {v.name} in the results.", v=variable)
    CONTEXT.TRAJECTORY_COUNT.write(run, len(trajectories))
    CONTEXT.LONE_FIXES.write(run, trajectories.lone_fixes)
    return ComparedLayer(layer, comparison, guidance, query, asking)
