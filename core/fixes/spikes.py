"""Finds fixes that leave a track and come back at a speed far beyond the object's own.

Each object is judged by its own motion alone. A detour is a short run of fixes between two jumps,
or between a jump and an end of the track. It is a spike if its jump passes a limit, which is the
higher the more the detour looks like real motion.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..errors import InputError
from ..kinematics import length
from ..progress import Progress
from ..space import Space
from ..threads import map_blocks
from ..tracks import Tracks

LONGEST_RUN = 10
FAR_BEYOND = 5
"""Times the object's own top speed."""
_STAY_S = 600
_GPS_NOISE_M, _STAY_M = 20, 50
_WALKING_M_S, _RUNNING_M_S, _DRIVING_M_S, _FLYING_M_S = 2, 8, 40, 300
_DARTING_M_S = 60
_NEAR_NULL_ISLAND_M = 200_000
"""The nearest land is 570 km from (0, 0)."""
_ROUNDS = 8
"""Dropping a spike can lay bare the one beside it."""
_BLOCK_FIXES = 1 << 16


def find_spikes(
    tracks: Tracks, suspect: np.ndarray | None, max_speed_m_s: float | None, progress: Progress
) -> np.ndarray:
    """True for each fix to drop. A run of `suspect` ones, such as at (0, 0), may be any length."""
    dropped = np.zeros(len(tracks.time_us), bool)

    def clean(block: slice) -> None:
        offsets = tracks.offsets[block.start : block.stop + 1]
        span = slice(offsets[0], offsets[-1])
        fixes = np.arange(span.start, span.stop, dtype=np.int64)
        motion = _Motion(tracks.time_us[span], tracks.ground[span], offsets - span.start, on_earth)
        if suspect is not None and suspect[span].any():
            found = _stranded(motion, suspect[span])
            dropped[span] = found
            fixes, motion = fixes[~found], motion.of(~found)
        if on_earth and max_speed_m_s is None:
            _refuse_two_objects(motion, tracks, fixes)
        for _ in range(_ROUNDS):
            found = _spikes(motion, max_speed_m_s)
            if not found.any():
                break
            dropped[fixes[found]] = True
            again = np.isin(motion.owner, motion.owner[found]) & ~found
            fixes, motion = fixes[again], motion.of(again)

    on_earth = tracks.space is Space.EARTH
    list(map_blocks(clean, ragged.batches(np.diff(tracks.offsets), _BLOCK_FIXES), progress))
    return dropped


class _Motion:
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

    def of(self, chosen: np.ndarray) -> _Motion:
        offsets = np.unique(ragged.offsets_of(chosen)[self.offsets])
        return _Motion(self.time_us[chosen], self.ground[chosen], offsets, self.on_earth)

    def move(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return (self.ground.take(end, 0, mode="clip") - self.ground.take(start, 0, mode="clip")).T

    def beside(self, values: np.ndarray, steps: np.ndarray, side: int) -> np.ndarray:
        """The value at the step before (-1) or after (1) each of these, within its track."""
        return np.where(self.edge[steps], 0, values.take(steps + side, mode="clip"))


@dataclass(frozen=True)
class _Detours:
    """Each has the fixes `out:back`, and is entered and left by the steps of those numbers."""

    out: np.ndarray
    back: np.ndarray
    speed: np.ndarray
    """Of the faster of those two."""

    def __getitem__(self, chosen: np.ndarray) -> _Detours:
        return _Detours(self.out[chosen], self.back[chosen], self.speed[chosen])

    def members(self, more: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Their fixes or, with one more, their steps; and the detour of each."""
        counts = self.back - self.out + more
        return ragged.ranges(self.out, counts), ragged.owners(ragged.offsets_of(counts))


def _spikes(motion: _Motion, max_speed_m_s: float | None) -> np.ndarray:
    found = np.zeros(len(motion.time_us), bool)
    detours = _detours(motion, max_speed_m_s)
    if not len(detours.out):
        return found
    if max_speed_m_s is None:
        detours = detours[detours.speed > _limits(motion, detours)]
        detours = detours[~_are_revisited(motion, detours)]
    detours = detours[_first_of_overlapping(detours)]
    # A good fix between two spikes lies near the ends of their detour.
    fixes, detour = detours.members()
    away, jump = (
        np.full(len(fixes), np.inf),
        np.maximum(motion.length[detours.out], motion.length[detours.back]),
    )
    for steps, anchors in ((detours.out, detours.out - 1), (detours.back, detours.back)):
        real = ~motion.edge[steps[detour]]
        np.minimum(away, length(motion.move(anchors[detour], fixes)), out=away, where=real)
    found[fixes[away > 0.4 * jump[detour]]] = True
    return found


def _detours(motion: _Motion, max_speed_m_s: float | None) -> _Detours:
    """Those that are much faster than the track around them, or alone pass `max_speed_m_s`."""
    limit, least = max_speed_m_s or np.inf, max_speed_m_s or motion.on_earth * _WALKING_M_S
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
    taken, _ = _Detours(out, back, jump)[found & inner].members(1)
    found &= inner | ~np.isin(np.where(edge[out], back, out), taken)
    return _Detours(out, back, jump)[found]


def _are_revisited(motion: _Motion, detours: _Detours) -> np.ndarray:
    """An end of a track is right if the track comes back to it: the part between is in doubt."""
    revisited = np.zeros(len(detours.out), bool)
    for index in np.flatnonzero(motion.edge[detours.out] | motion.edge[detours.back]).tolist():
        out, back = detours.out[index], detours.back[index]
        start, stop = motion.offsets[motion.owner[out] + np.arange(2)]
        rest, end = (slice(back, stop), out) if out == start else (slice(start, out), back - 1)
        near = length((motion.ground[rest] - motion.ground[end]).T)
        revisited[index] = near.min() < motion.length[[out, back]].max() / FAR_BEYOND
    return revisited


def _first_of_overlapping(detours: _Detours) -> np.ndarray:
    """The good fixes between two spikes look like a detour from them."""
    chosen, free = np.zeros(len(detours.out), bool), 0
    for index, (out, back) in enumerate(zip(detours.out.tolist(), detours.back.tolist())):
        if out >= free:
            chosen[index], free = True, back + 1
    return chosen


def _limits(motion: _Motion, detours: _Detours) -> np.ndarray:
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
    cases = [lifelike, doubtful & ~travels, doubtful]
    if motion.on_earth:
        possible = [_FLYING_M_S, _DRIVING_M_S, np.clip(2 * limit, _RUNNING_M_S, _DRIVING_M_S)]
        # Noisy tracks have high top speeds, but no traffic darts aside and back this fast.
        darts = np.isfinite(limit) & ~(doubtful | lifelike)
        limit[darts] = np.minimum(limit, np.maximum(3 * top, _DARTING_M_S))[darts]
        return np.maximum(limit, np.select(cases, possible, _WALKING_M_S))
    # Without a unit, nothing tells a flight from a spike of an object that only stands.
    limit *= np.select([*cases, ~travels], [1000, 200, 4, 8], 1)
    return np.where((top == 0) | (stay & ~travels), np.inf, limit)


def _are_smooth(
    motion: _Motion, detours: _Detours, steps: np.ndarray, detour: np.ndarray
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


def _habit(motion: _Motion, track: int, in_doubt: np.ndarray) -> _Habit:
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


def _stranded(motion: _Motion, suspect: np.ndarray) -> np.ndarray:
    """The runs of suspect fixes that the track neither leads up to nor away from."""
    runs = ragged.run_offsets(motion.owner, suspect)
    out, back = runs[:-1], runs[1:]
    sizes = motion.length * ~(np.append(suspect, False) | np.append(False, suspect))
    travelled, track = np.zeros(len(suspect)), motion.owner[out]
    travelled[~suspect] = motion.of(~suspect).length[:-1]
    counts = np.add.reduceat(~suspect, motion.offsets[:-1], dtype=np.int64)
    mean = (np.add.reduceat(travelled, motion.offsets[:-1]) / np.maximum(counts - 1, 1))[track]
    joined = motion.edge[out] & motion.edge[back]
    if motion.on_earth:
        joined &= motion.ground[out, 1:].any(axis=1)
    for steps, side in ((out, -1), (back, 1)):
        reach = 10 * np.maximum(mean, motion.beside(sizes, steps, side))
        reach = _NEAR_NULL_ISLAND_M if motion.on_earth else np.where(reach > 0, reach, np.inf)
        joined |= ~motion.edge[steps] & (motion.length[steps] <= reach)
    return suspect & np.repeat(~joined, np.diff(runs))


def _refuse_two_objects(motion: _Motion, tracks: Tracks, fixes: np.ndarray) -> None:
    """Two ships with one id make a track that keeps jumping there and back."""
    jumps = np.flatnonzero(motion.speed > _DRIVING_M_S)
    if len(jumps) < LONGEST_RUN:
        return
    moves, track = motion.move(jumps - 1, jumps), motion.owner[jumps]
    undone = length(moves[:, 1:] + moves[:, :-1]) < 0.1 * motion.length[jumps[1:]]
    undone &= track[1:] == track[:-1]
    counts = np.bincount(track[1:][undone], minlength=len(motion.offsets) - 1)
    torn = np.flatnonzero((counts >= LONGEST_RUN) & (counts > 0.3 * np.diff(motion.offsets)))
    if len(torn):
        step = jumps[1:][undone & (track[1:] == torn[0])][0]
        raise InputError(
            'The object "{id}" keeps jumping between two places {km:,.1f} km apart, as at {time}. '
            "If two objects share that id, choose another `ids` or filter one out. If the clock "
            "restarts, set `scenes` or `dates`. If the jumps are real, set `max_speed_m_s` to 0.",
            id=tracks.ids[np.searchsorted(tracks.offsets, fixes[step], "right") - 1],
            km=motion.length[step] / 1000,
            time=tracks.clock.text(motion.time_us[step]),
        )
