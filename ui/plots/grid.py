"""Where the patterns of one length lie in a signature's raster, and their picture at any zoom."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.sesi.cells import Cells
from ...core.sesi.mosaic import Mosaic

INFEASIBLE, NO_PAIR = -1, -2
"""What `Grid.picture` gives in place of a column. An empty, feasible cell gives `Grid.empty`."""
_LEAST_PIXELS = 1.5


class Grid:
    """For the columns of a comparison, which have these pairs and cells."""

    def __init__(
        self, cells: Cells, length: int, mosaic: Mosaic, pair: np.ndarray, cell: np.ndarray
    ) -> None:
        self.mosaic = mosaic
        self.layout = cells.layout(length)
        self.side = len(self.layout)
        self.shape = mosaic.shape(cells, length)
        self.feasible = cells.feasible(length)[self.layout - self.layout[0, 0]]
        self.columns = np.flatnonzero(cells.length_of(cell) == length)
        """Those of this length."""
        self.empty = len(cell)
        self.pair_of_tile = np.full((len(mosaic.row_ids), len(mosaic.column_ids)), -1, np.int64)
        self.pair_of_tile[tuple(mosaic.tiles.T)] = np.arange(len(mosaic.tiles))
        self._places = mosaic.places(cells, length, pair[self.columns], cell[self.columns])

    def block_size(self, cells_per_pixel: float) -> int:
        """How many cells a side to show as one, so that none is too small to see."""
        size = 1
        while size < self.side and size < _LEAST_PIXELS * cells_per_pixel:
            size *= 3
        return size

    def picture(self, values: np.ndarray, size: int, rows: range, columns: range) -> np.ndarray:
        """For these blocks of `size` × `size` cells, the column with the strongest value."""
        side = self.side // size
        feasible = self.feasible.reshape(side, size, side, size).any(axis=(1, 3))
        (tile_row, row), (tile_column, column) = (
            np.divmod(np.arange(blocks.start, blocks.stop), side) for blocks in (rows, columns)
        )
        picture = np.where(feasible[np.ix_(row, column)], self.empty, INFEASIBLE)
        picture[self.pair_of_tile[np.ix_(tile_row, tile_column)] < 0] = NO_PAIR

        strength = abs(values[self.columns])
        row, column = self._places[0] // size - rows.start, self._places[1] // size - columns.start
        inside = (row >= 0) & (row < len(rows)) & (column >= 0) & (column < len(columns))
        filled = np.flatnonzero(inside & (strength > 0))
        filled = filled[np.argsort(-strength[filled], kind="stable")]
        blocks, strongest = np.unique(
            row[filled] * len(columns) + column[filled], return_index=True
        )
        picture.flat[blocks] = self.columns[filled[strongest]]
        return picture

    def place_of(self, column: int) -> tuple[int, int]:
        at = np.searchsorted(self.columns, column)
        return int(self._places[0][at]), int(self._places[1][at])

    def pattern_at(self, place: Sequence[int]) -> tuple[int, int, bool]:
        """The pair (-1 for none) and cell at a row and column, and whether it is feasible."""
        tile, within = zip(*(divmod(number, self.side) for number in place))
        return int(self.pair_of_tile[tile]), int(self.layout[within]), bool(self.feasible[within])
