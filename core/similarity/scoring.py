"""From each variable's distance to one similarity between 0 and 1."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Callable, Protocol

import numpy as np

from ..errors import InputError
from ..progress import Progress, silent
from .comparison import TABLE_TRAJECTORIES, TrajectoryComparison, sample_pairs
from .notation import resolve
from .series import Series
from .variables import DERIVED, POSITION, Variable

SPREAD_PAIRS = 100_000
_LARGE_LAYER_PAIRS = 10_000
_ROUNDING = 1e-8

_SLACK = 1e-5

Ceiling = Callable[[Iterable[np.ndarray]], np.ndarray]
"""From the least that each variable's distance can be, the most that the score can be.

A distance of 0 also covers a variable that is missing. The arrays may be overwritten.
"""


class Scorer(Protocol):
    """A `WeightedCdtw` or a fuzzy `Model`."""

    @property
    def variables(self) -> Sequence[Variable]: ...

    @property
    def measure(self) -> WeightedCdtw: ...

    def score(self, distances: np.ndarray) -> np.ndarray:
        """Similarities from (variables, ...) distances; NaN where nothing can be compared."""

    def ceiling(self) -> Ceiling: ...


@dataclass(frozen=True)
class WeightedCdtw:
    """Weighted CDTW: the weighted mean of the variables' similarities."""

    variables: Sequence[Variable]
    spreads: np.ndarray
    """The distance at which each variable's similarity is ½; NaN for qualitative ones."""
    weights: np.ndarray
    """They sum to 1."""

    @property
    def measure(self) -> WeightedCdtw:
        return self

    def sims(self, distances: np.ndarray) -> np.ndarray:
        """Each variable's similarity, from (variables, ...) distances."""
        return np.array(
            [
                np.maximum(1 - d, 0) if variable.scale.kind.qualitative else spread / (spread + d)
                for variable, spread, d in zip(self.variables, self.spreads, distances)
            ]
        )

    def score(self, distances: np.ndarray) -> np.ndarray:
        return weighted_mean(self.sims(distances), self.weights)

    def most_sims(self, distances: Iterable[np.ndarray]) -> list[np.ndarray]:
        """As `sims` for a `Ceiling`: in place, and without missing values."""
        return [
            np.maximum(1 - d, 0) if math.isnan(s) else np.divide(s, np.add(d, s, out=d), out=d)
            for s, d in zip(self.spreads.tolist(), distances)
        ]

    def ceiling(self) -> Ceiling:
        weights = (self.weights / self.weights.sum() * (1 + _SLACK)).tolist()

        def most(distances: Iterable[np.ndarray]) -> np.ndarray:
            sims = self.most_sims(distances)
            return reduce(np.add, (np.multiply(s, w, out=s) for s, w in zip(sims, weights)))

        return most

    def weighted(self, weights: np.ndarray) -> WeightedCdtw:
        return replace(self, weights=weights / weights.sum())

    def weighted_by_name(
        self, named: Mapping[str, float], asked: Sequence[Variable]
    ) -> WeightedCdtw:
        """Unnamed variables weigh 1. `asked` includes the variables that were left out."""
        weights = weights_by_variable(named, asked)
        chosen = np.array([weights.get(variable.name, 1.0) for variable in self.variables])
        if not chosen.any():
            raise InputError(
                "`weights` leaves no variable that differs. Give one a weight above 0."
            )
        return self.weighted(chosen)


def weighted_mean(sims: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean over the first axis, of the values that are there. All ones give exactly 1."""
    total, weight_present = np.zeros(sims.shape[1:]), np.zeros(sims.shape[1:])
    for sim, weight in zip(sims, weights):
        total += weight * np.fmax(sim, 0)
        weight_present += weight * ~np.isnan(sim)
    with np.errstate(invalid="ignore"):
        return total / weight_present


def weights_by_variable(
    named: Mapping[str, float], variables: Sequence[Variable]
) -> dict[str, float]:
    """The weights under their variables' names. A field's own name is understood too."""
    names = {name: name for name in DERIVED} | {v.name: v.name for v in variables}
    names |= {v.field: v.name for v in variables if v.field and v.field not in names}
    weights = {}
    for typed, weight in named.items():
        name = resolve(typed, names)
        if name is None:
            raise InputError(
                "`weights` names {name}, which is not compared. The variables are: {variables}.",
                name=typed,
                variables=", ".join(variable.name for variable in variables),
            )
        weights[names[name]] = weight
    return weights


def calibrate(
    comparison: TrajectoryComparison, seed: int = 0, progress: Progress = silent
) -> WeightedCdtw:
    """Equal weights, and spreads from the layer's own pairs."""
    most = SPREAD_PAIRS if len(comparison) <= TABLE_TRAJECTORIES else _LARGE_LAYER_PAIRS
    pairs = sample_pairs(np.arange(len(comparison)), most, np.random.default_rng(seed))
    return calibrate_on(comparison, comparison.pairs(*pairs, progress))


def calibrate_on(comparison: TrajectoryComparison, distances: np.ndarray) -> WeightedCdtw:
    """Spreads are the median non-zero distances. A variable that never differs is left out."""
    spreads = {}
    for variable, series, d in zip(
        comparison.variables, comparison.distances.rows.series, distances
    ):
        if variable.scale.kind.qualitative:
            if (series.values != series.values[:1]).any():
                spreads[variable] = np.nan
            continue
        differences, rounding = d[d > 0], _rounding_error(variable, series)
        if len(differences) and np.median(differences) <= rounding:  # equal but for rounding
            differences = d[d > rounding]
        if len(differences):
            spreads[variable] = np.median(differences)
    spreads = spreads or {POSITION: 1.0}  # nothing but copies
    equal = np.full(len(spreads), 1 / len(spreads))
    return WeightedCdtw(list(spreads), np.array(list(spreads.values())), equal)


def similarity_matrix(
    comparison: TrajectoryComparison, scorer: Scorer | None = None, progress: Progress = silent
) -> np.ndarray:
    """Score every two trajectories.

    Args:
        comparison: from `compare_trajectories` or `Model.compare`.
        scorer: a weighted measure or a fuzzy model; by default, equal weights.

    Returns:
        (trajectories, trajectories) similarities from 0 to 1, in the order of
        `comparison.trajectories`. A variable gives ½ at its median distance. NaN where two share
        no variable.

    >>> from movesig.core import api
    >>> tracks = api.build_tracks(list("aabbcc"), [0, 1] * 3, x=[0, 9] * 3, y=[0, 0, 1, 1, 5, 5])
    >>> api.similarity_matrix(api.compare_trajectories(tracks))[0].round(2).tolist()
    [1.0, 0.8, 0.44]
    """
    scorer = scorer or calibrate(comparison)
    everything = np.arange(len(comparison))
    return comparison.only(scorer.variables).among(everything, scorer.score, progress)


def _rounding_error(variable: Variable, series: Series) -> float:
    size = series.span if variable == POSITION else np.abs(series.values).max(initial=0)
    return _ROUNDING * size
