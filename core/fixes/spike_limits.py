"""How fast a detour must be to be a spike: the more it looks like real motion, the faster."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..clock import SECOND_US
from ..kinematics import length
from .detours import FAR_BEYOND, WALKING_M_S, Detours, Motion

DRIVING_M_S, FLYING_M_S = 40, 300
_RUNNING_M_S, _DARTING_M_S = 8, 60
_STAY_S, _STAY_M = 600, 50


def spike_limits(motion: Motion, detours: Detours) -> np.ndarray:
    """The speed from which each detour is a spike."""
    out, back = detours.out, detours.back
    steps, detour = detours.members(1)
    fast = motion.speed[steps] > detours.speed[detour] / FAR_BEYOND
    smooth = _are_smooth(motion, detours, steps[fast], detour[fast])
    in_doubt = np.zeros(len(motion.edge), bool)
    in_doubt[steps[fast]] = True
    tracks, track = np.unique(motion.owner[out], return_inverse=True)
    habits = np.array([_habit(motion, index, in_doubt) for index in tracks.tolist()])
    top, step, evidence, travel = habits[track].T
    travels = travel > 0

    limit = (FAR_BEYOND + 30 / np.maximum(evidence, 1)) * top
    limit[np.maximum(motion.length[out], motion.length[back]) <= FAR_BEYOND * step] = np.inf
    seconds = motion.seconds[out], motion.seconds[back]
    around = motion.beside(motion.seconds, out, -1), motion.beside(motion.seconds, back, 1)
    stay = motion.time_us[back - 1] - motion.time_us[out] >= _STAY_S * SECOND_US
    sparse = np.minimum(*seconds) >= _STAY_S
    doubtful = motion.edge[out] | motion.edge[back] | stay | (sparse & ~travels) | (evidence < 2)
    unrecorded = np.maximum(*seconds) > FAR_BEYOND * np.maximum(*around)
    lifelike = smooth | (doubtful & unrecorded & (back - out > 1))
    if motion.on_earth:  # one step tells nothing against a jump that never comes back
        lifelike |= (motion.edge[out] | motion.edge[back]) & (evidence < 2)
    cases = [lifelike, doubtful & ~travels, doubtful]
    if motion.on_earth:
        possible = [FLYING_M_S, DRIVING_M_S, np.clip(2 * limit, _RUNNING_M_S, DRIVING_M_S)]
        # Noisy tracks have high top speeds, but no traffic darts aside and back this fast.
        darts = np.isfinite(limit) & ~(doubtful | lifelike)
        limit[darts] = np.minimum(limit, np.maximum(3 * top, _DARTING_M_S))[darts]
        return np.maximum(limit, np.select(cases, possible, WALKING_M_S))
    # Without a unit, nothing tells a flight from a spike of an object that only stands.
    limit *= np.select([*cases, ~travels], [1000, 200, 4, 8], 1)
    return np.where((top == 0) | (stay & ~travels), np.inf, limit)


def _are_smooth(
    motion: Motion, detours: Detours, steps: np.ndarray, detour: np.ndarray
) -> np.ndarray:
    """Whether two of these steps follow each other at much the same velocity, as a kick's do."""
    velocity = motion.move(steps - 1, steps) / motion.seconds[steps]
    faster = np.maximum(motion.speed[steps[1:]], motion.speed[steps[:-1]])
    alike = (length(np.diff(velocity)) < 0.55 * faster) & (np.diff(steps) == 1)
    # Back from one spike and on to the next is no such pair.
    anchor = np.where(motion.edge[detours.out], detours.back, detours.out - 1)[detour]
    away = length(motion.move(anchor, steps)) > motion.length[steps] / FAR_BEYOND
    pairs = alike & away[:-1] & (np.diff(detour) == 0)
    return np.bincount(detour[1:][pairs], minlength=len(detours.out)) > 0


class _Habit(NamedTuple):
    top_speed: float
    median_step: float
    steps: int
    """How many the top speed is known from."""
    travels: bool
    """Whether the object gets anywhere. If not, its speed is only noise."""


def _habit(motion: Motion, track: int, in_doubt: np.ndarray) -> _Habit:
    """Steps in doubt count only if they are within reach of the others."""
    start, stop = motion.offsets[track : track + 2].tolist()
    steps = slice(start + 1, stop)
    order = np.argsort(motion.speed[steps])
    speeds, sure = motion.speed[steps][order], ~in_doubt[steps][order]
    # Of two or three steps, most may be a spike's. Only metres can tell.
    middle = (len(speeds) - 1) // 2 if len(speeds) > 3 or not motion.on_earth else 0
    top, step = speeds[middle] * sure.any(), np.partition(motion.length[steps], middle)[middle]
    for _ in range(3):
        own = speeds[sure | (speeds <= FAR_BEYOND * top)]
        # A few steps are fast through a wrong time, or a jump that never returns.
        top = own[: len(own) - min(len(own) // 10, 2) - len(own) // 200].max(initial=top)
    if not sure.any() and len(speeds) == 2:
        step = 0
    ground, lag = motion.ground[start:stop], min(8, (stop - start) // 2)
    reach = np.partition(length((ground[lag:] - ground[:-lag]).T), (len(ground) - lag) // 2)
    noise = max(1.8 * step, _STAY_M) if motion.on_earth else 1.8 * step or np.inf
    return _Habit(top, step, len(own), reach[len(reach) // 2] > noise)
