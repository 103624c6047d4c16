"""Neighbours and clusters of trajectories: their parameters, and their two layers."""

from __future__ import annotations

from ...core.language import tr
from ...core.similarity.neighbours import NEIGHBOURS
from .base import Group, Total
from .clusters import CLUSTERING
from .outputs import LINES, LayerOutput
from .query import QUERY
from .values import Count


class NeighbourOutputs(Group):
    COUNT = Count(
        "NEIGHBOURS",
        tr("Neighbours of each trajectory (0 = every pair once)"),
        NEIGHBOURS,
        maximum=1000,
        advanced=True,
        help=tr("How many of the most similar others the table lists for each trajectory."),
    )
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Most similar trajectories"),
        LINES,
        help=tr(
            "A row per trajectory and neighbour: the neighbour's path or matched stretch, its rank "
            "and similarity, and each variable's distance (d_) and similarity (sim_). These are "
            "NULL where either trajectory lacks the variable."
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
    MEMBERS = (QUERY, COUNT, CLUSTERING, OUTPUT, TRAJECTORIES, PAIR_COUNT)


NEIGHBOUR_OUTPUTS = NeighbourOutputs()
