"""Chooses the position of a fix whose rows disagree."""

from __future__ import annotations

import numpy as np

from .. import ragged
from ..errors import InputError
from ..kinematics import length
from ..space import Space, geocentric, geographic
from ..tracks import Tracks

_SAME_PLACE_M, _FAR_APART_M = 50, 1000
_LONGEST_CONFLICT = 5
"""Fixes in a row. More are no stray, but a second object or a clock that repeats."""


def settle(tracks: Tracks, fix: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """Write each fix's position to `tracks.ground`, and tell which candidates were rejected.

    The candidates are distinct positions, at least two for each fix, in the order of `fix`. The one
    that best fits the track stays, and is averaged with those less than a step away from it.
    """
    groups = ragged.run_offsets(fix)
    fixes, group = fix[groups[:-1]], ragged.owners(groups)
    track = np.searchsorted(tracks.offsets, fixes, "right") - 1
    _refuse_mostly_duplicates(tracks, fixes, track, np.diff(groups))
    tracks.ground[fixes] = ground[groups[:-1]]
    misfit = length((ground - _expected(tracks, fixes, track)[group]).T)
    tracks.ground[fixes] = best = ground[ragged.first_minima(misfit, groups)]

    apart = length((ground - best[group]).T)
    neighbours = np.clip(
        np.stack([fixes - 1, fixes + 1]), tracks.offsets[track], tracks.offsets[track + 1] - 1
    )
    steps = np.linalg.norm(tracks.ground[neighbours] - best, axis=2)
    on_earth = tracks.space is Space.EARTH
    noise, far = (_SAME_PLACE_M, _FAR_APART_M) if on_earth else (0, np.inf)
    spread = np.maximum.reduceat(apart, groups[:-1])
    conflicts = spread > np.maximum(2 * steps.max(axis=0), noise)
    _refuse_long_conflicts(tracks, fixes, track, conflicts)

    near = apart <= np.where(neighbours == fixes, np.inf, steps).min(0).clip(noise, far)[group]
    counts = np.add.reduceat(near, groups[:-1], dtype=np.int64)
    means = (np.add.reduceat(ground * near[:, None], groups[:-1]) / counts[:, None])[counts > 1]
    # The middle of a chord lies below the ground.
    tracks.ground[fixes[counts > 1]] = geocentric(*geographic(means)) if on_earth else means
    return ~near


def _expected(tracks: Tracks, fixes: np.ndarray, track: np.ndarray) -> np.ndarray:
    """Where the undisputed fixes on either side put each of these."""
    runs = ragged.run_offsets(track, fixes - np.arange(len(fixes)))
    run = ragged.owners(runs)
    before, after = fixes[runs[:-1]][run] - 1, fixes[runs[1:] - 1][run] + 1
    has_before, has_after = before >= tracks.offsets[track], after < tracks.offsets[track + 1]
    before = np.select([has_before, has_after], [before, after], fixes)
    after = np.where(has_after, after, before)
    time_us, ground = tracks.time_us, tracks.ground
    share = (time_us[fixes] - time_us[before]) / np.maximum(time_us[after] - time_us[before], 1)
    return ground[before] + share[:, None] * (ground[after] - ground[before])


def _refuse_mostly_duplicates(
    tracks: Tracks, fixes: np.ndarray, track: np.ndarray, places: np.ndarray
) -> None:
    if places.sum() - len(places) > len(tracks.time_us):
        raise InputError(
            'Most points repeat the id and time of another: "{id}" is in {count:,} places at '
            "{time}. Either `ids` does not tell the objects apart, or `time` is too coarse, such "
            "as a date without the time of day. If ids recur in several trials or periods, set "
            "`scenes` or, where there is none, join trial and id in one field.",
            id=tracks.ids[track[places.argmax()]],
            count=places.max(),
            time=tracks.clock.text(tracks.time_us[fixes[places.argmax()]]),
        )


def _refuse_long_conflicts(
    tracks: Tracks, fixes: np.ndarray, track: np.ndarray, conflicts: np.ndarray
) -> None:
    run = ragged.owners(ragged.run_offsets(track, fixes - np.arange(len(fixes))))
    in_run = np.bincount(run, conflicts)[run]
    in_a_row = (in_run > _LONGEST_CONFLICT) & (in_run > np.bincount(run)[run] / 2)
    counts, sizes = np.bincount(track, conflicts)[track], np.diff(tracks.offsets)[track]
    throughout = (counts == sizes) & (sizes > 2)
    often = (counts > 2 * _LONGEST_CONFLICT) & (counts > 0.3 * sizes)
    lasting = conflicts & (in_a_row | throughout | often)
    if lasting.any():
        first = lasting.argmax()
        raise InputError(
            'The object "{id}" is in two places at once, again and again from {time} on. If the '
            "clock restarts in each period or trial, set `scenes`, or join period and id in one "
            "field. If two objects share the id, choose another `ids` or filter one out. If an "
            "hour repeats as summer time ends, give the times with offsets or in UTC.",
            id=tracks.ids[track[first]],
            time=tracks.clock.text(tracks.time_us[fixes[first]]),
        )
