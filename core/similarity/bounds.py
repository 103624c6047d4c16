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
from ..progress import Progress
from ..threads import map_blocks
from .series import Series
from .variables import Route

_LEVELS = 63
_SAMPLED_VALUES = 5_000
_NEGLIGIBLE_VARIANCE = 1e-4
_ROUNDING = 2e-6
"""Of squared norms; more than the error of a product in single precision."""
_SERIAL_PRODUCT = 200_000
"""Larger matrix products wake the threads of BLAS, which then fight ours: six times slower."""
_LARGEST_UNIT = 1e15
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
        variances, vectors = np.linalg.eigh(np.cov(sample.T / unit, ddof=0).reshape(axes, axes))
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
        away = np.subtract(series.values.T, self.centre[:, None], order="C")
        return np.einsum("sa,an->sn", self.sides / self.unit, away)


@dataclass(frozen=True)
class Outlines:
    """What the bounds need of each series, which is the last axis of each array."""

    route: Route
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
    def of(cls, series: Series, frame: Frame, with_ends: bool, progress: Progress) -> Outlines:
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
        along[:, rows[: 0 if with_ends else 2]] = -np.inf
        sides = list(zip(along, frame.levels, excess))
        list(map_blocks(lambda side: _tabulate(owner, *side), sides, progress))
        bounded = has & ~(series.nominal & (lengths > 1)).any()
        scale = bounded * _MARGIN * min(frame.unit, _LARGEST_UNIT) ** 2
        scale = (scale / np.maximum(lengths, 2) if warped else scale).astype(np.float32)
        return cls(series.route, ends, edges, level.reshape(edges.shape), excess, scale)

    def take(self, series: np.ndarray) -> Outlines:
        route, *arrays = vars(self).values()
        return Outlines(route, *(values.take(series, axis=-1) for values in arrays))


def crossed(rows: Outlines, columns: Outlines, part: bool) -> np.ndarray:
    """(rows, columns) singles; 0 for an empty series. With `part`, to any stretch of a column."""
    if part or not rows.route.adds_costs:
        cost = np.zeros((len(rows.scale), len(columns.scale)), np.float32)
    else:
        cost = _between_ends(rows.ends, columns.ends)
    if len(rows.excess):
        own = _excess(rows, columns).T
        cost += own if part else np.maximum(_excess(columns, rows), own, order="C")
    if not rows.route.adds_costs:
        for own, other in zip(rows.edges, columns.edges):
            gap = np.subtract.outer(own, other).astype(np.float32)
            np.maximum(cost, gap * (np.abs(gap) if part else gap), out=cost)
    if rows.route is Route.FRECHET and not part:
        for own, other in zip(rows.ends[:, None], columns.ends[:, None]):
            np.maximum(cost, _between_ends(own, other), out=cost)
    alike = part or rows.scale.max() <= columns.scale.min()
    cost *= rows.scale[:, None] if alike else np.minimum.outer(rows.scale, columns.scale)
    zeros = np.zeros_like(columns.scale)  # three times as quick as a plain 0
    return np.sqrt(np.maximum(cost, zeros, out=cost), out=cost)


def paired(rows: Outlines, columns: Outlines, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """As `crossed`, for whole warped series `rows[a]` and `columns[b]`."""
    cost = np.zeros(len(a))
    opposite = len(rows.excess) // 2
    for axis in range(opposite):  # each axis has a cost of its own, and either series bounds it
        sides = axis, axis + opposite
        one = sum(
            rows.excess[s].take(columns.level[s].take(b) * len(rows.scale) + a) for s in sides
        )
        other = sum(
            columns.excess[s].take(rows.level[s].take(a) * len(columns.scale) + b) for s in sides
        )
        cost += np.maximum(one, other)
    apart = rows.ends[:, :-2].take(a, axis=2) - columns.ends[:, :-2].take(b, axis=2)
    cost += np.einsum("ijk,ijk->k", apart, apart)
    return np.sqrt(cost * np.minimum(rows.scale[a], columns.scale[b]))


def _excess(series: Outlines, boxes: Outlines) -> np.ndarray:
    """(boxes, series)"""
    total = series.excess[0].take(boxes.level[0], axis=0)
    for table, level in zip(series.excess[1:], boxes.level[1:]):
        total += table.take(level, axis=0)
    return total


def _between_ends(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Summed squared distances as |a|² - 2ab + |b|², which one matrix product gives."""
    left = np.concatenate([-2 * rows[:, :-2], rows[:, :-3:-1]], axis=1)
    left, right = (ends.reshape(-1, ends.shape[2]).astype(np.float32) for ends in (left, columns))
    product, step = (
        np.empty((left.shape[1], right.shape[1]), np.float32),
        _SERIAL_PRODUCT // right.size + 1,
    )
    for start in range(0, len(product), step):
        np.matmul(left.T[start : start + step], right, out=product[start : start + step])
    return product


def _tabulate(owner: np.ndarray, values: np.ndarray, levels: np.ndarray, table: np.ndarray) -> None:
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
