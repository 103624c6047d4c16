"""Who turns first: the delay at which two headings agree best (Nagy et al. 2010)."""

from __future__ import annotations

import numpy as np

from ..clock import SECOND_US
from ..kinematics import dot
from .indices import Strides, correlation
from .simultaneous import Simultaneous

_FEWEST_STEPS, _ENOUGH_STEPS = 5, 12
"""With fewer than enough, the peak must be that much higher."""
_LONGEST_HOLE = 16
_LEAST_TURNING = 1e-3
"""In radians. Headings that vary less are one straight line."""
_ABOVE_NOISE, _ABOVE_RIVAL = 4, 1.5
"""In standard deviations of the correlation over all lags."""
_MOST_NOISE = 0.4
"""On smooth paths the peak's own slopes fill all lags, and would count as noise."""
_ABOVE_NO_LAG = 2
"""In standard errors."""


def delay_s(fixes: Simultaneous, k: Strides, l: Strides) -> float:
    """How much later l turns than k: 0 if they turn together, and NaN without a clear peak."""
    if len(k.length) < _FEWEST_STEPS:
        return np.nan
    agreement = _Agreement(np.diff(fixes.time_us), k, l)
    peak = agreement.clear_peak()
    if peak is None:
        return np.nan
    if peak != agreement.no_lag and not agreement.beats_no_lag(peak):
        return 0
    own, other = agreement.compared(peak)
    before, top, after = agreement.cosines[peak - 1 : peak + 2]
    between = round((after - before) / (2 * (2 * top - before - after) + 1e-12), 1)
    delay_us = np.median(fixes.l_us[other] - fixes.k_us[own]) + between * agreement.tick_us
    return float(delay_us / SECOND_US) if abs(delay_us) >= agreement.tick_us / 2 else 0


class _Agreement:
    """The mean cosine of two headings at each lag, up to a third of the record either way.

    In a short record it is up to half. Steps lie on a regular clock, where standing and missed
    fixes leave holes.
    """

    def __init__(self, intervals_us: np.ndarray, k: Strides, l: Strides) -> None:
        self.k, self.l, self.tick_us = k, l, max(np.median(intervals_us), 1)
        ticks = np.clip(np.rint(intervals_us / self.tick_us), 1, _LONGEST_HOLE).astype(np.int64)
        self.step = np.repeat(np.arange(len(ticks), dtype=np.int64), ticks)
        self.known = [((ticks == 1) & (each.length > 0))[self.step] for each in (k, l)]
        self.headings = [
            each.heading.take(self.step, axis=1) * known for each, known in zip((k, l), self.known)
        ]
        self.no_lag = max(len(self.step) // 3, min(len(self.step) // 2, _ENOUGH_STEPS)) + 1
        """Its place among the `cosines`."""
        counts = np.rint(self._lagged_sums(*(known[None] for known in self.known)))
        counts[counts < max(counts.max() / 4, _FEWEST_STEPS)] = np.nan
        self.counts, self.cosines = counts, self._lagged_sums(*self.headings) / counts

    def clear_peak(self) -> int | None:
        """The best place, if it stands out from the noise and from any other peak."""
        peak = int(np.nan_to_num(self.cosines, nan=-2).argmax())
        if np.isfinite(self.cosines[max(peak - 1, 0) : peak + 2]).sum() < 3:
            return None
        height, noise = self._height(peak), min(self._noise(), _MOST_NOISE)
        noise *= max(_ENOUGH_STEPS / self.counts[peak], 1)
        if not height > _ABOVE_NOISE * noise:
            return None
        # The peak's own slopes end at the mean.
        hill = np.cumsum(self.cosines <= np.nanmean(self.cosines), dtype=np.int64)
        others = np.flatnonzero((hill != hill[peak]) & np.isfinite(self.cosines))
        rival = self._height(others[self.cosines[others].argmax()]) if len(others) else 0
        return None if height - rival < _ABOVE_RIVAL * noise else peak

    def beats_no_lag(self, peak: int) -> bool:
        """Noise moves the top of a broad peak, which must not make a leader."""
        cosines = dot(*self._headings(peak))
        error = np.sqrt(2 * cosines.var() / len(cosines))
        return not self.cosines[peak] - self.cosines[self.no_lag] <= _ABOVE_NO_LAG * error

    def compared(self, place: int) -> tuple[np.ndarray, np.ndarray]:
        """The steps of k and of l."""
        lag = place - self.no_lag
        own = np.arange(max(-lag, 0), len(self.step) - max(lag, 0), dtype=np.int64)
        own = own[self.known[0][own] & self.known[1][own + lag]]
        return self.step[own], self.step[own + lag]

    def _headings(self, place: int) -> tuple[np.ndarray, np.ndarray]:
        own, other = self.compared(place)
        return self.k.heading.take(own, axis=1), self.l.heading.take(other, axis=1)

    def _height(self, place: int) -> float:
        """Fisher's z of the correlation, which tells a near-perfect copy from a good likeness."""
        r = correlation(*self._headings(place), _LEAST_TURNING)
        return float(np.arctanh(np.clip(r, 0, 1 - 1e-9)))

    def _noise(self) -> float:
        """How far the correlation of the centred headings strays from 0."""
        k, l = (each.sum(axis=1) / known.sum() for each, known in zip(self.headings, self.known))
        spread = np.sqrt(max((1 - k @ k) * (1 - l @ l), _LEAST_TURNING**4))
        return float(np.sqrt(np.nanmean((self.cosines - k @ l) ** 2)) / spread)

    def _lagged_sums(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Of a(t) · b(t + lag)."""
        from scipy import fft

        most = self.no_lag
        size = fft.next_fast_len(a.shape[1] + most, real=True)
        sums = fft.irfft((fft.rfft(a, size).conj() * fft.rfft(b, size)).sum(axis=0), size)
        return np.append(sums[-most:], sums[: most + 1])
