"""Finds fixes that leave a track and come back at a speed far beyond the object's own.

Each object is judged by its own motion alone.
"""

from __future__ import annotations

import numpy as np

from .. import ragged
from ..errors import InputError
from ..kinematics import length
from ..progress import Progress
from ..space import Space
from ..threads import map_blocks
from ..tracks import Tracks
from .detours import FAR_BEYOND, LONGEST_RUN, Detours, Motion, find_detours
from .spike_limits import DRIVING_M_S, FLYING_M_S, spike_limits

_NEAR_NULL_ISLAND_M = 200_000
"""The nearest land is 570 km from (0, 0)."""
_FAR_M = 1000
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
        motion = Motion(tracks.time_us[span], tracks.ground[span], offsets - span.start, on_earth)
        if suspect is not None and suspect[span].any():
            found = _stranded(motion, suspect[span])
            dropped[span] = found
            fixes, motion = fixes[~found], motion.of(~found)
        if on_earth and max_speed_m_s is None:
            _refuse_two_objects(motion, tracks, fixes)
        for _ in range(_ROUNDS):
            found = _spikes(motion, max_speed_m_s)
            if on_earth and max_speed_m_s is None:
                found |= _long_strays(motion, found)
            if not found.any():
                break
            dropped[fixes[found]] = True
            again = np.isin(motion.owner, motion.owner[found]) & ~found
            fixes, motion = fixes[again], motion.of(again)

    on_earth = tracks.space is Space.EARTH
    list(map_blocks(clean, ragged.batches(np.diff(tracks.offsets), _BLOCK_FIXES), progress))
    return dropped


def _spikes(motion: Motion, max_speed_m_s: float | None) -> np.ndarray:
    found = np.zeros(len(motion.time_us), bool)
    detours = find_detours(motion, max_speed_m_s)
    if not len(detours.out):
        return found
    if max_speed_m_s is None:
        detours = detours[detours.speed > spike_limits(motion, detours)]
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


def _long_strays(motion: Motion, spikes: np.ndarray) -> np.ndarray:
    """Runs of any length that nothing could fly to and back from, in tracks without `spikes`."""
    found = np.zeros(len(spikes), bool)
    jumps = np.flatnonzero((motion.speed > FLYING_M_S) & (motion.length > _FAR_M))
    out, back = jumps[:-1], jumps[1:]
    if not len(out):
        return found
    track, shorter = motion.owner[out], np.minimum(motion.length[out], motion.length[back])
    fits = (track == motion.owner[back]) & (length(motion.move(out - 1, back)) < shorter / 2)
    fits &= (3 * (back - out) < np.diff(motion.offsets)[track]) & ~np.isin(
        track, motion.owner[spikes]
    )
    detours = Detours(out, back, np.minimum(motion.speed[out], motion.speed[back]))[fits]
    detours = detours[_first_of_overlapping(detours)]
    for index in np.unique(motion.owner[detours.out]).tolist():
        span = slice(*motion.offsets[index : index + 2])
        own = detours[motion.owner[detours.out] == index]
        # The good fixes between two strays lie nearer to the middle of the track.
        middle = np.median(motion.ground[span], axis=0)
        away, home = (length((motion.ground[fix] - middle).T) for fix in (own.out, own.out - 1))
        fast = own.speed > FAR_BEYOND * np.quantile(motion.speed[span], 0.75)
        found[own[fast & (away > home)].members()[0]] = True
    return found


def _are_revisited(motion: Motion, detours: Detours) -> np.ndarray:
    """An end of a track is right if the track comes back to it: the part between is in doubt."""
    revisited = np.zeros(len(detours.out), bool)
    for index in np.flatnonzero(motion.edge[detours.out] | motion.edge[detours.back]).tolist():
        out, back = detours.out[index], detours.back[index]
        start, stop = motion.offsets[motion.owner[out] + np.arange(2)]
        rest, end = (slice(back, stop), out) if out == start else (slice(start, out), back - 1)
        near = length((motion.ground[rest] - motion.ground[end]).T)
        revisited[index] = near.min() < motion.length[[out, back]].max() / FAR_BEYOND
    return revisited


def _first_of_overlapping(detours: Detours) -> np.ndarray:
    """The good fixes between two spikes look like a detour from them."""
    chosen, free = np.zeros(len(detours.out), bool), 0
    for index, (out, back) in enumerate(zip(detours.out.tolist(), detours.back.tolist())):
        if out >= free:
            chosen[index], free = True, back + 1
    return chosen


def _stranded(motion: Motion, suspect: np.ndarray) -> np.ndarray:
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


def _refuse_two_objects(motion: Motion, tracks: Tracks, fixes: np.ndarray) -> None:
    """Two ships with one id make a track that keeps jumping there and back."""
    jumps = np.flatnonzero(motion.speed > DRIVING_M_S)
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
