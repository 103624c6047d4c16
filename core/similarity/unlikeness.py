"""1 - similarity between whole trajectories, as clustering asks for it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable

import numpy as np

from ..nearest import Tile
from ..progress import Progress, silent
from .metric import TrajectoryMetric
from .pairwise import by_length


class Unlikeness(TrajectoryMetric):
    """A metric that scores every pair, and keeps those of the tree's sample as they pass."""

    _matrix = np.empty((0, 0), np.float32)
    _place: np.ndarray

    def remember(self, sample: np.ndarray) -> None:
        self._place = np.full(len(self.corpus), -1, np.int64)
        # In the tiles' order, so that each touches few pages of memory.
        order = by_length(self.directions[0].columns.lengths[sample])
        self._place[sample[order]] = np.arange(len(sample))
        self._matrix = np.empty((len(sample), len(sample)), np.float32)

    def break_even(self, queries: np.ndarray, corpus: np.ndarray) -> float:
        return 0 if self._records(queries, corpus) else super().break_even(queries, corpus)

    def tiles(self, queries: np.ndarray, corpus: np.ndarray, progress: Progress) -> Iterator[Tile]:
        records = self._records(queries, corpus)
        for a, b, scores in super().tiles(queries, corpus, progress):
            if records:
                i, j = self._place[a], self._place[b]
                kept = scores[i >= 0][:, j >= 0]
                self._matrix[np.ix_(i[i >= 0], j[j >= 0])] = 1 - np.fmax(kept, 0)
            yield a, b, scores

    def to(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The `Distances` of a clustering."""

        def block(rows: np.ndarray) -> np.ndarray:
            if self._matrix.size and min(self._place[rows].min(), self._place[columns].min()) >= 0:
                return self._matrix[np.ix_(self._place[rows], self._place[columns])]
            ways = (
                w.between(rows.copy(), columns, self.scorer.score, silent) for w in self.directions
            )
            return 1 - np.fmax(np.fmax.reduce(list(ways)), 0)

        return block

    def _records(self, queries: np.ndarray, corpus: np.ndarray) -> bool:
        return bool(self._matrix.size) and len(queries) == len(corpus) == len(self.corpus)
