"""Makes one fix of the rows that share an object and a time."""

from __future__ import annotations

import numpy as np


class Merger:
    """Which rows make each fix. Most fixes have one row, so only the others take arithmetic."""

    def __init__(self, order: np.ndarray, starts_fix: np.ndarray, offsets: np.ndarray) -> None:
        """`order` lists the rows; `starts_fix` is false for those that repeat the one before."""
        self.offsets = offsets
        """Where each object's fixes start."""
        repeats = np.flatnonzero(~starts_fix)
        self.first_rows = order[starts_fix] if len(repeats) else order
        self.merged = np.unique(repeats - np.arange(len(repeats)) - 1)
        """The fixes with several rows."""
        in_merged = ~starts_fix
        in_merged[repeats - 1] = True
        self.merged_rows = order[in_merged]
        self._merged_starts = np.flatnonzero(starts_fix[in_merged])

    def merged_mean(self, values: np.ndarray) -> np.ndarray:
        """The mean for each of `merged`, from values for `merged_rows`; NaN does not count."""
        sums = np.add.reduceat(np.nan_to_num(values), self._merged_starts)
        counts = np.add.reduceat(~np.isnan(values), self._merged_starts, dtype=np.int64)
        return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)

    def mean(self, column: np.ndarray) -> np.ndarray:
        values = column[self.first_rows]
        values[self.merged] = self.merged_mean(column[self.merged_rows])
        return values

    def largest(self, column: np.ndarray) -> np.ndarray:
        """A value that really occurred, for columns such as angles and codes that have no mean."""
        values = column[self.first_rows]
        values[self.merged] = np.fmax.reduceat(column[self.merged_rows], self._merged_starts)
        return values
