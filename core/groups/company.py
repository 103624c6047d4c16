"""Measures how two objects move during periods. Nothing depends on how dense their fixes are."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import dot, length
from ..pairs.approach import closest_approaches, quadratic_roots
from ..pairs.motion import Motion
from ..pairs.probing import PairPaths
from ..pairs.spans import Moments
from .periods import Periods

LEGS = 30
LEGS_AT_ONCE = 30, 15, 10, 6, 5, 3, 2, 1
_MARKS = np.arange(LEGS + 1, dtype=float)
_SHARES = np.clip((_MARKS + np.sin(_MARKS * (LEGS - _MARKS)) / 4) / LEGS, 1e-7, 1 - 1e-7)
"""A little uneven, so that the marks of many laps do not all fall on one spot."""


class Company:
    """Both paths in each period, which must not be empty. Lengths are straight lines."""

    def __init__(self, motion: Motion, periods: Periods) -> None:
        self.motion, self.periods = motion, periods
        self.moments = _moments(motion, periods)
        self.first, self.last = self.moments.offsets[:-1], self.moments.offsets[1:] - 1
        self.period = ragged.owners(self.moments.offsets)

    @cached_property
    def slack(self) -> np.ndarray:
        return PairPaths(self.motion, self.periods.k, self.periods.l).slack

    @cached_property
    def line(self) -> np.ndarray:
        return self.moments.l - self.moments.k

    @cached_property
    def closest(self) -> np.ndarray:
        return np.sqrt(np.minimum.reduceat(closest_approaches(self.moments)[0], self.first))

    @cached_property
    def furthest(self) -> np.ndarray:
        return np.maximum.reduceat(length(self.line), self.first)

    @cached_property
    def step_travel(self) -> np.ndarray:
        """How far the slower one goes in the step from each moment; 0 if either stands."""
        moments, seconds = self.moments, np.diff(self.moments.time_us) / SECOND_US
        travel = np.append(np.full(len(seconds), np.inf), 0)
        for positions, fixes in (moments.k, moments.k_fix), (moments.l, moments.l_fix):
            moved = length(np.diff(positions))
            still = self.motion.still_speed(fixes[:-1]) * seconds + self.motion.rounding_m
            np.minimum(travel[:-1], moved * (moved > still), out=travel[:-1])
        travel[self.last] = 0
        return travel

    @cached_property
    def travel(self) -> np.ndarray:
        return np.add.reduceat(self.step_travel, self.first)

    @cached_property
    def marks(self) -> np.ndarray:
        """(2, dimensions, periods, LEGS + 1): k and l at the ends of legs of like travel."""
        # In shares of each period's travel, so that long periods cost short ones no precision.
        step_share = self.step_travel / np.maximum(self.travel, 1e-300)[self.period]
        covered = np.cumsum(step_share, dtype=float) - step_share
        wanted = covered[self.first, None] + _SHARES
        step = np.minimum(np.searchsorted(covered, wanted, "right"), self.last[:, None]) - 1
        share = np.minimum((wanted - covered[step]) / np.maximum(step_share[step], 1e-300), 1)
        sides = self.moments.k, self.moments.l
        return np.array([at[:, step] + share * (at[:, step + 1] - at[:, step]) for at in sides])

    @cached_property
    def marked_line(self) -> np.ndarray:
        return self.marks[1] - self.marks[0]

    @cached_property
    def spacing(self) -> np.ndarray:
        """The mean distance, by travel and not by time."""
        return np.linalg.norm(self.marked_line, axis=0).mean(axis=1) + self.slack

    @cached_property
    def close(self) -> np.ndarray:
        """The distance that they stay within for a quarter of their travel."""
        return np.sort(np.linalg.norm(self.marked_line, axis=0))[:, LEGS // 4] + self.slack

    @cached_property
    def shift(self) -> np.ndarray:
        """How much the line between them changes from the start to the end."""
        return length(self.marked_line[..., -1] - self.marked_line[..., 0])

    @cached_property
    def wobble(self) -> np.ndarray:
        """The most by which that line departs from an even change."""
        line = self.marked_line
        even = line[..., :1] + _SHARES * (line[..., -1:] - line[..., :1])
        return np.linalg.norm(line - even, axis=0).max(axis=1)

    def legs(self, at_once: int) -> tuple[np.ndarray, np.ndarray]:
        """Summed over straight legs: the slower one's move, and the difference of the two moves."""
        moves = np.diff(self.marks[..., ::at_once])
        travel = np.linalg.norm(moves, axis=1).min(axis=0).sum(axis=1)
        drift = np.linalg.norm(moves[1] - moves[0], axis=0).sum(axis=1)
        return np.minimum(travel, self.travel), drift

    def beyond(self, distance: np.ndarray) -> tuple[np.ndarray, Periods]:
        """The period of each time that they are further apart than its distance, and the times."""
        return self._outside(self.line, distance)

    def pauses(self) -> tuple[np.ndarray, Periods]:
        """As `beyond`, for the times that either stands."""
        standing = self.step_travel == 0
        standing[self.last] = False
        runs = ragged.run_offsets(standing)
        first, stop = runs[:-1][standing[runs[:-1]]], runs[1:][standing[runs[:-1]]]
        period, time_us = self.period[first], self.moments.time_us
        return period, self.periods[period].during(time_us[first], time_us[stop])

    def away_us(self, end: np.ndarray, radius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and last time that their centre is beyond a radius from where it is at `end`.

        That is a moment for each period. If it never is, these are the period's end and start.
        """
        centre = (self.moments.k + self.moments.l) / 2
        period, away = self._outside(centre - centre[:, end[self.period]], radius)
        first_us, last_us = self.periods.end_us.copy(), self.periods.start_us.copy()
        np.minimum.at(first_us, period, away.start_us)
        np.maximum.at(last_us, period, away.end_us)
        return first_us, last_us

    def _outside(self, vectors: np.ndarray, radius: np.ndarray) -> tuple[np.ndarray, Periods]:
        excess = dot(vectors, vectors) - radius[self.period] ** 2
        outside, change = excess > 0, np.diff(vectors)
        is_step = self.period[1:] == self.period[:-1]
        step = np.flatnonzero(is_step & (outside[1:] | outside[:-1]))
        start, change = vectors[:, step], change[:, step]
        roots = quadratic_roots(dot(change, change), dot(start, change), excess[step])
        enters, leaves = np.nan_to_num(np.sort(roots, axis=0)).clip(0, 1)
        crosses = (outside[step] != outside[step + 1]) | (enters < leaves)
        step, enters, leaves = step[crosses], enters[crosses], leaves[crosses]

        def times(ends: np.ndarray, crossed: np.ndarray, shares: np.ndarray) -> np.ndarray:
            ends, steps = ends[outside[ends]], step[crossed]
            at = np.append(ends, steps)
            crossing_us = self.moments.time_within(steps, shares[crossed])
            time_us = np.append(self.moments.time_us[ends], crossing_us)
            return np.array([self.period[at], time_us])[:, np.lexsort((time_us, self.period[at]))]

        period, start_us = times(self.first, outside[step + 1], leaves)
        _, end_us = times(self.last, outside[step], enters)
        lasting = end_us > start_us
        return period[lasting], self.periods[period].during(start_us, end_us)[lasting]


def _moments(motion: Motion, periods: Periods) -> Moments:
    """The start, the fixes of either path, and the end."""
    paths = motion.paths
    moments = periods.in_whole_steps(paths).moments(paths)
    first, last = moments.offsets[:-1], moments.offsets[1:] - 1
    for end, step, time_us in (first, first, periods.start_us), (last, last - 1, periods.end_us):
        moments.time_us[end] = time_us
        moments.k[:, end] = paths.after_fix(moments.k_fix[step], time_us)
        moments.l[:, end] = paths.after_fix(moments.l_fix[step], time_us)
    return moments
