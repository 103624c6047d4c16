"""The groups that travel together, as tables."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..errors import InputError
from ..kinematics import length
from ..pairs.search import Pairs
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular, period_columns, row_numbers, scene_column, with_kept
from ..tracks import Tracks
from .links import find_links
from .membership import connect

_MOST_POINTS = 500
_SAMPLES = 9


@dataclass(frozen=True)
class Groups(Tabular):
    """Stretches of unchanged membership, sorted by scene and start.

    Group i has the objects `members[offsets[i]:offsets[i + 1]]`, as indices into the tracks.
    """

    tracks: Tracks
    offsets: np.ndarray
    members: np.ndarray
    party: np.ndarray
    """From 1. The same for groups that follow each other as members join and leave."""
    start_us: np.ndarray
    end_us: np.ndarray

    def __len__(self) -> int:
        return len(self.party)

    @cached_property
    def size(self) -> np.ndarray:
        return np.diff(self.offsets)

    def members_of(self, group: int) -> list[int]:
        return self.members[self.offsets[group] : self.offsets[group + 1]].tolist()

    def columns(self, rows: slice = slice(None)) -> Columns:
        groups = row_numbers(rows, len(self))
        now = [self.members_of(group) for group in groups.tolist()]
        before = [
            own if group < 0 else self.members_of(group)
            for own, group in zip(now, self._previous[rows].tolist())
        ]
        ids = [json.dumps(self._names(own), ensure_ascii=False) for own in now]
        return {
            **scene_column(self.tracks, self.members[self.offsets[groups]]),
            "group": groups + 1,
            "party": self.party[rows],
            "size": self.size[rows],
            "members": self._listed(now),
            "joined": self._listed(set(own) - set(old) for own, old in zip(now, before)),
            "left": self._listed(set(old) - set(own) for own, old in zip(now, before)),
            **period_columns(self.tracks, self.start_us[rows], self.end_us[rows]),
            "spread": self._spread_m(groups),
            "member_ids": np.array(ids, object),
        }

    def by_member(self) -> Memberships:
        """A table with a row for each member of each group."""
        return Memberships(self)

    def centre_lines(self, rows: slice | np.ndarray = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """Ground positions and offsets of the members' mean, about as detailed as their fixes."""
        groups = row_numbers(rows, len(self)) if isinstance(rows, slice) else rows
        whole, one = Paths.on_ground(self.tracks), self.members[self.offsets[groups]]
        fixes = whole.fix_after(one, self.end_us[rows]) - whole.fix_before(one, self.start_us[rows])
        counts = np.minimum(2 * fixes + 1, _MOST_POINTS)
        return self._positions(groups, counts)[0].T, ragged.offsets_of(counts)

    @cached_property
    def _previous(self) -> np.ndarray:
        """The group before each in its party, or -1."""
        order, previous = np.argsort(self.party, kind="stable"), np.empty(len(self), np.int64)
        previous[order] = np.where(ragged.changes(self.party[order]), -1, np.roll(order, 1))
        return previous

    def _positions(self, groups: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At so many even times of each group: its centre, and how far off its furthest is."""
        group = np.repeat(groups, counts)
        share = ragged.ranges(np.zeros_like(counts), counts) / np.repeat(counts - 1, counts)
        elapsed_us = np.round(share * (self.end_us[group] - self.start_us[group]))
        time_us, size = self.start_us[group] + elapsed_us.astype(np.int64), self.size[group]
        objects = self.members[ragged.ranges(self.offsets[group], size)]
        positions = Paths.on_ground(self.tracks).at(objects, np.repeat(time_us, size))
        first = ragged.offsets_of(size)[:-1]
        centres = np.add.reduceat(positions, first, axis=1) / size
        off = length(positions - np.repeat(centres, size, axis=1))
        return centres, np.maximum.reduceat(off, first)

    def _spread_m(self, groups: np.ndarray) -> np.ndarray:
        _, radii = self._positions(groups, np.full(len(groups), _SAMPLES, np.int64))
        return self.tracks.space.ground_distance(2 * np.median(radii.reshape(-1, _SAMPLES), axis=1))

    def _names(self, objects: Iterable[int]) -> list[str]:
        return [str(self.tracks.ids[each]) for each in sorted(objects)]

    def _listed(self, rows: Iterable[Iterable[int]]) -> np.ndarray:
        return np.array([", ".join(self._names(objects)) or None for objects in rows], object)


@dataclass(frozen=True)
class Memberships(Tabular):
    groups: Groups

    def __len__(self) -> int:
        return len(self.groups.members)

    def columns(self, rows: slice = slice(None)) -> Columns:
        groups, tracks, objects = self.groups, self.groups.tracks, self.groups.members[rows]
        group = np.searchsorted(groups.offsets, row_numbers(rows, len(self)), "right") - 1
        columns = {
            **scene_column(tracks, objects),
            "id": tracks.ids[objects],
            "group": group + 1,
            "party": groups.party[group],
            "size": groups.size[group],
            **period_columns(tracks, groups.start_us[group], groups.end_us[group]),
        }
        return with_kept(columns, tracks, objects, groups.start_us[group])


def find_groups(pairs: Pairs, min_size: int = 2, progress: Progress = silent) -> Groups:
    """Find who travels with whom, and when they join and leave.

    Two objects are linked while they stay in range and keep nearly one velocity, over a path
    several times as long as their distance. Whoever is linked to a member is a member.

    Args:
        pairs: From `pair_up`. Its rule gives the range, and `min_duration_s` the shortest link
            and the shortest group.
        min_size: Groups of fewer objects are left out.
        progress: Called with the fraction done.

    Returns:
        The groups, which may be none. `to_frame()` has a row for each stretch of unchanged
        membership, and `by_member().to_frame()` one for each member of each.

    >>> from ..api import PairRule, build_tracks, pair_up
    >>> x, y = [0, 60, 0, 60, 60, 0], [0, 0, 1, 1, 2, 2]
    >>> tracks = build_tracks(list("aabbcc"), [0, 50] * 3, x=x, y=y)
    >>> groups = find_groups(pair_up(tracks, PairRule(max_distance_m=3)))
    >>> groups.columns()["members"].tolist()
    ['a, b']
    """
    if not min_size >= 2:
        raise InputError("`min_size` must be 2 or more, not {size}.", size=min_size)
    tracks, least_us = pairs.tracks, round(pairs.rule.min_duration_s * SECOND_US)
    links = find_links(pairs, portion(progress, 0, 0.9))
    links, owner = links[links.duration_us >= least_us], pairs.motion.paths.owner
    ends = owner[links.k], owner[links.l], links.start_us, links.end_us
    found = [
        (int(tracks.scene[min(group.members)]), group.start_us, sorted(group.members), group)
        for group in connect(*ends, portion(progress, 0.9, 1))
        if len(group.members) >= min_size and group.end_us - group.start_us >= least_us
    ]
    found.sort()
    parties: dict[int, int] = {}
    rows = [
        (len(members), parties.setdefault(group.party, len(parties) + 1), start_us, group.end_us)
        for _, start_us, members, group in found
    ]
    size, party, start_us, end_us = np.array(rows, np.int64).reshape(-1, 4).T.copy()
    members = np.array([member for *_, own, _ in found for member in own], np.int64)
    return Groups(tracks, ragged.offsets_of(size), members, party, start_us, end_us)
