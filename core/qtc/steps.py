"""The relation of each step: as at its start, or at every moment of it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..clock import SECOND_US
from ..kinematics import dot, length
from ..pairs.approach import quadratic_roots, range_crossings
from ..pairs.motion import Motion
from ..pairs.spans import Moments
from ..space import Space
from .relations import Calculus

NOT_A_STEP = -1
_SLIGHT_TURN = np.cos(np.radians(10))
_SIMULTANEOUS_RADIANS = 0.005
"""Symbols that change while the line turns by less than this change together."""


class _Axis(NamedTuple):
    """What decides one symbol."""

    move: np.ndarray
    """In each step."""
    still: np.ndarray
    """The length that a move along the direction must exceed."""
    direction: np.ndarray
    """At each moment; a move this way is MINUS."""
    size: np.ndarray
    """The direction's length, which spares making unit vectors. Infinite if it has none."""

    def during(self, steps: np.ndarray) -> _Turning:
        start = self.direction.take(steps, axis=1)
        change = self.direction.take(steps + 1, axis=1) - start
        return _Turning(self.move.take(steps, axis=1), self.still[steps], start, change)


class _Turning(NamedTuple):
    """An axis during some steps, in each of which its direction changes evenly."""

    move: np.ndarray
    still: np.ndarray
    start: np.ndarray
    change: np.ndarray

    def at(self, steps: np.ndarray, shares: np.ndarray, motion: Motion) -> _Axis:
        move, still, start, change = (values.take(steps, axis=-1) for values in self)
        direction = start + shares * change
        return _Axis(move, still, direction, _size(direction, motion))

    def zeros(self) -> np.ndarray:
        """(2, steps): the shares at which the move along the direction equals `still`, or NaN."""
        move, still, start, change = self
        limit = np.where(still < length(move), still, np.nan) ** 2
        early, gain = dot(move, start), dot(move, change)
        # Objects that pass through each other give a double root, which rounding must not lose.
        return quadratic_roots(
            gain**2 - limit * dot(change, change),
            early * gain - limit * dot(start, change),
            early**2 - limit * dot(start, start),
            touching=True,
        )


def label_steps(moments: Moments, motion: Motion, calculus: Calculus) -> np.ndarray:
    """The relation from each moment to the next, judged on the line k→l at the step's start."""
    return _relations(_axes(moments, motion, calculus), slice(None, -1))


def label_continuously(
    moments: Moments, motion: Motion, calculus: Calculus, reach: float, within: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """As `label_steps`, with the steps `within` reach cut wherever their relation changes.

    Returns the relation in which each step starts, and for each cut its step, its time and the
    relation from then on. What lies beyond reach is `NOT_A_STEP`.
    """
    axes = _axes(moments, motion, calculus)
    relations, line, distance = _relations(axes, slice(None, -1)), *axes[0][2:]
    changing = relations != _relations(axes, slice(1, None))
    changing |= dot(line[:, :-1], line[:, 1:]) < _SLIGHT_TURN * distance[:-1] * distance[1:]
    if np.isfinite(reach):
        changing |= np.maximum(distance[:-1], distance[1:]) > reach
    steps = np.flatnonzero(changing & within)

    turning = [axis.during(steps) for axis in axes]
    start, change = turning[0].start, turning[0].change
    duration_us = moments.time_us[steps + 1] - moments.time_us[steps]
    shares = _apart(np.vstack([axis.zeros() for axis in turning]), start, change)
    shares = np.vstack([np.zeros(len(steps)), shares, range_crossings(start, change, reach)])
    into_us = np.sort(np.round(shares * duration_us), axis=0).T
    begins = (into_us >= 0) & (into_us < duration_us[:, None])
    begins[:, 1:] &= into_us[:, 1:] > into_us[:, :-1]
    cut, into_us = np.nonzero(begins)[0], into_us[begins]
    step, first = steps[cut], into_us == 0

    until_us = np.where(np.roll(first, -1), duration_us[cut], np.roll(into_us, -1))
    middle = (into_us + until_us) / 2 / duration_us[cut]
    pieces = [axis.at(cut, middle, motion) for axis in turning]
    after = _relations(pieces, slice(None))
    after[length(pieces[0].direction) > reach] = NOT_A_STEP
    relations[steps] = after[first]
    time_us = moments.time_us[step] + into_us.astype(np.int64)
    return relations, step[~first], time_us[~first], after[~first]


def _axes(moments: Moments, motion: Motion, calculus: Calculus) -> list[_Axis]:
    k, l, seconds = moments.k, moments.l, np.diff(moments.time_us) / SECOND_US
    k_still, l_still = (
        seconds * motion.still_speed(fixes[:-1]) + motion.rounding_m
        for fixes in (moments.k_fix, moments.l_fix)
    )
    # Turning l's move round spares turning the line.
    k_move, l_back, line = np.diff(k), l[:, :-1] - l[:, 1:], l - k
    size = _size(line, motion)
    axes = [_Axis(k_move, k_still, line, size), _Axis(l_back, l_still, line, size)]
    if calculus is Calculus.C:
        for position, (move, still, *_) in zip((k, l), axes[:]):
            left = _left_of(line, position, motion.vertical)
            axes.append(_Axis(move[: len(left)], still, left, _size(left, motion)))
    return axes


def _size(direction: np.ndarray, motion: Motion) -> np.ndarray:
    size = length(direction)
    size[size <= motion.rounding_m] = np.inf
    return size


def _relations(axes: list[_Axis], moments: slice) -> np.ndarray:
    relations = np.zeros(len(axes[0].still), np.int8)
    for move, still, direction, size in axes:
        progress, limit = dot(move, direction[:, moments]), still * size[moments]
        relations *= 3
        relations += (progress <= limit).view(np.int8)
        relations += (progress < -limit).view(np.int8)
    return relations


def _apart(shares: np.ndarray, start: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The shares within the step, without those that nearly repeat an earlier one."""
    shares = np.sort(np.where((shares > 0) & (shares < 1), shares, np.nan), axis=0)
    speed, ahead = dot(change, change), dot(start, change)
    squares = dot(start, start) + shares * (2 * ahead + shares * speed)
    repeats = np.diff(shares, axis=0) ** 2 * speed <= _SIMULTANEOUS_RADIANS**2 * squares[1:]
    shares[1:][repeats] = np.nan
    return shares


def _left_of(line: np.ndarray, positions: np.ndarray, vertical: Space) -> np.ndarray:
    """Horizontal, and as long as the line's horizontal part."""
    if vertical is Space.PLANE:
        return np.array([-line[1], line[0]])
    return np.cross(vertical.up(positions.T).T, line, axis=0)
