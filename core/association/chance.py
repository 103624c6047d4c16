"""How often two objects would be together by chance: one track is shifted in time and wraps round.

Each shift is also made backwards, so that it does not matter which of the two is called k.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import dot
from .simultaneous import Simultaneous

DAY_US = 86_400 * SECOND_US
_LEAST_FILLED = 1 / 3
_DISPERSED = 4
"""Times as far apart in the second half of the record as in its first twentieth."""
_BLOCK = 100_000
_SINGLE_PRECISION_REACHES = 1_000


class Chance(NamedTuple):
    prox: float
    p_value: float


def by_chance(fixes: Simultaneous, reach: float, shifts: int, seed: int) -> Chance:
    """NaN where there is nothing to shift."""
    if not shifts or len(fixes.k_us) < 2:
        return Chance(np.nan, np.nan)
    if np.isinf(reach):
        return Chance(1, 1)
    k, l = _in_reaches(fixes, reach)
    chance = _keeping_rhythm(k, l, fixes.time_us, shifts, seed)
    if not _disperses(fixes.apart / reach):
        return chance
    # Two that are released together stay near for a while, which shifted positions do not show.
    dispersed = _ranked(_steps_shifted(k, l, shifts, seed))
    return dispersed if dispersed.p_value > chance.p_value else chance


def _disperses(apart: np.ndarray) -> bool:
    """Whether the two start much closer together than they end, out of reach."""
    late = np.median(apart[len(apart) // 2 :])
    return bool(late > max(1, _DISPERSED * np.median(apart[: len(apart) // 20 + 1])))


def _steps_shifted(k: np.ndarray, l: np.ndarray, shifts: int, seed: int) -> np.ndarray:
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


def _keeping_rhythm(
    k: np.ndarray, l: np.ndarray, time_us: np.ndarray, shifts: int, seed: int
) -> Chance:
    """Shifts are whole days if the record has more days than `shifts`.

    A shorter one is shifted by any number of fixes, unless whole days give another result. That
    shows a daily rhythm, which any other shift would mistake for company; its days are shuffled.
    """
    if time_us[-1] - time_us[0] < 1.5 * DAY_US:
        return _ranked(_shifted(k[..., None], l[..., None], shifts, seed))

    calendar = _calendar(time_us)
    k_days, l_days = (
        np.insert(each, len(time_us), np.nan, axis=1).take(calendar, axis=1) for each in (k, l)
    )
    if len(calendar) > shifts:
        return _ranked(_shifted(k_days, l_days, shifts, seed))

    freely = _shifted(k[..., None], l[..., None], shifts, seed)
    together, compared = _day_by_day(k_days, l_days)
    daily = _shares(together.sum(axis=1), compared.sum(axis=1))
    daily = daily[~np.isnan(daily)]
    if len(daily) < 2:
        return _ranked(freely)
    if abs(daily[1:].mean() - freely[1:].mean()) <= freely[1:].std() / np.sqrt(len(daily) - 1):
        return _ranked(freely)
    shuffled = _ranked(_shuffled(together, compared, shifts, seed))
    # Shuffling forgets that one day is like the next, which the few whole shifts do not.
    reached = _ranked(daily).p_value - 1 / len(daily)
    return Chance(daily[1:].mean(), max(shuffled.p_value, reached))


def _ranked(prox: np.ndarray) -> Chance:
    """The first is the observed one. A shift that leaves nothing to compare is NaN."""
    prox = prox[~np.isnan(prox)]
    if len(prox) < 2:
        return Chance(np.nan, np.nan)
    return Chance(prox[1:].mean(), np.mean(prox >= prox[0]))


def _in_reaches(fixes: Simultaneous, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions from the pair's middle, with the reach as unit.

    Single precision halves the time, where it is right to a 10,000th of the reach.
    """
    middle = (fixes.k + fixes.l).mean(axis=1, keepdims=True) / 2
    both = np.array([fixes.k - middle, fixes.l - middle]) * (1 / reach)
    if max(both.max(), -both.min()) < _SINGLE_PRECISION_REACHES:
        both = both.astype(np.float32)
    return both[0], both[1]


def _calendar(time_us: np.ndarray) -> np.ndarray:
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


def _shifted(k: np.ndarray, l: np.ndarray, shifts: int, seed: int) -> np.ndarray:
    """`prox` as observed, and then with the rows of l shifted: at random, or in every way."""
    rows = k.shape[1]
    offsets = _offsets(rows, shifts, seed)
    together = np.array([np.count_nonzero(near) for near in _near(k, l, offsets)])
    known = ~np.isnan(k[0]).ravel()
    compared = np.full(len(offsets), known.size, np.int64)
    if not known.all():
        later = _wrapped(known)[:: k.shape[2]]
        compared = np.array([np.count_nonzero(known & later[offset]) for offset in offsets])
    return _at_most(shifts, _shares(together, compared))


def _day_by_day(k: np.ndarray, l: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(shifts, days) for every shift by whole days: the fixes together, and those compared."""
    day = np.arange(k.shape[1], dtype=np.int64)
    together = np.array([near.reshape(len(day), -1).sum(axis=1) for near in _near(k, l, day)])
    known = (~np.isnan(k[0])).astype(float)
    return together, np.einsum("at,bt->ab", known, known)[day, (day[:, None] + day) % len(day)]


def _shuffled(together: np.ndarray, compared: np.ndarray, shifts: int, seed: int) -> np.ndarray:
    """`prox` as observed, and then with the days of l in random orders."""
    day = np.arange(len(together), dtype=np.int64)
    cells = (_orders(len(day), shifts, seed) - day) % len(day), day
    return _at_most(shifts, _shares(together[cells].sum(axis=1), compared[cells].sum(axis=1)))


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


def _shares(together: np.ndarray, compared: np.ndarray) -> np.ndarray:
    return together / np.where(compared > 0, compared, np.nan)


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
