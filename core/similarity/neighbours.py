"""Each trajectory's most similar others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..clustering.clusters import Distances, tree_sample
from ..nearest import nearest
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular
from .comparison import TrajectoryComparison
from .metric import TrajectoryMetric
from .scoring import Scorer, calibrate

NEIGHBOURS = 10
_PAIRS_AT_ONCE = 250_000


@dataclass(frozen=True)
class RankedPairs(Tabular):
    """Pairs of trajectories, sorted by `a` and then from the most similar `b` down.

    Attributes:
        a, b: (pairs,) indices into the comparison's trajectories. Ties go to the earlier `b`.
        rank: (pairs,) from 1.
        similarity: (pairs,) from 0 to 1.
        distances: (the scorer's variables, pairs) in each one's unit; NaN where it is missing.
    """

    metric: TrajectoryMetric
    a: np.ndarray
    b: np.ndarray
    rank: np.ndarray
    similarity: np.ndarray
    distances: np.ndarray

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
        whose, scorer = self.metric.comparison.trajectories.id_columns, self.metric.scorer
        columns = {**whose(self.a, "_a"), **whose(self.b, "_b")}
        columns |= {"rank": self.rank, "similarity": self.similarity}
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
        unlikeness: 1 - similarity, for `cluster` with the same seed.
        predicted: (trajectories,) the class of the most similar other labelled trajectory; -1 if
            there is none.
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
    classes: np.ndarray | None = None,
    for_tree: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Neighbourhood:
    """Find the most similar others of each trajectory.

    Args:
        comparison: from `compare_trajectories` or `Model.compare`.
        scorer: a weighted measure or a fuzzy model; by default, equal weights.
        count: how many neighbours each trajectory gets.
        classes: (trajectories,) integer codes to predict from, -1 where unlabelled.
        for_tree: keep the scores that `cluster` will ask `unlikeness` for, so that they are
            computed once. That takes 4 bytes a pair, for up to 20,000 trajectories.
        seed: for the samples that large layers need.

    >>> from movesig.core import api
    >>> tracks = api.build_tracks(list("aabbcc"), [0, 1] * 3, x=[0, 9] * 3, y=[0, 0, 1, 1, 5, 5])
    >>> found = api.find_neighbours(api.compare_trajectories(tracks), count=1).columns()
    >>> found["id_b"].tolist(), found["d_position"].round(3).tolist()
    (['b', 'a', 'b'], [1.0, 1.0, 4.0])
    """
    everyone = np.arange(len(comparison), dtype=np.int64)
    remembered = tree_sample(len(everyone), seed) if for_tree else everyone[:0]
    metric = TrajectoryMetric(comparison, scorer or calibrate(comparison, seed), remembered)
    a, b = nearest(everyone, everyone, metric, count, portion(progress, 0, 0.9))
    pairs = _ranked(metric, a, b, metric.comparison.pairs(a, b, portion(progress, 0.9, 0.95)))
    classes = np.full(len(everyone), -1, np.int64) if classes is None else classes
    predicted = _predicted(pairs, classes, portion(progress, 0.95, 1))
    return Neighbourhood(pairs, metric.unlikeness, predicted)


def every_pair(
    comparison: TrajectoryComparison, scorer: Scorer, progress: Progress = silent
) -> Iterator[RankedPairs]:
    """Each pair once, `a` before `b`, in parts. `rank` counts among all others of `a`."""
    size, everyone = len(comparison), np.arange(len(comparison), dtype=np.int64)
    metric = TrajectoryMetric(comparison, scorer, everyone[:0])
    for part in ragged.batches(np.full(size - 1, size, np.int64), _PAIRS_AT_ONCE):
        rows, done = everyone[part], 1 - (1 - part.start / size) ** 2
        distances = metric.comparison.between(
            rows, everyone, progress=portion(progress, done, done)
        )
        a, b = np.nonzero(rows[:, None] != everyone)
        ranked = _ranked(metric, rows[a], b, distances[:, a, b])
        yield ranked.where(ranked.a < ranked.b)


def _ranked(
    metric: TrajectoryMetric, a: np.ndarray, b: np.ndarray, distances: np.ndarray
) -> RankedPairs:
    scores = metric.scorer.score(distances)
    order = np.lexsort((b, -scores, a))
    a = a[order]
    rank = np.arange(len(a), dtype=np.int64) - np.searchsorted(a, a) + 1
    return RankedPairs(metric, a, b[order], rank, scores[order], distances[:, order])


def _predicted(pairs: RankedPairs, classes: np.ndarray, progress: Progress) -> np.ndarray:
    """Only those without a labelled neighbour need a search of their own."""
    predicted, labelled = np.full(len(classes), -1, np.int64), np.flatnonzero(classes >= 0)
    known = np.flatnonzero(classes[pairs.b] >= 0)
    first = known[ragged.changes(pairs.a[known])]
    predicted[pairs.a[first]] = classes[pairs.b[first]]
    if len(labelled):
        a, b = nearest(np.flatnonzero(predicted < 0), labelled, pairs.metric, 1, progress)
        predicted[a] = classes[b]
    return predicted
