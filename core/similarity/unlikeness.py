"""1 - similarity between whole trajectories, as clustering asks for it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable

import numpy as np

from ..nearest import Tile
from ..progress import Progress
from .comparison import TrajectoryComparison
from .metric import TrajectoryMetric
from .pairwise import by_length
from .query import Query
from .scoring import Scorer


class RememberingMetric(TrajectoryMetric):
    """With a `sample`, it scores every pair and keeps those of the sample as they pass."""

    def __init__(
        self, comparison: TrajectoryComparison, scorer: Scorer, query: Query, sample: np.ndarray
    ) -> None:
        super().__init__(comparison, scorer, query)
        self._whole = [comparison.distances.only(scorer.variables)]
        if query.either_direction:
            self._whole = (
                self.directions if query.is_everyone else [*self._whole, self._whole[0].backwards()]
            )
        self._place = np.full(len(comparison), -1, np.int64)
        # In the tiles' order, so that each touches few pages of memory.
        order = by_length(self._whole[0].columns.lengths[sample])
        self._place[sample[order]] = np.arange(len(sample))
        self._matrix = np.empty((len(sample), len(sample)), np.float32)

    def break_even(self, queries: np.ndarray, corpus: np.ndarray) -> float:
        return 0 if self._remembers(queries, corpus) else super().break_even(queries, corpus)

    def tiles(self, queries: np.ndarray, corpus: np.ndarray, progress: Progress) -> Iterator[Tile]:
        remembers = self._remembers(queries, corpus)
        for a, b, scores in super().tiles(queries, corpus, progress):
            if remembers:
                i, j = self._place[a], self._place[b]
                kept = scores[i >= 0][:, j >= 0]
                self._matrix[np.ix_(i[i >= 0], j[j >= 0])] = 1 - np.fmax(kept, 0)
            yield a, b, scores

    def unlikeness(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The `Distances` of a clustering."""

        def block(rows: np.ndarray) -> np.ndarray:
            i, j = self._place[rows], self._place[columns]
            if min(i.min(), j.min()) >= 0:
                return self._matrix[np.ix_(i, j)]
            scores = [way.between(rows, columns, self.scorer.score) for way in self._whole]
            return 1 - np.fmax(np.fmax.reduce(scores), 0)

        return block

    def _remembers(self, queries: np.ndarray, corpus: np.ndarray) -> bool:
        return bool(self._matrix.size) and len(queries) == len(corpus) == len(self.corpus)
