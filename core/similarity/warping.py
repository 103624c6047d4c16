"""The CDTW recurrence (Eq. 1 of the CaFIRST paper), for many pairs of series at once.

A cell depends only on the two anti-diagonals before its own, so one NumPy call can work on a
whole anti-diagonal of every pair. Each series is padded with at least one point that is free
against padding and prohibitive against a real point. The best path therefore leaves a pair's real
cells at their last corner and runs on at no cost, so pairs of any lengths can share a table.
With the greatest cost in place of the sum, the same sweep gives the discrete Fréchet distance.

Values must be at most about 1 apart, which keeps padding prohibitive in single precision.
"""

from __future__ import annotations

import math
from typing import Callable

import numpy as np
from numpy.typing import DTypeLike

from .. import ragged
from .lanes import Lanes
from .series import Series
from .variables import Route

CancelCheck = Callable[[], None]
"""Called often during a sweep; raises to stop it."""
_Costs = Callable[[slice, slice, np.ndarray], object]
"""Fills its last argument with the costs between these rows and these (reversed) columns."""

_PADDING = 2.0**60
_CACHE_LINE = 64


def warp_crossed(
    rows: Lanes, columns: Lanes, centre: np.ndarray, check_cancel: CancelCheck
) -> np.ndarray:
    """The CDTW of every row series with every column series, in single precision.

    Costs come from one matrix product, as |a|² - 2ab + |b|². That is the fastest way, but its
    rounding error grows with the squared distance from `centre`.

    Where the padding of a row meets that of a column, one pair ends and another starts. Those
    cells are read and set to 0 as the sweep passes them.
    """
    if rows.count > columns.count:  # the product is quickest with its long side last
        return warp_crossed(columns, rows, centre, check_cancel).T
    left = _factors(rows, centre, -2, 1)
    right = np.ascontiguousarray(_factors(columns, centre, 1, 2)[::-1].swapaxes(1, 2))
    n, m, lanes = rows.length, columns.length, (rows.count, columns.count)
    (i, p), (j, q) = rows.borders, columns.borders
    diagonals = np.add.outer(i, j).astype(np.min_scalar_type(n + m)).ravel()
    order = np.argsort(diagonals, kind="stable")
    firsts = ragged.offsets_of(np.bincount(diagonals, minlength=n + m)).tolist()
    cells = (((i[:, None] - j + m) >> 1) * lanes[0] + p[:, None]) * lanes[1] + q
    cells, totals = cells.ravel()[order], np.empty(len(order), np.float32)

    def costs(i: slice, j: slice, out: np.ndarray) -> None:
        np.matmul(left[i], right[j], out=out)

    def restart(diagonal: int, places: np.ndarray) -> None:
        corners = slice(firsts[diagonal], firsts[diagonal + 1])
        totals[corners] = places.take(cells[corners])
        places.put(cells[corners], 0)

    _sweep(
        costs,
        n,
        m,
        lanes,
        np.float32,
        check_cancel,
        _join(rows.series),
        restart,
        mirrored=rows is columns,
    )
    found = np.empty((len(i), len(j)))
    found.ravel()[order] = totals
    if rows is columns:
        found = np.where(i[:, None] >= j, found, found.T)
    return found[: len(rows.series), : len(columns.series)]


def in_lanes(
    rows: Series, columns: Series, a: np.ndarray, b: np.ndarray, axes: np.ndarray, dtype: type
) -> tuple[np.ndarray, np.ndarray]:
    """`rows[a]` and the reversed `columns[b]` as (axes, points, pairs), with padding.

    They are differences to each pair's first value, multiplied by the matrix `axes`.
    """
    left, right = _padded(rows, a, axes, dtype, 1), _padded(columns, b, axes, dtype, -1)
    right += _along(axes, (columns.firsts[b] - rows.firsts[a]).T)[:, None].astype(dtype)
    return left, right


def warp_paired(
    left: np.ndarray, right: np.ndarray, like: Series, check_cancel: CancelCheck
) -> np.ndarray:
    """The cost of each pair `in_lanes`, as series `like` this one are compared."""
    n, m, lanes = left.shape[1], right.shape[1], left.shape[2:]
    costs = _differences(left, right, like.nominal)
    if like.route is not Route.HAUSDORFF:
        return _sweep(costs, n, m, lanes, left.dtype, check_cancel, _join(like))
    # Padding is nearest to the other's padding, so it adds nothing.
    cost, to_left = _aligned((m, *lanes), left.dtype), np.full((m, *lanes), np.inf, left.dtype)
    farthest = np.zeros(lanes, left.dtype)
    for i in range(n):
        check_cancel()
        costs(slice(i, i + 1), slice(None), cost)
        np.minimum(to_left, cost, out=to_left)
        np.maximum(farthest, cost.min(axis=0), out=farthest)
    return np.maximum(farthest, to_left.max(axis=0))


def warp_open(
    left: np.ndarray,
    right: np.ndarray,
    lengths: np.ndarray,
    free_start: bool,
    check_cancel: CancelCheck,
) -> tuple[np.ndarray, np.ndarray]:
    """The least CDTW of each row series that may end at any column, and the first such column.

    `lengths` are those of the rows. With `free_start`, it may start at any column too.
    """
    n, m, lanes = left.shape[1], right.shape[1], len(lengths)
    diagonals = np.arange(n + m - 1, dtype=np.int64)[:, None]
    column = diagonals - (lengths - 1)
    cells = ((lengths - 1 - column + m) >> 1) * lanes + np.arange(lanes)
    last_row = np.empty(cells.shape, left.dtype)

    def note(diagonal: int, places: np.ndarray) -> None:
        places.take(cells[diagonal], out=last_row[diagonal], mode="clip")

    costs = _differences(left, right, nominal=False)
    _sweep(costs, n, m, (lanes,), left.dtype, check_cancel, np.add, note, free_start)
    last_row[(column < 0) | (column >= m)] = np.inf
    return last_row.min(axis=0), last_row.argmin(axis=0) - (lengths - 1)


def _join(series: Series) -> np.ufunc:
    """How a cell's cost joins that of the path to it."""
    return np.add if series.route.adds_costs else np.maximum


def _differences(left: np.ndarray, right: np.ndarray, nominal: bool) -> _Costs:
    scratch = _aligned(right.shape[1:], left.dtype)

    def costs(i: slice, j: slice, out: np.ndarray) -> None:
        np.square(np.subtract(left[0, i], right[0, j], out), out)
        for axis in range(1, len(left)):
            part = np.subtract(left[axis, i], right[axis, j], scratch[: len(out)])
            np.add(out, np.square(part, part), out)
        if nominal:  # 1 for unequal codes, and still prohibitive against padding
            part = np.multiply(out, 1 / _PADDING, scratch[: len(out)])
            np.add(np.sign(out, out), part, out)

    return costs


def _sweep(
    costs: _Costs,
    n: int,
    m: int,
    lanes: tuple[int, ...],
    dtype: DTypeLike,
    check_cancel: CancelCheck,
    join: np.ufunc,
    after: Callable[[int, np.ndarray], None] | None = None,
    free_start: bool = False,
    mirrored: bool = False,
) -> np.ndarray:
    """The last cell of an n × m table in every lane. `after` sees each finished anti-diagonal.

    Cell (i, j) lives at place i - j + m, where it overwrites (i - 1, j - 1); the cells above it
    and to its left are the two places beside it. Even and odd places have an array each, so that
    an anti-diagonal is one contiguous piece of memory.

    If rows and columns are the same, (i, j) equals (j, i) with the lanes swapped. `mirrored` then
    fills only i ≥ j, and copies the one cell that this needs from the other half.
    """
    places = [_aligned(((n + m) // 2 + 1, *lanes), dtype) for _ in range(2)]
    for half in places:
        half.fill(np.inf)
    places[m % 2][m // 2] = 0
    if free_start:
        places[0][: m // 2 + 1] = places[1][: (m + 1) // 2] = 0
    cost = _aligned((min(n, m), *lanes), dtype)
    with np.errstate(over="ignore"):  # paths through the padding
        for diagonal in range(n + m - 1):
            if diagonal % 16 == 0:
                check_cancel()
            first = (diagonal + 1) // 2 if mirrored else max(0, diagonal - m + 1)
            width = min(n, diagonal + 1) - first
            column = m - 1 - diagonal + first
            costs(slice(first, first + width), slice(column, column + width), cost[:width])
            own, odd = divmod(first + column + 1, 2)
            cells = places[odd][own : own + width]
            beside = places[1 - odd][own + odd - 1 : own + odd + width]
            np.minimum(cells, beside[:-1], out=cells)
            np.minimum(cells, beside[1:], out=cells)
            join(cells, cost[:width], out=cells)
            if after:
                after(diagonal, places[odd])
            if mirrored and diagonal % 2:
                places[odd][own - 1] = cells[0].T
    return places[n % 2][n // 2].astype(float)


def _padded(
    series: Series, chosen: np.ndarray, axes: np.ndarray, dtype: type, step: int
) -> np.ndarray:
    """(axes, points, chosen) values, less each series' first."""
    distinct, lane = ragged.distinct(chosen, len(series))
    lengths = series.lengths[distinct]
    point = np.arange(lengths.max() + 1)[::step, None]
    rows = np.where(point < lengths, series.offsets[distinct] + point, -1)
    key = axes.tobytes(), dtype
    if key not in series.prepared:
        values: np.ndarray = np.full((len(axes), len(series.values) + 1), _PADDING, dtype)
        values[:, :-1] = _along(axes, series.from_firsts)
        series.prepared[key] = values
    lanes = _aligned((len(axes), len(point), len(lane)), dtype)
    return series.prepared[key].take(rows, axis=1).take(lane, axis=2, out=lanes, mode="clip")


def _along(axes: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Not by BLAS, whose rounding may depend on a value's place in the array."""
    return np.einsum("ij,jn->in", axes, vectors)


def _factors(lanes: Lanes, centre: np.ndarray, factor: float, norm_from_end: int) -> np.ndarray:
    """(points, lanes, axes + 2): `factor` × the values, then 1 and the squared norm in turn."""
    values = lanes.series.values - centre
    real = np.column_stack([factor * values, np.ones((len(values), 2))])
    real[:, -norm_from_end] = np.einsum("ij,ij->i", values, values)
    factors = np.zeros((lanes.length, lanes.count, real.shape[1]), np.float32)
    factors[..., -norm_from_end] = _PADDING
    factors[lanes.places] = real
    return factors


def _aligned(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An empty array that starts on a cache line, where wide vector instructions run best."""
    size = math.prod(map(int, shape)) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)
