"""Cutting a tree into clusters and outliers."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Iterator

import numpy as np

from .. import ragged
from ..progress import Progress, silent

OUTLIER_SHARE = 0.02
MOST_AUTOMATIC_CLUSTERS = 10
MOST_OUTLIERS, LARGEST_CLUSTER = 0.15, 0.7
LOPSIDED_DISCOUNT = 0.55
"""A cut that passes one of those two shares must be this much clearer than any other."""

Branches = list[tuple[int, int]]
"""The first leaf of each cluster, and the one after its last."""


def smallest_cluster(items: int) -> int:
    return max(2, math.ceil(OUTLIER_SHARE * items))


def cut(joins: np.ndarray, height: float) -> np.ndarray:
    """Each leaf's cluster when joins above `height` are cut: 1 is the largest, 0 the outliers.

    A join that is not known (NaN) is cut. A tree in one piece is one cluster, however small.
    """
    pieces = np.concatenate([[0], np.cumsum(~(joins <= height), dtype=np.int64)])
    sizes = np.bincount(pieces)
    numbers = np.empty(len(sizes), np.int64)
    numbers[np.argsort(-sizes, kind="stable")] = np.arange(1, len(sizes) + 1)
    if len(sizes) > 1:
        numbers[sizes < smallest_cluster(len(pieces))] = 0
    return numbers[pieces]


def uncut_height(joins: np.ndarray) -> float:
    return float(joins.max(initial=0))


def height_for_count(joins: np.ndarray, clusters: int) -> float:
    """The highest cut that leaves this many clusters or, failing that, the nearest number."""
    cuts = [(1, uncut_height(joins))]
    cuts += [(len(branches), height) for height, branches in _cuts_downward(joins)]
    return min(cuts, key=lambda cut: abs(cut[0] - clusters))[1]


def best_height(
    joins: np.ndarray, probes: np.ndarray, probe_distances: np.ndarray, progress: Progress = silent
) -> float:
    """The cut into 2 to 10 clusters with the best silhouette × share of items clustered.

    A lopsided cut says little, so it wins only where the items really are that uneven.
    Silhouettes are those of the leaves `probes`, whose distances to all leaves are given.
    """
    sums = np.zeros((len(joins) + 2, len(probes)))
    sums[1:] = probe_distances.T
    for leaf in range(1, len(sums)):  # row by row is five times faster than cumsum down columns
        sums[leaf] += sums[leaf - 1]
    best_score, best = -math.inf, uncut_height(joins)
    for height, branches in _cuts_downward(joins):
        starts, stops = np.array(branches).T
        share = (stops - starts).sum() / (len(joins) + 1)
        progress(1 - share)
        if share <= best_score:  # a silhouette is at most 1, and the share only falls
            break
        if 2 <= len(branches) <= MOST_AUTOMATIC_CLUSTERS:
            score = share * _silhouette(sums[stops] - sums[starts], starts, stops, probes)
            largest = (stops - starts).max() / (len(joins) + 1)
            if score > 0 and (share < 1 - MOST_OUTLIERS or largest > LARGEST_CLUSTER):
                score *= LOPSIDED_DISCOUNT
            if score > best_score:
                best_score, best = score, height
    return best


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


def _cuts_downward(joins: np.ndarray) -> Iterator[tuple[float, Branches]]:
    """Every distinct cut that leaves a cluster, as a height midway between two joins."""
    smallest = smallest_cluster(len(joins) + 1)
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
