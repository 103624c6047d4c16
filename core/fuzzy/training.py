"""From a layer's pairs to a model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..progress import Progress, portion, silent
from ..similarity.comparison import TrajectoryComparison
from ..similarity.learning import Accuracy
from ..similarity.scoring import WeightedCdtw, calibrate_on, weighted_mean
from ..similarity.weighting import Guidance, weigh
from .model import Candidate, Model, Target
from .operators import guided_genes, random_genes
from .search import evolve, rmse
from .splits import Pairs, Ratings, Splits, draw_splits

FITTED_PAIRS = 1024
_NEGLIGIBLE_WEIGHT = 1e-4
_CHANCE = 2.7
"""Among n ratings, chance explains more than this over n of the variance one time in twenty."""
_NEAR_SHARE = 0.25
_VALIDATED_PAIRS = 4096


@dataclass(frozen=True)
class Search:
    """The genetic search. The defaults are the paper's budget.

    Attributes:
        population: how many systems compete in each generation.
        generations: more take longer, and fit a little better.
        seed: the same one gives the same model.
        max_rules: the most that the chosen system may have; 0 for any number.
        guided_share: how much of the first population follows weighted CDTW.

    >>> Search(generations=50).population
    200
    """

    population: int = 200
    generations: int = 500
    seed: int = 0
    max_rules: int = 0
    guided_share: float = 0.5


@dataclass(frozen=True)
class TargetPairs:
    """Pairs with the similarity that the model should give them."""

    sims: np.ndarray
    targets: np.ndarray

    @classmethod
    def by(cls, measure: WeightedCdtw, pairs: Pairs) -> TargetPairs:
        sims = measure.sims(pairs.of(measure.variables))
        targets = weighted_mean(sims, measure.weights) if pairs.ratings is None else pairs.ratings
        known = ~np.isnan(targets)
        if not known.any():
            raise InputError("Too few trajectories have the variables that `weights` keeps.")
        return cls(sims[:, known], targets[known])

    def sample(self, most: int, rng: np.random.Generator) -> TargetPairs:
        """A quarter from the most similar 2% of pairs, which neighbours come from; the rest any."""
        if len(self.targets) <= most:
            return self
        order, near = np.argsort(-self.targets, kind="stable"), int(most * _NEAR_SHARE)
        chosen = rng.choice(max(near, len(order) // 50), near, replace=False)
        others = rng.choice(np.delete(order, chosen), most - near, replace=False)
        chosen = np.append(order[chosen], others)
        return TargetPairs(self.sims[:, chosen], self.targets[chosen])


@dataclass(frozen=True)
class Training:
    model: Model
    test: TargetPairs
    accuracy: Accuracy | None
    """Of the weights, if there are classes."""
    held_out: bool = True
    """Whether `test` was kept from training, and is not just the pairs of some layer."""
    explained: float | None = None
    """The share of the variance of unseen ratings that the rules explain; 0 if it may be chance."""


def train(
    comparison: TrajectoryComparison,
    guidance: Guidance | None = None,
    search: Search | None = None,
    ratings: Ratings | None = None,
    progress: Progress = silent,
) -> Training:
    """Fit fuzzy rules to weighted CDTW, or to ratings, by the genetic search of CaFIRST.

    Args:
        comparison: from `compare_trajectories`, with ten or more trajectories.
        guidance: weights or classes, as for `weighted_cdtw`.
        search: the search's budget and seed. The same seed gives the same model.
        ratings: the analyst's own similarities, for 20 or more pairs.

    Returns:
        The `model`, which scores like a weighted measure, and the pairs that it was tested on.

    >>> from movesig.core import api
    >>> car, t = np.divmod(np.arange(60), 5)
    >>> compared = api.compare_trajectories(api.build_tracks(car, t, x=car * t, y=car))
    >>> model = api.train(compared, search=Search(generations=5)).model
    >>> float(api.similarity_matrix(compared, model)[0, 0])
    1.0
    """
    guidance, search = guidance or Guidance(), search or Search()
    splits = draw_splits(comparison, guidance, ratings, search.seed, portion(progress, 0, 0.1))
    return train_on(splits, comparison, guidance, search, portion(progress, 0.1, 1))


def train_on(
    splits: Splits,
    comparison: TrajectoryComparison,
    guidance: Guidance,
    search: Search,
    progress: Progress = silent,
) -> Training:
    """As `train`, from splits that hold at least the comparison's variables."""
    measure = calibrate_on(comparison, splits.calibration.of(comparison.variables))
    weighting = weigh(
        measure, comparison, guidance, splits.examples, search.seed, portion(progress, 0, 0.1)
    )
    measure, target = weighting.measure, _target(guidance, splits)
    rng = np.random.default_rng(search.seed)
    fitted = TargetPairs.by(measure, splits.training).sample(FITTED_PAIRS, rng)
    weighted = np.flatnonzero(measure.weights > _NEGLIGIBLE_WEIGHT)
    if target is Target.RATINGS:
        measure = _closest_to(fitted, measure)
    validation = TargetPairs.by(measure, splits.validation).sample(_VALIDATED_PAIRS, rng)
    test = TargetPairs.by(measure, splits.test)

    guided = round(search.population * search.guided_share)
    genes = guided_genes(guided, measure.weights[weighted], rng)
    genes += random_genes(search.population - guided, len(weighted), rng)
    step = portion(progress, 0.1, 0.98)
    front = []
    sims = fitted.sims[weighted]
    for found in evolve(genes, sims, fitted.targets, search.generations, rng, step):
        progress(0.99)
        system = found.renumbered(weighted.tolist())
        errors = [rmse(system.infer(p.sims), p.targets) for p in (fitted, validation, test)]
        training_rmse, validation_rmse, test_rmse = np.round(errors, 6).tolist()
        front.append(Candidate(system.rules, training_rmse, validation_rmse, test_rmse, system))
    space = comparison.trajectories.tracks.space
    model = Model(measure, comparison.sampling, space, target, front, 0)
    model = model.choosing(search.max_rules)
    explained = _explained(model, validation, test) if target is Target.RATINGS else None
    return Training(model, test, weighting.accuracy, explained=explained)


def _explained(model: Model, *unseen: TargetPairs) -> float:
    ratings = np.hstack([pairs.targets for pairs in unseen])
    errors = np.hstack([np.fmax(model.infer(pairs.sims), 0) for pairs in unseen]) - ratings
    share = 1 - np.mean(errors**2) / ratings.var() if np.ptp(ratings) else 0
    return float(share) if share > _CHANCE / len(ratings) else 0.0


def _target(guidance: Guidance, splits: Splits) -> Target:
    if splits.training.ratings is not None:
        return Target.RATINGS
    if guidance.weights:
        return Target.GIVEN_WEIGHTS
    return Target.CLASSES if guidance.learns else Target.EQUAL_WEIGHTS


def _closest_to(rated: TargetPairs, measure: WeightedCdtw) -> WeightedCdtw:
    """The weights that best explain the ratings, as the search's start. A 0 stays 0."""
    from scipy.optimize import nnls

    allowed = measure.weights > 0
    filled = np.where(np.isnan(rated.sims), rated.targets, rated.sims)[allowed]
    weights = np.zeros(len(allowed))
    weights[allowed] = nnls(1 - filled.T, 1 - rated.targets)[0] + 1e-3
    return measure.weighted(weights)
