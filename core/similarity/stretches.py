"""Distances from whole queries to the stretch of each trajectory that fits them best."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import kinematics, ragged
from ..space import Space
from . import cdtw
from .series import Series
from .series_set import SeriesSet
from .variables import DURATION, LENGTH, POSITION, Route, Variable
from .warping import CancelCheck

_POINTS_AT_ONCE = 300_000


class Stretches(SeriesSet):
    """Trajectories whose series have ticks, with duration and length as a value for each step.

    The rows that they are compared with are whole, and not yet `placed`. Two more rows follow the
    variables' distances: the first and the last fix of the stretch, counted in its trajectory.
    """

    def crossed(self, rows: SeriesSet | None, check_cancel: CancelCheck) -> np.ndarray:
        rows = rows or self
        shape = len(rows.lengths), len(self.lengths)
        a, b = np.indices(shape, np.int64).reshape(2, -1)
        return self.paired(rows, a, b, check_cancel).reshape(-1, *shape)

    def paired(
        self, rows: SeriesSet, a: np.ndarray, b: np.ndarray, check_cancel: CancelCheck
    ) -> np.ndarray:
        found, lengths = np.empty((len(self.variables) + 2, len(a))), self[POSITION].lengths[b]
        order = np.argsort(lengths, kind="stable")
        # Each pair gets a copy of its stretch, so only some are under way at once.
        for some in (order[part] for part in ragged.batches(lengths[order], _POINTS_AT_ONCE)):
            (i, own_a), (j, own_b) = (np.unique(side[some], return_inverse=True) for side in (a, b))
            found[:, some] = self.take(j)._match(rows.take(i), own_a, own_b, check_cancel)
        return found

    def _match(
        self, rows: SeriesSet, a: np.ndarray, b: np.ndarray, check_cancel: CancelCheck
    ) -> np.ndarray:
        queries, positions = rows[POSITION], self[POSITION]
        by_shape = positions.route is Route.SHAPE
        points = queries.lengths[a]
        if by_shape:  # warping needs to know where the query lies, which sliding does not
            flat = _unrolled(queries, self.space), _unrolled(positions, self.space)
            first = cdtw.slide(*flat, a, b, check_cancel)
            last = first + np.minimum(points, positions.lengths[b]) - 1
        else:
            cost, first, last = cdtw.locate(queries, positions, a, b, check_cancel)
        found = positions.runs(positions.offsets[b] + first, last - first + 1)
        ticks = _ticks(found)[np.array([found.offsets[:-1], found.offsets[1:] - 1])]
        # A single fix has no speed or length, so it borrows the step after it or else before it.
        final = _ticks(positions)[positions.offsets[b + 1] - 1]
        start = np.minimum(ticks[0], final - 2)
        period = start, np.maximum(ticks[1], start + 2)
        series = [found if v == POSITION else self._within(v, b, *period) for v in self.variables]
        stretches, each = SeriesSet(self.variables, series, self.space).placed(), np.arange(len(a))
        others = [v for v in self.variables if v != POSITION or positions.route is not Route.DTW]
        distances = np.empty((len(self.variables), len(a)))
        if others:
            compared = stretches.only(others).paired(
                rows.only(others).placed(), a, each, check_cancel
            )
            distances[[self.variables.index(v) for v in others]] = compared
        if positions.route is Route.DTW:
            position = self.space.ground_distance(np.sqrt(cost / points))
            distances[self.variables.index(POSITION)] = position
        return np.vstack([distances, ticks // 2])

    def _within(
        self, variable: Variable, b: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> Series:
        """The values of trajectories `b` between two ticks."""
        series = self[variable]
        if series.ticks is None:
            return series.take(b)
        keys = (ragged.owners(series.offsets) << 32) + series.ticks
        first = np.searchsorted(keys, (b << 32) + start)
        found = series.runs(first, np.searchsorted(keys, (b << 32) + end, "right") - first)
        return found.single(found.sums) if variable in (DURATION, LENGTH) else found


def _ticks(series: Series) -> np.ndarray:
    if series.ticks is None:
        raise ValueError("Stretches need series with ticks.")
    return series.ticks


def _unrolled(positions: Series, space: Space) -> Series:
    """The paths on a plane, step by step as east and north, wherever on the Earth they lie."""
    if space is Space.PLANE:
        return positions
    points = positions.values.T
    moves = kinematics.east_north_up(space, np.diff(points, prepend=points[:, :1]), points)[:2]
    moves[:, positions.offsets[:-1]] = 0
    return replace(positions, values=np.cumsum(moves.T, axis=0, dtype=float), plane=None)
