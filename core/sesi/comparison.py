"""Distances between signatures, and between hyper-signatures."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Callable

import numpy as np

from .. import ragged
from ..threads import map_blocks
from .cells import Cells
from .products import Products
from .rule import Metric, Roles
from .scaling import scaled_by_maxima, shares

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

BLOCK_VALUES = 200_000
"""Few enough for the arrays of a step to stay in the processor's cache."""
_ROUNDING = 1e-14


@dataclass(frozen=True)
class SignatureComparison:
    """Items, each with a signature for some of the same pairs.

    A plain signature is an item with the one pair 0. The matrices have a row per item and a
    column per combination of pair and cell that occurs.
    """

    cells: Cells
    pair: np.ndarray
    """Of each column."""
    cell: np.ndarray
    """Of each column."""
    values: csr_matrix
    vectors: csr_matrix
    """Scaled for the metric."""
    presence: csr_matrix
    """(items, pairs): 1 where the item has a signature for the pair."""
    mirror: np.ndarray | None
    """Each column with k and l swapped; None where roles are ordered."""
    metric: Metric

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def distances(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function from items to their block of distances, 0 to 1, to the items `columns`."""
        norms, cross = (part.against(columns) for part in self._products)
        skew, shared = (part and part.against(columns) for part in (self._skew, self._shared))

        def block(rows: np.ndarray) -> np.ndarray:
            distances = cross(rows)
            distances += norms(rows)
            if skew:
                agreement = skew(rows)
                distances -= np.abs(agreement, out=agreement)
            if shared:
                pairs = shared(rows)
                distances = np.where(pairs, distances / np.maximum(pairs, 1), 1)
            np.clip(distances, 0, 1, out=distances)
            distances *= distances > _ROUNDING
            return distances

        return block

    def matrix(self) -> np.ndarray:
        """All distances at once; for small jobs."""
        items = np.arange(len(self))
        return self.distances(items)(items)

    @property
    def roles(self) -> Roles:
        return Roles.ORDERED if self.mirror is None else Roles.INTERCHANGEABLE

    def shares(self, items: np.ndarray) -> csr_matrix:
        """(items, columns): each value's share of its signature."""
        values = self.values[items]
        values.data = shares(self.cells, _by_pair(values, self.pair, self.cell, self.cells)[0])
        return values

    def signatures(self) -> tuple[csr_matrix, np.ndarray, np.ndarray]:
        """The `values`, `item` and `pair` that `compare` made this from."""
        return _by_pair(self.values, self.pair, self.cell, self.cells)

    def kinds(self) -> np.ndarray:
        """Equal for items that are equal or mirrored, whatever the objects are called.

        They rise with the item's total, so that rounding errors leave a sample as it is.
        """
        keys = _mix((self.pair * len(self.cells) + self.cell + 1).astype(np.uint64))
        ways = [keys] if self.mirror is None else [keys, keys[self.mirror]]

        def total_and_hash(values: csr_matrix) -> np.ndarray:
            amounts, starts = np.rint(values.data * 1e6).astype(np.uint64), values.indptr[:-1]
            sums = [np.add.reduceat(_mix(way[values.indices] ^ amounts), starts) for way in ways]
            return np.column_stack([np.add.reduceat(amounts, starts), np.min(sums, axis=0)])

        return ragged.combinations(*_blockwise(total_and_hash, self.values).T)[1]

    @cached_property
    def _products(self) -> tuple[Products, Products]:
        """|a|² + |b|², summed over shared pairs, and -2 a·b for the part that mirroring keeps."""
        from scipy import sparse

        columns, pairs = len(self.pair), self.presence.shape[1]
        by_pair = sparse.csr_matrix((np.ones(columns), (np.arange(columns), self.pair)))
        blocks = map_blocks(lambda rows: self.vectors[rows].power(2) @ by_pair, _rows(self.vectors))
        both = sparse.hstack([sparse.vstack(list(blocks)), self.presence], "csr")
        same = sparse.identity(2 * pairs, format="csr")
        kept = self._basis(1)
        swapped = same[:, np.roll(np.arange(2 * pairs), pairs)]
        return Products(both, same, swapped), Products(self.vectors, kept, -2 * kept)

    @cached_property
    def _skew(self) -> Products | None:
        """Mirroring negates a vector's skew part: the nearer of b and its mirror agrees with a."""
        if self.mirror is None:
            return None
        negated = self._basis(-1)
        return Products(self.vectors, negated, 2 * negated)

    @cached_property
    def _shared(self) -> Products | None:
        from scipy import sparse

        same = sparse.identity(self.presence.shape[1], format="csr")
        return Products(self.presence, same, same) if same.shape[0] > 1 else None

    def _basis(self, sign: int) -> csr_matrix:
        """Orthonormal columns for the vectors that mirroring multiplies by `sign`."""
        from scipy import sparse

        column, same = np.arange(len(self.pair)), sparse.identity(len(self.pair), format="csc")
        if self.mirror is None:
            return same.tocsr()
        lower, own = column[column < self.mirror], column[(column == self.mirror) & (sign > 0)]
        paired = (same[:, lower] + sign * same[:, self.mirror[lower]]) / np.sqrt(2)
        return sparse.hstack([paired, same[:, own]], "csr")


def compare(
    cells: Cells,
    values: csr_matrix,
    metric: Metric = Metric.PROFILE,
    roles: Roles = Roles.INTERCHANGEABLE,
    item: np.ndarray | None = None,
    pair: np.ndarray | None = None,
    known: int | None = None,
) -> SignatureComparison:
    """Prepare the distances, from 0 to 1, between signatures.

    Args:
        cells: `Signatures.cells`.
        values: `Signatures.values`, (signatures, cells).
        metric: The distance to use.
        roles: Whether a signature may also be compared with another's mirror image.
        item: For hyper-signatures, each row's hyper-signature, rising from 0; see `group`.
        pair: For hyper-signatures, each row's pair.
        known: Eq. 6 takes its maxima from this many first rows, where those have the pattern.

    Returns:
        Its `matrix()` is (signatures, signatures), and its `distances` are what `cluster` takes.

    >>> from ..api import build_tracks, pair_up, sign
    >>> convoy = build_tracks(list("aabbcc"), [0, 9] * 3, x=[0, 9, 20, 29, 40, 49], y=[0] * 6)
    >>> signatures = sign(pair_up(convoy))
    >>> compare(signatures.cells, signatures.values).matrix()[0].tolist()
    [0.0, 0.0, 0.0]
    """
    from scipy import sparse

    item = np.arange(values.shape[0], dtype=np.int64) if item is None else item
    pair = np.zeros_like(item) if pair is None else pair
    keys = values.indices
    if pair.any():
        keys = np.repeat(pair * len(cells), np.diff(values.indptr)) + keys
    occurring, column = ragged.distinct(keys, (pair.max() + 1) * len(cells))
    columns, mirror = occurring, None
    if roles is Roles.INTERCHANGEABLE:
        columns = np.union1d(occurring, cells.mirror[occurring])
        mirror = np.searchsorted(columns, cells.mirror[columns])
    offsets = values.indptr[ragged.run_offsets(item)]
    column = np.searchsorted(columns, occurring).astype(offsets.dtype)[column]

    def by_item(data: np.ndarray) -> csr_matrix:
        return sparse.csr_matrix((data, column, offsets), (len(offsets) - 1, len(columns)))

    if metric is Metric.PROFILE:
        vectors = by_item(_blockwise(lambda some: np.sqrt(shares(cells, some) / 2), values))
    else:
        peers = column if mirror is None else np.minimum(column, mirror[column])
        vectors = by_item(scaled_by_maxima(cells, values, peers, known)).copy()
        vectors.eliminate_zeros()
    column_pair, column_cell = np.divmod(columns, len(cells))
    presence = sparse.csr_matrix((np.ones(len(item)), (item, pair)))
    return SignatureComparison(
        cells,
        column_pair,
        column_cell,
        by_item(values.data),
        vectors,
        presence,
        mirror,
        metric,
    )


def _by_pair(
    values: csr_matrix, pairs: np.ndarray, cell: np.ndarray, cells: Cells
) -> tuple[csr_matrix, np.ndarray, np.ndarray]:
    """From a row per item to one per item and pair, with the item and pair of each."""
    item, pair = ragged.owners(values.indptr), pairs[values.indices]
    offsets = ragged.run_offsets(item, pair)
    rows = type(values)(
        (values.data, cell[values.indices], offsets), (len(offsets) - 1, len(cells))
    )
    return rows, item[offsets[:-1]], pair[offsets[:-1]]


def _rows(matrix: csr_matrix) -> list[slice]:
    return ragged.batches(np.diff(matrix.indptr), BLOCK_VALUES)


def _blockwise(work: Callable[[csr_matrix], np.ndarray], matrix: csr_matrix) -> np.ndarray:
    return np.concatenate(list(map_blocks(lambda rows: work(matrix[rows]), _rows(matrix))))


def _mix(numbers: np.ndarray) -> np.ndarray:
    """Scrambles 64-bit numbers, so that sums of them make a hash that ignores order."""
    for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        numbers = (numbers ^ (numbers >> np.uint64(32))) * np.uint64(multiplier)
    return numbers ^ (numbers >> np.uint64(32))
