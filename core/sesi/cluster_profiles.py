"""What a cluster of signatures looks like, and what sets it apart."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .. import ragged
from ..clustering.clusters import Clustering
from ..progress import Progress, silent
from .cluster_names import Conduct, cluster_names
from .comparison import SignatureComparison

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_TRAITS = 3
_WEAKEST_TRAIT = 0.1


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
    """
    shares, mirror = comparison.shares, comparison.mirror
    either = shares if mirror is None else shares.maximum(shares[:, mirror])
    everywhere = _sums(either), either.getnnz(axis=0)
    # Times and courses may be traits, but an item's own column is always a pattern.
    barred = np.where(comparison.cell < comparison.cells.first_time, 0, -np.inf)
    telling = _best_columns(shares, shares.data + barred[shares.indices])
    profiles: list[ClusterProfile] = []
    conducts = []
    for typical in clustering.typical.tolist():
        progress(len(profiles) / clustering.count)
        number = int(clustering.labels[typical])
        members = np.flatnonzero(clustering.labels == number)
        others = max(len(comparison) - len(members), 1)
        flipped = mirrored(comparison, members, typical)
        aligned = _turned(shares[members], flipped, mirror)
        outside = either[members]
        share = _sums(aligned) / len(members), (everywhere[0] - _sums(outside)) / others
        having = (
            aligned.getnnz(axis=0) / len(members),
            (everywhere[1] - outside.getnnz(axis=0)) / others,
        )
        lead = share[0] - share[1]

        best = _best_columns(aligned, (lead + barred)[aligned.indices])
        telling[members] = best if mirror is None else np.where(flipped, mirror[best], best)
        traits = [
            Trait(column, *(figures[column] for figures in (*having, *share)))
            for column in np.argsort(-lead, kind="stable")[:_TRAITS].tolist()
            if lead[column] > max(lead.max(), 0) * _WEAKEST_TRAIT
        ]
        mean = mean_signature(comparison, members, flipped)
        conducts.append(Conduct.of(comparison, aligned))
        description = conducts[-1].description()
        profiles.append(ClusterProfile(number, len(members), typical, mean, traits, description))
    names = cluster_names(conducts, comparison.presence.shape[1] > 1, roles=mirror is None)
    return [replace(each, name=name) for each, name in zip(profiles, names)], telling


def mirrored(comparison: SignatureComparison, members: np.ndarray, anchor: int) -> np.ndarray:
    """Which members fit the others better with k and l swapped. The anchor keeps its roles."""
    if comparison.mirror is None:
        return np.zeros(len(members), bool)
    roots = comparison.shares[np.append(anchor, members)].sqrt()
    skew = roots - roots[:, comparison.mirror]
    # An anchor that is its own mirror cannot say which way round the others go.
    signs = np.zeros(len(members) + 1)
    signs[np.argmax(skew.getnnz(axis=1) > 0)] = 1
    for _ in range(3):
        signs = np.sign(skew @ (skew.T @ signs))
    return signs[1:] * (signs[0] or 1) < 0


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


def _best_columns(matrix: csr_matrix, scores: np.ndarray) -> np.ndarray:
    return matrix.indices[ragged.first_minima(-scores, matrix.indptr)]
