"""How often two objects would be together by chance (Gahm et al. 2024): which shifts to trust."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .shifts import (
    DAY_US,
    calendar_of,
    day_by_day,
    in_reaches,
    prox_shifted,
    prox_shuffled,
    prox_with_steps_shifted,
    shares,
)
from .simultaneous import Simultaneous

_DISPERSED = 4
"""Times as far apart in the second half of the record as in its first twentieth."""


class Chance(NamedTuple):
    prox: float
    p_value: float


def by_chance(fixes: Simultaneous, reach: float, shifts: int, seed: int) -> Chance:
    """NaN where there is nothing to shift."""
    if not shifts or len(fixes.k_us) < 2:
        return Chance(np.nan, np.nan)
    if np.isinf(reach):
        return Chance(1, 1)
    k, l = in_reaches(fixes, reach)
    chance = _keeping_rhythm(k, l, fixes.time_us, shifts, seed)
    if not _disperses(fixes.apart / reach):
        return chance
    # Two that are released together stay near for a while, which shifted positions do not show.
    dispersed = _ranked(prox_with_steps_shifted(k, l, shifts, seed))
    return dispersed if dispersed.p_value > chance.p_value else chance


def _keeping_rhythm(
    k: np.ndarray, l: np.ndarray, time_us: np.ndarray, shifts: int, seed: int
) -> Chance:
    """Shifts are whole days if the record has more days than `shifts`.

    A shorter one is shifted by any number of fixes, unless whole days give another result. That
    shows a daily rhythm, which any other shift would mistake for company; its days are shuffled.
    """
    if time_us[-1] - time_us[0] < 1.5 * DAY_US:
        return _ranked(prox_shifted(k[..., None], l[..., None], shifts, seed))

    calendar = calendar_of(time_us)
    k_days, l_days = (
        np.insert(each, len(time_us), np.nan, axis=1).take(calendar, axis=1) for each in (k, l)
    )
    if len(calendar) > shifts:
        return _ranked(prox_shifted(k_days, l_days, shifts, seed))

    freely = prox_shifted(k[..., None], l[..., None], shifts, seed)
    together, compared = day_by_day(k_days, l_days)
    daily = shares(together.sum(axis=1), compared.sum(axis=1))
    daily = daily[~np.isnan(daily)]
    if len(daily) < 2:
        return _ranked(freely)
    if abs(daily[1:].mean() - freely[1:].mean()) <= freely[1:].std() / np.sqrt(len(daily) - 1):
        return _ranked(freely)
    shuffled = _ranked(prox_shuffled(together, compared, shifts, seed))
    # Shuffling forgets that one day is like the next, which the few whole shifts do not.
    reached = _ranked(daily).p_value - 1 / len(daily)
    return Chance(daily[1:].mean(), max(shuffled.p_value, reached))


def _disperses(apart: np.ndarray) -> bool:
    """Whether the two start much closer together than they end, out of reach."""
    late = np.median(apart[len(apart) // 2 :])
    return bool(late > max(1, _DISPERSED * np.median(apart[: len(apart) // 20 + 1])))


def _ranked(prox: np.ndarray) -> Chance:
    """The first is the observed one. A shift that leaves nothing to compare is NaN."""
    prox = prox[~np.isnan(prox)]
    if len(prox) < 2:
        return Chance(np.nan, np.nan)
    return Chance(prox[1:].mean(), np.mean(prox >= prox[0]))
