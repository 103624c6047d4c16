"""Trajectories under one scorer, as the neighbour search and the clustering ask for them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable

import numpy as np

from ..nearest import Tile
from ..progress import Progress
from .comparison import TrajectoryComparison
from .scoring import Scorer


class TrajectoryMetric:
    """The scores among `remembered` trajectories are kept as they pass, for a tree of them."""

    def __init__(
        self, comparison: TrajectoryComparison, scorer: Scorer, remembered: np.ndarray
    ) -> None:
        self.comparison, self.scorer = comparison.only(scorer.variables), scorer
        self._place = np.full(len(comparison), -1, np.int64)
        # In the tiles' order, so that each touches few pages of memory.
        self._place[remembered[self.comparison.by_length(remembered)]] = np.arange(len(remembered))
        self._matrix = np.empty((len(remembered), len(remembered)), np.float32)

    def tiles(self, queries: np.ndarray, corpus: np.ndarray, progress: Progress) -> Iterator[Tile]:
        for rows, columns, scores in self.comparison.tiles(
            queries, corpus, self.scorer.score, progress
        ):
            if queries is corpus:
                i, j = self._place[queries[rows]], self._place[corpus[columns]]
                kept = scores[i >= 0][:, j >= 0]
                self._matrix[np.ix_(i[i >= 0], j[j >= 0])] = 1 - np.fmax(kept, 0)
            yield queries[rows], corpus[columns], scores

    def unlikeness(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """1 - similarity, as the `Distances` of a clustering."""

        def block(rows: np.ndarray) -> np.ndarray:
            i, j = self._place[rows], self._place[columns]
            if min(i.min(), j.min()) >= 0:
                return self._matrix[np.ix_(i, j)]
            return 1 - np.fmax(self.comparison.between(rows, columns, self.scorer.score), 0)

        return block
