"""A result's rows, a few thousand at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from ...core.progress import Progress
from .table import Table

_BATCH_ROWS = 4096


class Batches:
    """Can be iterated once. `first` tells the fields and the CRS beforehand."""

    def __init__(self, tables: Iterable[Table], rows: int, progress: Progress) -> None:
        rest = iter(tables)
        self.first = next(rest)
        self.written = 0
        self._tables = chain([self.first], rest)
        self.rows = rows
        self._progress = progress

    def __iter__(self) -> Iterator[Table]:
        for table in self._tables:
            for start in range(0, len(table), _BATCH_ROWS):
                self._progress(min(self.written / max(self.rows, 1), 1))
                batch = table.part(slice(start, start + _BATCH_ROWS))
                yield batch
                self.written += len(batch)

    def waiting(self, fraction: float) -> None:
        """A `Progress` for work that follows the last row."""
        self._progress(1)


def row_by_row(columns: Sequence[Sequence[Any]]) -> list[Any]:
    """The values of the first row, then those of the second, and so on."""
    values: list[Any] = [None] * (len(columns) * len(columns[0]))
    for index, column in enumerate(columns):
        values[index :: len(columns)] = column
    return values
