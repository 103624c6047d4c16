"""Weights that are learnt from classes, and how well they predict them.

The method is neighbourhood component analysis with one non-negative weight for each variable.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..progress import Progress, portion, silent
from .comparison import TrajectoryComparison
from .scoring import WeightedCdtw, weighted_mean
from .variables import POSITION, Variable

MOST_EXAMPLES = 600
FOLDS = 3
_VALIDATED_PAIRS = 150_000
_MOST_REPEATS = 20
_START_SHARPNESS = 20.0
_PULL = 0.001
_DOUBT = 0.01
_LEAST_WEIGHT = 1e-6
"""Not 0, so that a trajectory that lacks every telling variable still has neighbours."""
_ITERATIONS = 60


@dataclass(frozen=True)
class Accuracy:
    """The share of held-out trajectories whose most similar known one has the same class."""

    in_context: float
    position_only: float
    commonest_class: float
    """What always guessing the commonest class achieves."""
    examples: int


@dataclass(frozen=True)
class Examples:
    """Labelled trajectories (a seeded sample, if there are many) and their distances."""

    variables: Sequence[Variable]
    distances: np.ndarray
    classes: np.ndarray

    @classmethod
    def draw(
        cls,
        comparison: TrajectoryComparison,
        classes: np.ndarray,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Examples:
        """`classes` has a code for each trajectory, -1 where it is unlabelled."""
        members = np.flatnonzero(classes >= 0)
        tally = np.bincount(classes[members])
        if np.count_nonzero(tally) < 2:
            raise InputError(
                "`class_field` or `labels` must give two or more classes, and there are {count}.",
                count=np.count_nonzero(tally),
            )
        if len(members) > MOST_EXAMPLES:
            members = np.sort(np.random.default_rng(seed).choice(members, MOST_EXAMPLES, False))
        return cls(
            comparison.variables, comparison.among(members, progress=progress), classes[members]
        )

    def sims(self, measure: WeightedCdtw) -> np.ndarray:
        return measure.sims(self.distances[[self.variables.index(v) for v in measure.variables]])

    def learn(self, measure: WeightedCdtw, progress: Progress = silent) -> WeightedCdtw:
        """The measure, with the weights that suit these classes."""
        return measure.weighted(learn_weights(self.sims(measure), self.classes, progress))

    def accuracy(
        self,
        measure: WeightedCdtw,
        relearn: bool,
        splits: Sequence[np.ndarray],
        progress: Progress = silent,
    ) -> Accuracy:
        """Cross-validate over `splits`, each of which gives every example a fold.

        With `relearn`, each fold's weights come from the other folds alone.
        """
        sims, nearness = self.sims(measure), -self.distances[self.variables.index(POSITION)]
        folds = [split == fold for split in splits for fold in np.unique(split)]
        hits = np.zeros(2)
        for done, held_out in enumerate(folds):
            step = portion(progress, done / len(folds), (done + 1) / len(folds))
            step(0)
            known, weights = np.flatnonzero(~held_out), measure.weights
            if relearn:
                weights = learn_weights(sims[:, known[:, None], known], self.classes[known], step)
            scores = np.nan_to_num(weighted_mean(sims[:, held_out][..., known], weights), nan=-1)
            for place, table in enumerate((scores, nearness[held_out][:, known])):
                hits[place] += np.sum(
                    self.classes[known[table.argmax(1)]] == self.classes[held_out]
                )
        count = len(self.classes)
        in_context, position_only = (hits / (count * len(splits))).tolist()
        return Accuracy(in_context, position_only, np.bincount(self.classes).max() / count, count)

    def shuffled_splits(self, seed: int = 0) -> list[np.ndarray]:
        """Three-fold splits: twenty for few examples, whose accuracy is noisy, and one for many."""
        count, rng = len(self.classes), np.random.default_rng(seed)
        repeats = min(max(_VALIDATED_PAIRS // count**2, 1), _MOST_REPEATS)
        return [rng.permutation(count) % FOLDS for _ in range(repeats)]


def learn_weights(sims: np.ndarray, classes: np.ndarray, progress: Progress = silent) -> np.ndarray:
    """Weights under which each example's soft nearest neighbour most likely shares its class.

    `sims` is (variables, examples, examples). The weights' sum says how sharply the nearest
    neighbour is preferred, and is learnt with them. The chances are summed as logarithms, which
    keeps chance fields from being learnt; a small floor bounds the harm of a wrong label.
    """
    from scipy.optimize import minimize

    variables, count = sims.shape[:2]
    same = (classes[:, None] == classes) & ~np.eye(count, dtype=bool)
    if variables == 1 or not same.any():
        return np.ones(variables)
    present = ~np.isnan(sims).reshape(variables, -1) * 1.0
    values = np.nan_to_num(sims).reshape(variables, -1)
    start = np.full(variables, _START_SHARPNESS / variables)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        progress(0)
        total, weight_present = weights.sum(), np.maximum(weights @ present, _LEAST_WEIGHT)
        score = weights @ values / weight_present
        logits = (total * score).reshape(count, count)
        np.fill_diagonal(logits, -np.inf)
        picks = np.exp(logits - logits.max(axis=1, keepdims=True))
        picks /= picks.sum(axis=1, keepdims=True)
        right = (picks * same).sum(axis=1, keepdims=True)
        by_logit = (picks * (right - same) / (right + _DOUBT)).ravel()
        scaled = by_logit * total / weight_present
        slope = by_logit @ score + values @ scaled - present @ (scaled * score)
        uneven = weights - start
        return _PULL * uneven @ uneven - np.log(right + _DOUBT).sum(), 2 * _PULL * uneven + slope

    bounds, options = [(_LEAST_WEIGHT, None)] * variables, {"maxiter": _ITERATIONS, "ftol": 1e-6}
    return minimize(loss, start, jac=True, bounds=bounds, options=options).x
