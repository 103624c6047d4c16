"""The presets: a sequence each, and a test that what its name says really happened.

The tests look at the pair's own geometry, on either side of the match and beyond the range.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Callable, NamedTuple

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import cosine, dot, length
from ..pairs.probing import PairPaths
from .encounters import MeasuredEpisodes

PASS_WIDTH = 1.5
"""A pass's change of relation lies within so many times its closest approach."""
_CLEAR = 2
_RIGHT_ANGLE = 1e-9
_TURN_IF_CUT_SHORT = _AHEAD = _SAME_COURSE = np.cos(np.radians(30))
_FASTER, _CLEARLY_FASTER = 1.05, 1.1
_STANDING_SHARE = 0.2
_STEADY = 0.95
_STAY_IN_HALVINGS = 1.5


class Events(NamedTuple):
    """The occurrences of a preset's sequence that pass its test."""

    occurrence: np.ndarray
    start_us: np.ndarray
    """Of the time that the event takes. Of occurrences that share it, the best one counts."""
    end_us: np.ndarray
    moment_us: np.ndarray
    badness: np.ndarray

    def where(self, which: np.ndarray) -> Events:
        return Events(*(values[which] for values in self))

    def distinct(self, pair: np.ndarray) -> Events:
        """One for each event, in their order. `pair` numbers each occurrence's two objects."""
        if not len(self.occurrence):
            return self
        ordered = self.where(np.lexsort((self.moment_us, pair[self.occurrence])))
        occurrence, start_us, end_us, moment_us, badness = ordered
        begins = ragged.changes(pair[occurrence])
        begins[1:] |= (moment_us[1:] > end_us[:-1]) & (moment_us[:-1] < start_us[1:])
        return ordered.where(ragged.first_minima(badness, ragged.offsets_at(begins)))


Test = Callable[[PairPaths, MeasuredEpisodes, MeasuredEpisodes], Events]
"""Takes the pairs in their roles, and each occurrence's first and last episode."""


@dataclass(frozen=True)
class Preset:
    sequence: str
    test: Test
    is_pass: bool = False
    """Whether an event's moment and badness are a closest approach, which the range selects."""
    standing: bool | None = None
    """Whether the symbol that jitter must not break up is 0, or else - or +. None if neither."""


@dataclass(frozen=True)
class _Pass:
    """The time from well before the two are abeam until well after."""

    pair: PairPaths
    before_us: np.ndarray
    abeam_us: np.ndarray
    after_us: np.ndarray
    cut_short: np.ndarray
    """Whether the record begins or ends within it."""

    @cached_property
    def turn(self) -> np.ndarray:
        """The cosine of the angle by which the line between the two turns."""
        return cosine(self.pair.line(self.before_us), self.pair.line(self.after_us))

    @cached_property
    def moves(self) -> np.ndarray:
        return self.pair.moves(self.before_us, self.after_us)

    @cached_property
    def halves(self) -> tuple[np.ndarray, np.ndarray]:
        """The moves until the two are abeam, and from then."""
        moves = self.pair.moves
        return moves(self.before_us, self.abeam_us), moves(self.abeam_us, self.after_us)

    def holds_course(self, role: int) -> np.ndarray:
        """Whether its heading turns less than the line, which tells passing from turning back."""
        return self.turn < cosine(*(half[role] for half in self.halves))

    def under_way(self, role: int) -> np.ndarray:
        """Whether it travels throughout: at a fair share of the other's speed, or else steadily."""
        keeps_up = [
            length(half[role]) >= _STANDING_SHARE * length(half[1 - role]) for half in self.halves
        ]
        lasts_us = self.after_us - self.before_us
        around_us = self.pair.shared(self.before_us - lasts_us, self.after_us + lasts_us)
        legs = np.array([length(moves[role]) for _, moves in self.pair.legs(*around_us)])
        steady = length(self.pair.moves(*around_us)[role]) > _STEADY * legs.sum(axis=0)
        steady &= legs.min(axis=0) > _STANDING_SHARE * legs.max(axis=0)
        return self.holds_course(role) & (np.all(keeps_up, axis=0) | steady)


def _passes(
    pair: PairPaths,
    first: MeasuredEpisodes,
    last: MeasuredEpisodes,
    kind: Callable[[_Pass], np.ndarray],
) -> Events:
    """Each step keeps what has passed so far, as the later ones cost more."""
    tried = _without_flicker(pair, first.end_us, last)
    pair, begun_us, done_us = pair[tried], first.end_us[tried], last.start_us[tried]
    middle_us = (begun_us + done_us) // 2
    abeam = pair.distance(middle_us) + pair.slack

    def clear(which: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        return pair[which].distance(time_us) >= _CLEAR * abeam[which]

    before_us, after_us = (pair.search(middle_us, way, abeam, clear) for way in (-1, 1))
    everyone = np.arange(len(pair))
    cut_short = ~(clear(everyone, before_us) & clear(everyone, after_us))
    happened = (before_us <= begun_us) & (after_us >= done_us)
    happened &= kind(_Pass(pair, before_us, middle_us, after_us, cut_short))
    # Where both stop side by side, it is a visit.
    between = np.maximum(*map(length, pair.moves(begun_us, done_us)))
    between_s = (done_us - begun_us) / SECOND_US
    happened &= between + pair.slack >= pair.still_speeds.max(axis=0) * between_s

    kept = np.flatnonzero(happened)
    pair, before_us, after_us = pair[kept], before_us[kept], after_us[kept]
    closest_us = pair.closest_us(before_us, after_us)
    closest = pair.distance(closest_us)
    widest = np.maximum(pair.distance(begun_us[kept]), pair.distance(done_us[kept]))
    events = Events(tried[kept], before_us, after_us, closest_us, closest)
    return events.where(widest <= PASS_WIDTH * closest + pair.slack)


def _without_flicker(pair: PairPaths, begun_us: np.ndarray, last: MeasuredEpisodes) -> np.ndarray:
    """Noise repeats a change of relation. Of those in about one crossing time, the briefest."""
    crossing_us = (last.distance_m + pair.slack) / np.maximum(pair.pace_m_s, 1e-9) * SECOND_US
    octave = np.log2(crossing_us + 1).astype(np.int64).clip(0, 62)
    slot = (last.start_us - pair.spans.start_us) >> octave
    order = np.lexsort((last.start_us - begun_us, slot, octave, pair.l, pair.k))
    return np.sort(order[ragged.changes(*(key[order] for key in (pair.k, pair.l, octave, slot)))])


def _meeting(event: _Pass) -> np.ndarray:
    # Jitter gives an overtake, too, a moment of (- -) and one of (+ +).
    courses_differ = cosine(*event.moves) < _SAME_COURSE
    return (event.turn <= _RIGHT_ANGLE) & courses_differ & event.under_way(0) & event.under_way(1)


def _passing_by(event: _Pass) -> np.ndarray:
    stands = length(event.moves[1]) < _STANDING_SHARE * length(event.moves[0])
    return (event.turn <= _RIGHT_ANGLE) & event.holds_course(0) & stands


def _overtaking(event: _Pass) -> np.ndarray:
    k_travel, l_travel = map(length, event.moves)
    inner_us = (
        (edge_us + 3 * event.abeam_us) // 4 for edge_us in (event.before_us, event.after_us)
    )
    k_abeam, l_abeam = map(length, event.pair.moves(*inner_us))
    faster = (k_travel > l_travel) & (k_abeam > l_abeam)
    # An overtake takes long, so a record often begins or ends in the middle of one.
    begun = event.cut_short & (k_travel >= _CLEARLY_FASTER * l_travel)
    begun &= k_abeam >= _FASTER * l_abeam
    turned = event.turn <= np.where(begun, _TURN_IF_CUT_SHORT, _RIGHT_ANGLE)
    same_way = cosine(*event.moves) > 0
    return turned & faster & same_way & event.holds_course(0) & event.under_way(1)


def _follows(pair: PairPaths, first: MeasuredEpisodes, last: MeasuredEpisodes) -> Events:
    """Both cover the distance between them, with l ahead rather than alongside."""
    distances = [pair.distance(first.start_us), pair.distance(first.end_us)]
    covered, toward = np.zeros((2, len(pair))), np.zeros(len(pair))
    for time_us, moves in pair.legs(first.start_us, first.end_us):
        line = pair.line(time_us)
        distances.append(length(line))
        covered += [length(move) for move in moves]
        toward += length(moves[0]) * cosine(moves[0], line)
    happened = (covered[0] >= np.max(distances, axis=0)) & (
        covered[1] >= np.mean(distances, axis=0)
    )
    happened &= toward >= _AHEAD * covered[0]
    middle_us = (first.start_us + first.end_us) // 2
    everyone, badness = np.arange(len(pair), dtype=np.int64), first.start_us - first.end_us
    return Events(everyone, first.start_us, first.end_us, middle_us, badness).where(happened)


def _halves(pair: PairPaths, first: MeasuredEpisodes, last: MeasuredEpisodes, way: int) -> Events:
    """k's own travel halves the distance, in clearly less time than the stay lasts.

    `way` leads from the stay to the journey: back in time for an arrival.
    """
    stay = last if way < 0 else first
    door_us, lasts_us = stay.start_us if way < 0 else stay.end_us, stay.end_us - stay.start_us
    near = pair.distance(door_us) + pair.slack

    def far(which: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        line = pair[which].line(time_us)
        distance = length(line)
        own = dot(pair[which].moves(time_us, door_us[which])[0], line)
        enough = np.maximum(near[which], distance / 4) * distance
        return (distance >= 2 * near[which]) & (own >= enough)

    far_us = pair.search(door_us, way, near, far, lasts_us / _STAY_IN_HALVINGS)
    start_us, end_us = np.minimum(far_us, stay.start_us), np.maximum(far_us, stay.end_us)
    # Where both travel, the event is that of the one who travels further.
    own, other = map(length, pair.moves(far_us, door_us))
    badness = -lasts_us - own / (own + other + pair.slack)
    everyone = np.arange(len(pair), dtype=np.int64)
    return Events(everyone, start_us, end_us, door_us, badness).where(far(everyone, far_us))


PRESETS = {
    "overtake": Preset("(- +) ... (+ -)", partial(_passes, kind=_overtaking), True),
    "meet and pass": Preset("(- -) ... (+ +)", partial(_passes, kind=_meeting), True),
    "pass a standing object": Preset("(- 0) ... (+ 0)", partial(_passes, kind=_passing_by), True),
    "follow": Preset("(- +)!", _follows, standing=False),
    "approach and stay": Preset("(- [-0]) ... (0 0)!", partial(_halves, way=-1), standing=True),
    "split up": Preset("(0 0)! ... (+ [0+])", partial(_halves, way=1), standing=True),
}
