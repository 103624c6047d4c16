"""The steps that cdtw and fuzzysimilarity end with: find the neighbours, and write them."""

from __future__ import annotations

import numpy as np

from ...core.clustering.clusters import Clustering
from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ...core.similarity.clustered import cluster_trajectories
from ...core.similarity.neighbours import (
    NEIGHBOURS,
    EveryPair,
    Neighbourhood,
    RankedPairs,
    find_neighbours,
)
from ...core.similarity.notation import scales_text
from ...core.similarity.query import Query
from ...core.similarity.scoring import Scorer
from ...core.similarity.variables import Dimensions
from ...core.tracks import Categories
from ..parameters.clusters import CLUSTERING
from ..parameters.neighbours import NEIGHBOUR_OUTPUTS as OUTPUTS
from ..parameters.query import QUERY
from ..parameters.values import CLUSTERS, SEED
from ..results.neighbours import MOST_ROWS_WITH_LINES, neighbour_table
from ..results.trajectories import Scored, trajectory_table
from ..run import Run
from ..setting_names import parameter_name
from .comparing import ComparedLayer


def count_queries(run: Run, compared: ComparedLayer) -> None:
    """Log how many there are, and refuse a table of too many rows."""
    queries, others = len(compared.query.resolve(compared.comparison)[1]), len(compared.comparison)
    rows = queries * min(OUTPUTS.COUNT.read(run), others)
    rows = rows or queries * (others - 1) // (1 + compared.query.is_everyone)
    refuse_over(MAX_ROWS_WRITTEN, rows, tr("rows"), tr("Set NEIGHBOURS to a small number."))
    if QUERY.is_narrowed(run):
        run.log("Queries: {count:,}.", count=queries)
    QUERY.QUERY_COUNT.write(run, queries)


def rank_and_write(
    run: Run, compared: ComparedLayer, scorer: Scorer, for_report: bool = False
) -> Clustering | None:
    """Clusters are found only for TRAJECTORIES or a report."""
    comparison, query, count = compared.comparison, compared.query, OUTPUTS.COUNT.read(run)
    scored = Scored(compared.layer, comparison.trajectories, scorer, _parameters(run, compared))
    everyone, clustering, start = None, None, 0
    if OUTPUTS.TRAJECTORIES.is_set(run) or for_report:
        if QUERY.is_narrowed(run):
            run.log("TRAJECTORIES and reports cover the whole layer; a search is quicker alone.")
        (everyone, clustering), start = _cluster(run.stage(0, 85), compared, scored), 85
    run = run.stage(start, 100)
    pairs: RankedPairs | EveryPair
    if not count:
        pairs = EveryPair(comparison, scorer, query, run.stage(75, 100).progress)
    elif everyone and query.is_everyone:
        pairs = everyone.nearest
    else:
        progress = run.stage(0, 75).progress
        pairs = find_neighbours(comparison, scorer, count, query=query, progress=progress).nearest
    if len(pairs) > MOST_ROWS_WITH_LINES:
        run.log("OUTPUT has over {most:,} rows, so it gets no lines.", most=MOST_ROWS_WITH_LINES)
    tables = (neighbour_table(scored, compared.query_layer, p, len(pairs)) for p in pairs.parts())
    OUTPUTS.OUTPUT.write_parts(run.stage(75, 100), tables, len(pairs))
    OUTPUTS.PAIR_COUNT.write(run, len(pairs))
    return clustering


def _cluster(run: Run, compared: ComparedLayer, scored: Scored) -> tuple[Neighbourhood, Clustering]:
    """Of all whole trajectories, whatever the queries. Writes TRAJECTORIES."""
    comparison, size, seed = compared.comparison, len(compared.comparison), SEED.read(run)
    classes = compared.guidance.classes(comparison.trajectories)
    classes = classes or Categories(np.full(size, -1, np.int64), [])
    found = find_neighbours(
        comparison,
        scored.scorer,
        OUTPUTS.COUNT.read(run) or NEIGHBOURS,
        query=Query(either_direction=compared.query.either_direction),
        classes=classes.codes,
        for_tree=True,
        seed=seed,
        progress=run.stage(0, 82).progress,
    )
    progress = run.stage(82, 94).progress
    routes = cluster_trajectories(comparison, found, CLUSTERS.read(run), seed, progress)
    CLUSTERING.write(run, routes.clustering)
    for number, (name, description) in enumerate(zip(routes.names, routes.descriptions), 1):
        run.log("Cluster {number}, {name}. {text}", number=number, name=name, text=description)
    if OUTPUTS.TRAJECTORIES.is_set(run):
        table = trajectory_table(scored, routes, found, classes, run.stage(94, 97).progress)
        OUTPUTS.TRAJECTORIES.write(run.stage(97, 100), table)
    return found, routes.clustering


def _parameters(run: Run, compared: ComparedLayer) -> dict[str, object]:
    """Those that shape the comparison, for the panel to repeat."""
    variables = compared.comparison.variables
    fields = {v.field: v for v in variables if v.field}
    values = {
        "DIMENSIONS": max((v.dimension.value for v in variables), key=len),
        "INTERNAL_FIELDS": [f for f, v in fields.items() if v.dimension is Dimensions.STIC],
        "EXTERNAL_FIELDS": [f for f, v in fields.items() if v.dimension is Dimensions.STIEC],
        "SCALES": scales_text({field: variable.scale for field, variable in fields.items()}),
        "WEIGHTS": "; ".join(f"{name}: {w}" for name, w in compared.guidance.weights.items()),
        "CLASS_FIELD": compared.guidance.class_field,
        "EITHER_DIRECTION": compared.query.either_direction,
        **{parameter.name: parameter.read(run) for parameter in (CLUSTERS, SEED)},
        **{parameter_name(key): value for key, value in vars(compared.comparison.sampling).items()},
    }
    return {name: getattr(value, "value", value) for name, value in values.items() if value}
