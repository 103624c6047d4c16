"""Neighbours and clusters of trajectories: their parameters, and their two layers."""

from __future__ import annotations

import numpy as np

from ...core.clustering.clusters import Clustering
from ...core.fuzzy.model import Model
from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ...core.similarity.neighbours import NEIGHBOURS, every_pair, find_neighbours
from ...core.similarity.scoring import WeightedCdtw
from ...core.tracks import Categories
from ..results.trajectories import Scored, neighbour_table, trajectory_table
from ..run import Run
from .base import Group, Total
from .clusters import CLUSTERING
from .context import ComparedLayer
from .outputs import LINES, NO_GEOMETRY, LayerOutput
from .values import SEED, Count


class NeighbourOutputs(Group):
    COUNT = Count(
        "NEIGHBOURS",
        tr("Neighbours of each trajectory (0 = every pair once)"),
        NEIGHBOURS,
        maximum=1000,
        help=tr("How many of the most similar others the table lists for each trajectory."),
    )
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Most similar pairs"),
        NO_GEOMETRY,
        help=tr(
            "A row per trajectory and neighbour, with its rank and similarity, and each "
            "variable's distance (d_) and similarity (sim_). These are NULL where either "
            "trajectory lacks the variable."
        ),
    )
    TRAJECTORIES = LayerOutput(
        "TRAJECTORIES",
        tr("Trajectories"),
        LINES,
        long_text=True,
        help=tr(
            "A line per trajectory, with its cluster and predicted class. Open it in the Movement "
            "Signatures panel to see its neighbours and why they are alike."
        ),
    )
    PAIR_COUNT = Total("PAIR_COUNT", tr("Pairs listed"))
    MEMBERS = (COUNT, CLUSTERING, OUTPUT, TRAJECTORIES, PAIR_COUNT)

    def rows(self, run: Run, trajectories: int) -> int:
        """How many rows the table gets; refuses too many."""
        count = min(self.COUNT.read(run), trajectories - 1)
        rows = trajectories * count or trajectories * (trajectories - 1) // 2
        refuse_over(MAX_ROWS_WRITTEN, rows, tr("rows"), tr("Set NEIGHBOURS to a small number."))
        return rows

    def find_and_write(
        self, run: Run, compared: ComparedLayer, scorer: WeightedCdtw | Model
    ) -> Clustering:
        comparison, field = compared.comparison, compared.guidance.class_field
        size, count = len(comparison), self.COUNT.read(run)
        classes = Categories(np.full(size, -1), [])
        if field:
            classes = comparison.trajectories.classes(field)
        found = find_neighbours(
            comparison,
            scorer,
            count or NEIGHBOURS,
            classes=classes.codes,
            seed=SEED.read(run),
            progress=run.stage(0, 75).progress,
        )
        clustering = CLUSTERING.cluster(run.stage(75, 85), size, found.unlikeness)
        scored = Scored(compared.layer, comparison.trajectories, scorer, clustering)

        rows = len(found.nearest) if count else self.rows(run, size)
        writing = run.stage(85, 95)
        parts = found.nearest.parts() if count else every_pair(comparison, scorer, writing.progress)
        self.OUTPUT.write_parts(writing, (neighbour_table(scored, part) for part in parts), rows)
        self.PAIR_COUNT.write(run, rows)
        if self.TRAJECTORIES.is_set(run):
            table = trajectory_table(scored, found, classes, run.stage(95, 97).progress)
            self.TRAJECTORIES.write(run.stage(97, 100), table)
        return clustering


NEIGHBOUR_OUTPUTS = NeighbourOutputs()
