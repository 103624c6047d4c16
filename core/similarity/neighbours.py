"""Each trajectory's most similar others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..clustering.clusters import Distances, tree_sample
from ..errors import InputError
from ..language import tr
from ..limits import refuse_over
from ..nearest import nearest
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular
from ..threads import cancellable
from ..tracks import Tracks
from .comparison import MAX_TRAJECTORIES, TrajectoryComparison, refuse_too_long
from .metric import TrajectoryMetric
from .scoring import Scorer, calibrate
from .trajectories import split
from .unlikeness import Unlikeness
from .variables import Match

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
        return columns


@dataclass(frozen=True)
class Neighbourhood(Tabular):
    """What `find_neighbours` found. Its columns are those of `nearest`.

    Attributes:
        nearest: the pairs, without those that have no variable in common.
        unlikeness: 1 - similarity of whole trajectories, for `cluster` with the same seed.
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
    queries: Tracks | np.ndarray | None = None,
    match: Match | str = Match.WHOLE,
    either_direction: bool = False,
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
        queries: other tracks with the same context, or indices of some of the comparison's
            trajectories; by default, all of those.
        match: "part" compares each whole query with the stretch of a trajectory that fits best.
        either_direction: also try each trajectory backwards, and keep the better.
        classes: (trajectories,) integer codes to predict from, -1 where unlabelled.
        for_tree: keep the scores that `cluster` will ask `unlikeness` for, so that they are
            computed once. That takes 4 bytes a pair, for up to 20,000 trajectories.
        seed: for the samples that large layers need.

    >>> from movesig.core import api
    >>> tracks = api.build_tracks(list("aabbcc"), [0, 1] * 3, x=[0, 9] * 3, y=[0, 0, 1, 1, 5, 5])
    >>> found = api.find_neighbours(api.compare_trajectories(tracks), count=1).columns()
    >>> found["id_b"].tolist(), found["d_position"].round(3).tolist()
    (['b', 'a', 'b'], [1.0, 1.0, 4.0])
    >>> query = api.build_tracks(["q", "q"], [0, 1], x=[9, 0], y=[4, 4])
    >>> compared = api.compare_trajectories(tracks)
    >>> found = api.find_neighbours(compared, count=1, queries=query, either_direction=True)
    >>> found.columns()["id_b"].tolist(), found.columns()["reversed"].tolist()
    (['c'], [1])
    """
    scorer = scorer or calibrate(comparison, seed, portion(progress, 0, 0))
    unlikeness = Unlikeness(comparison, scorer, either_direction=either_direction)
    metric: TrajectoryMetric = unlikeness
    if queries is not None or Match(match) is Match.PART:
        metric = _metric(comparison, scorer, queries, Match(match), either_direction, progress)
    elif for_tree:
        unlikeness.remember(tree_sample(len(comparison), seed))
    asked, corpus = _items(metric, queries), np.arange(len(comparison), dtype=np.int64)
    a, b = nearest(asked, corpus, metric, count, portion(progress, 0, 0.9))
    pairs = _ranked(metric, a, b, *metric.distances(a, b, portion(progress, 0.9, 0.95)))
    predicted = np.full(len(metric.queries), -1, np.int64)
    if classes is not None:
        _predict(predicted, pairs, asked, classes, portion(progress, 0.95, 1))
    return Neighbourhood(pairs, unlikeness.to, predicted)


class EveryPair:
    """Each query with every other trajectory, as `RankedPairs` in parts.

    Without queries or parts, a pair comes once, `a` before `b`, and `rank` counts among all others.
    """

    def __init__(
        self,
        comparison: TrajectoryComparison,
        scorer: Scorer,
        queries: Tracks | np.ndarray | None = None,
        match: Match = Match.WHOLE,
        either_direction: bool = False,
        progress: Progress = silent,
    ) -> None:
        self._metric = _metric(comparison, scorer, queries, match, either_direction, progress)
        self._asked, self._progress = _items(self._metric, queries), progress
        self._once = queries is None and match is Match.WHOLE

    def __len__(self) -> int:
        others = len(self._metric.corpus) - (self._metric.first_query == 0)
        return len(self._asked) * others // (1 + self._once)

    def parts(self) -> Iterator[RankedPairs]:
        metric, asked = self._metric, self._asked[: len(self._asked) - self._once]
        corpus, done = np.arange(len(metric.corpus), dtype=np.int64), 0
        for part in ragged.batches(np.full(len(asked), len(corpus), np.int64), _PAIRS_AT_ONCE):
            step = portion(self._progress, done / len(self), done / len(self))
            distances, backwards = metric.all_distances(asked[part], step)
            a, b = np.nonzero(asked[part, None] != corpus)
            ranked = _ranked(metric, asked[part][a], b, distances[:, a, b], backwards[a, b])
            ranked = ranked.where(ranked.a < ranked.b) if self._once else ranked
            done += len(ranked)
            yield ranked


def _metric(
    comparison: TrajectoryComparison,
    scorer: Scorer,
    queries: Tracks | np.ndarray | None,
    match: Match,
    either_direction: bool,
    progress: Progress,
) -> TrajectoryMetric:
    outside = None
    if isinstance(queries, Tracks):
        if queries.space is not comparison.trajectories.tracks.space:
            raise InputError(
                "Either `query` or the tracks to search have no CRS, so their places cannot be "
                "compared. Assign one."
            )
        outside = split(queries, comparison.sampling.split_gap_s)
        if not len(outside):
            raise InputError("`query` holds no trajectory of two or more fixes.")
        refuse_over(MAX_TRAJECTORIES, len(outside), tr("queries"), tr("Filter `query`."))
    metric = cancellable(
        lambda: TrajectoryMetric(comparison, scorer, outside, match, either_direction),
        portion(progress, 0, 0),
    )
    refuse_too_long(metric.directions[0], _items(metric, queries) - metric.first_query)
    return metric


def _items(metric: TrajectoryMetric, queries: Tracks | np.ndarray | None) -> np.ndarray:
    """The queries' numbers in the metric."""
    items = np.arange(len(metric.queries), dtype=np.int64) + metric.first_query
    return items if queries is None or isinstance(queries, Tracks) else np.unique(items[queries])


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
