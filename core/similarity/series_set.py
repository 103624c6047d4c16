"""Some trajectories as a series for each variable, and their distances to others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from .. import kinematics
from ..space import Space
from . import cdtw
from .series import Series
from .variables import DIRECTION, POSITION, SLOPE, Route, Variable
from .warping import CancelCheck

Set = TypeVar("Set", bound="SeriesSet")


@dataclass(frozen=True)
class SeriesSet:
    variables: Sequence[Variable]
    series: Sequence[Series]
    space: Space

    def __getitem__(self, variable: Variable) -> Series:
        return self.series[self.variables.index(variable)]

    @property
    def lengths(self) -> np.ndarray:
        """Of each trajectory's longest series."""
        return np.max([series.lengths for series in self.series], axis=0)

    def only(self: Set, variables: Sequence[Variable]) -> Set:
        return replace(self, variables=variables, series=[self[v] for v in variables])

    def take(self: Set, trajectories: np.ndarray) -> Set:
        return replace(self, series=[series.take(trajectories) for series in self.series])

    def backwards(self) -> SeriesSet:
        """As if travelled from the end, where each step turns round and climbs become falls."""
        turned = [
            replace(series, values=-series.values) if variable in (DIRECTION, SLOPE) else series
            for variable, series in zip(self.variables, self.series)
        ]
        return replace(self, series=[series.backwards() for series in turned])

    def placed(self) -> SeriesSet:
        """With the positions as their route compares them: shapes have their mean at 0."""
        series = [centred(s, self.space) if s.route is Route.SHAPE else s for s in self.series]
        return replace(self, series=series)

    def crossed(self, rows: SeriesSet | None, check_cancel: CancelCheck) -> np.ndarray:
        """(variables, rows, these) distances; without rows, among these."""
        sides = zip(rows.series, self.series) if rows else ((one, None) for one in self.series)
        return self._on_ground([cdtw.crossed(one, other, check_cancel) for one, other in sides])

    def paired(
        self, rows: SeriesSet, a: np.ndarray, b: np.ndarray, check_cancel: CancelCheck
    ) -> np.ndarray:
        """(variables, pairs) distances from `rows[a]` to trajectories `b` of these."""
        sides = zip(rows.series, self.series)
        return self._on_ground([cdtw.paired(*both, a, b, check_cancel) for both in sides])

    def _on_ground(self, straight: Sequence[np.ndarray]) -> np.ndarray:
        return np.array(
            [
                self.space.ground_distance(d) if v == POSITION and s.route is not Route.SHAPE else d
                for v, s, d in zip(self.variables, self.series, straight)
            ]
        )


def centred(positions: Series, space: Space) -> Series:
    """Each trajectory as east and north of its own mean position."""
    centres = np.repeat(positions.means, positions.lengths, axis=0).T
    moved = kinematics.east_north_up(space, positions.values.T - centres, centres)
    return replace(positions, values=np.ascontiguousarray(moved[:2].T), plane=None)
