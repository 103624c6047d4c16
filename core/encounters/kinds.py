"""How two objects meet: their velocities on the approach, the kind of encounter, who gives way."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from ..clock import SECOND_US
from ..kinematics import cosine, dot, east_north_up, length
from ..pairs.probing import PairPaths
from ..pairs.search import Pairs
from ..pairs.spans import Spans
from ..pairs.standing import SLOW_M_S
from ..space import Space
from ..tables import Columns
from .approaches import Approaches

ASTERN_DEG, AHEAD_DEG = 112.5, 6
CLEAR = 2
"""The last of the approach begins at so many times the closest distance."""
TRAVEL = 4
"""Or later, where one has only so many times that distance left to travel."""
ALIKE = 0.2
"""Velocities are alike if they differ by this share of the slower one."""
STAY = 3
"""A pair stays if it takes so many times longer to get clear than to approach."""
_STANDING_SHARE = 0.1
_PASS_PROBES = 1, 2, 4, 8, 16, 32
_INSTANT_US = 1000
_LEGS = 16


class Kind(str, Enum):
    """The first that fits an encounter is its kind."""

    STANDING = "standing"
    PASSING = "passing"
    TOGETHER = "together"
    OVERTAKING = "overtaking"
    HEAD_ON = "head-on"
    CROSSING = "crossing"


@dataclass(frozen=True)
class _Leg:
    """A period for each pair, and the mean motion in it. Arrays of two rows are for k and l."""

    pair: PairPaths
    start_us: np.ndarray
    end_us: np.ndarray
    automatic: bool
    """Whether the still speeds are."""

    @cached_property
    def velocities(self) -> np.ndarray:
        seconds = np.maximum(self.end_us - self.start_us, 1) / SECOND_US
        return self.pair.moves(self.start_us, self.end_us) / seconds

    @cached_property
    def speeds(self) -> np.ndarray:
        return np.array([length(velocity) for velocity in self.velocities])

    @cached_property
    def closing(self) -> np.ndarray:
        return self.velocities[0] - self.velocities[1]

    @cached_property
    def stands(self) -> np.ndarray:
        motion, middle_us = self.pair.motion, (self.start_us + self.end_us) // 2
        fixes = [motion.paths.fix_before(side, middle_us) for side in (self.pair.k, self.pair.l)]
        still = motion.still_speed(np.array(fixes))
        if self.automatic:  # one that only ever jitters has no pace of its own to go by
            slow = SLOW_M_S if motion.vertical is Space.EARTH else np.inf
            still = np.maximum(still, np.minimum(_STANDING_SHARE * self.speeds[::-1], slow))
        return self.speeds <= still + motion.rounding_m

    @cached_property
    def alike(self) -> np.ndarray:
        return ~self.stands.any(axis=0) & (length(self.closing) <= ALIKE * self.speeds.min(axis=0))

    @property
    def keeps(self) -> np.ndarray:
        """Whether the two stand, or travel as one."""
        return self.stands.all(axis=0) | self.alike

    def between(self, start_us: np.ndarray, end_us: np.ndarray) -> _Leg:
        return _Leg(self.pair, start_us, end_us, self.automatic)

    def or_else(self, which: np.ndarray, other: _Leg) -> _Leg:
        """With the periods of `other` for some."""
        if not which.any():
            return self
        periods = np.where(which, [other.start_us, other.end_us], [self.start_us, self.end_us])
        return self.between(*periods)


def describe(pairs: Pairs, found: Approaches) -> Columns:
    """The speeds, angles, kind and who gives way."""
    pair, at_us = PairPaths(pairs.motion, found.k, found.l), found.closest_us
    before_us, after_us = (_near_us(pair, found, way) for way in (-1, 1))
    approach = _Leg(pair, before_us, at_us, pairs.rule.still_speed_m_s is None)
    departure = approach.between(at_us, after_us)
    stays = (after_us - at_us > STAY * (at_us - before_us)) & departure.keeps
    leg = approach.or_else(stays | (at_us - before_us < _INSTANT_US // 10), departure)
    if pairs.rule.min_duration_s:
        leg = leg.or_else(*_rendezvous(leg, found))
    together = leg.alike.copy()
    together[together] = ~_slowly_passes(pair[together], found[together])

    place = pairs.motion.paths.at(found.k, at_us)
    k, l = (east_north_up(pairs.motion.vertical, v, place) for v in leg.velocities)
    l_from, k_from = _clockwise_deg(k, k - l), _clockwise_deg(l, l - k)
    tests = {
        Kind.STANDING: leg.stands.all(axis=0),
        Kind.PASSING: leg.stands.any(axis=0),
        Kind.TOGETHER: together,
        Kind.OVERTAKING: np.maximum(abs(l_from), abs(k_from)) > ASTERN_DEG,
        Kind.HEAD_ON: np.maximum(abs(l_from), abs(k_from)) <= AHEAD_DEG,
        Kind.CROSSING: np.ones(len(found), bool),
    }
    kind = np.argmax(list(tests.values()), axis=0)
    overtaker = np.where(abs(k_from) > ASTERN_DEG, "k", "l")
    gives_way = np.choose(
        kind, [None, None, None, overtaker, "both", np.where(l_from > 0, "k", "l")]
    )
    closing = length(leg.closing)
    angle = np.degrees(np.arccos(np.clip(cosine(*leg.velocities), -1, 1)))
    has_bearing = ~leg.stands[0] & (closing > 1e-4 * leg.speeds[0])
    return {
        "speed_k": leg.speeds[0],
        "speed_l": leg.speeds[1],
        "closing_speed": closing,
        "course_angle": np.where(leg.stands.any(axis=0), np.nan, angle),
        "bearing": np.where(has_bearing, l_from % 360, np.nan),
        "kind": np.array([each.value for each in tests], object)[kind],
        "gives_way": gives_way,
    }


def _near_us(pair: PairPaths, found: Approaches, way: int, travel: float = TRAVEL) -> np.ndarray:
    """When the last of the approach begins (`way` -1), or its counterpart afterwards ends (1)."""
    paths, at_us = pair.motion.paths, found.closest_us
    near = found.closest + pair.slack
    k_then, l_then = paths.at(pair.k, at_us), paths.at(pair.l, at_us)

    def far(which: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        k, l = paths.at(pair.k[which], time_us), paths.at(pair.l[which], time_us)
        moved = np.maximum(length(k - k_then[:, which]), length(l - l_then[:, which]))
        return (length(l - k) >= CLEAR * near[which]) | (moved >= travel * near[which])

    # The search strides at the pair's usual pace, which a rare dash far exceeds.
    shared = Spans.shared(paths, pair.k, pair.l)
    next_us = np.clip(at_us + way * _INSTANT_US, shared.start_us, shared.end_us)
    dash = np.max([length(move) for move in pair.moves(at_us, next_us)], axis=0)
    pace = np.maximum(pair.pace_m_s, 1e-9)
    return pair.search(
        at_us, way, near * pace / np.maximum(pace, dash / _INSTANT_US * SECOND_US), far
    )


def _slowly_passes(pair: PairPaths, found: Approaches) -> np.ndarray:
    """Whether one comes from clear behind, goes clear ahead, and neither then falls back."""
    shared, at_us = Spans.shared(pair.motion.paths, pair.k, pair.l), found.closest_us
    clear_us = [_near_us(pair, found, way, np.inf) for way in (-1, 1)]
    passes = dot(*map(pair.line, clear_us)) < 0
    for edge_us in clear_us:
        furthest = pair.distance(edge_us)
        passes &= furthest >= CLEAR * (found.closest + pair.slack)
        for times in _PASS_PROBES[1:]:
            time_us = np.clip(at_us + times * (edge_us - at_us), shared.start_us, shared.end_us)
            distance = pair.distance(time_us)
            passes &= distance >= furthest / CLEAR
            furthest = np.maximum(furthest, distance)
    return passes


def _rendezvous(leg: _Leg, found: Approaches) -> tuple[np.ndarray, _Leg]:
    """Which pairs stand or travel as one for most of an encounter, and a part in which they do."""
    edges_us = [
        found.start_us + (found.end_us - found.start_us) * n // _LEGS for n in range(_LEGS + 1)
    ]
    keeps = np.array([leg.between(*period).keeps for period in zip(edges_us, edges_us[1:])])
    middle = np.argmax(keeps.cumsum(axis=0, dtype=np.int64) > keeps.sum(axis=0) // 2, axis=0)
    part = leg.between(*(np.choose(middle + side, edges_us) for side in (0, 1)))
    return ~leg.keeps & (keeps.mean(axis=0) > 0.5), part


def _clockwise_deg(heading: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """From -180 to 180, seen from above, and rounded so that dead ahead is 0 on either side."""
    right = heading[1] * direction[0] - heading[0] * direction[1]
    return np.degrees(np.arctan2(right, dot(heading[:2], direction[:2]))).round(4)
