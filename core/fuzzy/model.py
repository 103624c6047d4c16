"""A trained model: all that is needed to score any layer with the same fields."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..errors import InputError
from ..progress import Progress, silent
from ..similarity.comparison import TrajectoryComparison, compare_variables, trajectories_of
from ..similarity.scoring import Ceiling, WeightedCdtw, weighted_mean
from ..similarity.variables import POSITION, Sampling, Variable
from ..space import Space
from ..tracks import Tracks
from .envelope import Envelope
from .system import System

TOLERANCE = 0.005
"""How much validation RMSE the default choice gives up for fewer rules."""


class Target(Enum):
    """What the rules were fitted to."""

    EQUAL_WEIGHTS = "equal weights"
    GIVEN_WEIGHTS = "given weights"
    CLASSES = "classes"
    RATINGS = "ratings"


@dataclass(frozen=True)
class Candidate:
    """A point of the Pareto front."""

    rules: int
    training_rmse: float
    validation_rmse: float
    test_rmse: float
    system: System | None
    """None for those that are not chosen, in the short form that result layers store."""


@dataclass(frozen=True)
class Model:
    measure: WeightedCdtw
    """The variables, their spreads, and their weights."""
    sampling: Sampling
    space: Space
    target: Target
    front: Sequence[Candidate]
    chosen: int
    """An index into `front`."""

    @property
    def variables(self) -> Sequence[Variable]:
        return self.measure.variables

    @property
    def candidate(self) -> Candidate:
        return self.front[self.chosen]

    @property
    def system(self) -> System:
        if self.candidate.system is None:
            raise InputError("The model lacks the rules of its chosen system. Train it again.")
        return self.candidate.system

    def score(self, distances: np.ndarray) -> np.ndarray:
        """Similarities from (variables, ...) distances."""
        return self.infer(self.measure.sims(distances))

    def infer(self, sims: np.ndarray) -> np.ndarray:
        """A pair that lacks every variable of the rules gets the weighted mean."""
        scores = self.system.infer(sims)
        unscored = np.isnan(scores)
        scores[unscored] = weighted_mean(sims[:, unscored], self.measure.weights)
        return scores

    def ceiling(self) -> Ceiling:
        envelope, measure = Envelope(self.system), self.measure
        return lambda distances: envelope.infer(measure.most_sims(distances))

    def choosing(self, max_rules: int = 0) -> Model:
        """With the smallest system that is about as good as the best within `max_rules`."""
        usable = {k: c for k, c in enumerate(self.front) if c.system is not None}
        allowed = {k: c for k, c in usable.items() if not max_rules or c.rules <= max_rules}
        if not allowed:
            raise InputError(
                "The smallest system has {rules} rules. Raise `max_rules`, or set it to 0.",
                rules=min(candidate.rules for candidate in usable.values()),
            )
        enough = min(candidate.validation_rmse for candidate in allowed.values()) + TOLERANCE
        good = [k for k, candidate in allowed.items() if candidate.validation_rmse <= enough]
        return replace(self, chosen=min(good, key=lambda k: allowed[k].rules))

    def shortened(self) -> Model:
        """With the rules of the chosen system only."""
        front = [c if c is self.candidate else replace(c, system=None) for c in self.front]
        return replace(self, front=front)

    def compare(
        self,
        tracks: Tracks,
        progress: Progress = silent,
        executor: Executor | None = None,
        for_queries: bool = False,
    ) -> TrajectoryComparison:
        """Prepare to compare other tracks, as the model's own were."""
        if tracks.space is not self.space:
            raise InputError(
                "Either this layer or the one that the model was trained on has no CRS, so their "
                "lengths cannot be compared. Assign a CRS, or train a model on this layer."
            )
        trajectories = trajectories_of(tracks, self.sampling)
        variables = list(dict.fromkeys([POSITION, *self.variables]))  # as a yardstick, if not used
        return compare_variables(
            trajectories, variables, self.sampling, progress, executor, not for_queries
        )
