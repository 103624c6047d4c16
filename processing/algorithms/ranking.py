"""The steps that cdtw and fuzzysimilarity end with: find the neighbours, and write them."""

from __future__ import annotations

import numpy as np

from ...core.clustering.clusters import Clustering, cluster
from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ...core.similarity.neighbours import NEIGHBOURS, every_pair, find_neighbours
from ...core.similarity.scoring import Scorer
from ...core.tracks import Categories
from ..parameters.clusters import CLUSTERING
from ..parameters.neighbours import NEIGHBOUR_OUTPUTS as OUTPUTS
from ..parameters.values import CLUSTERS, SEED
from ..results.trajectories import Scored, neighbour_table, trajectory_table
from ..run import Run
from .comparing import ComparedLayer


def count_rows(run: Run, trajectories: int) -> int:
    """How many rows the table gets; refuses too many."""
    count = min(OUTPUTS.COUNT.read(run), trajectories - 1)
    rows = trajectories * count or trajectories * (trajectories - 1) // 2
    refuse_over(MAX_ROWS_WRITTEN, rows, tr("rows"), tr("Set NEIGHBOURS to a small number."))
    return rows


def rank_and_write(
    run: Run, compared: ComparedLayer, scorer: Scorer, for_report: bool = False
) -> Clustering | None:
    """Clusters are found only for TRAJECTORIES or a report."""
    comparison, field = compared.comparison, compared.guidance.class_field
    size, count, lines = len(comparison), OUTPUTS.COUNT.read(run), OUTPUTS.TRAJECTORIES.is_set(run)
    clustering, for_tree = None, lines or for_report
    classes = Categories(np.full(size, -1, np.int64), [])
    if field and lines:
        classes = comparison.trajectories.classes(field)
    if count or for_tree:
        found = find_neighbours(
            comparison,
            scorer,
            count or NEIGHBOURS,
            classes=classes.codes,
            for_tree=for_tree,
            seed=SEED.read(run),
            progress=run.stage(0, 75).progress,
        )
    if for_tree:
        wanted, progress = CLUSTERS.read(run), run.stage(75, 85).progress
        clustering = cluster(size, found.unlikeness, wanted, SEED.read(run), progress)
        CLUSTERING.write(run, clustering)
    scored = Scored(compared.layer, comparison.trajectories, scorer)

    rows, writing = len(found.nearest) if count else count_rows(run, size), run.stage(85, 95)
    parts = found.nearest.parts() if count else every_pair(comparison, scorer, writing.progress)
    OUTPUTS.OUTPUT.write_parts(writing, (neighbour_table(scored, part) for part in parts), rows)
    OUTPUTS.PAIR_COUNT.write(run, rows)
    if lines and clustering:
        table = trajectory_table(scored, clustering, found, classes, run.stage(95, 97).progress)
        OUTPUTS.TRAJECTORIES.write(run.stage(97, 100), table)
    return clustering
