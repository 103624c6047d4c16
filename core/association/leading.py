"""Who turns first: the delay at which two headings agree best (Nagy et al. 2010)."""

from __future__ import annotations

import numpy as np

from ..clock import SECOND_US
from .indices import Strides, correlation
from .simultaneous import Simultaneous

_FEWEST_STEPS = 12
_LONGEST_HOLE = 16
_LEAST_TURNING = 1e-3
"""In radians. Headings that vary less are one straight line."""
_ABOVE_NOISE = 4.0
_ABOVE_RIVAL = 1.5
"""Both in standard deviations of the correlation over all delays."""


def delay_s(fixes: Simultaneous, k: Strides, l: Strides) -> float:
    """How much later l turns than k. 0 if under half an interval, and NaN without a clear peak."""
    if len(k.length) < _FEWEST_STEPS:
        return np.nan
    intervals_us = np.diff(fixes.time_us)
    usual_us = max(np.median(intervals_us), 1)
    # On a regular clock, where a step across missed fixes leaves a hole.
    ticks = np.clip(np.rint(intervals_us / usual_us), 1, _LONGEST_HOLE).astype(np.int64)
    step = np.repeat(np.arange(len(ticks), dtype=np.int64), ticks)
    moves = np.array([(ticks == 1) & (each.length > 0) for each in (k, l)]).take(step, axis=1)
    headings = [each.heading.take(step, axis=1) * own for each, own in zip((k, l), moves)]

    most = len(step) // 4 + 1
    counts = np.rint(_lagged_sums(moves[:1], moves[1:], most))
    enough = counts >= max(counts.max() / 4, _FEWEST_STEPS)
    if enough.sum() < 3:
        return np.nan
    cosines = _lagged_sums(headings[0], headings[1], most) / np.where(enough, counts, np.nan)
    peak = int(np.nanargmax(cosines))
    if not 0 < peak < 2 * most or not enough[peak - 1 : peak + 2].all():
        return np.nan

    def compared(place: int) -> tuple[np.ndarray, np.ndarray]:
        lag = place - most
        own = np.arange(max(-lag, 0), len(step) - max(lag, 0), dtype=np.int64)
        own = own[moves[0][own] & moves[1][own + lag]]
        return step[own], step[own + lag]

    def strength(place: int) -> float:
        """Fisher's z, which tells a near-perfect copy from a good likeness."""
        own, other = compared(place)
        r = correlation(k.heading.take(own, axis=1), l.heading.take(other, axis=1), _LEAST_TURNING)
        return float(np.arctanh(np.clip(r, 0, 1 - 1e-9)))

    height, noise = strength(peak), _noise(cosines, headings, moves)
    if not height > _ABOVE_NOISE * noise:
        return np.nan
    rival = _rival(cosines, peak)
    if rival is not None and height - strength(rival) < _ABOVE_RIVAL * noise:
        return np.nan

    own, other = compared(peak)
    before, top, after = cosines[peak - 1 : peak + 2]
    between = round((after - before) / (2 * (2 * top - before - after) + 1e-12), 1)
    delay_us = np.median(fixes.l_us[other] - fixes.k_us[own]) + between * usual_us
    return float(delay_us / SECOND_US) if abs(delay_us) >= usual_us / 2 else 0


def _lagged_sums(a: np.ndarray, b: np.ndarray, most: int) -> np.ndarray:
    """The sum of a(t) · b(t + lag), for lags from -`most` to `most`."""
    from scipy import fft

    size = fft.next_fast_len(a.shape[1] + most, real=True)
    sums = fft.irfft((fft.rfft(a, size).conj() * fft.rfft(b, size)).sum(axis=0), size)
    return np.append(sums[-most:], sums[: most + 1])


def _noise(cosines: np.ndarray, headings: list[np.ndarray], moves: np.ndarray) -> float:
    """How far the correlation of the centred headings strays from 0, over all delays."""
    k, l = (each.sum(axis=1) / own.sum() for each, own in zip(headings, moves))
    spread = np.sqrt(max((1 - k @ k) * (1 - l @ l), _LEAST_TURNING**4))
    return float(np.sqrt(np.nanmean((cosines - k @ l) ** 2)) / spread)


def _rival(cosines: np.ndarray, peak: int) -> int | None:
    """The highest place beyond the peak's own slopes, which end at the mean."""
    slope = np.cumsum(cosines <= np.nanmean(cosines), dtype=np.int64)
    others = np.flatnonzero((slope != slope[peak]) & ~np.isnan(cosines))
    return int(others[np.argmax(cosines[others])]) if len(others) else None
