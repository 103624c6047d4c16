"""Trajectories: the objects' tracks, whole or cut into trips."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import gaps, ragged
from ..errors import InputError
from ..tables import Columns, Tabular, with_kept
from ..tracks import Categories, Tracks
from ..trips import Splitting, find_trips
from .categories import as_categories, commonest


@dataclass(frozen=True)
class Trajectories(Tabular):
    """In the order of their objects, then of time. Each has two or more fixes."""

    tracks: Tracks
    fixes: np.ndarray
    """Indices into the tracks' fixes; trajectory i has `fixes[offsets[i]:offsets[i + 1]]`."""
    offsets: np.ndarray
    objects: np.ndarray
    """Each trajectory's index in `tracks`."""
    cut: bool
    """Whether tracks were cut, so that a trajectory needs its part beside its id."""

    def __len__(self) -> int:
        return len(self.objects)

    @cached_property
    def owners(self) -> np.ndarray:
        """The trajectory of each of `fixes`."""
        return ragged.owners(self.offsets)

    @property
    def ids(self) -> np.ndarray:
        return self.tracks.ids[self.objects]

    @property
    def parts(self) -> np.ndarray:
        """1 for an object's first trajectory, 2 for its second, and so on."""
        return np.arange(len(self)) - np.searchsorted(self.objects, self.objects) + 1

    @property
    def names(self) -> list[str]:
        """The ids as text, such as `Ann`, or `Ann (2)` where tracks were cut."""
        if not self.cut:
            return list(map(str, self.ids))
        return [f"{id_} ({part})" for id_, part in zip(self.ids, self.parts)]

    @property
    def start_us(self) -> np.ndarray:
        return self.tracks.time_us[self.fixes[self.offsets[:-1]]]

    @property
    def end_us(self) -> np.ndarray:
        return self.tracks.time_us[self.fixes[self.offsets[1:] - 1]]

    @property
    def lone_fixes(self) -> int:
        """How many fixes were left out, as they lie in stays or alone between two cuts."""
        return len(self.tracks.time_us) - len(self.fixes)

    def steps(self, max_gap_s: float) -> np.ndarray:
        """The places in `fixes` from which a step that is no gap leads on."""
        continues = gaps.continues(self.tracks, max_gap_s)[self.fixes]
        continues[self.offsets[1:] - 1] = False
        return np.flatnonzero(continues)

    def lost_share(self, max_gap_s: float) -> float:
        """How much of their time lies in gaps."""
        kept_us = np.diff(self.tracks.time_us)[self.fixes[self.steps(max_gap_s)]]
        return float(1 - kept_us.sum(dtype=float) / (self.end_us - self.start_us).sum(dtype=float))

    def during(self, start_us: int, end_us: int) -> tuple[Trajectories, np.ndarray]:
        """Cut to this period, and which have two or more fixes in it. The others stay whole."""
        time_us = self.tracks.time_us[self.fixes]
        kept = (start_us <= time_us) & (time_us <= end_us)
        inside = np.bincount(self.owners[kept], minlength=len(self)) > 1
        kept |= ~inside[self.owners]
        offsets = ragged.offsets_of(np.bincount(self.owners[kept], minlength=len(self)))
        return replace(self, fixes=self.fixes[kept], offsets=offsets), inside

    def id_columns(self, rows: np.ndarray, suffix: str = "") -> Columns:
        """The ids and, where tracks were cut, the parts."""
        parts = {f"part{suffix}": self.parts[rows]} if self.cut else {}
        return {f"id{suffix}": self.ids[rows], **parts}

    def with_kept(self, columns: Columns, rows: np.ndarray, suffix: str = "") -> Columns:
        """With the kept fields, as they are at each trajectory's start."""
        return with_kept(columns, self.tracks, self.objects[rows], self.start_us[rows], suffix)

    def columns(self) -> Columns:
        rows, times = np.arange(len(self), dtype=np.int64), self.tracks.clock.values
        period = {"t_start": times(self.start_us), "t_end": times(self.end_us)}
        return self.with_kept({"traj_id": rows + 1, **self.id_columns(rows), **period}, rows)

    def field_values(self, field: str) -> np.ndarray | Categories:
        """A context field's value at each of `fixes`."""
        if field not in self.tracks.context:
            raise InputError("The tracks have no field called {field}.", field=field)
        column = self.tracks.context[field]
        if isinstance(column, Categories):
            return Categories(column.codes[self.fixes], column.labels)
        return column[self.fixes]

    def classes(self, field: str) -> Categories:
        """Each trajectory's most frequent value of a field."""
        column = as_categories(self.field_values(field))
        return Categories(commonest(column.codes, self.owners, len(self)), column.labels)


def split(tracks: Tracks, splitting: Splitting | None = None) -> Trajectories:
    splitting = splitting or Splitting()
    trips = find_trips(tracks, splitting)
    return Trajectories(tracks, trips.fixes, trips.offsets, trips.objects, splitting.cuts)
