"""The timeline of a pair behind a feature: from the source points, or else from stored episodes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY

from ...core.clock import Clock
from ...core.errors import InputError
from ...core.paths import Paths
from ...core.progress import Progress, portion
from ...core.qtc import relations
from ...core.qtc.pairing import Pairing, pair_up
from ...core.qtc.patterns import parse_pattern
from ...core.qtc.timeline import Timeline, timeline_of
from ...processing.reading.clock import stored_time_us
from ...processing.reading.points import Points
from ...processing.reading.track_layer import TrackLayer, read_tracks
from ...processing.results.header import Header, damaged
from ...processing.results.pairs import read_pair_rule
from ...processing.results.stored import stored_text
from ...processing.writing.shapes import lines
from .result import Result, missing_field
from .snapshot import Snapshot

_MOST_VERTICES = 1_000


@dataclass(frozen=True)
class Pair:
    scene: str
    k: str
    l: str
    period_us: tuple[int, int]


@dataclass(frozen=True)
class Movement:
    """The source points, ready to be labelled as they were for a result."""

    layer: TrackLayer
    pairing: Pairing

    @classmethod
    def read(cls, points: Points, header: Header, progress: Progress) -> Movement:
        rule = read_pair_rule(header)
        if header.kind == "matches":
            rule = replace(
                rule, calculus=parse_pattern(str(header.settings.get("pattern"))).calculus
            )
        layer = read_tracks(points, header.source, portion(progress, 0, 0.8))
        return cls(layer, pair_up(layer.tracks, rule, None, portion(progress, 0.8, 1)))

    def timeline(self, pair: Pair, progress: Progress) -> Timeline:
        k, l = self._objects(pair)
        timeline = timeline_of(self.pairing, k, l, *pair.period_us, progress)
        if timeline is None:
            raise InputError("The points show no encounter of these two then. Have they changed?")
        return timeline

    def link(self, pair: Pair, time_us: int) -> QgsGeometry:
        """The line from k to l, in the CRS of the points."""
        whole = Paths.on_ground(self.layer.tracks)
        ground = whole.at(np.array(self._objects(pair)), np.full(2, time_us))
        return self._lines(ground.T, np.array([0, 2]))[0]

    def paths(self, pair: Pair, timeline: Timeline) -> list[QgsGeometry]:
        """Of k and of l."""
        ends_us = np.full(2, timeline.start_us[0]), np.full(2, timeline.end_us[-1])
        whole = Paths.on_ground(self.layer.tracks)
        return self._lines(*whole.pieces(np.array(self._objects(pair)), *ends_us, _MOST_VERTICES))

    def _lines(self, ground: np.ndarray, offsets: np.ndarray) -> list[QgsGeometry]:
        vertices = (np.transpose(line.xy).tolist() for line in lines(self.layer, ground, offsets))
        return [QgsGeometry.fromPolylineXY([QgsPointXY(*xy) for xy in line]) for line in vertices]

    def fixes(self, pair: Pair) -> int:
        return int(np.diff(self.layer.tracks.offsets)[self._objects(pair)].sum())

    def _objects(self, pair: Pair) -> list[int]:
        for name in pair.k, pair.l:
            if (pair.scene, name) not in self._numbers:
                raise InputError(
                    "The layer {layer} has no object {name}. Clear its filter, if it has one.",
                    layer=self.layer.source["layer_name"],
                    name=name,
                )
        return [self._numbers[pair.scene, name] for name in (pair.k, pair.l)]

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        tracks = self.layer.tracks
        whose = zip(map(stored_text, tracks.scene_ids[tracks.scene]), map(stored_text, tracks.ids))
        return {key: number for number, key in enumerate(whose)}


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
