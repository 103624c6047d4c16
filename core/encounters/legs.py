"""The mean motion of two objects around their closest approach."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..clock import SECOND_US
from ..kinematics import length
from ..pairs.probing import PairPaths, even_times
from ..pairs.standing import SLOW_M_S
from ..space import Space

ALIKE = 0.2
"""Velocities are alike if they differ by no more than this share of the slower one."""
STANDING_SHARE = 0.1
_JITTER_IN_LEGS, _JITTER_IN_MOVES = 8, 0.5
_INSTANT_US = 1000
_OVERSHOOT = 2.5


@dataclass(frozen=True)
class Legs:
    """A period for each pair. Arrays of two rows are for k and l."""

    pair: PairPaths
    start_us: np.ndarray
    end_us: np.ndarray
    automatic: bool
    """Whether the still speeds are."""

    def __getitem__(self, which: np.ndarray) -> Legs:
        return Legs(self.pair[which], self.start_us[which], self.end_us[which], self.automatic)

    @property
    def duration_us(self) -> np.ndarray:
        return self.end_us - self.start_us

    @cached_property
    def velocities(self) -> np.ndarray:
        seconds = np.maximum(self.duration_us, 1) / SECOND_US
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
        if not self.automatic:
            return self.speeds <= still + motion.rounding_m
        # One that only ever jitters has no pace of its own to go by.
        slow = SLOW_M_S if motion.vertical is Space.EARTH else np.inf
        still = np.maximum(still, np.minimum(STANDING_SHARE * self.speeds[::-1], slow))
        stands = self.speeds <= still + motion.rounding_m
        for role in 0, 1:
            some = np.flatnonzero(~stands[role] & (2 * self.speeds[role] < self.speeds[1 - role]))
            stands[role, some] = self[some].goes_nowhere(role)
        return stands

    def goes_nowhere(self, role: int) -> np.ndarray:
        """Whether it gets no further in a far longer time around the leg, as with jitter."""
        paths, own = self.pair.motion.paths, (self.pair.k, self.pair.l)[role]
        around_us = np.minimum(self.duration_us, 2**57) * _JITTER_IN_LEGS
        start_us, end_us = self.pair.shared(self.start_us - around_us, self.end_us + around_us)
        places = np.array([paths.at(own, at) for at in even_times(start_us, end_us, 8)])
        extent = length(np.ptp(places, axis=0))
        other_move = self.speeds[1 - role] * self.duration_us / SECOND_US
        return (end_us - start_us > around_us) & (extent < _JITTER_IN_MOVES * other_move)

    @cached_property
    def alike(self) -> np.ndarray:
        return ~self.stands.any(axis=0) & (length(self.closing) <= ALIKE * self.speeds.min(axis=0))

    @property
    def keeps(self) -> np.ndarray:
        """Whether the two stand, or travel as one."""
        return self.stands.all(axis=0) | self.alike

    def between(self, start_us: np.ndarray, end_us: np.ndarray) -> Legs:
        return replace(self, start_us=start_us, end_us=end_us)

    def or_else(self, which: np.ndarray, other: Legs) -> Legs:
        """With the periods of `other` for some."""
        periods = np.where(which, [other.start_us, other.end_us], [self.start_us, self.end_us])
        return self.between(*periods)


def times_around(
    pair: PairPaths, at_us: np.ndarray, apart: np.ndarray, moved: np.ndarray
) -> np.ndarray:
    """(2, n): about when, before and after, the two are so far `apart` or one has `moved` so far.

    Else it is the end of the time that they share. The strides double from the time that the pair
    takes to cover `apart`, so fixes play no part.
    """
    paths, shared = pair.motion.paths, pair.spans
    k_then, l_then = paths.at(pair.k, at_us), paths.at(pair.l, at_us)
    k_move, l_move = pair.moves(*pair.shared(at_us - _INSTANT_US, at_us + _INSTANT_US))
    dash = np.max([length(move) for move in (k_move, l_move, k_move - l_move)], axis=0)
    speed = np.maximum(pair.pace_m_s, dash / (2 * _INSTANT_US) * SECOND_US + 1e-9)

    # Each search keeps a time that is short of the goal, one that is past it, and how far each got.
    row, way = np.tile(np.arange(len(pair)), 2), np.repeat([-1, 1], len(pair))
    room_us = np.append(at_us - shared.start_us, shared.end_us - at_us)
    away_us = np.array([np.zeros(len(row)), np.full(len(row), np.inf)])
    shares = np.array([(length(l_then - k_then) / apart)[row], np.full(len(row), np.inf)])
    stride_us = np.maximum(apart / speed * SECOND_US, 1)[row]
    pending = np.flatnonzero(room_us)
    while len(pending):
        (short_us, past_us), some = away_us[:, pending], row[pending]
        onward_us = np.minimum(np.maximum(2 * short_us, stride_us[pending]), room_us[pending])
        next_us = np.round(np.where(np.isinf(past_us), onward_us, (short_us + past_us) / 2))
        # Floats round times that lie centuries apart, which must not lead past the paths' ends.
        time_us = at_us[some] + way[pending] * np.minimum(
            next_us.astype(np.int64), room_us[pending]
        )
        k, l = paths.at(pair.k[some], time_us), paths.at(pair.l[some], time_us)
        travel = np.maximum(length(k - k_then[:, some]), length(l - l_then[:, some]))
        share = np.maximum(length(l - k) / apart[some], travel / moved[some])
        side = (share >= 1).astype(np.int64)
        away_us[side, pending], shares[side, pending] = next_us, share
        short_us, past_us = away_us[:, pending]
        open_ = (shares[1, pending] > _OVERSHOOT) & (past_us - short_us > 1)
        pending = pending[open_ & (short_us < room_us[pending])]

    short_us, past_us = np.minimum(away_us, room_us)
    found_us = short_us + (past_us - short_us) * (1 - shares[0]) / (shares[1] - shares[0])
    return (at_us[row] + way * np.round(found_us).astype(np.int64).clip(0, room_us)).reshape(2, -1)
