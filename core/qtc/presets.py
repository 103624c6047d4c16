"""The presets: a sequence each, and a test that what its name says really happened.

The tests look at the pair's own geometry, on either side of the match and beyond the range.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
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
_CLEARLY_FASTER = 1.1
_TURN_IF_CUT_SHORT = np.cos(np.radians(30))
_AHEAD = np.cos(np.radians(45))
_STANDING_SHARE = 0.2
_LEGS = 8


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
    """Whether the verdict's moment is a closest approach, by which the range selects."""


def _passes(pair: PairPaths, first: Episodes, last: Episodes, other: str) -> Verdict:
    """k goes from well before l to well past it. `other` says what l does meanwhile."""
    middle_us = (first.end_us + last.start_us) // 2
    abeam = pair.distance(middle_us) + pair.slack

    def clear(which: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        return pair[which].distance(time_us) >= _CLEAR * abeam[which]

    before_us, after_us = (pair.search(middle_us, way, abeam, clear) for way in (-1, 1))
    closest_us = pair.closest_us(before_us, after_us)
    closest = pair.distance(closest_us)
    widest = np.maximum(pair.distance(first.end_us), pair.distance(last.start_us))
    happened = widest <= PASS_WIDTH * closest + pair.slack
    happened &= (before_us <= first.end_us) & (after_us >= last.start_us)

    turn = cosine(pair.line(before_us), pair.line(after_us))
    early, late = pair.moves(before_us, middle_us), pair.moves(middle_us, after_us)
    between_s = (last.start_us - first.end_us) / SECOND_US
    between = pair.moves(first.end_us, last.start_us)
    for role in (0,) if other == "stands" else (0, 1):
        happened &= turn < cosine(early[role], late[role])
    # One that stops beside the other visits it.
    for role in (0, 1) if other == "meets" else (0,):
        happened &= length(between[role]) + pair.slack >= pair.still_speeds[role] * between_s

    k_travel, l_travel = (length(early[role] + late[role]) for role in (0, 1))
    turned = turn <= _RIGHT_ANGLE
    if other == "stands":
        happened &= l_travel < _STANDING_SHARE * k_travel
    elif other == "leads":
        k_near, l_near = pair.moves(
            (before_us + 3 * closest_us) // 4, (after_us + 3 * closest_us) // 4
        )
        happened &= (k_travel > l_travel) & (length(k_near) > length(l_near))
        happened &= cosine(early[0] + late[0], early[1] + late[1]) > 0
        # An overtake takes long, and a record may begin or end in the middle of it.
        everyone = np.arange(len(pair))
        cut_short = ~(clear(everyone, before_us) & clear(everyone, after_us))
        decisive = k_travel >= _CLEARLY_FASTER * l_travel
        turned |= cut_short & decisive & (turn <= _TURN_IF_CUT_SHORT)
    return Verdict(happened & turned, before_us, after_us, closest_us, closest)


def _follows(pair: PairPaths, first: Episodes, last: Episodes) -> Verdict:
    """Both cover the distance between them, with l ahead rather than alongside."""
    lasts_us = first.end_us - first.start_us
    times_us = [first.start_us + lasts_us * leg // _LEGS for leg in range(_LEGS + 1)]
    distances = [pair.distance(time_us) for time_us in times_us]
    covered, toward = np.zeros((2, len(pair))), np.zeros(len(pair))
    for start_us, end_us in zip(times_us, times_us[1:]):
        moves = pair.moves(start_us, end_us)
        covered += [length(move) for move in moves]
        toward += length(moves[0]) * cosine(moves[0], pair.line((start_us + end_us) // 2))
    happened = (covered[0] >= np.max(distances, axis=0)) & (
        covered[1] >= np.mean(distances, axis=0)
    )
    happened &= toward >= _AHEAD * covered[0]
    middle_us = times_us[_LEGS // 2]
    return Verdict(happened, first.start_us, first.end_us, middle_us, -lasts_us)


def _halves(pair: PairPaths, first: Episodes, last: Episodes, way: int) -> Verdict:
    """k's own travel halves the distance, in less time than the stay then lasts.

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

    far_us = pair.search(door_us, way, near, far, lasts_us)
    start_us, end_us = np.minimum(far_us, stay.start_us), np.maximum(far_us, stay.end_us)
    return Verdict(far(np.arange(len(pair)), far_us), start_us, end_us, door_us, -lasts_us)


PRESETS = {
    "overtake": Preset("(- +) ... (+ -)", partial(_passes, other="leads"), True),
    "meet and pass": Preset("(- -) ... (+ +)", partial(_passes, other="meets"), True),
    "pass a standing object": Preset("(- 0) ... (+ 0)", partial(_passes, other="stands"), True),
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
