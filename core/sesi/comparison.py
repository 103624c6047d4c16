"""Distances between signatures, and between hyper-signatures."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Callable

import numpy as np

from .. import ragged
from .cells import Cells
from .products import Products
from .rule import Metric, Roles
from .scaling import scaled_by_maxima, shares

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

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
    shares: csr_matrix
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
        squares = self._products[0].against(columns)
        skew, shared = (part.against(columns) if part else None for part in self._products[1:])

        def block(rows: np.ndarray) -> np.ndarray:
            distances = squares(rows)
            if skew:
                agreement = skew(rows)
                distances -= np.abs(agreement, out=agreement)
            if shared:
                pairs = shared(rows)
                distances = np.where(pairs, distances / np.maximum(pairs, 1), 1)
            distances *= distances > _ROUNDING
            return np.minimum(distances, 1, out=distances)

        return block

    def matrix(self) -> np.ndarray:
        """All distances at once; for small jobs."""
        items = np.arange(len(self))
        return self.distances(items)(items)

    @property
    def roles(self) -> Roles:
        return Roles.ORDERED if self.mirror is None else Roles.INTERCHANGEABLE

    def signatures(self) -> tuple[csr_matrix, np.ndarray, np.ndarray]:
        """The `values`, `item` and `pair` that `compare` made this from."""
        values = self.values
        item, pair = ragged.owners(values.indptr), self.pair[values.indices]
        offsets = ragged.run_offsets(item, pair)
        parts = values.data, self.cell[values.indices], offsets
        rows = type(values)(parts, (len(offsets) - 1, len(self.cells)))
        return rows, item[offsets[:-1]], pair[offsets[:-1]]

    def kinds(self) -> np.ndarray:
        """Equal for items that are equal or mirrored, whatever the objects are called.

        They rise with the item's total, so that rounding errors leave a sample as it is.
        """
        column, starts = self.values.indices, self.values.indptr[:-1]
        amounts = np.rint(self.values.data * 1e6).astype(np.uint64)
        keys = _mix((self.pair * len(self.cells) + self.cell + 1).astype(np.uint64))
        ways = [keys] if self.mirror is None else [keys, keys[self.mirror]]
        sums = [np.add.reduceat(_mix(way[column] ^ amounts), starts) for way in ways]
        return ragged.combinations(np.add.reduceat(amounts, starts), np.min(sums, axis=0))[1]

    @cached_property
    def _products(self) -> tuple[Products, Products | None, Products | None]:
        """|a - b|² as one product: [|a|², 1, a] · [1, |b|², -2b], summed over shared pairs.

        Mirroring keeps a vector's symmetric part and negates its skew part, so the nearer of b
        and its mirror is the one whose skew part agrees with that of a.
        """
        from scipy import sparse

        vectors, presence, skew = self.vectors, self.presence, None
        place = ragged.owners(vectors.indptr), self.pair[vectors.indices]
        norms = sparse.csr_matrix((vectors.data**2, place), presence.shape)
        if self.mirror is not None:
            column = np.arange(len(self.mirror))
            lower, own = column[column < self.mirror], column[column == self.mirror]
            first, second = vectors[:, lower], vectors[:, self.mirror[lower]]
            vectors = sparse.hstack([(first + second) / np.sqrt(2), vectors[:, own]], "csr")
            difference = first - second
            skew = Products(difference, difference)
        squares = Products(
            sparse.hstack([norms, presence, vectors], "csr"),
            sparse.hstack([presence, norms, -2 * vectors], "csr"),
        )
        return squares, skew, Products(presence, presence) if presence.shape[1] > 1 else None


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
    keys = np.repeat(pair * len(cells), np.diff(values.indptr)) + values.indices
    columns, column = ragged.distinct(keys, (pair.max() + 1) * len(cells))
    mirror, peers = None, column
    if roles is Roles.INTERCHANGEABLE:
        occurring, columns = columns, np.union1d(columns, cells.mirror[columns])
        column = np.searchsorted(columns, occurring)[column]
        mirror = np.searchsorted(columns, cells.mirror[columns])
        peers = np.minimum(column, mirror[column])
    offsets = values.indptr[ragged.run_offsets(item)]
    column = column.astype(offsets.dtype)

    def by_item(data: np.ndarray) -> csr_matrix:
        return sparse.csr_matrix((data, column, offsets), (len(offsets) - 1, len(columns)))

    profile = shares(cells, values)
    if metric is Metric.PROFILE:
        vectors = by_item(np.sqrt(profile / 2))
    else:
        vectors = by_item(scaled_by_maxima(cells, values, peers, known)).copy()
        vectors.eliminate_zeros()
    column_pair, column_cell = np.divmod(columns, len(cells))
    presence = sparse.csr_matrix((np.ones(len(item)), (item, pair)))
    return SignatureComparison(
        cells,
        column_pair,
        column_cell,
        by_item(values.data),
        by_item(profile),
        vectors,
        presence,
        mirror,
        metric,
    )


def _mix(numbers: np.ndarray) -> np.ndarray:
    """Scrambles 64-bit numbers, so that sums of them make a hash that ignores order."""
    for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        numbers = (numbers ^ (numbers >> np.uint64(32))) * np.uint64(multiplier)
    return numbers ^ (numbers >> np.uint64(32))
