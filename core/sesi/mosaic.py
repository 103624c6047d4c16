"""Lays a hyper-signature out as the paper's triangle of pairs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .cells import Cells


@dataclass(frozen=True)
class Mosaic:
    """A tile per pair, in the row of its k and the column of its l."""

    row_ids: list[object]
    column_ids: list[object]
    tiles: np.ndarray
    """(pairs, 2): row and column."""

    @classmethod
    def of(cls, pair_ids: Sequence[tuple[object, object]]) -> Mosaic:
        """Ids are ordered by their number of pairs, which makes a whole group a triangle."""
        ks, ls = ([pair[side] for pair in pair_ids] for side in (0, 1))
        rows, columns = _by_count(ks, -1), _by_count(ls, 1)
        tiles = np.array([(rows[k], columns[l]) for k, l in pair_ids])
        return cls(list(rows), list(columns), tiles)

    def shape(self, cells: Cells, length: int) -> tuple[int, int]:
        side = len(cells.layout(length))
        return len(self.row_ids) * side, len(self.column_ids) * side

    def places(
        self, cells: Cells, length: int, pair: np.ndarray, cell: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The row and column of each pair's cell, which must be of this length."""
        layout = cells.layout(length)
        within = np.divmod(np.argsort(layout, axis=None)[cell - layout[0, 0]], len(layout))
        rows, columns = self.tiles[pair].T * len(layout) + within
        return rows, columns

    def raster(
        self, cells: Cells, length: int, pair: np.ndarray, cell: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """The values of this length, 0 in the other feasible cells of a pair, and NaN elsewhere."""
        has_pair = np.full((len(self.row_ids), len(self.column_ids)), np.nan, np.float32)
        has_pair[tuple(self.tiles.T)] = 1
        raster = np.kron(has_pair, cells.raster(np.zeros(len(cells)), length).astype(np.float32))
        shown = cells.length_of(cell) == length
        raster[self.places(cells, length, pair[shown], cell[shown])] = values[shown]
        return raster


SINGLE = Mosaic(["k"], ["l"], np.zeros((1, 2), np.int64))
"""The one tile of a plain signature."""


def _by_count(ids: list[object], direction: int) -> dict[object, int]:
    counts = Counter(ids)
    ordered = sorted(counts, key=lambda name: direction * counts[name])
    return {name: place for place, name in enumerate(ordered)}
