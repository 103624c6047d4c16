"""Blocks of dot products between sparse vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Callable

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_COMMON_SHARE = 0.04
_MOST_DENSE_COLUMNS = 2_500


class Products:
    """`left[rows] @ right[columns].T`, as a dense block.

    A few patterns occur in most signatures and most in few, so the common ones go through BLAS
    and the rare ones through a sparse product.
    """

    def __init__(self, left: csr_matrix, right: csr_matrix) -> None:
        uses = np.bincount(left.indices, minlength=left.shape[1])
        by_use = np.argsort(-uses, kind="stable")
        common = min((uses > _COMMON_SHARE * left.shape[0]).sum(), _MOST_DENSE_COLUMNS)
        dense, rare = np.sort(by_use[:common]), np.sort(by_use[common:])
        self._left = left[:, dense], left[:, rare]
        self._right = self._left if right is left else (right[:, dense], right[:, rare])

    def against(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        dense, rare = self._right[0][columns].toarray().T, self._right[1][columns].T.tocsr()

        def block(rows: np.ndarray) -> np.ndarray:
            products = self._left[0][rows].toarray() @ dense
            if rare.nnz:
                more = (self._left[1][rows] @ rare).tocoo()
                products[more.row, more.col] += more.data
            return products

        return block
