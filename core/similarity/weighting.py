"""Weighted CDTW with its weights: equal, given by the user, or learnt from classes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..progress import Progress, portion, silent
from .comparison import TrajectoryComparison
from .learning import Accuracy, Examples
from .scoring import WeightedCdtw, calibrate


@dataclass(frozen=True)
class Guidance:
    """What the analyst says about similarity."""

    weights: Mapping[str, float] = field(default_factory=dict)
    """By variable; the others weigh 1."""
    class_field: str = ""
    """A key of `Tracks.context`. Unless there are `weights`, they are learnt from it."""

    @property
    def learns(self) -> bool:
        return bool(self.class_field) and not self.weights

    def examples(
        self, comparison: TrajectoryComparison, seed: int, progress: Progress
    ) -> Examples | None:
        if not self.class_field:
            return None
        classes = comparison.trajectories.classes(self.class_field)
        return Examples.draw(comparison, classes.codes, seed, progress)


@dataclass(frozen=True)
class Weighting:
    measure: WeightedCdtw
    accuracy: Accuracy | None
    """None without classes."""


def weighted_cdtw(
    comparison: TrajectoryComparison,
    guidance: Guidance | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Weighting:
    """The measure that suits this layer and this guidance."""
    guidance = guidance or Guidance()
    examples = guidance.examples(comparison, seed, portion(progress, 0, 0.3))
    measure = calibrate(comparison, seed, portion(progress, 0.3, 0.5))
    return weigh(measure, comparison, guidance, examples, seed, portion(progress, 0.5, 1))


def weigh(
    measure: WeightedCdtw,
    comparison: TrajectoryComparison,
    guidance: Guidance,
    examples: Examples | None,
    seed: int,
    progress: Progress,
) -> Weighting:
    """Give a calibrated measure its weights, and test it on the examples."""
    measure = measure.weighted_by_name(guidance.weights, comparison.variables)
    if examples is None:
        return Weighting(measure, None)
    if guidance.learns:
        measure = examples.teach(measure, portion(progress, 0, 0.3))
    splits = examples.shuffled_splits(seed)
    accuracy = examples.accuracy(measure, guidance.learns, splits, portion(progress, 0.3, 1))
    return Weighting(measure, accuracy)
