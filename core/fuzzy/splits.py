"""The pairs that a model learns from, is chosen on, and is tested on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..progress import Progress, portion, silent
from ..similarity.comparison import TrajectoryComparison, sample_pairs
from ..similarity.learning import Examples
from ..similarity.scoring import SPREAD_PAIRS
from ..similarity.variables import Variable
from ..similarity.weighting import Guidance

FEWEST_TRAJECTORIES = 10
FEWEST_RATINGS = 20
_HELD_OUT_PAIRS = 20_000


@dataclass(frozen=True)
class Ratings:
    """The analyst's own similarities, from 0 to 1, between trajectories `a` and `b`.

    All are (pairs,) arrays; `a` and `b` are indices into the comparison's trajectories.

    >>> len(Ratings(a=np.array([0, 0]), b=np.array([1, 2]), similarity=np.array([0.9, 0.2])).a)
    2
    """

    a: np.ndarray
    b: np.ndarray
    similarity: np.ndarray


@dataclass(frozen=True)
class Pairs:
    variables: Sequence[Variable]
    distances: np.ndarray
    ratings: np.ndarray | None = None

    def of(self, variables: Sequence[Variable]) -> np.ndarray:
        """The distances of some of the variables."""
        return self.distances[[self.variables.index(variable) for variable in variables]]


@dataclass(frozen=True)
class Splits:
    """All the distances that training needs, so that several models can share them."""

    calibration: Pairs
    """Those that give the spreads."""
    training: Pairs
    validation: Pairs
    test: Pairs
    examples: Examples | None


def draw_splits(
    comparison: TrajectoryComparison,
    guidance: Guidance,
    ratings: Ratings | None,
    seed: int,
    progress: Progress = silent,
) -> Splits:
    """Split the trajectories 60/20/20 or, if there are ratings, the rated pairs.

    Test pairs are those within the last part. Validation pairs join a trajectory of the second
    part with one of the first two, as a small layer has too few within the second alone.
    """
    refuse_too_few(len(comparison))
    rng = np.random.default_rng(seed)
    first, second, third = _three_parts(len(comparison), rng)
    chosen = [sample_pairs(first, SPREAD_PAIRS, rng)]
    rated: list[np.ndarray | None] = [None] * 3
    if ratings is None:
        a, b = sample_pairs(np.append(first, second), 2 * _HELD_OUT_PAIRS, rng)
        unseen = np.isin(b, second)
        chosen += [(a[unseen], b[unseen]), sample_pairs(third, _HELD_OUT_PAIRS, rng)]
    else:
        ratings = _each_pair_once(ratings, len(comparison))
        parts = _three_parts(len(ratings.a), rng)
        chosen += [(ratings.a[part], ratings.b[part]) for part in parts]
        rated = [None, *(ratings.similarity[part] for part in parts)]

    examples = guidance.examples(comparison, seed, portion(progress, 0, 0.3))
    a, b = np.hstack(chosen)
    distances = comparison.pairs(a, b, portion(progress, 0.3, 1))
    pieces = np.split(distances, np.cumsum([len(a) for a, _ in chosen])[:-1], axis=1)
    pairs = [Pairs(comparison.variables, piece, rating) for piece, rating in zip(pieces, rated)]
    return Splits(pairs[0], pairs[-3], pairs[-2], pairs[-1], examples)


def refuse_too_few(trajectories: int) -> None:
    if trajectories < FEWEST_TRAJECTORIES:
        raise InputError(
            "Training needs {fewest} or more trajectories, and the layer gives {count}. Use the "
            "algorithm cdtw, which needs no training, or apply a `model`.",
            fewest=FEWEST_TRAJECTORIES,
            count=trajectories,
        )


def _three_parts(count: int, rng: np.random.Generator) -> list[np.ndarray]:
    return np.split(rng.permutation(count), [count - 2 * (count // 5), count - count // 5])


def _each_pair_once(ratings: Ratings, trajectories: int) -> Ratings:
    """Repeated ratings are averaged, so that no test pair has been trained on."""
    a, b = np.sort(np.array([ratings.a, ratings.b], np.int64), axis=0)
    keys, other = a * trajectories + b, a != b
    keys, pair = np.unique(keys[other], return_inverse=True)
    if len(keys) < FEWEST_RATINGS:
        raise InputError(
            "`ratings` must rate {fewest} or more pairs of this layer, and it rates {count}.",
            fewest=FEWEST_RATINGS,
            count=len(keys),
        )
    mean = np.bincount(pair, ratings.similarity[other]) / np.bincount(pair)
    return Ratings(keys // trajectories, keys % trajectories, mean)
