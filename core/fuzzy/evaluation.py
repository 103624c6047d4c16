"""The paper's evaluation: how each kind of context, and each variable, shapes the similarities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..progress import Progress, portion, silent
from ..similarity.comparison import TrajectoryComparison, sample_pairs
from ..similarity.scoring import weighted_mean, weights_by_variable
from ..similarity.variables import Dimensions
from ..similarity.weighting import Guidance
from ..tables import Columns, Tabular
from .model import Model
from .splits import Pairs, Ratings, draw_splits
from .training import Search, TargetPairs, Training, train_on

EVALUATED_PAIRS = 100_000


@dataclass(frozen=True)
class Evaluation:
    """A model's scores for a layer's pairs: all of them, or a seeded sample."""

    pairs: TargetPairs
    """The variables' similarities, and their weighted mean."""
    scores: np.ndarray

    @classmethod
    def of(cls, model: Model, pairs: Pairs) -> Evaluation:
        sims = model.measure.sims(pairs.of(model.variables))
        scores, means = model.infer(sims), weighted_mean(sims, model.measure.weights)
        known = ~np.isnan(scores + means)
        if not known.any():
            raise InputError("No two trajectories have values for a variable that has weight.")
        return cls(TargetPairs(sims[:, known], means[known]), scores[known])

    @property
    def quartiles(self) -> np.ndarray:
        """With the least and the greatest score."""
        return np.percentile(self.scores, [0, 25, 50, 75, 100])

    @property
    def deviation(self) -> float:
        return float(np.std(self.scores, ddof=1)) if len(self.scores) > 1 else np.nan

    @property
    def sensitivity(self) -> np.ndarray:
        """Each variable's Pearson correlation with the scores; NaN if either is constant."""
        return np.array([_correlation(sim, self.scores) for sim in self.pairs.sims])


@dataclass(frozen=True)
class Level:
    dimensions: Dimensions
    training: Training
    evaluation: Evaluation


@dataclass(frozen=True)
class Contexts(Tabular):
    levels: Sequence[Level]
    f: float
    """One-way ANOVA of the levels' scores. Pairs share trajectories, so `p` is too small."""
    p: float

    def columns(self) -> Columns:
        models = [level.training.model for level in self.levels]
        evaluations = [level.evaluation for level in self.levels]
        accuracies = [level.training.accuracy for level in self.levels]
        quartiles = np.array([evaluation.quartiles for evaluation in evaluations]).T
        names = [", ".join(variable.name for variable in model.variables) for model in models]
        return {
            "dimensions": np.array([level.dimensions.value for level in self.levels], object),
            "variables": np.array(names, object),
            "pairs": np.array([len(evaluation.scores) for evaluation in evaluations], np.int64),
            "mean": np.array([evaluation.scores.mean() for evaluation in evaluations]),
            "sd": np.array([evaluation.deviation for evaluation in evaluations]),
            **dict(zip(("minimum", "q1", "median", "q3", "maximum"), quartiles)),
            "rules": np.array([model.candidate.rules for model in models], np.int64),
            "rmse": np.array([model.candidate.test_rmse for model in models]),
            "accuracy": np.array([found.in_context if found else np.nan for found in accuracies]),
            "anova_f": np.full(len(models), self.f),
            "anova_p": np.full(len(models), self.p),
        }


def evaluation_pairs(
    comparison: TrajectoryComparison, seed: int = 0, progress: Progress = silent
) -> Pairs:
    a, b = sample_pairs(np.arange(len(comparison)), EVALUATED_PAIRS, np.random.default_rng(seed))
    return Pairs(comparison.variables, comparison.pairs(a, b, progress))


def try_model(
    model: Model,
    comparison: TrajectoryComparison,
    guidance: Guidance,
    seed: int,
    progress: Progress,
) -> Training:
    """How a model that was trained earlier does on this layer."""
    evaluation = Evaluation.of(model, evaluation_pairs(comparison, seed, portion(progress, 0, 0.5)))
    examples, accuracy = guidance.examples(comparison, seed, portion(progress, 0.5, 0.9)), None
    if examples:
        splits = examples.shuffled_splits(seed)
        accuracy = examples.accuracy(model.measure, False, splits, portion(progress, 0.9, 1))
    return Training(model, evaluation.pairs, accuracy, held_out=False)


def compare_contexts(
    comparison: TrajectoryComparison,
    guidance: Guidance | None = None,
    search: Search | None = None,
    ratings: Ratings | None = None,
    progress: Progress = silent,
) -> Contexts:
    """A model for each of S, ST, STIC and STIEC that the comparison covers, from one CDTW."""
    guidance, search = guidance or Guidance(), search or Search()
    weights = weights_by_variable(guidance.weights, comparison.variables)
    splits = draw_splits(comparison, guidance, ratings, search.seed, portion(progress, 0, 0.1))
    pairs = evaluation_pairs(comparison, search.seed, portion(progress, 0.1, 0.2))
    covered = [d for d in Dimensions if any(v.dimension is d for v in comparison.variables)]
    levels = []
    for done, dimensions in enumerate(covered):
        variables = [v for v in comparison.variables if dimensions.includes(v.dimension)]
        own = {v.name: weights.get(v.name, 1.0) for v in variables if weights}
        own = own if any(own.values()) else dict.fromkeys(own, 1.0)
        step = portion(portion(progress, 0.2, 1), done / len(covered), (done + 1) / len(covered))
        training = train_on(
            splits, comparison.only(variables), replace(guidance, weights=own), search, step
        )
        levels.append(Level(dimensions, training, Evaluation.of(training.model, pairs)))
    return Contexts(levels, *_anova([level.evaluation.scores for level in levels]))


def _anova(groups: Sequence[np.ndarray]) -> tuple[float, float]:
    from scipy.stats import f_oneway

    if len(groups) < 2 or not any(np.ptp(group) for group in groups):
        return np.nan, np.nan
    f, p = f_oneway(*groups)
    return float(f), float(p)


def _correlation(sim: np.ndarray, scores: np.ndarray) -> float:
    sim, scores = sim[~np.isnan(sim)], scores[~np.isnan(sim)]
    if len(sim) < 2 or not (np.ptp(sim) and np.ptp(scores)):
        return np.nan
    return float(np.corrcoef(sim, scores)[0, 1])
