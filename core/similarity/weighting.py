"""Weighted CDTW with its weights: equal, given by the user, or learnt from classes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..progress import Progress, portion, silent
from ..tracks import Categories
from .comparison import TrajectoryComparison
from .learning import Accuracy, Examples
from .scoring import WeightedCdtw, calibrate
from .trajectories import Trajectories


@dataclass(frozen=True)
class Guidance:
    """What the analyst says about similarity.

    Attributes:
        weights: by variable name, from 0 up; the others weigh 1.
        class_field: a key of `Tracks.context`. Unless there are `weights`, they are learnt from it.
        labels: each trajectory's class, in place of `class_field`.

    >>> Guidance(class_field="mode").learns, Guidance({"speed": 2}, "mode").learns
    (True, False)
    """

    weights: Mapping[str, float] = field(default_factory=dict)
    class_field: str = ""
    labels: Categories | None = None

    @property
    def learns(self) -> bool:
        return bool(self.class_field or self.labels) and not self.weights

    def classes(self, trajectories: Trajectories) -> Categories | None:
        return self.labels or (trajectories.classes(self.class_field) if self.class_field else None)

    def examples(
        self, comparison: TrajectoryComparison, seed: int, progress: Progress
    ) -> Examples | None:
        classes = self.classes(comparison.trajectories)
        return Examples.draw(comparison, classes.codes, seed, progress) if classes else None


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
    """Scale and weigh the variables for these trajectories.

    Args:
        comparison: from `compare_trajectories`.
        guidance: given weights, or classes to learn them from; by default they are equal.
        seed: for the samples that large layers need.

    Returns:
        The `measure`, to give to `find_neighbours` or `similarity_matrix`, and its cross-validated
        `accuracy` if there are classes. Variables that never differ are left out.

    >>> from movesig.core import api
    >>> tracks = api.build_tracks(list("aabb"), [0, 1, 0, 2], x=[0, 8, 0, 8], y=[0, 0, 3, 3])
    >>> compared = api.compare_trajectories(tracks)
    >>> measure = api.weighted_cdtw(compared, Guidance({"speed": 2})).measure
    >>> [variable.name for variable in measure.variables], measure.weights.tolist()
    (['position', 'speed', 'duration'], [0.25, 0.5, 0.25])
    """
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
        measure = examples.learn(measure, portion(progress, 0, 0.3))
    splits = examples.shuffled_splits(seed)
    accuracy = examples.accuracy(measure, guidance.learns, splits, portion(progress, 0.3, 1))
    return Weighting(measure, accuracy)
