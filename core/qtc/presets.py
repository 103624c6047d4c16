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
from .encounters import Episodes

PASS_WIDTH = 1.5
"""A pass's change of relation lies within so many times its closest approach."""
_CLEAR = 2
_RIGHT_ANGLE = 1e-9
_TURN_IF_CUT_SHORT = _AHEAD = np.cos(np.radians(30))
_CLEARLY_FASTER = 1.1
_STANDING_SHARE = 0.2
_STEADY = 0.95
_STAY_IN_HALVINGS = 1.5


class Verdict(NamedTuple):
    """On each occurrence of a preset's sequence."""

    happened: np.ndarray
    start_us: np.ndarray
    """Of the time that the event takes. Of occurrences that share it, the best one counts."""
    end_us: np.ndarray
    moment_us: np.ndarray
    badness: np.ndarray


Test = Callable[[PairPaths, Episodes, Episodes], Verdict]
"""Takes the pairs in their roles, and each occurrence's first and last episode."""


@dataclass(frozen=True)
class Preset:
    sequence: str
    test: Test
    is_pass: bool = False
    """Whether the verdict's moment and badness are a closest approach, which the range selects."""


@dataclass(frozen=True)
class _Pass:
    """The time from well before the two are abeam until well after."""

    pair: PairPaths
    before_us: np.ndarray
    closest_us: np.ndarray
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
        """The moves up to the closest approach, and from it."""
        moves = self.pair.moves
        return moves(self.before_us, self.closest_us), moves(self.closest_us, self.after_us)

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
    pair: PairPaths, first: Episodes, last: Episodes, kind: Callable[[_Pass], np.ndarray]
) -> Verdict:
    middle_us = (first.end_us + last.start_us) // 2
    abeam = pair.distance(middle_us) + pair.slack

    def clear(which: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        return pair[which].distance(time_us) >= _CLEAR * abeam[which]

    before_us, after_us = (pair.search(middle_us, way, abeam, clear) for way in (-1, 1))
    closest_us, everyone = pair.closest_us(before_us, after_us), np.arange(len(pair))
    closest = pair.distance(closest_us)
    widest = np.maximum(pair.distance(first.end_us), pair.distance(last.start_us))
    happened = widest <= PASS_WIDTH * closest + pair.slack
    happened &= (before_us <= first.end_us) & (after_us >= last.start_us)

    # Where both stop side by side, it is a visit.
    between_s = (last.start_us - first.end_us) / SECOND_US
    between = np.maximum(*map(length, pair.moves(first.end_us, last.start_us)))
    happened &= between + pair.slack >= pair.still_speeds.max(axis=0) * between_s

    cut_short = ~(clear(everyone, before_us) & clear(everyone, after_us))
    happened &= kind(_Pass(pair, before_us, closest_us, after_us, cut_short))
    return Verdict(happened, before_us, after_us, closest_us, closest)


def _meeting(event: _Pass) -> np.ndarray:
    return (event.turn <= _RIGHT_ANGLE) & event.under_way(0) & event.under_way(1)


def _passing_by(event: _Pass) -> np.ndarray:
    stands = length(event.moves[1]) < _STANDING_SHARE * length(event.moves[0])
    return (event.turn <= _RIGHT_ANGLE) & event.holds_course(0) & stands


def _overtaking(event: _Pass) -> np.ndarray:
    k_travel, l_travel = map(length, event.moves)
    inner_us = (
        (edge_us + 3 * event.closest_us) // 4 for edge_us in (event.before_us, event.after_us)
    )
    k_abeam, l_abeam = map(length, event.pair.moves(*inner_us))
    faster = (k_travel > l_travel) & (k_abeam > l_abeam)
    # An overtake takes long, so a record often begins or ends in the middle of one.
    begun = event.cut_short & (k_travel >= _CLEARLY_FASTER * l_travel)
    turned = event.turn <= np.where(begun, _TURN_IF_CUT_SHORT, _RIGHT_ANGLE)
    same_way = cosine(*event.moves) > 0
    return turned & faster & same_way & event.holds_course(0) & event.under_way(1)


def _follows(pair: PairPaths, first: Episodes, last: Episodes) -> Verdict:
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
    return Verdict(happened, first.start_us, first.end_us, middle_us, first.start_us - first.end_us)


def _halves(pair: PairPaths, first: Episodes, last: Episodes, way: int) -> Verdict:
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
    return Verdict(far(np.arange(len(pair)), far_us), start_us, end_us, door_us, badness)


PRESETS = {
    "overtake": Preset("(- +) ... (+ -)", partial(_passes, kind=_overtaking), True),
    "meet and pass": Preset("(- -) ... (+ +)", partial(_passes, kind=_meeting), True),
    "pass a standing object": Preset("(- 0) ... (+ 0)", partial(_passes, kind=_passing_by), True),
    "follow": Preset("(- +)!", _follows),
    "approach and stay": Preset("(- [-0]) ... (0 0)!", partial(_halves, way=-1)),
    "split up": Preset("(0 0)! ... (+ [0+])!", partial(_halves, way=1)),
}


def distinct_events(pair: np.ndarray, verdict: Verdict) -> np.ndarray:
    """The occurrences that happened, one for each event, by `pair` and time."""
    order = np.flatnonzero(verdict.happened)
    order = order[np.lexsort((verdict.moment_us[order], pair[order]))]
    if not len(order):
        return order
    _, start_us, end_us, moment_us, badness = (values[order] for values in verdict)
    begins = ragged.changes(pair[order])
    begins[1:] |= (moment_us[1:] > end_us[:-1]) & (moment_us[:-1] < start_us[1:])
    return order[ragged.first_minima(badness, ragged.offsets_at(begins))]
