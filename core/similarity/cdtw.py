"""One variable's distance between trajectories: d = √(CDTW / max(n, m)), or as its route says.

Each pair goes through the cheapest arithmetic first, and again through a better one if its
distance turns out too small for the rounding error of the first. So d is good to about 1 part in
10,000 at worst, however close two series are and wherever they lie, and copies get exactly 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from .. import ragged
from .lanes import Lanes
from .series import Series
from .variables import Route
from .warping import CancelCheck, in_lanes, warp_crossed, warp_open, warp_paired

# The least d², as a share of the series' squared reach, that each arithmetic resolves.
_RESOLVED_BY_PRODUCTS = 1e-3
_RESOLVED_BY_SINGLES = 1e-6
_LONGEST_PATH_IN_SINGLES = 50_000

_MOST_HAUSDORFF_CELLS = 400_000
_SIZE_STEP = 1.04
_FEWEST_LANES = 150
_DIAGONAL_OVERHEAD_CELLS = 12_000
_MOST_DIAGONAL_CELLS = 150_000


def crossed(rows: Series, columns: Series | None, check_cancel: CancelCheck) -> np.ndarray:
    """The distance of every row to every column, or among the rows; NaN where one is empty."""
    among, columns = columns is None, rows if columns is None else columns
    if max(rows.lengths.max(), columns.lengths.max()) <= 1:
        return _plain(rows.firsts[:, None], columns.firsts, rows.nominal)
    wanted = np.outer(rows.lengths > 0, columns.lengths > 0)
    if among:
        place = np.argsort(np.argsort(rows.lengths, kind="stable"))
        wanted &= place[:, None] < place
    distances = np.full(wanted.shape, np.nan)
    if wanted.any() and not rows.nominal and rows.route is not Route.HAUSDORFF:
        i, j = np.flatnonzero(rows.lengths), np.flatnonzero(columns.lengths)
        cells = rows.lengths @ (wanted * columns.lengths).sum(axis=1)
        left = rows.take(i)
        top = left if among else columns.take(j)
        distances[np.ix_(i, j)] = _by_products(left, top, cells, check_cancel)
    a, b = np.nonzero(wanted & np.isnan(distances))
    distances[a, b] = paired(rows, columns, a, b, check_cancel)
    if among:
        distances = np.where(wanted, distances, distances.T)
        np.fill_diagonal(distances, np.where(rows.lengths, 0, np.nan))
    return distances


def paired(
    rows: Series, columns: Series, a: np.ndarray, b: np.ndarray, check_cancel: CancelCheck
) -> np.ndarray:
    """The distances of `rows[a]` to `columns[b]`; NaN where one is empty."""
    if max(rows.lengths.max(), columns.lengths.max()) <= 1:
        return _plain(rows.firsts[a], columns.firsts[b], rows.nominal)
    n, m = rows.lengths[a], columns.lengths[b]
    squared = np.full(len(a), np.nan)
    present = (n > 0) & (m > 0)
    if not present.any():
        return squared
    unit = _unit(rows, columns)

    def warp(chosen: np.ndarray, axes: np.ndarray, dtype: type) -> None:
        pairs = np.flatnonzero(chosen)
        for block in _blocks(n[pairs], m[pairs]):
            lanes = pairs[block]
            sides = in_lanes(rows, columns, a[lanes], b[lanes], axes / unit, dtype)
            squared[lanes] = warp_paired(*sides, rows, check_cancel) / _count(
                rows, n[lanes], m[lanes]
            )

    if rows.route is Route.HAUSDORFF:
        for pair in np.flatnonzero(n * m > _MOST_HAUSDORFF_CELLS):
            check_cancel()
            squared[pair] = (_hausdorff(rows.take(a[[pair]]), columns.take(b[[pair]])) / unit) ** 2
        present &= np.isnan(squared)
    singles, plane, every_axis = (
        present & (n + m <= _LONGEST_PATH_IN_SINGLES),
        columns.plane,
        _axes(rows),
    )
    if plane:
        flat = singles & plane.holds(rows)[a] & plane.holds(columns)[b]
        warp(flat, plane.axes, np.float32)
        singles &= ~flat
    warp(singles, every_axis, np.float32)
    alike = np.flatnonzero((squared == 0) & (n == m))
    present[alike] = _differ(rows.take(a[alike]), columns.take(b[alike]))  # copies need no more
    reach = 0 if rows.nominal else (rows.reach[a] + columns.reach[b]) / unit**2
    warp(present & ~(squared >= _RESOLVED_BY_SINGLES * reach), every_axis, np.float64)
    return np.sqrt(squared) * unit


def locate(
    rows: Series, columns: Series, a: np.ndarray, b: np.ndarray, check_cancel: CancelCheck
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The least CDTW of `rows[a]` with a stretch of `columns[b]`, and that one's first and last.

    No series is empty. Of equal stretches, the one that ends first wins, and then the shortest.
    It works in double precision, as rounding could otherwise pick another stretch.
    """
    unit, n = _unit(rows, columns), rows.lengths[a]

    def sweep(one: Series, other: Series, b: np.ndarray, free_start: bool) -> np.ndarray:
        found = np.empty((2, len(a)))
        for lanes in _blocks(n, other.lengths[b]):
            sides = in_lanes(one, other, a[lanes], b[lanes], _axes(rows) / unit, np.float64)
            found[:, lanes] = warp_open(*sides, n[lanes], free_start, check_cancel)
        return found

    cost, end = sweep(rows, columns, b, free_start=True)
    last = end.astype(np.int64)
    before = columns.backwards().runs(columns.offsets[b + 1] - last - 1, last + 1)
    _, back = sweep(rows.backwards(), before, np.arange(len(b)), free_start=False)
    return cost * unit**2, last - back.astype(np.int64), last


def slide(
    rows: Series, columns: Series, a: np.ndarray, b: np.ndarray, check_cancel: CancelCheck
) -> np.ndarray:
    """Where in `columns[b]` a run starts that is most like `rows[a]`, value by value, once both
    have the same mean. 0 if the column is the shorter."""
    unit, n, m = _unit(rows, columns), rows.lengths[a], columns.lengths[b]
    starts = np.zeros(len(a), np.int64)
    longer = np.flatnonzero(m > n)
    for block in _blocks(n[longer], m[longer]):
        lanes = longer[block]
        left, right = in_lanes(rows, columns, a[lanes], b[lanes], _axes(rows) / unit, np.float64)
        width = right.shape[1] - n[lanes].min()
        right = np.pad(right[:, ::-1], [(0, 0), (0, left.shape[1]), (0, 0)])
        sums, squares = np.zeros((2, len(left), width, len(lanes)))
        for i in range(left.shape[1] - 1):
            check_cancel()
            apart = (right[:, i : i + width] - left[:, i, None]) * (i < n[lanes])
            sums += apart
            squares += apart**2
        cost = (squares - sums**2 / n[lanes]).sum(axis=0)
        cost[np.arange(width)[:, None] > (m - n)[lanes]] = np.inf
        starts[lanes] = cost.argmin(axis=0)
    return starts


def _differ(one: Series, other: Series) -> np.ndarray:
    """For each two series of equal length."""
    return np.logical_or.reduceat((one.values != other.values).any(axis=1), one.offsets[:-1])


def _count(like: Series, n: np.ndarray, m: np.ndarray) -> np.ndarray | float:
    """What a pair's cost is divided by."""
    return np.maximum(n, m) if like.route.adds_costs else 1.0


def _hausdorff(one: Series, other: Series) -> float:
    """SciPy's search stops early, which beats comparing all fixes when they are many."""
    from scipy.spatial.distance import directed_hausdorff

    return max(directed_hausdorff(*ends)[0] for ends in permutations([one.values, other.values]))


def _axes(series: Series) -> np.ndarray:
    return np.eye(series.values.shape[1])


def _unit(rows: Series, columns: Series) -> float:
    """One that spans all their values. It is a power of two, so nothing is rounded."""
    span = rows.span + columns.span + np.abs(rows.values[0] - columns.values[0]).max()
    return 1.0 if rows.nominal else 2.0 ** int(np.frexp(span)[1])


def _plain(a: np.ndarray, b: np.ndarray, nominal: bool) -> np.ndarray:
    distances = np.sqrt(sum((a[..., axis] - b[..., axis]) ** 2 for axis in range(a.shape[-1])))
    return np.sign(distances) if nominal else distances


def _by_products(
    rows: Series, columns: Series, cells: float, check_cancel: CancelCheck
) -> np.ndarray | float:
    """Distances between series that all have values; NaN for those that `paired` must give.

    That is all of them if it would be faster at the `cells` that are wanted.
    """
    unit, among = _unit(rows, columns), rows is columns
    rows, columns = (replace(series, values=series.values / unit) for series in (rows, columns))
    across = Lanes.pack(rows)
    down = across if among else Lanes.pack(columns)
    slower_by = rows.values.shape[1] + 0.5  # differences take a pass over the cells for each axis
    swept = across.size * down.size / (1 + among)
    if across.count * down.count < _FEWEST_LANES or cells * slower_by < swept:
        return np.nan
    centre = np.median(rows.values[:: len(rows.values) // 256 + 1], axis=0)
    total = warp_crossed(across, down, centre, check_cancel)
    squared = total / _count(rows, rows.lengths[:, None], columns.lengths)
    floor = _RESOLVED_BY_PRODUCTS * np.add.outer(
        rows.reach_from(centre), columns.reach_from(centre)
    )
    return np.sqrt(np.where(squared >= floor, squared, np.nan)) * unit


def _blocks(n: np.ndarray, m: np.ndarray) -> Iterator[np.ndarray]:
    """Group pairs of these lengths so that padding and NumPy's cost per call are least together."""
    if not len(n):
        return
    # Lengths within a few percent are one size, so that there is little to sort.
    sizes = np.ceil(np.log([n, m]) / np.log(_SIZE_STEP)).astype(np.int64)
    span = int(sizes.max()) + 1
    kinds, kind = ragged.distinct(sizes[0] * span + sizes[1], span**2)
    lengths, counts = _SIZE_STEP ** np.array(np.divmod(kinds, span)) + 1, np.bincount(kind)
    pending, group, groups = [np.arange(len(kinds))], np.empty(len(kinds), np.uint16), 0
    while pending:
        some = pending.pop()
        halves = _best_split(lengths[:, some], counts[some])
        pending += [some[half] for half in halves]
        if not halves:
            group[some], groups = groups, groups + 1
    order = np.argsort(group[kind], kind="stable")
    for pairs in np.split(order, ragged.offsets_of(np.bincount(group[kind]))[1:-1]):
        cells = len(pairs) * min(n[pairs].max(), m[pairs].max())
        yield from np.array_split(pairs, min(cells // _MOST_DIAGONAL_CELLS + 1, len(pairs)))


def _best_split(lengths: np.ndarray, counts: np.ndarray) -> list[np.ndarray]:
    """Of (2, kinds) lengths, two parts that are cheaper to sweep than the whole, or none."""

    def running_cost(order: np.ndarray) -> np.ndarray:
        tall, wide = np.maximum.accumulate(lengths[:, order], axis=1)
        lanes = np.cumsum(counts[order], dtype=float)
        return lanes * tall * wide + _DIAGONAL_OVERHEAD_CELLS * (tall + wide)

    best, halves = 0.0, []
    for order in np.argsort(lengths, axis=1, kind="stable"):
        heads, tails = running_cost(order), running_cost(order[::-1])[::-1]
        gains = heads[-1] - heads[:-1] - tails[1:]
        if gains.max(initial=0) > best:
            best, halves = gains.max(), np.split(order, [gains.argmax() + 1])
    return halves
