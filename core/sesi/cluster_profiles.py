"""What a cluster of signatures looks like, and what sets it apart."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .. import ragged
from ..clustering.clusters import Clustering
from ..progress import Progress, portion, silent
from ..threads import map_blocks
from .cluster_names import Conduct, cluster_names
from .comparison import BLOCK_VALUES, SignatureComparison

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_TRAITS = 3
_WEAKEST_TRAIT = 0.1
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Trait:
    column: int
    """Of the comparison."""
    members_with: float
    """The fraction of the members that have the pattern."""
    others_with: float
    """The fraction of all others that do, in either roles if those are interchangeable."""
    member_share: float
    """The pattern's mean share of a member's signature, as the metric `profile` weighs it."""
    other_share: float


@dataclass(frozen=True)
class ClusterProfile:
    cluster: int
    size: int
    typical: int
    mean: np.ndarray
    """For each column of the comparison, with mirrored members turned to match the typical one."""
    traits: list[Trait]
    """The patterns whose share most exceeds that in the other signatures, strongest first."""
    description: str
    """A sentence on how its members spend their time."""
    name: str = ""
    """A few plain words, which no other cluster has."""


def profile_clusters(
    comparison: SignatureComparison, clustering: Clustering, progress: Progress = silent
) -> tuple[list[ClusterProfile], np.ndarray]:
    """A profile of each cluster, and each item's most telling column, in its own roles.

    That is the item's pattern that best sets its cluster apart; for an outlier, its largest share.
    Where the tree holds a sample, so do the profiles.
    """
    labels, mirror = clustering.labels, comparison.mirror
    sample = np.union1d(np.flatnonzero(clustering.sampled), clustering.typical)
    shares = comparison.shares(sample)
    either = shares if mirror is None else shares.maximum(shares[:, mirror])
    everywhere = _sums(either), either.getnnz(axis=0)
    profiles: list[ClusterProfile] = []
    conducts, telling = [], np.empty(len(labels), np.int64)
    telling[labels == 0] = _telling(comparison, np.flatnonzero(labels == 0), None, None, progress)
    for typical in clustering.typical.tolist():
        step = portion(progress, *np.add(len(profiles), [0, 1]) / clustering.count)
        number = int(labels[typical])
        rows, everyone = np.flatnonzero(labels[sample] == number), np.flatnonzero(labels == number)
        members, others = sample[rows], max(len(sample) - len(rows), 1)
        side = _side(comparison, members, typical)
        flipped = _against(shares[rows], side)
        aligned, outside = _turned(shares[rows], flipped, mirror), either[rows]
        share = _sums(aligned) / len(members), (everywhere[0] - _sums(outside)) / others
        having = (
            aligned.getnnz(axis=0) / len(members),
            (everywhere[1] - outside.getnnz(axis=0)) / others,
        )
        lead = share[0] - share[1]

        telling[everyone] = _telling(comparison, everyone, lead, side, step)
        traits = [
            Trait(column, *(figures[column] for figures in (*having, *share)))
            for column in np.argsort(-lead, kind="stable")[:_TRAITS].tolist()
            if lead[column] > max(lead.max(), 0) * _WEAKEST_TRAIT
        ]
        mean = mean_signature(comparison, members, flipped)
        conducts.append(Conduct.of(comparison, aligned))
        description = conducts[-1].description()
        profiles.append(ClusterProfile(number, len(everyone), typical, mean, traits, description))
    names = cluster_names(conducts, comparison.presence.shape[1] > 1, roles=mirror is None)
    return [replace(each, name=name) for each, name in zip(profiles, names)], telling


def mirrored(comparison: SignatureComparison, members: np.ndarray, anchor: int) -> np.ndarray:
    """Which members fit the others better with k and l swapped. The anchor keeps its roles."""
    return _against(comparison.shares(members), _side(comparison, members, anchor))


def _side(comparison: SignatureComparison, members: np.ndarray, anchor: int) -> np.ndarray | None:
    """For each column, how much more of it than of its mirror the members have, once turned."""
    if comparison.mirror is None:
        return None
    roots = comparison.shares(np.append(anchor, members)).sqrt()
    skew = roots - roots[:, comparison.mirror]
    # An anchor that is its own mirror cannot say which way round the others go.
    signs = np.zeros(len(members) + 1)
    signs[np.argmax(skew.getnnz(axis=1) > 0)] = 1
    for _ in range(3):
        side = skew.T @ signs
        signs = np.sign(skew @ side)
    return side * (signs[0] or 1)


def _against(shares: csr_matrix, side: np.ndarray | None) -> np.ndarray:
    if side is None:
        return np.zeros(shares.shape[0], bool)
    return shares.sqrt() @ side < -_ROUNDING


def _telling(
    comparison: SignatureComparison,
    items: np.ndarray,
    lead: np.ndarray | None,
    side: np.ndarray | None,
    progress: Progress,
) -> np.ndarray:
    """Each item's pattern with the greatest `lead` once it is turned, or else its largest."""
    barred = np.where(comparison.cell < comparison.cells.first_time, 0, -np.inf)

    def best(rows: slice) -> np.ndarray:
        shares = comparison.shares(items[rows])
        turned = _turned(shares, _against(shares, side), comparison.mirror).indices
        scores = (shares.data if lead is None else lead[turned]) + barred[turned]
        return shares.indices[ragged.first_minima(-scores, shares.indptr)]

    blocks = ragged.batches(np.diff(comparison.values.indptr)[items], BLOCK_VALUES)
    return np.concatenate([items[:0], *map_blocks(best, blocks, progress)])


def mean_signature(
    comparison: SignatureComparison, members: np.ndarray, flipped: np.ndarray
) -> np.ndarray:
    """For each column, the mean over the members that have its pair."""
    present = _sums(comparison.presence[members])[comparison.pair]
    total = _sums(_turned(comparison.values[members], flipped, comparison.mirror))
    return total / np.maximum(present, 1)


def _sums(matrix: csr_matrix) -> np.ndarray:
    return np.bincount(matrix.indices, matrix.data, matrix.shape[1])


def _turned(matrix: csr_matrix, flipped: np.ndarray, mirror: np.ndarray | None) -> csr_matrix:
    if mirror is None:
        return matrix
    turn = flipped[ragged.owners(matrix.indptr)]
    columns = np.where(turn, mirror[matrix.indices], matrix.indices)
    return type(matrix)((matrix.data, columns, matrix.indptr), matrix.shape)
