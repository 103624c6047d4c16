"""Blocks of dot products between sparse vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Callable

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_COMMON_SHARE = 0.04
_MOST_DENSE_COLUMNS = 2_500
_COUNTED_ROWS = 5_000


class Products:
    """`(vectors[rows] @ left) @ (vectors[columns] @ right).T`, as a dense block.

    A few patterns occur in most signatures and most in few, so the common ones go through BLAS
    and the rare ones through a sparse product. Only the rows at hand are transformed.
    """

    def __init__(self, vectors: csr_matrix, left: csr_matrix, right: csr_matrix) -> None:
        some = vectors[:: vectors.shape[0] // _COUNTED_ROWS + 1] @ left
        uses = some.getnnz(axis=0)
        by_use = np.argsort(-uses, kind="stable")
        common = min((uses > _COMMON_SHARE * some.shape[0]).sum(), _MOST_DENSE_COLUMNS)
        parts = np.sort(by_use[:common]), np.sort(by_use[common:])
        self._vectors = vectors
        self._left, self._right = ([side[:, part] for part in parts] for side in (left, right))

    def against(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        dense, rare = (self._vectors[columns] @ part for part in self._right)
        dense, rare = dense.toarray().T, rare.T.tocsr()

        def block(rows: np.ndarray) -> np.ndarray:
            vectors = self._vectors[rows]
            products = (vectors @ self._left[0]).toarray() @ dense
            if rare.nnz:
                more = (vectors @ self._left[1] @ rare).tocoo()
                products[more.row, more.col] += more.data
            return products

        return block
