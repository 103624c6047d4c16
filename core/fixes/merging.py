"""Makes one fix of the rows that share an object and a time."""

from __future__ import annotations

import numpy as np

from .. import ragged


class Merger:
    """Which rows make each fix. Most fixes have one row, so only the others take arithmetic."""

    def __init__(self, order: np.ndarray, starts_fix: np.ndarray) -> None:
        """`order` lists the rows; `starts_fix` is false for those that repeat the one before."""
        self.order = order
        self._starts_fix = starts_fix
        repeats = np.flatnonzero(~starts_fix)
        self.first_rows = order[starts_fix] if len(repeats) else order
        in_merged = ~starts_fix
        in_merged[repeats - 1] = True
        self._merged_rows = order[in_merged]
        self._merged_offsets = ragged.offsets_at(starts_fix[in_merged])
        fixes = repeats - np.arange(len(repeats)) - 1
        self._merged = fixes[ragged.changes(fixes)]
        """The fixes with several rows."""

    def of_rows(self, kept: np.ndarray) -> Merger:
        """With the rows of `order` for which `kept` is true."""
        fix = np.cumsum(self._starts_fix, dtype=np.int64)[kept]
        return Merger(self.order[kept], ragged.changes(fix))

    def of_fixes(self, kept: np.ndarray) -> Merger:
        if len(self._merged):
            kept = np.repeat(kept, np.diff(ragged.offsets_at(self._starts_fix)))
        return Merger(self.order[kept], self._starts_fix[kept])

    def disputed(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fix and row for all rows of the fixes that are in several places, sorted by place."""
        rows, counts = self._merged_rows, np.diff(self._merged_offsets)
        fix = np.repeat(self._merged, counts)
        moved = ragged.changes(x[rows], y[rows]) & ~ragged.changes(fix)
        disputed = np.isin(fix, fix[moved])
        fix, rows = fix[disputed], rows[disputed]
        return fix, rows[np.lexsort((y[rows], x[rows], fix))]

    def mean(self, column: np.ndarray) -> np.ndarray:
        """NaN does not count."""
        values, repeated = column[self.first_rows], column[self._merged_rows]
        starts = self._merged_offsets[:-1]
        counts = np.add.reduceat(~np.isnan(repeated), starts, dtype=np.int64)
        sums = np.add.reduceat(np.nan_to_num(repeated), starts)
        values[self._merged] = np.where(counts, sums / np.maximum(counts, 1), np.nan)
        return values

    def largest(self, column: np.ndarray) -> np.ndarray:
        """A value that really occurred, for columns such as angles and codes that have no mean."""
        values, repeated = column[self.first_rows], column[self._merged_rows]
        values[self._merged] = np.fmax.reduceat(repeated, self._merged_offsets[:-1])
        return values
