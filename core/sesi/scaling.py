"""Scales signatures so that either metric is a squared Euclidean distance."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import ragged
from .cells import Cells

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def shares(cells: Cells, values: csr_matrix) -> np.ndarray:
    """For each stored value: its share of its length's total, over the lengths that occur."""
    row = ragged.owners(values.indptr)
    group = row * cells.length + cells.length_of(values.indices) - 1
    totals = np.bincount(group, values.data, values.shape[0] * cells.length)
    lengths = np.count_nonzero(totals.reshape(-1, cells.length), axis=1)
    return values.data / totals[group] / lengths[row]


def scaled_by_maxima(cells: Cells, values: csr_matrix, peers: np.ndarray) -> np.ndarray:
    """Each stored value as Eq. 6 takes it: over the greatest of those with equal `peers`."""
    maxima = np.zeros(peers.max(initial=0) + 1)
    np.maximum.at(maxima, peers, values.data)
    longest = values.indices >= cells.offsets[-2]
    return longest * values.data / maxima[peers] / np.sqrt(cells.feasible(cells.length).sum())
