"""Scales signatures so that either metric is a squared Euclidean distance."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import ragged
from .cells import Cells

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

COURSE_WEIGHT, TIME_WEIGHT, PATTERN_WEIGHT = 0.6, 0.25, 0.15
"""Courses tell the kinds apart, times the variants of a kind, and patterns the order of events."""


def shares(cells: Cells, values: csr_matrix) -> np.ndarray:
    """For each stored value: its share of the signature, whose shares add up to 1.

    The lengths that occur weigh alike. Times and courses have their own weights.
    """
    blocks = cells.length + 2
    block = ragged.owners(values.indptr) * blocks + cells.block[values.indices]
    totals = np.bincount(block, values.data, values.shape[0] * blocks).reshape(-1, blocks)
    weights = (totals > 0).astype(float)
    weights[:, :-2] *= PATTERN_WEIGHT / weights[:, :-2].sum(axis=1, keepdims=True).clip(1)
    weights[:, -2:] *= TIME_WEIGHT, COURSE_WEIGHT
    weights /= weights.sum(axis=1, keepdims=True)
    return values.data * (weights / np.where(totals > 0, totals, 1)).ravel()[block]


def scaled_by_maxima(
    cells: Cells, values: csr_matrix, peers: np.ndarray, known: int | None
) -> np.ndarray:
    """Each stored value as Eq. 6 takes it: over the greatest of those with equal `peers`."""
    maxima = np.zeros(peers.max(initial=0) + 1)
    first = values.indptr[-1 if known is None else known]
    np.maximum.at(maxima, peers[:first], values.data[:first])
    unseen = maxima[peers] == 0
    np.maximum.at(maxima, peers[unseen], values.data[unseen])
    longest = cells.length_of(values.indices) == cells.length
    return longest * values.data / maxima[peers] / np.sqrt(cells.feasible(cells.length).sum())
