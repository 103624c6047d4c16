"""From links to groups: whoever is linked to a member is a member."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from .. import ragged
from ..language import tr
from ..limits import Limit, within_limits
from ..progress import Progress, silent

MAX_MEMBERSHIPS = 10_000_000
_REPORT_EVERY = 64


@dataclass(eq=False)
class Group:
    """Members that stay the same. Its `party` goes on when they change."""

    members: frozenset[int]
    party: int
    start_us: int
    end_us: int = 0


def connect(
    k: np.ndarray,
    l: np.ndarray,
    start_us: np.ndarray,
    end_us: np.ndarray,
    progress: Progress = silent,
) -> list[Group]:
    """The groups that links between objects form, in the order in which they end."""
    time_us = np.append(start_us, end_us)
    order = np.argsort(time_us, kind="stable")
    offsets = ragged.run_offsets(time_us[order]).tolist()
    network = _Network()

    def ended() -> Iterator[Group]:
        for turn, (first, stop) in enumerate(zip(offsets, offsets[1:])):
            if not turn % _REPORT_EVERY:
                progress(first / len(order))
            yield from network.change(events[first:stop], int(time_us[order[first]]))

    link = order % max(len(k), 1)
    events = np.column_stack([k[link], l[link], order < len(k)])
    remedy = tr("Lower `max_distance_m`, raise `min_duration_s`, or use a shorter time.")
    limit = Limit(MAX_MEMBERSHIPS, tr("memberships"), remedy, lambda group: len(group.members))
    return list(within_limits(ended(), [limit]))


class _Network:
    """The links and groups of one time."""

    def __init__(self) -> None:
        self._linked: dict[int, set[int]] = defaultdict(set)
        self._group: dict[int, Group] = {}
        self._parties = count()

    def change(self, events: np.ndarray, time_us: int) -> list[Group]:
        """Make and break links, given as rows of k, l and which. Returns the groups that end."""
        touched = self._relink(events.tolist())
        formed, ended = [], {}
        while touched:
            members = self._reached(touched.pop())
            touched -= members
            before = Counter(self._group[each] for each in members if each in self._group)
            if [group.members for group in before] != [members]:
                ended.update(dict.fromkeys(before))
                formed += [(members, before)] * (len(members) > 1)
        for group in ended:
            group.end_us = time_us
            for member in group.members:
                del self._group[member]
        for (members, _), party in zip(formed, self._heirs([before for _, before in formed])):
            self._group.update(dict.fromkeys(members, Group(members, party, time_us)))
        return list(ended)

    def _relink(self, events: list[list[int]]) -> set[int]:
        """The objects whose group may have changed. In a herd, most links change none."""
        linked, touched = self._linked, set[int]()
        for k, l, made in events:
            if made:
                linked[k].add(l)
                linked[l].add(k)
                same = k in self._group and self._group[k] is self._group.get(l)
            else:
                linked[k].remove(l)
                linked[l].remove(k)
                same = not linked[k].isdisjoint(linked[l])
            if not same:
                touched.update((k, l))
        return touched

    def _reached(self, start: int) -> frozenset[int]:
        members, latest = {start}, {start}
        while latest:
            latest = set().union(*(self._linked[each] for each in latest)) - members
            members |= latest
        return frozenset(members)

    def _heirs(self, origins: list[Counter[Group]]) -> list[int]:
        """A party goes on in the group that keeps most of it, and at least two; the older first."""
        claims = sorted(
            (-kept, group.party, heir)
            for heir, before in enumerate(origins)
            for group, kept in before.items()
            if kept > 1
        )
        parties: dict[int, int] = {}
        for _, party, heir in claims:
            if party not in parties.values():
                parties.setdefault(heir, party)
        heirs = range(len(origins))
        return [parties[heir] if heir in parties else next(self._parties) for heir in heirs]
