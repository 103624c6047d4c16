"""The mean motion of two objects around their closest approach."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..clock import SECOND_US
from ..kinematics import length
from ..pairs.probing import PairPaths
from ..pairs.standing import SLOW_M_S
from ..space import Space

ALIKE = 0.2
"""Velocities are alike if they differ by no more than this share of the slower one."""
STANDING_SHARE = 0.1
_INSTANT_US = 1000
_HALVINGS = 6


@dataclass(frozen=True)
class Legs:
    """A period for each pair. Arrays of two rows are for k and l."""

    pair: PairPaths
    start_us: np.ndarray
    end_us: np.ndarray
    automatic: bool
    """Whether the still speeds are."""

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
        if self.automatic:  # one that only ever jitters has no pace of its own to go by
            slow = SLOW_M_S if motion.vertical is Space.EARTH else np.inf
            still = np.maximum(still, np.minimum(STANDING_SHARE * self.speeds[::-1], slow))
        return self.speeds <= still + motion.rounding_m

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
) -> list[np.ndarray]:
    """The times before and after at which the two are so far `apart`, or one has `moved` so far."""
    paths = pair.motion.paths
    k_then, l_then = paths.at(pair.k, at_us), paths.at(pair.l, at_us)

    def far(which: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        k, l = paths.at(pair.k[which], time_us), paths.at(pair.l[which], time_us)
        travel = np.maximum(length(k - k_then[:, which]), length(l - l_then[:, which]))
        return (length(l - k) >= apart[which]) | (travel >= moved[which])

    # The search strides at the pair's usual pace, which a rare dash far exceeds.
    instant = pair.moves(*pair.shared(at_us - _INSTANT_US, at_us + _INSTANT_US))
    dash = np.maximum(*map(length, instant)) / (2 * _INSTANT_US) * SECOND_US
    pace = np.maximum(pair.pace_m_s, 1e-9)
    scale = apart / 2 * pace / np.maximum(pace, dash)
    found, everyone = [], np.arange(len(pair), dtype=np.int64)
    for way in -1, 1:
        away_us = abs(pair.search(at_us, way, scale, far) - at_us)
        back_us = away_us // 5  # its last stride, which after a long stay goes far past the end
        for _ in range(_HALVINGS):
            back_us //= 2
            away_us -= back_us * far(everyone, at_us + way * (away_us - back_us))
        found.append(at_us + way * away_us)
    return found
