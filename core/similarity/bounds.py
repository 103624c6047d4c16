"""Distances that two series are at least apart, for a few operations a pair.

A warping path joins the two first values, the two last ones, and every other value to something
within the other series' box. So CDTW is at least the cost of the ends plus that of the values
which lie beyond the box. That excess depends on the other series only through the place of each
side of its box, so it is tabulated at some levels and looked up.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from .series import Series
from .variables import Route

_LEVELS = 63
_SAMPLED_VALUES = 5_000
_NEGLIGIBLE_VARIANCE = 1e-4
_ROUNDING = 1e-13
_MARGIN = 0.999
"""Of squared distances; more than the error of the exact ones."""


@dataclass(frozen=True)
class Frame:
    """The directions of the boxes' sides, and the levels along each. Values are about 1 in it."""

    centre: np.ndarray
    unit: float
    sides: np.ndarray
    """(sides, axes) outward unit vectors: the main axes of the values, each both ways."""
    levels: np.ndarray
    """(sides, levels) rising."""

    @classmethod
    def fit(cls, series: Series) -> Frame:
        axes = series.values.shape[1]
        if not len(series.values) or series.nominal:
            return cls(np.zeros(axes), 1.0, np.empty((0, axes)), np.empty((0, _LEVELS)))
        sample = series.values[:: len(series.values) // _SAMPLED_VALUES + 1]
        centre = np.median(sample, axis=0)
        unit = series.span or 1.0
        variances, vectors = np.linalg.eigh((sample - centre).T @ (sample - centre))
        main = vectors.T[variances > _NEGLIGIBLE_VARIANCE * variances[-1]]
        sides = np.vstack([main, -main])[: None if series.lengths.max() > 1 else 0]
        frame = cls(centre, unit, sides, np.empty(0))
        some = series.take(
            np.flatnonzero(series.lengths)[:: np.count_nonzero(series.lengths) // 2000 + 1]
        )
        edges = np.sort(np.maximum.reduceat(frame.along(some), some.offsets[:-1], axis=1), axis=1)
        places = np.linspace(0, len(some) - 1, _LEVELS + 1)[1:].astype(np.int64)
        return replace(frame, levels=edges[:, places])

    def along(self, series: Series) -> np.ndarray:
        """(sides, points) how far out each value lies."""
        return self.sides / self.unit @ (series.values - self.centre).T


@dataclass(frozen=True)
class Outlines:
    """What the bounds need of each series, which is the last axis of each array."""

    route: Route
    unit: float
    ends: np.ndarray
    """(2, axes + 2, series) the first and last values, each with 1 and its squared norm."""
    edges: np.ndarray
    """(sides, series)"""
    level: np.ndarray
    """(sides, series) the lowest level that is not inside the edge."""
    excess: np.ndarray
    """(sides, levels + 1, series) the summed squares by which the values pass each level."""
    scale: np.ndarray
    """Turns a cost into a squared distance; of two series, the smaller counts. 0 for no bound."""

    @classmethod
    def of(cls, series: Series, frame: Frame, with_ends: bool = False) -> Outlines:
        """`with_ends`, the excess includes that of the first and last values."""
        count, lengths, has = len(series), series.lengths, series.lengths > 0
        rows = np.array([series.offsets[:-1], series.offsets[1:] - 1])[:, has]
        ends = np.zeros((2, series.values.shape[1] + 2, count))
        ends[:, :-2, has] = (series.values[rows] - frame.centre).swapaxes(1, 2) / frame.unit
        ends[:, -2], ends[:, -1] = 1, (1 - _ROUNDING) * np.square(ends[:, :-2]).sum(axis=1)
        along, edges = frame.along(series), np.zeros((len(frame.sides), count))
        if has.any():
            edges[:, has] = np.maximum.reduceat(along, rows[0], axis=1)
        level = np.array(list(map(np.searchsorted, frame.levels, edges)), np.int64)
        warped, owner = series.route.adds_costs, ragged.owners(series.offsets)
        excess = np.zeros((len(along) * warped, _LEVELS + 1, count), np.float32)
        for values, levels, table in zip(along, frame.levels, excess):
            values[rows[: 0 if with_ends else 2]] = levels[0]
            _tabulate(values, owner, levels, table)
        scale = _MARGIN * (has & ~(series.nominal & (lengths > 1)).any())
        scale = (scale / np.maximum(lengths, 2) if warped else scale).astype(np.float32)
        return cls(series.route, frame.unit, ends, edges, level.reshape(edges.shape), excess, scale)

    def take(self, series: np.ndarray) -> Outlines:
        route, unit, *arrays = vars(self).values()
        return Outlines(route, unit, *(values.take(series, axis=-1) for values in arrays))


def crossed(rows: Outlines, columns: Outlines, part: bool) -> np.ndarray:
    """(rows, columns) singles; 0 for an empty series. With `part`, to any stretch of a column."""
    cost = np.zeros((len(rows.scale), len(columns.scale)), np.float32)
    if rows.route.adds_costs:
        if len(rows.excess):
            cost[:] = _excess(rows, columns).T
        if not part:
            if len(rows.excess):
                np.maximum(cost, _excess(columns, rows), out=cost)
            cost += _between_ends(rows.ends, columns.ends)
    else:
        for own, other in zip(rows.edges, columns.edges):
            gap = np.subtract.outer(own, other).astype(np.float32)
            np.maximum(cost, gap * (np.abs(gap) if part else gap), out=cost)
        for own, other in zip(rows.ends[:, None], columns.ends[:, None]):
            if rows.route is Route.FRECHET and not part:
                np.maximum(cost, _between_ends(own, other), out=cost)
    cost *= rows.scale[:, None] if part else np.minimum.outer(rows.scale, columns.scale)
    np.sqrt(np.maximum(cost, 0, out=cost), out=cost)
    cost *= rows.unit
    return cost


def paired(rows: Outlines, columns: Outlines, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """As `crossed`, for whole warped series `rows[a]` and `columns[b]`."""
    one, other = np.zeros(len(a), np.float32), np.zeros(len(a), np.float32)
    for side in range(len(rows.excess)):
        one += rows.excess[side, columns.level[side, b], a]
        other += columns.excess[side, rows.level[side, a], b]
    apart = rows.ends[:, :-2].take(a, axis=2) - columns.ends[:, :-2].take(b, axis=2)
    cost = np.maximum(one, other) + np.einsum("ijk,ijk->k", apart, apart)
    return np.sqrt(cost * np.minimum(rows.scale[a], columns.scale[b])) * rows.unit


def _excess(series: Outlines, boxes: Outlines) -> np.ndarray:
    """(boxes, series)"""
    total = series.excess[0].take(boxes.level[0], axis=0)
    for table, level in zip(series.excess[1:], boxes.level[1:]):
        total += table.take(level, axis=0)
    return total


def _between_ends(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Summed squared distances as |a|² - 2ab + |b|², which one matrix product gives."""
    left = np.concatenate([-2 * rows[:, :-2], rows[:, :-3:-1]], axis=1)
    return np.tensordot(left, columns, ((0, 1), (0, 1))).astype(np.float32)


def _tabulate(values: np.ndarray, owner: np.ndarray, levels: np.ndarray, table: np.ndarray) -> None:
    """Fill (levels + 1, series), from the top level down. No term is negative, so none cancels."""
    count, past = table.shape[1], np.flatnonzero(values > levels[0])
    level = np.searchsorted(levels, values[past]) - 1
    over, cell = values[past] - levels[level], level * count + owner[past]
    own = [
        np.bincount(cell, w, len(levels) * count).reshape(-1, count) for w in (None, over, over**2)
    ]
    number, total, squares = np.zeros((3, count))
    for k, step in reversed(list(enumerate(np.diff(levels, append=levels[-1])))):
        squares += step * (2 * total + step * number) + own[2][k]
        total += step * number + own[1][k]
        number += own[0][k]
        table[k] = squares
