"""Cutting a tree into clusters and outliers."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import ragged
from ..progress import Progress, silent

OUTLIER_SHARE = 0.02
MOST_AUTOMATIC_CLUSTERS = 10
MOST_OUTLIERS, LARGEST_CLUSTER = 0.15, 0.7
LOPSIDED_DISCOUNT = 0.55
"""A cut that passes one of those two shares must be this much clearer than any other."""
CLEAR_SCORE = 0.65
"""From this score on, even a lopsided cut is taken as it is: one kind really is that common."""
FEW_CLUSTERS, CLUSTER_DISCOUNT = 6, 0.95
"""For each cluster beyond a few, so that of two equally clear cuts the coarser wins."""

Branches = list[tuple[int, int]]
"""The first leaf of each cluster, and the one after its last."""


class ScoredCut(NamedTuple):
    height: float
    sizes: np.ndarray
    """Of its clusters."""
    score: float
    """The silhouette × the share of items clustered."""


def smallest_cluster(items: int, outlier_share: float) -> int:
    return max(2, math.ceil(outlier_share * items))


def pieces(joins: np.ndarray, height: float) -> np.ndarray:
    """Each leaf's branch, from 0. A join that is not known (NaN) is cut."""
    return ragged.offsets_of(~(joins <= height))


def cut(joins: np.ndarray, height: float, outlier_share: float = OUTLIER_SHARE) -> np.ndarray:
    """Each leaf's cluster when joins above `height` are cut: 1 is the largest, 0 the outliers.

    A tree in one piece is one cluster, however small.
    """
    branches = pieces(joins, height)
    sizes = np.bincount(branches)
    numbers = np.empty(len(sizes), np.int64)
    numbers[np.argsort(-sizes, kind="stable")] = np.arange(1, len(sizes) + 1)
    if len(sizes) > 1:
        numbers[sizes < smallest_cluster(len(branches), outlier_share)] = 0
    return numbers[branches]


def uncut_height(joins: np.ndarray) -> float:
    return float(joins.max(initial=0))


def height_for_count(
    joins: np.ndarray, clusters: int, outlier_share: float = OUTLIER_SHARE
) -> float:
    """The highest cut that leaves this many clusters or, failing that, the nearest number."""
    cuts = [(1, uncut_height(joins))]
    cuts += [(len(branches), height) for height, branches in _cuts_downward(joins, outlier_share)]
    return min(cuts, key=lambda cut: abs(cut[0] - clusters))[1]


def best_height(
    joins: np.ndarray,
    probes: np.ndarray,
    probe_distances: np.ndarray,
    even: bool = False,
    progress: Progress = silent,
) -> float:
    """The cut into 2 to 10 clusters with the best score.

    A lopsided cut says little, so it wins only where the items really are that uneven.
    With `even`, no score is clear enough to show that by itself.
    """
    best_score, best, items = -math.inf, uncut_height(joins), len(joins) + 1
    for height, sizes, score in scored_cuts(
        joins, probes, probe_distances, MOST_AUTOMATIC_CLUSTERS, OUTLIER_SHARE, progress
    ):
        share = sizes.sum() / items
        if share <= best_score:  # a silhouette is at most 1, and the share only falls
            break
        lopsided = share < 1 - MOST_OUTLIERS or sizes.max() / items > LARGEST_CLUSTER
        discount = LOPSIDED_DISCOUNT if lopsided and (even or score < CLEAR_SCORE) else 1
        discount *= CLUSTER_DISCOUNT ** max(len(sizes) - FEW_CLUSTERS, 0)
        discounted = min(score, score * discount)
        if discounted > best_score:
            best_score, best = discounted, height
    return best


def scored_cuts(
    joins: np.ndarray,
    probes: np.ndarray,
    probe_distances: np.ndarray,
    most_clusters: int,
    outlier_share: float,
    progress: Progress,
) -> Iterator[ScoredCut]:
    """The cuts into two or more clusters, from the top.

    Silhouettes are those of the leaves `probes`, whose distances to all leaves are given.
    """
    sums = np.zeros((len(joins) + 2, len(probes)))
    sums[1:] = probe_distances.T
    for leaf in range(1, len(sums)):  # row by row is five times faster than cumsum down columns
        sums[leaf] += sums[leaf - 1]
    for height, branches in _cuts_downward(joins, outlier_share):
        if 2 <= len(branches) <= most_clusters:
            starts, stops = np.array(branches, np.int64).T
            share = (stops - starts).sum() / (len(joins) + 1)
            progress(1 - share)
            silhouette = _silhouette(sums[stops] - sums[starts], starts, stops, probes)
            yield ScoredCut(height, stops - starts, share * silhouette)


def _silhouette(
    sums: np.ndarray, starts: np.ndarray, stops: np.ndarray, probes: np.ndarray
) -> float:
    """The mean over clustered probes, from their summed distances to each cluster (a row each)."""
    own, members = np.nonzero((starts[:, None] <= probes) & (probes < stops[:, None]))
    sizes = stops - starts
    inside = sums[own, members] / (sizes[own] - 1)
    means = sums / sizes[:, None]
    means[own, members] = np.inf
    outside = means.min(axis=0)[members]
    scores = (outside - inside) / np.maximum(inside, outside).clip(np.finfo(float).tiny)
    return float(scores.sum() / max(len(scores), 1))


def _cuts_downward(joins: np.ndarray, outlier_share: float) -> Iterator[tuple[float, Branches]]:
    """Every distinct cut that leaves a cluster, as a height midway between two joins."""
    smallest = smallest_cluster(len(joins) + 1, outlier_share)
    branches = [(0, len(joins) + 1)]
    order = np.argsort(-joins, kind="stable")
    heights = np.append(joins[order], 0)
    ties = ragged.run_offsets(heights).tolist()
    for first, stop in zip(ties, ties[1:-1]):
        for border in (order[first:stop] + 1).tolist():
            index = bisect(branches, (border,)) - 1
            if index >= 0 and border < branches[index][1]:
                halves = (branches[index][0], border), (border, branches[index][1])
                branches[index : index + 1] = [h for h in halves if h[1] - h[0] >= smallest]
        if not branches:
            return
        yield float(heights[first] + heights[stop]) / 2, branches
