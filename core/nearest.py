"""The most similar items of a corpus for each query, under any measure of similarity.

The search is exact. Cheap ceilings on the similarities say which pairs could still be among the
best, and only those are scored. Where that would be most pairs, all are scored in tiles.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Protocol

import numpy as np

from . import ragged
from .progress import Progress, portion, silent
from .threads import map_blocks

Tile = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, columns, and the values between them in the last two axes."""
Ceilings = Callable[[np.ndarray, np.ndarray], None]
"""Fills (queries, corpus) singles that no similarity exceeds. Threads call it."""

_INDEX_MASK = 2**20 - 1
_NOBODY = -1
_CEILINGS_AT_ONCE = 16_000_000
_PAIRS_AT_ONCE = 500_000
_BLOCK_QUERIES = 128
_TRIAL_QUERIES = 24
_TRIAL_SHARE = 0.01
_ROUNDS = (3, 12)
"""How many times `k` pairs of each query have been considered after each round but the last."""


class Metric(Protocol):
    """Similarities from 0 up between numbered items; NaN where two cannot be compared."""

    def tiles(self, queries: np.ndarray, corpus: np.ndarray, progress: Progress) -> Iterator[Tile]:
        """Every query with every item of the corpus, a rectangle of items at a time."""

    def scores(
        self, a: np.ndarray, b: np.ndarray, floors: np.ndarray, progress: Progress
    ) -> np.ndarray:
        """Of these pairs. One that proves to lie below its floor may be left NaN."""

    def ceilings(self, corpus: np.ndarray, progress: Progress) -> Ceilings: ...

    def break_even(self, queries: np.ndarray, corpus: np.ndarray) -> float:
        """The share of the pairs at which `scores` takes as long as `tiles` takes for all."""


def nearest(
    queries: np.ndarray, corpus: np.ndarray, metric: Metric, k: int, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Each query and its `k` most similar others, as pairs of items in the queries' order.

    Both arrays hold rising item numbers below 2²⁰. Ties go to the lower number.
    """
    best = _Best(queries, min(k, len(corpus)))
    if not best.keys.size:
        return queries[:0], corpus[:0]
    break_even = metric.break_even(queries, corpus)
    worth_trying = break_even * len(corpus) > _ROUNDS[0] * best.k
    if not (worth_trying and _Pruning(best, corpus, metric, progress).run(break_even)):
        best = _Best(queries, min(k, len(corpus)))
        for tile in metric.tiles(queries, corpus, progress):
            best.offer_tile(*tile)
    row, place = np.nonzero(best.keys != _NOBODY)
    return queries[row], ~best.keys[row, place] & _INDEX_MASK


class _Pruning:
    def __init__(self, best: _Best, corpus: np.ndarray, metric: Metric, progress: Progress) -> None:
        self._best, self._corpus, self._metric, self._progress = best, corpus, metric, progress
        self._fill = metric.ceilings(corpus, portion(progress, 0, 0))
        self._rows = min(len(best.queries), max(_CEILINGS_AT_ONCE // len(corpus), _TRIAL_QUERIES))
        self._own = threading.local()

    def run(self, break_even: float) -> bool:
        """Search, unless a trial on a few queries shows that tiles are quicker."""
        queries = self._best.queries
        if break_even < 1 and len(queries) > _TRIAL_QUERIES:
            count = int(np.clip(_TRIAL_SHARE * len(queries), 4, _TRIAL_QUERIES))
            trial = np.linspace(0, len(queries) - 1, count).astype(np.int64)
            most = break_even * count * len(self._corpus)
            if not self._search(queries[trial], portion(self._progress, 0, 0), most):
                return False
            queries = np.delete(queries, trial)
        chunks = np.array_split(queries, math.ceil(len(queries) / self._rows))
        done = [0.0] * len(chunks)

        def search(k: int) -> None:
            def progress(fraction: float) -> None:
                done[k] = fraction
                self._progress(sum(done) / len(chunks))

            self._search(chunks[k], progress)

        # Two at a time, so that the threads have work while the other chunk picks its pairs.
        with ThreadPoolExecutor(2) as pair:
            list(pair.map(search, range(len(chunks))))
        return True

    def _search(self, queries: np.ndarray, progress: Progress, most_pairs: float = np.inf) -> bool:
        """Score pairs from the highest ceilings down. Gives up rather than pass `most_pairs`."""
        if not hasattr(self._own, "ceilings"):  # kept, as fresh memory is slow to touch
            self._own.ceilings = np.empty((self._rows, len(self._corpus)), np.float32)
        best, ceilings = self._best, self._own.ceilings[: len(queries)]
        blocks = ragged.batches(np.ones(len(queries)), _BLOCK_QUERIES)
        cuts = np.zeros((len(_ROUNDS) + 1, len(queries)), np.float32)

        def prepare(block: slice) -> None:
            self._fill(queries[block], ceilings[block])
            cuts[:-1, block] = _about_largest(ceilings[block], best.k * np.array(_ROUNDS))

        list(map_blocks(prepare, blocks, portion(progress, 0, 0.3)))
        for done, cut in enumerate(cuts):
            step = portion(portion(progress, 0.3, 1), done / len(cuts), (done + 1) / len(cuts))
            least = np.maximum(cut, best.floors(queries) * (1 - 1e-6)).astype(np.float32)
            width = len(self._corpus)
            pairs = np.hstack(
                [np.flatnonzero(ceilings[b] >= least[b, None]) + b.start * width for b in blocks]
            )
            ceilings.put(pairs, -1)
            most_pairs -= len(pairs)
            if most_pairs < 0:
                return False
            for start in range(0, len(pairs), _PAIRS_AT_ONCE):
                row, column = np.divmod(pairs[start : start + _PAIRS_AT_ONCE], width)
                a, b = queries[row], self._corpus[column]
                share = portion(step, start / len(pairs), (start + len(a)) / len(pairs))
                best.offer_pairs(a, b, self._metric.scores(a, b, best.floors(a), share))
        return True


def _about_largest(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(counts, rows) values that at least so many in the row reach, and not many more."""
    group = max(values.shape[1] // (4 * counts[-1]), 1)
    groups = values.shape[1] // group
    maxima = values[:, : group * groups].reshape(len(values), group, groups).max(axis=1)
    places = np.maximum(groups - counts, 0)
    return np.partition(maxima, places, axis=1)[:, places].T


class _Best:
    """The highest keys that each query has been offered, the least of them first.

    A key is an integer that sorts by score and then against the item, which its last bits hold.
    """

    def __init__(self, queries: np.ndarray, k: int) -> None:
        self.queries, self.k = queries, k
        self.keys = np.full((len(queries), k), _NOBODY, np.int64)

    def floors(self, queries: np.ndarray) -> np.ndarray:
        """The scores below which nothing can enter."""
        least = self.keys[np.searchsorted(self.queries, queries), 0]
        return (np.maximum(least, 0) & ~_INDEX_MASK).view(float)

    def offer_tile(self, a: np.ndarray, b: np.ndarray, scores: np.ndarray) -> None:
        rows, keys = np.searchsorted(self.queries, a), _keys(a[:, None], b, scores)
        better = keys.max(axis=1, initial=_NOBODY) > self.keys[rows, 0]
        self._merge(rows[better], keys[better])

    def offer_pairs(self, a: np.ndarray, b: np.ndarray, scores: np.ndarray) -> None:
        rows, keys = np.searchsorted(self.queries, a), _keys(a, b, scores)
        better = np.flatnonzero(keys > self.keys[rows, 0])
        better = better[np.lexsort((-keys[better], rows[better]))]
        rows, keys, offsets = rows[better], keys[better], ragged.run_offsets(rows[better])
        run = ragged.owners(offsets)
        place = np.minimum(np.arange(len(run)) - offsets[run], self.k)
        offered = np.full((len(offsets) - 1, self.k + 1), _NOBODY, np.int64)
        offered[run, place] = keys
        self._merge(rows[offsets[:-1]], offered[:, :-1])

    def _merge(self, rows: np.ndarray, keys: np.ndarray) -> None:
        joined = np.hstack([self.keys[rows], keys])
        self.keys[rows] = np.partition(joined, keys.shape[1], axis=1)[:, keys.shape[1] :]


def _keys(a: np.ndarray, b: np.ndarray, scores: np.ndarray) -> np.ndarray:
    keys = np.ascontiguousarray(scores).view(np.int64) | _INDEX_MASK
    keys -= b
    keys[np.isnan(scores) | (a == b)] = _NOBODY
    return keys
