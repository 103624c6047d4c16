"""Sees through jitter at a pair's own scale, for the presets in which one stands."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import dot, length
from ..pairs.motion import Motion
from ..pairs.probing import PairPaths
from .encounters import Encounters

SWAY_IN_DISTANCES = 0.2
STAY_IN_DISTANCES = 4
_LOOKS = 4


def without_jitter(motion: Motion, encounters: Encounters) -> Encounters:
    """QTC_B encounters, with the symbol 0 wherever an object only sways toward and away."""
    episodes, encounter = encounters.episodes, ragged.owners(encounters.offsets)
    start_us, end_us = episodes.start_us, episodes.end_us
    pair = PairPaths.at(motion, encounters.k, encounters.l, encounters.start_us)[encounter]
    symbols = np.array(np.divmod(episodes.relation, 3))
    for role, own in enumerate(symbols):
        until_us = _sways_until_us(pair, role, start_us, end_us)
        first = np.flatnonzero(until_us > start_us)
        stop = _stops(end_us, first, encounters.offsets[encounter[first] + 1], until_us[first])
        begun = np.bincount(first, minlength=len(own) + 1)
        own[np.cumsum(begun - np.bincount(stop, minlength=len(begun)))[:-1] > 0] = 1

    relation = (3 * symbols[0] + symbols[1]).astype(episodes.relation.dtype)
    differs = ragged.changes(encounter, relation)
    merged = replace(episodes, relation=relation).merged(ragged.offsets_at(differs))
    return replace(encounters, offsets=ragged.run_offsets(encounter[differs]), episodes=merged)


def _sways_until_us(
    pair: PairPaths, role: int, start_us: np.ndarray, end_us: np.ndarray
) -> np.ndarray:
    """From each episode's start, the end of a stay that outlasts the episode; else that start.

    A stay lasts as long as the object would take to cover a few times the pair's distance.
    """
    paths, own = pair.motion.paths, (pair.k, pair.l)[role]
    line, place = pair.line(start_us), paths.at(own, start_us)
    distance, pace_m_s = length(line), pair.motion.pace_m_s[paths.owner[own]]
    stay_s = STAY_IN_DISTANCES * distance / np.maximum(pace_m_s, 1e-9)
    stay_us = np.minimum(stay_s * SECOND_US, 2**60).astype(np.int64)
    stay_us = np.minimum(stay_us, pair.spans.end_us - start_us)
    # Where the record ends first, the sway allowed shrinks with the time that is left.
    left = pair.pace_m_s * stay_us / SECOND_US / STAY_IN_DISTANCES
    sway = SWAY_IN_DISTANCES * np.minimum(distance, left)

    kept = np.flatnonzero((start_us + stay_us > end_us) & (end_us > start_us) & (pace_m_s > 0))
    for look in range(_LOOKS, 0, -1):
        time_us = start_us[kept] + stay_us[kept] * look // _LOOKS
        between = line[:, kept] + pair[kept].line(time_us)
        toward = dot(paths.at(own[kept], time_us) - place[:, kept], between)
        kept = kept[abs(toward) < sway[kept] * length(between)]
    until_us = start_us.copy()
    until_us[kept] += stay_us[kept]
    return until_us


def _stops(
    end_us: np.ndarray, first: np.ndarray, stop: np.ndarray, until_us: np.ndarray
) -> np.ndarray:
    """In each run of episodes, the first that ends after a time, or else the run's stop."""
    for bit in reversed(range(int((stop - first).max(initial=0)).bit_length())):
        later = np.minimum(first + (1 << bit), stop)
        first = np.where(end_us[later - 1] <= until_us, later, first)
    return first
