"""1 - similarity between whole trajectories, as clustering asks for it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable

import numpy as np

from ..nearest import Tile
from ..progress import Progress
from .comparison import TrajectoryComparison
from .metric import TrajectoryMetric
from .query import Query
from .scoring import Scorer


class RememberingMetric(TrajectoryMetric):
    """With `remember`, it scores every pair and keeps the scores as they pass."""

    def __init__(
        self, comparison: TrajectoryComparison, scorer: Scorer, query: Query, remember: bool
    ) -> None:
        super().__init__(comparison, scorer, query)
        self._whole = [comparison.distances.only(scorer.variables)]
        if query.either_direction:
            self._whole = (
                self.directions if query.is_everyone else [*self._whole, self._whole[0].backwards()]
            )
        self._matrix = np.empty((len(comparison) * remember,) * 2, np.float32)

    def break_even(self, queries: np.ndarray, corpus: np.ndarray) -> float:
        return 0 if self._remembers(queries, corpus) else super().break_even(queries, corpus)

    def tiles(self, queries: np.ndarray, corpus: np.ndarray, progress: Progress) -> Iterator[Tile]:
        remembers = self._remembers(queries, corpus)
        for a, b, scores in super().tiles(queries, corpus, progress):
            if remembers:
                self._matrix[np.ix_(a, b)] = 1 - np.fmax(scores, 0)
            yield a, b, scores

    def unlikeness(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The `Distances` of a clustering."""

        def block(rows: np.ndarray) -> np.ndarray:
            if self._matrix.size:
                return self._matrix[np.ix_(rows, columns)]
            scores = [way.between(rows, columns, self.scorer.score) for way in self._whole]
            return 1 - np.fmax(np.fmax.reduce(scores), 0)

        return block

    def _remembers(self, queries: np.ndarray, corpus: np.ndarray) -> bool:
        return bool(self._matrix.size) and len(queries) == len(corpus) == len(self.corpus)
