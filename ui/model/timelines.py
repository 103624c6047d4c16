"""The timeline of a pair behind a feature: from the source points, or else from stored episodes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.clock import Clock
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.qtc import relations
from ...core.qtc.timeline import Timeline, timeline_of
from ...processing.reading.clock import stored_time_us
from ...processing.results.header import damaged
from ...processing.results.pairs import read_pair_rule
from .movement import Movement
from .result import Result, missing_field
from .snapshot import Snapshot


@dataclass(frozen=True)
class Pair:
    scene: str
    k: str
    l: str
    period_us: tuple[int, int]

    def objects(self, movement: Movement) -> np.ndarray:
        return movement.objects(self.scene, (self.k, self.l))


def labelled_timeline(movement: Movement, pair: Pair, progress: Progress) -> Timeline:
    k, l = pair.objects(movement).tolist()
    pairing = movement.pairing
    timeline = timeline_of(pairing, k, l, *pair.period_us, progress) if pairing else None
    if timeline is None:
        raise InputError("The points show no encounter of these two then. Have they changed?")
    return timeline


def stored_timeline(
    result: Result, row: int, snapshot: Snapshot, clock: Clock, progress: Progress
) -> Timeline:
    """The encounter of a row of an episode layer. Distances are known at the episodes' starts."""
    if "encounter" not in result.texts:
        raise missing_field("encounter")
    fids = result.fids[result.texts["encounter"] == result.text("encounter", row)].tolist()
    names = "relation", "t_start", "t_end", "distance"
    episodes = list(snapshot.values(names, progress, fids).values())
    calculus = read_pair_rule(result.header).calculus
    known = relations.labels(calculus).tolist()
    time_us = partial(stored_time_us, clock)
    readers = known.index, time_us, time_us, float
    columns = []
    for name, read in zip(names, readers):
        try:
            columns.append(np.array([read(episode[name]) for episode in episodes]))  # type: ignore[operator]
        except KeyError:
            raise missing_field(name) from None
        except (ValueError, TypeError):
            raise damaged(name) from None
    relation, start_us, end_us, distance = (c[np.lexsort(columns[2:0:-1])] for c in columns)
    if not len(start_us) or not 0 < int(end_us.max()) - int(start_us[0]) < 2**62:
        raise InputError("Too little is left of this encounter to draw it.")
    return Timeline(calculus, relation, start_us, end_us, start_us, distance)
