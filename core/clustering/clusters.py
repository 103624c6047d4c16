"""From distances to clusters: exact for small jobs, on a sample for large ones."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

import numpy as np

from .. import ragged
from ..progress import Progress, portion, silent
from ..threads import map_blocks
from .cuts import OUTLIER_SHARE, best_height, cut, height_for_count, pieces
from .linkage import average_linkage

EXACT_ITEMS = 20_000
SAMPLED_ITEMS = 4_000
"""The leaves of a tree of more than `EXACT_ITEMS`."""
PROBES = 2_000
GUIDES = 200
"""Items outside the sample are compared with so many evenly spaced leaves."""
APART = 0.5
"""The height that parts the groups of `kept_apart`."""
_BLOCK_DISTANCES = 500_000
_TILE_SIDE = 512

Distances = Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]
"""Given column items, a thread-safe function from row items to their block of distances."""


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray
    """Each item's cluster, from 1 up; 0 for outliers. Given clusters may leave numbers out."""
    leaf: np.ndarray
    """Each item's place in the tree. Outside the sample: that of its nearest cluster mate."""
    sampled: np.ndarray
    """Whether the item is a leaf of the tree, and not assigned afterwards."""
    joins: np.ndarray
    """The height at which each leaf joins the next."""
    height: float
    """Where the tree was cut."""
    typical: np.ndarray
    """For each cluster in turn, the item with the least mean distance to the others."""
    outlier_share: float = OUTLIER_SHARE
    """A branch with a smaller share of the leaves is no cluster."""

    @property
    def count(self) -> int:
        return len(self.typical)


def tree_sample(items: int, seed: int) -> np.ndarray:
    """The items, in rising order, on which `cluster` builds its tree."""
    return seeded_sample(items, items if items <= EXACT_ITEMS else SAMPLED_ITEMS, seed)


def cluster(
    items: int,
    distances: Distances,
    clusters: int = 0,
    seed: int = 0,
    progress: Progress = silent,
    kinds: np.ndarray | None = None,
    even: bool = False,
) -> Clustering:
    """Cluster one or more items by average linkage.

    Args:
        items: How many there are.
        distances: Given some items, a function from others to the block of distances to them,
            such as `SignatureComparison.distances`.
        clusters: How many; 0 chooses. Outliers form cluster 0, which does not count.
        seed: For the samples that a large job needs.
        progress: Called with the fraction done.
        kinds: Equal for items known to be at distance 0, which are compared only once. Ties fall
            to the lower kind, so the clusters depend on the kinds and not on the items' order.
        even: Prefer clusters of like size even to a very clear cut that splits off a few items.

    >>> x = np.array([0, 1, 2, 10, 11])
    >>> cluster(5, lambda to: lambda of: abs(x[of, None] - x[to])).labels.tolist()
    [1, 1, 1, 2, 2]
    """
    tree = _Tree.grow(items, distances, kinds, seed, portion(progress, 0, 0.6))
    if clusters:
        height = height_for_count(tree.joins, clusters)
    else:
        step = portion(progress, 0.6, 0.7)
        height = best_height(tree.joins, tree.probes, tree.probe_distances, even, step)
    leaf = tree.place(items, distances, kinds, height, portion(progress, 0.7, 1))
    return tree.clustering(cut(tree.joins, height)[leaf], leaf, height)


def tree_around(
    labels: np.ndarray, distances: Distances, seed: int = 0, progress: Progress = silent
) -> Clustering:
    """A tree in which each of these clusters is a branch, for distances from 0 to 1."""
    group = np.where(labels, labels, -np.arange(len(labels), dtype=np.int64))

    def apart(columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        block = distances(columns)
        return lambda rows: kept_apart(block(rows), group[rows], group[columns])

    tree = _Tree.grow(len(labels), apart, None, seed, portion(progress, 0, 0.7))
    leaf = tree.place(len(labels), apart, None, APART, portion(progress, 0.7, 1))
    return tree.clustering(labels, leaf, APART)


def kept_apart(distances: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Distances from 0 to 1, moved below `APART` within a group and above it between two."""
    return 0.49 * distances + np.float32(0.51) * (rows[:, None] != columns)


@dataclass(frozen=True)
class _Tree:
    leaves: np.ndarray
    """Their items, from left to right."""
    joins: np.ndarray
    probes: np.ndarray
    """Some leaves, for silhouettes and typical members."""
    probe_distances: np.ndarray
    """(probes, leaves)."""

    @classmethod
    def grow(
        cls,
        items: int,
        distances: Distances,
        kinds: np.ndarray | None,
        seed: int,
        progress: Progress,
    ) -> _Tree:
        kinds = np.arange(items) if kinds is None else kinds
        sample = np.argsort(kinds, kind="stable")[tree_sample(items, seed)]
        offsets = ragged.run_offsets(kinds[sample])
        distinct, copies = sample[offsets[:-1]], np.diff(offsets)
        matrix = distance_matrix(distances, distinct, portion(progress, 0, 0.5))
        probes = seeded_sample(len(sample), PROBES, seed)
        probe_distances = matrix[ragged.owners(offsets)[probes]]
        order, distinct_joins = average_linkage(matrix, copies, portion(progress, 0.5, 1))
        del matrix

        in_leaf_order = ragged.ranges(offsets[order], copies[order])
        joins = np.zeros(len(sample) - 1)
        joins[np.cumsum(copies[order])[:-1] - 1] = distinct_joins
        probe_distances = probe_distances.take(np.repeat(order, copies[order]), axis=1)
        return cls(sample[in_leaf_order], joins, np.argsort(in_leaf_order)[probes], probe_distances)

    def place(
        self,
        items: int,
        distances: Distances,
        kinds: np.ndarray | None,
        height: float,
        progress: Progress,
    ) -> np.ndarray:
        """Each item's own leaf, or else one near it."""
        leaf = np.full(items, -1, np.int64)
        leaf[self.leaves] = np.arange(len(self.leaves))
        rest = np.flatnonzero(leaf < 0)
        if len(rest):
            kind = rest if kinds is None else kinds[rest]
            _, first, kind = np.unique(kind, return_index=True, return_inverse=True)
            guides = np.unique(np.linspace(0, len(self.joins), GUIDES).round().astype(np.int64))
            to_guides, branch = distances(self.leaves[guides]), pieces(self.joins, height)[guides]
            leaf[rest] = guides[nearest_leaves(rest[first], to_guides, branch, progress)][kind]
        return leaf

    def clustering(self, labels: np.ndarray, leaf: np.ndarray, height: float) -> Clustering:
        sampled = np.zeros(len(labels), bool)
        sampled[self.leaves] = True
        found = self.leaves[typical_leaves(labels[self.leaves], self.probes, self.probe_distances)]
        numbers, typical = np.unique(labels, return_index=True)  # for any that the sample missed
        typical[np.searchsorted(numbers, labels[found])] = found
        return Clustering(labels, leaf, sampled, self.joins, height, typical[numbers > 0])


def seeded_sample(count: int, most: int, seed: int) -> np.ndarray:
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


def nearest_leaves(
    items: np.ndarray,
    to_leaves: Callable[[np.ndarray], np.ndarray],
    branch: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """For each item, the nearest leaf of the branch at the least mean distance."""
    offsets = ragged.run_offsets(branch)
    branch, sizes = ragged.owners(offsets), np.diff(offsets)

    def assign(rows: slice) -> np.ndarray:
        block = to_leaves(items[rows])
        nearest = (np.add.reduceat(block, offsets[:-1], axis=1) / sizes).argmin(axis=1)
        return np.where(branch == nearest[:, None], block, np.inf).argmin(axis=1)

    blocks = ragged.batches(np.full(len(items), len(branch)), _BLOCK_DISTANCES)
    return np.concatenate([branch[:0], *map_blocks(assign, blocks, progress)])


def typical_items(
    distances: Distances, leaves: np.ndarray, labels: np.ndarray, progress: Progress
) -> np.ndarray:
    """`Clustering.typical` under another cut, which gives the items in `leaves` these `labels`."""
    probes, to_leaves = seeded_sample(len(leaves), PROBES, 0), distances(leaves)
    blocks = ragged.batches(np.full(len(probes), len(leaves)), _BLOCK_DISTANCES)
    rows = map_blocks(lambda at: to_leaves(leaves[probes[at]]).astype(np.float32), blocks, progress)
    probe_distances = np.vstack(list(rows))
    probe_distances[np.arange(len(probes)), probes] = 0
    return leaves[typical_leaves(labels, probes, probe_distances)]


def typical_leaves(
    labels: np.ndarray, probes: np.ndarray, probe_distances: np.ndarray
) -> np.ndarray:
    typical = []
    for number in np.unique(labels[labels > 0]):
        members = np.flatnonzero(labels == number)
        within = probe_distances[labels[probes] == number, members[0] : members[-1] + 1]
        typical.append(members[within.sum(axis=0, dtype=float).argmin()])
    return np.array(typical, np.int64)
