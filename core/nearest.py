"""The most similar items of a corpus for each query, under any measure of similarity."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from .progress import Progress, silent

Tile = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, columns, and the values between them in the last two axes."""

_INDEX_MASK = 2**20 - 1
_NOBODY = -1


class Metric(Protocol):
    """Similarities from 0 up between numbered items; NaN where two cannot be compared."""

    def tiles(self, queries: np.ndarray, corpus: np.ndarray, progress: Progress) -> Iterator[Tile]:
        """Every query with every item of the corpus, a rectangle of items at a time."""


def nearest(
    queries: np.ndarray, corpus: np.ndarray, metric: Metric, k: int, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Each query and its `k` most similar others, as pairs of items in the queries' order.

    Both arrays hold rising item numbers below 2²⁰. Ties go to the lower number.
    """
    best = np.full((len(queries), min(k, len(corpus))), _NOBODY, np.int64)
    for rows, columns, scores in metric.tiles(queries, corpus, progress):
        _offer(best, np.searchsorted(queries, rows), _keys(scores, rows[:, None], columns))
    row, place = np.nonzero(best != _NOBODY)
    return queries[row], ~best[row, place] & _INDEX_MASK


def _keys(scores: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Integers that sort by score and then against `b`, which their last bits hold."""
    keys = np.ascontiguousarray(scores).view(np.int64) | _INDEX_MASK
    keys -= b
    keys[np.isnan(scores) | (a == b)] = _NOBODY
    return keys


def _offer(best: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> None:
    """Keep the highest keys of these rows, the least of them first."""
    better = keys.max(axis=1, initial=_NOBODY) > best[rows, 0]
    rows, offered = rows[better], keys.shape[1]
    best[rows] = np.partition(np.hstack([best[rows], keys[better]]), offered, axis=1)[:, offered:]
