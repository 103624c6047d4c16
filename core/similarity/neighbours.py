"""Each trajectory's most similar others, from one pass over all pairs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Callable

import numpy as np

from .. import ragged
from ..clustering.clusters import Distances, tree_sample
from ..progress import Progress, portion, silent
from .comparison import TrajectoryComparison
from .scoring import Scorer, calibrate

NEIGHBOURS = 10
_PAIRS_AT_ONCE = 250_000
_INDEX_BITS = 20
_NOBODY = -1


@dataclass(frozen=True)
class Ranked:
    """Pairs, sorted by `a` and then from the most similar `b` down. Ties go to the earlier `b`."""

    a: np.ndarray
    b: np.ndarray
    rank: np.ndarray
    """From 1."""
    similarity: np.ndarray
    distances: np.ndarray
    """(the scorer's variables, pairs)"""

    def __len__(self) -> int:
        return len(self.a)

    def where(self, kept: np.ndarray | slice) -> Ranked:
        return Ranked(*(values[..., kept] for values in vars(self).values()))

    def parts(self) -> Iterator[Ranked]:
        """One or more pieces that are quick to write."""
        for start in range(0, len(self) or 1, _PAIRS_AT_ONCE):
            yield self.where(slice(start, start + _PAIRS_AT_ONCE))


@dataclass(frozen=True)
class Neighbourhood:
    nearest: Ranked
    """Without the pairs that have no variable in common."""
    unlikeness: Distances
    """1 - similarity, for `cluster` with the same seed."""
    predicted: np.ndarray
    """The class of the most similar other labelled trajectory; -1 if there is none."""


def find_neighbours(
    comparison: TrajectoryComparison,
    scorer: Scorer | None = None,
    count: int = NEIGHBOURS,
    *,
    classes: np.ndarray | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Neighbourhood:
    """The `count` nearest of each trajectory. Only the clustering's sample needs a matrix."""
    scorer = scorer or calibrate(comparison, seed)
    comparison, size = comparison.only(scorer.variables), len(comparison)
    classes = np.full(size, -1) if classes is None else classes
    best, best_labelled = _Best(size, min(count, size - 1)), _Best(size, 1)
    unlikeness = _Unlikeness(comparison, scorer, tree_sample(size, seed))
    tiles = comparison.tiles(np.arange(size), scorer.score, portion(progress, 0, 0.95))
    for rows, columns, scores in tiles:
        mirror = [] if rows is columns else [(columns, rows, scores.T)]
        for i, j, block in [(rows, columns, scores), *mirror]:
            keys = _keys(block, i, j)
            best.offer(i, keys)
            best_labelled.offer(i, keys[:, classes[j] >= 0])
            unlikeness.store(i, j, block)

    parts = []
    for some in ragged.batches(np.full(size, count), _PAIRS_AT_ONCE):
        a, b = best.pairs(some)
        step = portion(portion(progress, 0.95, 1), some.start / size, some.stop / size)
        distances = comparison.pairs(a, b, step)
        parts.append(vars(_ranked(a, b, scorer.score(distances), distances)).values())
    nearest = Ranked(*map(np.hstack, zip(*parts)))
    predicted = np.full(size, -1)
    a, b = best_labelled.pairs(slice(0, size))
    predicted[a] = classes[b]
    return Neighbourhood(nearest, unlikeness.to, predicted)


def every_pair(
    comparison: TrajectoryComparison, scorer: Scorer, progress: Progress = silent
) -> Iterator[Ranked]:
    """Each pair once, `a` before `b`, in parts. `rank` counts among all others of `a`."""
    comparison, everything = comparison.only(scorer.variables), np.arange(len(comparison))
    size = len(everything)
    for part in ragged.batches(np.full(size - 1, size, np.int64), _PAIRS_AT_ONCE):
        rows = everything[part]
        done = 1 - (1 - part.start / size) ** 2
        distances = comparison.between(rows, everything, progress=portion(progress, done, done))
        a, b = np.nonzero(rows[:, None] != everything)
        ranked = _ranked(rows[a], b, scorer.score(distances)[a, b], distances[:, a, b])
        yield ranked.where(ranked.a < ranked.b)


def _ranked(a: np.ndarray, b: np.ndarray, scores: np.ndarray, distances: np.ndarray) -> Ranked:
    order = np.lexsort((b, -scores, a))
    a = a[order]
    rank = np.arange(len(a)) - np.searchsorted(a, a) + 1
    return Ranked(a, b[order], rank, scores[order], distances[:, order])


def _keys(scores: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Integers that sort by score and then against the column, which their last bits hold."""
    keys = np.ascontiguousarray(scores).view(np.int64) | (2**_INDEX_BITS - 1)
    keys -= columns
    keys[np.isnan(scores) | (rows[:, None] == columns)] = _NOBODY
    return keys


class _Best:
    """The highest keys that each trajectory has been offered."""

    def __init__(self, trajectories: int, count: int) -> None:
        self.keys = np.full((trajectories, count), _NOBODY, np.int64)

    def offer(self, rows: np.ndarray, keys: np.ndarray) -> None:
        better = keys.max(axis=1, initial=_NOBODY) > self.keys[rows, 0]
        if better.any():
            rows, offered = rows[better], keys.shape[1]
            joined = np.hstack([self.keys[rows], keys[better]])
            self.keys[rows] = np.partition(joined, offered, axis=1)[:, offered:]

    def pairs(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        a, place = np.nonzero(self.keys[rows] != _NOBODY)
        return a + rows.start, ~self.keys[rows][a, place] & (2**_INDEX_BITS - 1)


class _Unlikeness:
    """1 - similarity for the clustering: kept within the tree's sample, computed outside it."""

    def __init__(
        self, comparison: TrajectoryComparison, scorer: Scorer, sample: np.ndarray
    ) -> None:
        self.comparison, self.scorer = comparison, scorer
        self.place = np.full(len(comparison), -1)
        # In the tiles' order, so that each touches few pages of memory.
        self.place[sample[comparison.by_length(sample)]] = np.arange(len(sample))
        self.matrix = np.empty((len(sample), len(sample)), np.float32)

    def store(self, rows: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> None:
        i, j = self.place[rows], self.place[columns]
        self.matrix[np.ix_(i[i >= 0], j[j >= 0])] = 1 - np.fmax(scores[i >= 0][:, j >= 0], 0)

    def to(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        def block(rows: np.ndarray) -> np.ndarray:
            if (self.place[rows] >= 0).all():
                return self.matrix[np.ix_(self.place[rows], self.place[columns])]
            return 1 - np.fmax(self.comparison.between(rows, columns, self.scorer.score), 0)

        return block
