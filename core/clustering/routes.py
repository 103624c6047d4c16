"""Clusters of trips, which follow chains of near neighbours.

Routes differ in width and in traffic, so no one distance parts them all, and average linkage
merges two lanes before it has joined the trips of a wide turn. Here each trip's distances are
scaled by those to its nearest neighbours (Zelnik-Manor and Perona 2004), and two trips are close
if random walks from them reach the same places (a diffusion map).
"""

from __future__ import annotations

import numpy as np

from ..progress import Progress, portion, silent
from ..threads import cancellable
from .clusters import (
    APART,
    Clustering,
    Distances,
    distance_matrix,
    kept_apart,
    nearest_leaves,
    seeded_sample,
    typical_leaves,
)
from .cuts import cut, height_for_count, pieces, scored_cuts, uncut_height
from .linkage import average_linkage

TREE_TRIPS = 2_000
OUTLIER_SHARE = 0.002
MOST_CLUSTERS = 50
_NEIGHBOURS = 5
_STRAY_WIDTHS = 6
"""A trip this many widths from its nearest neighbour's route is on none."""
_USUAL_ROUTES = 15
"""The walks last until they have spread over about a fifteenth of the trips."""
_LEAST_RATE = 0.02
_PLAIN_SHARE = 0.1
"""Of the unlikeness itself, which orders routes that no walk connects."""
_CLEAR_ENOUGH, _SLIGHT_GAP = 0.7, 0.15
_CLOSEST_MEMBERS, _MOST_ROUNDS = 15, 10


def cluster_routes(
    items: int, unlikeness: Distances, clusters: int = 0, seed: int = 0, progress: Progress = silent
) -> Clustering:
    """Cluster one or more trips by 1 - similarity; `clusters=0` chooses how many.

    The tree is the same for any `clusters`. Trips outside its sample join their nearest leaf.
    """
    sample = seeded_sample(items, TREE_TRIPS, seed)
    plain = distance_matrix(unlikeness, sample, portion(progress, 0, 0.2))
    order, joins, height = _route_tree(plain, portion(progress, 0.2, 0.55))
    if clusters:
        height = height_for_count(joins, clusters, OUTLIER_SHARE)

    leaves, labels = sample[order], cut(joins, height, OUTLIER_SHARE)
    each = np.arange(len(leaves), dtype=np.int64)
    leaf = np.full(items, -1, np.int64)
    leaf[leaves] = each
    sampled = leaf >= 0
    rest, step = np.flatnonzero(~sampled), portion(progress, 0.55, 1)
    leaf[rest] = nearest_leaves(rest, unlikeness(leaves), np.zeros_like(each), step)
    typical = leaves[typical_leaves(labels, each, plain[np.ix_(order, order)])]
    return Clustering(labels[leaf], leaf, sampled, joins, height, typical, OUTLIER_SHARE)


def _route_tree(unlikeness: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray, float]:
    """The trips in leaf order, the joins, and the automatic cut."""
    # Similarity is s / (s + d), so this is d again.
    direct = unlikeness.astype(float) / np.maximum(1 - unlikeness, 1e-6)
    rates, walked = cancellable(lambda: _diffusion(direct), portion(progress, 0, 0.5))
    distances = (1 - _PLAIN_SHARE) * walked + _PLAIN_SHARE * unlikeness
    copies = np.ones(len(distances))
    order, joins = average_linkage(distances.copy(), copies, portion(progress, 0.5, 0.6))
    in_order, place = unlikeness[np.ix_(order, order)], np.argsort(order)
    height = _clearest_height(joins, in_order, rates, portion(progress, 0.6, 0.7))
    if height >= uncut_height(joins):
        return order, joins, height

    # Linkage never undoes a merge, so the borders are put right and the tree is grown again.
    labels = cut(joins, height, OUTLIER_SHARE)[place]
    for by, closest in (distances, len(labels)), (direct, _CLOSEST_MEMBERS):
        labels = _settled(by, labels, closest, portion(progress, 0.7, 0.7))
    group = np.where(labels, labels, -pieces(joins, height)[place])
    distances = kept_apart(distances, group, group)
    return *average_linkage(distances, copies, portion(progress, 0.9, 1)), APART


def _diffusion(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rates at which the walks' slowest modes fade, and distances from 0 to 1."""
    from scipy.linalg import eigh

    # Copies of a trip say nothing of its route's width.
    count, to_others = len(distances), np.where(distances > 0, distances, np.inf)
    nearest = np.sort(to_others, axis=1)[:, :_NEIGHBOURS]
    known = np.isfinite(nearest)
    widths = np.where(known, nearest, 0).sum(axis=1) / known.sum(axis=1).clip(1) + 1e-12
    links = np.exp(-(distances**2) / np.outer(widths, widths)) + 1e-12
    np.fill_diagonal(links, 1e-12)
    for _ in range(2):  # once to weaken the pull of busy routes, and once to make it a walk
        scale = links.sum(axis=1) ** -0.5
        links *= np.outer(scale, scale)
    modes = [max(count - MOST_CLUSTERS - 1, 0), count - 1]
    values, vectors = eigh(links, subset_by_index=modes, overwrite_a=True, check_finite=False)
    rates, vectors = 1 - values[::-1], vectors[:, ::-1]
    places = vectors * np.exp(-rates / max(rates[: _USUAL_ROUTES + 1][-1], _LEAST_RATE))
    places /= np.linalg.norm(places, axis=1, keepdims=True).clip(1e-300)
    walked = (1 - places @ places.T).clip(0, 1).astype(np.float32)
    stray = nearest[:, 0] > _STRAY_WIDTHS * widths[to_others.argmin(axis=1)]
    walked[stray] = 1
    return rates, np.maximum(walked, walked.T) * (distances > 0)


def _clearest_height(
    joins: np.ndarray, unlikeness: np.ndarray, rates: np.ndarray, progress: Progress
) -> float:
    """Of the cuts with a silhouette near the best, that at the widest gap between the rates."""
    each = np.arange(len(unlikeness), dtype=np.int64)
    cuts = list(scored_cuts(joins, each, unlikeness, len(rates) - 1, OUTLIER_SHARE, progress))
    best = max((one.score for one in cuts), default=0)
    if best <= 0:
        return uncut_height(joins)
    gaps = np.diff(rates) / (rates[1:] + _SLIGHT_GAP)
    clear = (one for one in cuts if one.score >= _CLEAR_ENOUGH * best)
    return max(clear, key=lambda one: (gaps[len(one.sizes) - 1], one.score)).height


def _settled(
    distances: np.ndarray, labels: np.ndarray, closest: int, progress: Progress
) -> np.ndarray:
    """Trips move to the cluster whose `closest` other members are nearest on average."""
    to_others = distances + np.diag(np.full(len(labels), np.inf, distances.dtype))

    def mean(members: np.ndarray) -> np.ndarray:
        count = int(np.clip(members.sum() - 1, 1, closest))
        return np.partition(to_others[:, members], count - 1, axis=1)[:, :count].mean(axis=1)

    for _ in range(_MOST_ROUNDS):
        progress(0)
        numbers = np.unique(labels[labels > 0])
        moved = numbers[np.argmin([mean(labels == n) for n in numbers], axis=0)] * (labels > 0)
        if np.array_equal(moved, labels):
            break
        labels = moved
    return labels
