"""Each trajectory's most similar others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .. import ragged
from ..clustering.clusters import Distances
from ..clustering.routes import TREE_TRIPS
from ..nearest import nearest
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular
from ..threads import cancellable
from .comparison import TrajectoryComparison
from .metric import TrajectoryMetric
from .query import Query
from .scoring import Scorer, calibrate
from .unlikeness import RememberingMetric

NEIGHBOURS = 10
_PAIRS_AT_ONCE = 250_000


@dataclass(frozen=True)
class RankedPairs(Tabular):
    """Pairs of trajectories, sorted by `a` and then from the most similar `b` down.

    Attributes:
        a: (pairs,) indices into the trajectories of the queries' own tracks.
        b: (pairs,) indices into the comparison's trajectories. Ties go to the earlier one.
        rank: (pairs,) from 1.
        similarity: (pairs,) from 0 to 1.
        distances: (the scorer's variables, pairs) in each one's unit; NaN where it is missing.
        stretch: (2, pairs) the first and last matched fix of `b`, in `Trajectories.fixes`.
        backwards: (pairs,) whether the two match in opposite directions.
    """

    metric: TrajectoryMetric
    a: np.ndarray
    b: np.ndarray
    rank: np.ndarray
    similarity: np.ndarray
    distances: np.ndarray
    stretch: np.ndarray
    backwards: np.ndarray

    def __len__(self) -> int:
        return len(self.a)

    def where(self, kept: np.ndarray | slice) -> RankedPairs:
        metric, *arrays = vars(self).values()
        return RankedPairs(metric, *(values[..., kept] for values in arrays))

    def parts(self) -> Iterator[RankedPairs]:
        """One or more pieces that are quick to write."""
        for start in range(0, len(self) or 1, _PAIRS_AT_ONCE):
            yield self.where(slice(start, start + _PAIRS_AT_ONCE))

    def columns(self) -> Columns:
        metric, scorer = self.metric, self.metric.scorer
        columns = metric.queries.id_columns(self.a, "_a") | metric.corpus.id_columns(self.b, "_b")
        columns |= {"rank": self.rank, "similarity": self.similarity}
        if metric.part:
            tracks, fixes = metric.corpus.tracks, metric.corpus.fixes
            start, end = map(tracks.clock.values, tracks.time_us[fixes[self.stretch]])
            columns |= {"t_start_b": start, "t_end_b": end}
        if len(metric.directions) > 1:
            columns["reversed"] = self.backwards.astype(np.int64)
        if scorer.measure is not scorer:
            columns["teacher"] = scorer.measure.score(self.distances)
        sims = scorer.measure.sims(self.distances)
        for variable, d, sim in zip(scorer.variables, self.distances, sims):
            columns |= {f"d_{variable.name}": d, f"sim_{variable.name}": sim}
        clock, corpus = metric.corpus.tracks.clock, metric.corpus
        period = {"t_start": corpus.start_us[self.b], "t_end": corpus.end_us[self.b]}
        columns |= {name: clock.values(time_us) for name, time_us in period.items()}
        for side, rows, suffix in (metric.queries, self.a, "_a"), (corpus, self.b, "_b"):
            columns = side.with_kept(columns, rows, suffix)
        return columns


@dataclass(frozen=True)
class Neighbourhood(Tabular):
    """What `find_neighbours` found. Its columns are those of `nearest`.

    Attributes:
        nearest: the pairs, without those that have no variable in common.
        unlikeness: 1 - similarity of whole trajectories, for clustering.
        predicted: for each trajectory of the queries' tracks, the class of the most similar other
            labelled one; -1 if there is none, or it is no query.
    """

    nearest: RankedPairs
    unlikeness: Distances
    predicted: np.ndarray

    def columns(self) -> Columns:
        return self.nearest.columns()


def find_neighbours(
    comparison: TrajectoryComparison,
    scorer: Scorer | None = None,
    count: int = NEIGHBOURS,
    *,
    query: Query | None = None,
    classes: np.ndarray | None = None,
    for_tree: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Neighbourhood:
    """Find the most similar others of each trajectory, or of some queries.

    The search is exact, and skips the pairs that lower bounds rule out. The variables' scales come
    from the comparison alone, so a query changes no other's score.

    Args:
        comparison: from `compare_trajectories` or `Model.compare`.
        scorer: a weighted measure or a fuzzy model; by default, equal weights.
        count: how many neighbours each trajectory gets.
        query: whose neighbours to find, and how to match them; by default, everyone's.
        classes: (trajectories,) integer codes to predict from, -1 where unlabelled.
        for_tree: clustering will follow, so score every pair of a small layer once and keep it.
        seed: for the samples that large layers need.

    >>> from movesig.core import api
    >>> tracks = api.build_tracks(list("aabbcc"), [0, 1] * 3, x=[0, 9] * 3, y=[0, 0, 1, 1, 5, 5])
    >>> found = api.find_neighbours(api.compare_trajectories(tracks), count=1).columns()
    >>> found["id_b"].tolist(), found["d_position"].round(3).tolist()
    (['b', 'a', 'b'], [1.0, 1.0, 4.0])
    """
    scorer = scorer or calibrate(comparison, seed, portion(progress, 0, 0))
    query = query or Query()
    remember = for_tree and query.is_everyone and len(comparison) <= TREE_TRIPS
    making = partial(RememberingMetric, comparison, scorer, query, remember)
    metric = cancellable(making, portion(progress, 0, 0))
    asked, corpus = metric.asked, np.arange(len(comparison), dtype=np.int64)
    a, b = nearest(asked, corpus, metric, count, portion(progress, 0, 0.9))
    pairs = _ranked(metric, a, b, *metric.distances(a, b, portion(progress, 0.9, 0.95)))
    predicted = np.full(len(metric.queries), -1, np.int64)
    if classes is not None:
        _predict(predicted, pairs, asked, classes, portion(progress, 0.95, 1))
    return Neighbourhood(pairs, metric.unlikeness, predicted)


class EveryPair:
    """Each query with every other trajectory, as `RankedPairs` in parts.

    Without queries or parts, a pair comes once, `a` before `b`, and `rank` counts among all others.
    """

    def __init__(
        self,
        comparison: TrajectoryComparison,
        scorer: Scorer,
        query: Query | None = None,
        progress: Progress = silent,
    ) -> None:
        query = query or Query()
        self.metric = cancellable(partial(TrajectoryMetric, comparison, scorer, query), progress)
        self._once, self._progress = query.is_everyone, progress

    def __len__(self) -> int:
        others = len(self.metric.corpus) - (self.metric.first_query == 0)
        return len(self.metric.asked) * others // (1 + self._once)

    def parts(self) -> Iterator[RankedPairs]:
        metric, asked = self.metric, self.metric.asked[: len(self.metric.asked) - self._once]
        corpus, done = np.arange(len(metric.corpus), dtype=np.int64), 0
        for part in ragged.batches(np.full(len(asked), len(corpus), np.int64), _PAIRS_AT_ONCE):
            step = portion(self._progress, done / len(self), done / len(self))
            distances, backwards = metric.all_distances(asked[part], step)
            a, b = np.nonzero(asked[part, None] != corpus)
            ranked = _ranked(metric, asked[part][a], b, distances[:, a, b], backwards[a, b])
            ranked = ranked.where(ranked.a < ranked.b) if self._once else ranked
            done += len(ranked)
            yield ranked


def _ranked(
    metric: TrajectoryMetric, a: np.ndarray, b: np.ndarray, found: np.ndarray, backwards: np.ndarray
) -> RankedPairs:
    distances, offsets = found[: len(metric.scorer.variables)], metric.corpus.offsets
    scores, stretch = metric.scorer.score(distances), np.array([offsets[b], offsets[b + 1] - 1])
    if metric.part:
        stretch = offsets[b] + found[-2:].astype(np.int64)
    rank = np.arange(len(a), dtype=np.int64) - np.searchsorted(a, a) + 1
    pairs = RankedPairs(
        metric, a - metric.first_query, b, rank, scores, distances, stretch, backwards
    )
    return replace(pairs.where(np.lexsort((b, -scores, a))), rank=rank)


def _predict(
    predicted: np.ndarray,
    pairs: RankedPairs,
    asked: np.ndarray,
    classes: np.ndarray,
    progress: Progress,
) -> None:
    """Only the queries without a labelled neighbour need a search of their own."""
    known, first_query = np.flatnonzero(classes[pairs.b] >= 0), pairs.metric.first_query
    first = known[ragged.changes(pairs.a[known])]
    predicted[pairs.a[first]] = classes[pairs.b[first]]
    rest, labelled = asked[predicted[asked - first_query] < 0], np.flatnonzero(classes >= 0)
    a, b = nearest(rest, labelled, pairs.metric, 1, progress)
    predicted[a - first_query] = classes[b]
