"""From distances to clusters: exact for small jobs, on a sample for large ones."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

import numpy as np

from .. import ragged
from ..progress import Progress, portion, silent
from ..threads import map_blocks
from .cuts import best_height, cut, height_for_count
from .linkage import average_linkage

EXACT_ITEMS = 20_000
PROBES = 2_000
_BLOCK_DISTANCES = 2_000_000
_TILE_SIDE = 512

Distances = Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]
"""Given column items, a thread-safe function from row items to their block of distances."""


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray
    """Each item's cluster, from 1 up; 0 for outliers."""
    leaf: np.ndarray
    """Each item's place in the tree. Outside the sample: that of its nearest cluster mate."""
    sampled: np.ndarray
    """Whether the item is a leaf of the tree, and not assigned afterwards."""
    joins: np.ndarray
    """The height at which each leaf joins the next."""
    height: float
    """Where the tree was cut."""
    typical: np.ndarray
    """For clusters 1, 2, …, the item with the least mean distance to the others."""

    @property
    def count(self) -> int:
        return len(self.typical)


def tree_sample(items: int, seed: int) -> np.ndarray:
    """The items, in rising order, on which `cluster` builds its tree."""
    return _sample(items, EXACT_ITEMS, seed)


def cluster(
    items: int,
    distances: Distances,
    clusters: int = 0,
    seed: int = 0,
    progress: Progress = silent,
    kinds: np.ndarray | None = None,
) -> Clustering:
    """Cluster one or more items by average linkage; `clusters=0` chooses how many.

    Items with equal `kinds` are known to be at distance 0, and are compared only once. Ties
    fall to the lower kind, so the clusters depend on the kinds and not on the items' order.
    """
    kinds = np.arange(items) if kinds is None else kinds
    sample = np.argsort(kinds, kind="stable")[tree_sample(items, seed)]
    offsets = ragged.run_offsets(kinds[sample])
    distinct, copies = sample[offsets[:-1]], np.diff(offsets)
    matrix = distance_matrix(distances, distinct, portion(progress, 0, 0.3))
    probes = _sample(len(sample), PROBES, seed)
    probe_distances = matrix[ragged.owners(offsets)[probes]]
    order, distinct_joins = average_linkage(matrix, copies, portion(progress, 0.3, 0.6))
    del matrix

    in_leaf_order = ragged.ranges(offsets[order], copies[order])
    leaves = sample[in_leaf_order]
    joins = np.zeros(len(leaves) - 1)
    joins[np.cumsum(copies[order])[:-1] - 1] = distinct_joins
    probes = np.argsort(in_leaf_order)[probes]
    probe_distances = probe_distances.take(np.repeat(order, copies[order]), axis=1)
    if clusters:
        height = height_for_count(joins, clusters)
    else:
        height = best_height(joins, probes, probe_distances, portion(progress, 0.6, 0.7))
    labels = cut(joins, height)

    leaf = np.full(items, -1, np.int64)
    leaf[leaves] = np.arange(len(leaves))
    sampled = leaf >= 0
    rest = np.flatnonzero(~sampled)
    if len(rest):
        _, first, kind = np.unique(kinds[rest], return_index=True, return_inverse=True)
        firsts = ragged.offsets_of(copies[order])
        leaf[rest] = _nearest_leaves(
            rest[first],
            distances(distinct[order]),
            firsts,
            np.flatnonzero(np.append(True, distinct_joins > height)),
            portion(progress, 0.7, 1),
        )[kind]
    typical = leaves[_typical_leaves(labels, probes, probe_distances)]
    return Clustering(labels[leaf], leaf, sampled, joins, height, typical)


def _sample(count: int, most: int, seed: int) -> np.ndarray:
    if count <= most:
        return np.arange(count, dtype=np.int64)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def distance_matrix(distances: Distances, items: np.ndarray, progress: Progress) -> np.ndarray:
    """Square, in single precision, and symmetric to the last bit, which linkage relies on."""
    matrix = np.empty((len(items), len(items)), np.float32)
    tiles = ragged.batches(np.ones(len(items)), _TILE_SIDE)

    def fill(last: int) -> None:
        columns = tiles[last]
        to_columns = distances(items[columns])
        for rows in tiles[: last + 1]:
            block = to_columns(items[rows]).astype(np.float32)
            matrix[rows, columns] = np.minimum(block, block.T) if rows is columns else block
            matrix[columns, rows] = matrix[rows, columns].T

    list(map_blocks(fill, range(len(tiles)), progress))
    np.fill_diagonal(matrix, 0)
    return matrix


def _nearest_leaves(
    items: np.ndarray,
    to_kinds: Callable[[np.ndarray], np.ndarray],
    kind_offsets: np.ndarray,
    branch_starts: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """For each item, the nearest leaf of the branch at the least mean distance."""
    copies = np.diff(kind_offsets)
    branch = ragged.owners(np.append(branch_starts, len(copies)))
    weights = copies / np.bincount(branch, copies)[branch]

    def assign(rows: slice) -> np.ndarray:
        block = to_kinds(items[rows])
        nearest = np.add.reduceat(block * weights, branch_starts, axis=1).argmin(axis=1)
        return kind_offsets[np.where(branch == nearest[:, None], block, np.inf).argmin(axis=1)]

    blocks = ragged.batches(np.full(len(items), len(copies)), _BLOCK_DISTANCES)
    return np.concatenate(list(map_blocks(assign, blocks, progress)))


def typical_items(
    distances: Distances, leaves: np.ndarray, labels: np.ndarray, progress: Progress
) -> np.ndarray:
    """`Clustering.typical` under another cut, which gives the items in `leaves` these `labels`."""
    probes, to_leaves = _sample(len(leaves), PROBES, 0), distances(leaves)
    blocks = ragged.batches(np.full(len(probes), len(leaves)), _BLOCK_DISTANCES)
    rows = map_blocks(lambda at: to_leaves(leaves[probes[at]]).astype(np.float32), blocks, progress)
    probe_distances = np.vstack(list(rows))
    probe_distances[np.arange(len(probes)), probes] = 0
    return leaves[_typical_leaves(labels, probes, probe_distances)]


def _typical_leaves(
    labels: np.ndarray, probes: np.ndarray, probe_distances: np.ndarray
) -> np.ndarray:
    typical = []
    for number in range(1, labels.max() + 1):
        members = np.flatnonzero(labels == number)
        within = probe_distances[labels[probes] == number, members[0] : members[-1] + 1]
        typical.append(members[within.sum(axis=0, dtype=float).argmin()])
    return np.array(typical, np.int64)
