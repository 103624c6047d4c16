"""Detours: short runs of fixes between two jumps, or between a jump and an end of the track."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import length

LONGEST_RUN = 10
FAR_BEYOND = 5
"""Times as fast or as long."""
WALKING_M_S = 2
_GPS_NOISE_M = 20


class Motion:
    """Step s leads from fix s - 1 to fix s. At the ends of tracks it is an edge, of no length."""

    def __init__(
        self, time_us: np.ndarray, ground: np.ndarray, offsets: np.ndarray, on_earth: bool
    ) -> None:
        self.time_us = time_us
        self.ground = ground
        self.offsets = offsets
        self.on_earth = on_earth
        self.edge = np.zeros(len(time_us) + 1, bool)
        self.edge[offsets] = True
        self.length, self.seconds = np.zeros(len(self.edge)), np.ones(len(self.edge))
        self.length[1:-1] = length(np.diff(ground, axis=0).T)
        self.seconds[1:-1] = np.diff(time_us) / SECOND_US
        self.length[offsets], self.seconds[offsets] = 0, 1e-9
        self.speed = self.length / self.seconds

    @cached_property
    def owner(self) -> np.ndarray:
        return ragged.owners(self.offsets)

    def of(self, chosen: np.ndarray) -> Motion:
        offsets = np.unique(ragged.offsets_of(chosen)[self.offsets])
        return Motion(self.time_us[chosen], self.ground[chosen], offsets, self.on_earth)

    def move(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return (self.ground.take(end, 0, mode="clip") - self.ground.take(start, 0, mode="clip")).T

    def beside(self, values: np.ndarray, steps: np.ndarray, side: int) -> np.ndarray:
        """The value at the step before (-1) or after (1) each of these, within its track."""
        return np.where(self.edge[steps], 0, values.take(steps + side, mode="clip"))


@dataclass(frozen=True)
class Detours:
    """Each has the fixes `out:back`, and is entered and left by the steps of those numbers."""

    out: np.ndarray
    back: np.ndarray
    speed: np.ndarray
    """Of the faster of those two."""

    def __getitem__(self, chosen: np.ndarray) -> Detours:
        return Detours(self.out[chosen], self.back[chosen], self.speed[chosen])

    def members(self, more: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Their fixes or, with one more, their steps; and the detour of each."""
        counts = self.back - self.out + more
        return ragged.ranges(self.out, counts), ragged.owners(ragged.offsets_of(counts))


def find_detours(motion: Motion, max_speed_m_s: float | None) -> Detours:
    """Those that are much faster than the track around them, or alone pass `max_speed_m_s`."""
    limit, least = max_speed_m_s or np.inf, max_speed_m_s or motion.on_earth * WALKING_M_S
    speed, size, edge = motion.speed, motion.length, motion.edge
    noise = _GPS_NOISE_M if motion.on_earth and max_speed_m_s is None else 0

    def jumps(here: slice, beside: slice) -> np.ndarray:
        # After a gap, a jump is long but not fast.
        sudden = speed[here] > FAR_BEYOND * speed[beside]
        sudden |= size[here] > FAR_BEYOND * size[beside]
        if max_speed_m_s:
            sudden |= (speed[here] > limit) & (speed[beside] <= limit)
        starts = edge.copy()
        starts[here] |= sudden & (size[here] > noise)
        return np.flatnonzero(starts)

    earlier, later = slice(None, -1), slice(1, None)
    outs, backs = jumps(later, earlier)[:-1], jumps(earlier, later)
    track = np.searchsorted(motion.offsets, outs, "right") - 1
    longest = np.minimum(LONGEST_RUN, (np.diff(motion.offsets)[track] - 1) // 2)
    first = np.searchsorted(backs, outs, "right")
    stop = np.searchsorted(backs, np.minimum(outs + longest, motion.offsets[track + 1]), "right")
    out, back = np.repeat(outs, stop - first), backs[ragged.ranges(first, stop - first)]

    inner, jump = ~(edge[out] | edge[back]), np.maximum(speed[out], speed[back])
    direct = inner * length(motion.move(out - 1, back))
    elapsed_us = motion.time_us.take(back, mode="clip") - motion.time_us[out - 1]
    around = np.maximum(motion.beside(speed, out, -1), motion.beside(speed, back, 1))
    around = np.maximum(around, direct * SECOND_US / np.maximum(elapsed_us, 1))
    returns = ~inner | (direct < np.minimum(size[out], size[back]))
    found = returns & (jump > FAR_BEYOND * around)
    found |= (around <= limit) & (
        np.where(returns, jump, np.minimum(speed[out], speed[back])) > limit
    )
    found &= jump > least
    # The good fixes before an early spike are no detour, though a jump ends them.
    taken, _ = Detours(out, back, jump)[found & inner].members(1)
    found &= inner | ~np.isin(np.where(edge[out], back, out), taken)
    return Detours(out, back, jump)[found]
