"""A result's rows, a few thousand at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ...core.progress import Progress
from .table import Table

_BATCH_ROWS = 2000


@dataclass(frozen=True)
class FeatureBatch:
    columns: list[list[Any]]
    wkbs: list[bytes | None]


class Batches:
    """Can be iterated once. `first` tells the fields and the CRS beforehand."""

    def __init__(self, tables: Iterable[Table], rows: int, progress: Progress) -> None:
        rest = iter(tables)
        self.first = next(rest)
        self.written = 0
        self._tables = chain([self.first], rest)
        self.rows = rows
        self._progress = progress

    def __iter__(self) -> Iterator[FeatureBatch]:
        for table in self._tables:
            for start in range(0, len(table), _BATCH_ROWS):
                self._progress(min(self.written / max(self.rows, 1), 1))
                rows = slice(start, start + _BATCH_ROWS)
                batch = FeatureBatch(
                    [c.python_values(rows) for c in table.columns], table.wkbs(rows)
                )
                yield batch
                self.written += len(batch.wkbs)

    def waiting(self, fraction: float) -> None:
        """A `Progress` for work that follows the last row."""
        self._progress(1)
