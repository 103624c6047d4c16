"""Trips: the pieces of tracks between pauses, stays, or changes of a value."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import ragged
from .clock import SECOND_US
from .errors import InputError
from .kinematics import length
from .paths import Paths
from .stays import stays
from .tracks import Categories, Tracks


@dataclass(frozen=True)
class Splitting:
    """Where tracks are cut into trips. By default each track is one.

    Parameters
    ----------
    split_gap_s : float
        Cut where no fix came for longer than this. 0 never does.
    split_by : str
        The name of a column in `Tracks.context`. Cut wherever its value changes.
    split_stay_s : float
        Cut out each stay of at least this long. 0 never does.
    stay_distance_m : float
        How far an object may stray during a stay; on a plane, in the unit of its coordinates.

    Examples
    --------
    >>> Splitting(split_stay_s=3600, stay_distance_m=500).cuts
    True
    """

    split_gap_s: float = 0
    split_by: str = ""
    split_stay_s: float = 0
    stay_distance_m: float = 100

    @property
    def cuts(self) -> bool:
        return bool(self.split_gap_s or self.split_by or self.split_stay_s)


@dataclass(frozen=True)
class Trips:
    """In the order of their objects, then of time. Each has two or more fixes."""

    starts: np.ndarray
    """Each trip's first fix in the tracks."""
    counts: np.ndarray
    objects: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def fixes(self) -> np.ndarray:
        """Trip i has `fixes[offsets[i]:offsets[i + 1]]`."""
        return ragged.ranges(self.starts, self.counts)

    @cached_property
    def offsets(self) -> np.ndarray:
        return ragged.offsets_of(self.counts)

    @property
    def parts(self) -> np.ndarray:
        """1 for an object's first trip, 2 for its second, and so on."""
        return np.arange(1, len(self) + 1, dtype=np.int64) - np.searchsorted(
            self.objects, self.objects
        )


def find_trips(tracks: Tracks, splitting: Splitting) -> Trips:
    """Fixes within stays, and those that stand alone between two cuts, are in no trip."""
    begins = np.zeros(len(tracks.time_us), bool)
    begins[tracks.offsets[:-1]] = True
    if splitting.split_gap_s:
        begins[1:] |= np.diff(tracks.time_us) > np.round(splitting.split_gap_s * SECOND_US)
    if splitting.split_by:
        begins |= ragged.changes(_values(tracks, splitting.split_by))
    if splitting.split_stay_s:
        whole = Paths.on_ground(tracks)
        begins[1:] |= stays(whole, splitting.stay_distance_m, splitting.split_stay_s)[:-1]
    offsets = ragged.offsets_at(begins)
    starts, counts = offsets[:-1], np.diff(offsets)
    kept = counts > 1
    if splitting.split_stay_s:
        # What never leaves the place is a rest of the stay beside it.
        away = length((tracks.ground - np.repeat(tracks.ground[starts], counts, axis=0)).T)
        kept &= np.maximum.reduceat(away, starts) > splitting.stay_distance_m
    if not kept.any():
        raise InputError(
            "No trip with two fixes is left after cutting. Raise `split_gap_s` or `split_stay_s`, "
            "lower `stay_distance_m`, or choose a `split_by` that changes less often."
        )
    starts = starts[kept]
    return Trips(starts, counts[kept], np.searchsorted(tracks.offsets, starts, "right") - 1)


def _values(tracks: Tracks, name: str) -> np.ndarray:
    if name not in tracks.context:
        raise InputError("The tracks have no field called {field}.", field=name)
    column = tracks.context[name]
    return column.codes if isinstance(column, Categories) else np.nan_to_num(column, nan=np.inf)
