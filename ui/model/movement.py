"""The tracks that a result was made from, read again from their layer when a view needs them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.encounters.approaches import LAPSE_IN_RANGES
from ...core.errors import InputError
from ...core.language import tr
from ...core.paths import Paths
from ...core.progress import Progress, portion
from ...core.qtc.matches import pairing_for
from ...core.qtc.pairing import Pairing, pair_up
from ...core.qtc.patterns import parse_pattern
from ...processing.reading.points import Points
from ...processing.reading.track_layer import TrackLayer, read_tracks
from ...processing.results.encounters import CLOSE_ENCOUNTER_PATHS, CLOSE_ENCOUNTERS
from ...processing.results.header import Header
from ...processing.results.kinds import kind_of
from ...processing.results.pairs import read_pair_rule
from ...processing.results.stored import stored_text
from ...processing.writing.shapes import lines
from .jobs import Job
from .source import Source

_MOST_VERTICES = 1_000


@dataclass(frozen=True)
class Movement:
    layer: TrackLayer
    pairing: Pairing | None
    """Labels pairs as the result did. None for a result without a timeline."""

    @classmethod
    def read(cls, points: Points, header: Header, progress: Progress) -> Movement:
        layer = read_tracks(points, header.source, portion(progress, 0, 0.8))
        if "timeline" not in kind_of(header).views:
            return cls(layer, None)
        rule = read_pair_rule(header)
        pairing = pair_up(layer.tracks, rule, None, portion(progress, 0.8, 1))
        if header.kind == "matches":
            pairing = pairing_for(pairing, parse_pattern(str(header.settings.get("pattern"))))
        elif kind_of(header) in (CLOSE_ENCOUNTERS, CLOSE_ENCOUNTER_PATHS):
            pairing = pairing.within(LAPSE_IN_RANGES * (rule.max_distance_m or 0))
        return cls(layer, pairing)

    @cached_property
    def whole(self) -> Paths:
        return Paths.on_ground(self.layer.tracks)

    def objects(self, scene: str, ids: Iterable[str]) -> np.ndarray:
        """Their numbers among the tracks."""
        try:
            return np.array([self._numbers[scene, name] for name in ids], np.int64)
        except KeyError as absent:
            raise InputError(
                "The layer {layer} has no object {name}. Clear its filter, if it has one.",
                layer=self.layer.source["layer_name"],
                name=absent.args[0][1],
            ) from None

    def paths(
        self, objects: np.ndarray, start_us: np.ndarray | int, end_us: np.ndarray | int
    ) -> list[QgsGeometry]:
        """Each object's line over as much of the period as it was tracked, in the layer's CRS."""
        tracked_us = self.whole.start_us[objects], self.whole.end_us[objects]
        start_us, end_us = (np.clip(time_us, *tracked_us) for time_us in (start_us, end_us))
        pieces = self.whole.pieces(objects, start_us, end_us, _MOST_VERTICES)
        vertices = (np.transpose(line.xy).tolist() for line in lines(self.layer, *pieces))
        return [QgsGeometry.fromPolylineXY([QgsPointXY(*xy) for xy in line]) for line in vertices]

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        tracks = self.layer.tracks
        whose = zip(map(stored_text, tracks.scene_ids[tracks.scene]), map(stored_text, tracks.ids))
        return {key: number for number, key in enumerate(whose)}


class MovementReader(QObject):
    changed = pyqtSignal()
    """The movement has been read, or cannot be, or is out of date."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self._movement: Movement | None = None
        self._problem = ""
        self._job = Job(tr("Reading points"), self._take, self._fail)
        source.changed.connect(self._forget)

    def get(self, header: Header) -> Movement | None:
        """None until `changed` says that it has been read. Raises `InputError` if it cannot be."""
        layer, name = self._source.layer, header.source.get("layer_name")
        if layer is None:
            why = tr("This needs the points that the result was made from.")
            if name:
                why = tr("This needs the source points, “{layer}”.", layer=name)
            choosable = self._source.candidates()
            remedy = tr("Choose them above.") if choosable else tr("Add them to the project.")
            raise InputError("{why} {remedy}", why=why, remedy=remedy)
        if self._problem:
            raise InputError("{why}", why=self._problem)
        if self._movement is None and not self._job.running:
            points = Points.of(layer)
            self._job.start(lambda progress: Movement.read(points, header, progress))
        return self._movement

    def _take(self, movement: Movement) -> None:
        self._movement = movement
        self.changed.emit()

    def _fail(self, problem: str) -> None:
        self._problem = problem
        self.changed.emit()

    def _forget(self) -> None:
        self._job.cancel()
        self._movement, self._problem = None, ""
        self.changed.emit()
