"""Ways to shift one track in time and wrap it round, and how often the two are then together.

Each shift is also made backwards, so that it does not matter which of the two is called k.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import iadd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import dot
from .simultaneous import Simultaneous

DAY_US = 86_400 * SECOND_US
_LEAST_FILLED = 1 / 3
_BLOCK = 100_000
_SINGLE_PRECISION_REACHES = 1_000


def in_reaches(fixes: Simultaneous, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions from the pair's middle, with the reach as unit.

    Single precision halves the time, where it is right to a 10,000th of the reach.
    """
    middle = (fixes.k + fixes.l).mean(axis=1, keepdims=True) / 2
    both = np.array([fixes.k - middle, fixes.l - middle]) * (1 / reach)
    if max(both.max(), -both.min()) < _SINGLE_PRECISION_REACHES:
        both = both.astype(np.float32)
    return both[0], both[1]


def calendar_of(time_us: np.ndarray) -> np.ndarray:
    """(days, times of day): the first fix in each cell, or -1. No row or column is empty.

    Cells are as long as the usual interval, or longer if most would stay empty, as with bursts.
    """
    per_day = max(round(DAY_US / max(np.median(np.diff(time_us)), 1)), 1)
    while True:
        cell = np.rint((time_us - time_us[0]) * (per_day / DAY_US)).astype(np.int64)
        fixes = np.flatnonzero(ragged.changes(cell))
        day, time_of_day = np.divmod(cell[fixes], per_day)
        row = np.cumsum(ragged.changes(day), dtype=np.int64) - 1
        columns, column = ragged.distinct(time_of_day, per_day)
        if len(fixes) >= _LEAST_FILLED * (row[-1] + 1) * len(columns):
            calendar = np.full((row[-1] + 1, len(columns)), -1, np.int64)
            calendar[row, column] = fixes
            return calendar
        per_day //= 2


def prox_shifted(k: np.ndarray, l: np.ndarray, shifts: int, seed: int) -> np.ndarray:
    """`prox` as observed, and then with the rows of l shifted: at random, or in every way."""
    rows = k.shape[1]
    offsets = _offsets(rows, shifts, seed)
    together = np.array([np.count_nonzero(near) for near in _near(k, l, offsets)])
    known = ~np.isnan(k[0]).ravel()
    compared = np.full(len(offsets), known.size, np.int64)
    if not known.all():
        later = _wrapped(known)[:: k.shape[2]]
        compared = np.array([np.count_nonzero(known & later[offset]) for offset in offsets])
    return _at_most(shifts, shares(together, compared))


def prox_with_steps_shifted(k: np.ndarray, l: np.ndarray, shifts: int, seed: int) -> np.ndarray:
    """`prox` as observed, and then with either taking its later steps from its own start."""
    fixes = k.shape[1]
    drawn = _drawn(fixes - 2, shifts, seed)
    together = []
    for own, other in (k, l), (l, k):
        onward = np.hstack([other, other[:, 1:] + (other[:, -1:] - other[:, :1])])
        windows = sliding_window_view(onward, fixes, -1)
        near = _near_windows(own, windows, drawn, other[:, drawn] - other[:, :1])
        together.append([np.count_nonzero(each) for each in near])
    observed = np.count_nonzero(dot(k - l, k - l) < 1)
    return _at_most(shifts, np.append(observed, np.transpose(together)) / fixes)


def day_by_day(k: np.ndarray, l: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(shifts, days) for every shift by whole days: the fixes together, and those compared."""
    day = np.arange(k.shape[1], dtype=np.int64)
    together = np.array([near.reshape(len(day), -1).sum(axis=1) for near in _near(k, l, day)])
    known = (~np.isnan(k[0])).astype(float)
    return together, np.einsum("at,bt->ab", known, known)[day, (day[:, None] + day) % len(day)]


def prox_shuffled(together: np.ndarray, compared: np.ndarray, shifts: int, seed: int) -> np.ndarray:
    """`prox` as observed, and then with the days of l in random orders."""
    day = np.arange(len(together), dtype=np.int64)
    cells = (_orders(len(day), shifts, seed) - day) % len(day), day
    return _at_most(shifts, shares(together[cells].sum(axis=1), compared[cells].sum(axis=1)))


def shares(together: np.ndarray, compared: np.ndarray) -> np.ndarray:
    return together / np.where(compared > 0, compared, np.nan)


def _near(k: np.ndarray, l: np.ndarray, offsets: np.ndarray) -> Iterator[np.ndarray]:
    """For each offset, where k is within reach of l that many rows later."""
    flat = len(k), -1
    return _near_windows(k.reshape(flat), _wrapped(l.reshape(flat)), offsets * k.shape[2])


def _near_windows(
    own: np.ndarray, windows: np.ndarray, starts: np.ndarray, moved: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """For the window at each start, less its column of `moved`, where `own` is within reach."""
    at_once = _BLOCK // own.shape[1] + 1
    for at in range(0, len(starts), at_once):
        some, squares = slice(at, at + at_once), []
        for axis in range(len(own)):
            apart = windows[axis][starts[some]]
            apart -= own[axis]
            if moved is not None:
                apart -= moved[axis, some, None]
            squares.append(np.square(apart, out=apart))
        yield from reduce(iadd, squares) < 1


def _wrapped(values: np.ndarray) -> np.ndarray:
    """A view whose row i is the last axis from i on, and then round to its start."""
    return sliding_window_view(np.concatenate([values, values], -1), values.shape[-1], -1)


def _at_most(shifts: int, prox: np.ndarray) -> np.ndarray:
    """With an odd number of shifts, the last is the mean of both its directions."""
    return prox if len(prox) <= shifts + 1 else np.append(prox[:-2], prox[-2:].mean())


@lru_cache(maxsize=1024)
def _drawn(most: int, shifts: int, seed: int) -> np.ndarray:
    """Distinct offsets from 1 to `most`, for half of the shifts."""
    return 1 + np.argsort(np.random.default_rng(seed).random(most))[: (shifts + 1) // 2]


def _offsets(rows: int, shifts: int, seed: int) -> np.ndarray:
    """0, and then distinct offsets, each followed by its opposite."""
    if rows <= shifts + 1:
        return np.arange(rows, dtype=np.int64)
    drawn = _drawn((rows - 1) // 2, shifts, seed)
    return np.append(0, np.column_stack([drawn, rows - drawn]))


def _orders(days: int, shifts: int, seed: int) -> np.ndarray:
    """The days in their own order, and then in random ones, each followed by its inverse."""
    drawn = np.argsort(np.random.default_rng(seed).random(((shifts + 1) // 2, days)))
    return np.vstack([np.arange(days), np.hstack([drawn, np.argsort(drawn)]).reshape(-1, days)])
