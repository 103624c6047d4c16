"""Gaps: the intervals that are exceptions in an object's schedule of fixes."""

from __future__ import annotations

import numpy as np

from . import ragged
from .clock import SECOND_US
from .kinematics import steps
from .paths import Paths
from .tracks import Tracks

GAP_IN_USUAL_INTERVALS = 10
_NEIGHBOURS = 4
_SIMILAR = 1.25


def continues(tracks: Tracks, max_gap_s: float = 0) -> np.ndarray:
    """For each fix, whether its object has a next one with no gap in between.

    A gap is longer than `max_gap_s` or, if that is 0, than ten usual intervals. Usual is the
    object's median, or a slower schedule that it keeps then.
    """
    interval_us = np.append(np.diff(tracks.time_us), 0)
    interval_us[tracks.offsets[1:] - 1] = 0
    if max_gap_s:
        return (interval_us > 0) & (interval_us <= np.round(max_gap_s * SECOND_US))
    longest_us = GAP_IN_USUAL_INTERVALS * tracks.median_interval_us
    long = np.flatnonzero(interval_us > np.repeat(longest_us, np.diff(tracks.offsets)))
    found = interval_us > 0
    if len(long):
        owner = np.searchsorted(tracks.offsets, long, "right") - 1
        usual_us = np.maximum(
            _slower_schedule(tracks, interval_us, long, owner),
            _between_bursts(tracks, interval_us, long, owner),
        )
        found[long] = interval_us[long] <= GAP_IN_USUAL_INTERVALS * usual_us
    return found


def seconds_in_gaps(tracks: Tracks, max_gap_s: float = 0) -> np.ndarray:
    """For each object."""
    lost_us = np.append(np.diff(tracks.time_us), 0) * ~continues(tracks, max_gap_s)
    lost_us[tracks.offsets[1:] - 1] = 0
    return np.add.reduceat(lost_us, tracks.offsets[:-1]) / SECOND_US


def lost_share(tracks: Tracks, max_gap_s: float = 0) -> float:
    """How much of all objects' time lies in gaps."""
    whole = Paths.on_ground(tracks)
    lives_s = (whole.end_us - whole.start_us) / SECOND_US
    return float(seconds_in_gaps(tracks, max_gap_s).sum() / lives_s.sum())


def fix_gap_s(tracks: Tracks, k: np.ndarray, l: np.ndarray, time_us: np.ndarray) -> np.ndarray:
    """The longer of two objects' intervals around each time. At a fix, its shorter one counts."""
    whole, around_us = Paths.on_ground(tracks), []
    for objects in k, l:
        last = tracks.offsets[objects + 1] - 2
        sides = (np.minimum(whole.fix_before(objects, time_us - lead), last) for lead in (0, 1))
        around_us.append(np.minimum(*(whole.time_us[at + 1] - whole.time_us[at] for at in sides)))
    return np.maximum(*around_us) / SECOND_US


def _slower_schedule(
    tracks: Tracks, interval_us: np.ndarray, long: np.ndarray, owner: np.ndarray
) -> np.ndarray:
    """The longest interval that occurs three times near each long one, as for a ship at anchor."""
    near = long[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    own = (near >= tracks.offsets[owner, None]) & (near < tracks.offsets[owner + 1, None])
    near_us = np.sort(interval_us.take(near, mode="clip") * own, axis=1)
    return (near_us[:, :-2] * (near_us[:, 2:] <= _SIMILAR * near_us[:, :-2])).max(axis=1)


def _between_bursts(
    tracks: Tracks, interval_us: np.ndarray, long: np.ndarray, owner: np.ndarray
) -> np.ndarray:
    """An object's median long interval, if those of about that length carry most of its travel."""
    offsets = ragged.run_offsets(owner)
    run, objects = ragged.owners(offsets), owner[offsets[:-1]]
    long_us = interval_us[long]
    median_us = long_us[np.lexsort((long_us, run))][(offsets[:-1] + offsets[1:] - 1) // 2]
    recurs = np.bincount(run, abs(long_us / median_us[run] - 1) < _SIMILAR - 1) > 1

    whole, counts = Paths.on_ground(tracks), np.diff(tracks.offsets)[objects] - 1
    travel_m = np.zeros(len(objects))
    for part in ragged.batches(counts[recurs], 1 << 18):
        some = np.flatnonzero(recurs)[part]
        fixes = ragged.ranges(tracks.offsets[objects[some]], counts[some])
        lengths_m = steps(whole, tracks.space, fixes).length_m
        travel_m[some] = np.add.reduceat(lengths_m, ragged.offsets_of(counts[some])[:-1])
    long_m = steps(whole, tracks.space, long).length_m
    alike = long_us <= GAP_IN_USUAL_INTERVALS * median_us[run]
    carries_most = np.bincount(run, long_m * alike) > travel_m - np.bincount(run, long_m)
    return (median_us * (recurs & carries_most))[run]
