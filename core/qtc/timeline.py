"""The timeline of one pair: its episodes and its distance over time."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..kinematics import length
from ..progress import Progress, silent
from .encounters import Encounters
from .pairing import Pairing
from .relations import Calculus

_SMOOTHING_POINTS = 200


@dataclass(frozen=True)
class Timeline:
    calculus: Calculus
    relation: np.ndarray
    """Of each episode, in time order."""
    start_us: np.ndarray
    end_us: np.ndarray
    time_us: np.ndarray
    distance_m: np.ndarray
    """At each of `time_us`; NaN between encounters."""

    def episode_at(self, time_us: int) -> int | None:
        """The lasting episode that covers this time."""
        episode = int(np.searchsorted(self.start_us, time_us, "right")) - 1
        return episode if episode >= 0 and time_us <= self.end_us[episode] else None


def timeline_of(
    pairing: Pairing, k: int, l: int, start_us: int, end_us: int, progress: Progress = silent
) -> Timeline | None:
    """The whole of each encounter of k and l that overlaps the period; None if none does."""
    focus = np.arange(len(pairing.tracks)) == k
    alone = replace(pairing, motion=pairing.motion.only([k, l]), focus=focus)
    if not alone.overlaps:
        return None
    try:
        encounters = alone.encounters(progress)
    except InputError:
        return None
    encounters = encounters[(encounters.start_us <= end_us) & (encounters.end_us >= start_us)]
    if not len(encounters):
        return None
    curves = [_distances(alone, encounters[at : at + 1]) for at in range(len(encounters))]
    episodes = encounters.episodes
    return Timeline(
        encounters.calculus,
        episodes.relation,
        episodes.start_us,
        episodes.end_us,
        *map(np.concatenate, zip(*curves)),
    )


def _distances(pairing: Pairing, encounter: Encounters) -> tuple[np.ndarray, np.ndarray]:
    """Times and distances, and last a NaN that breaks the curve."""
    paths, start_us, end_us = pairing.motion.paths, encounter.start_us[0], encounter.end_us[0]
    even_us = start_us + np.linspace(0, end_us - start_us, _SMOOTHING_POINTS).astype(np.int64)
    fix_us = paths.time_us[(paths.time_us > start_us) & (paths.time_us < end_us)]
    time_us = np.unique(np.concatenate([even_us, fix_us, encounter.episodes.closest_us]))
    covering = (paths.start_us <= start_us) & (paths.end_us >= end_us)
    k, l = (paths.at(np.full(len(time_us), path), time_us) for path in np.flatnonzero(covering))
    distance_m = pairing.tracks.space.ground_distance(length(k - l))
    return np.append(time_us, end_us), np.append(distance_m, np.nan)
