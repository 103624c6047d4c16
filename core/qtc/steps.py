"""The relation of each step."""

from __future__ import annotations

import numpy as np

from ..clock import SECOND_US
from ..kinematics import dot
from ..pairs.motion import Motion
from ..pairs.spans import Moments
from ..space import Space
from .relations import Calculus


def label_steps(moments: Moments, motion: Motion, calculus: Calculus) -> np.ndarray:
    """The relation from each moment to the next, judged on the line k→l at the step's start."""
    k, l = moments.k, moments.l
    line = l[:, :-1] - k[:, :-1]
    k_move, l_move = np.diff(k), np.diff(l)
    still = np.diff(moments.time_us) * (motion.still_speed_m_s / SECOND_US) + motion.rounding_m

    def limit(direction: np.ndarray) -> np.ndarray:
        """What a move times `direction` must exceed; this spares making unit vectors."""
        length = np.sqrt(dot(direction, direction))
        length[length <= motion.rounding_m] = np.inf
        return still * length

    along = limit(line)
    relations = 3 * _symbol(dot(k_move, line), along) + _symbol(-dot(l_move, line), along)
    if calculus is Calculus.C:
        for position, move, toward_other in (k, k_move, line), (l, l_move, -line):
            left = _left_of(toward_other, position[:, :-1], motion.vertical)
            relations = 3 * relations + _symbol(dot(move[: len(left)], left), limit(left))
    return relations


def _symbol(progress: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """MINUS for progress over the limit, PLUS for as much the other way, else ZERO."""
    return (progress <= limit).view(np.int8) + (progress < -limit).view(np.int8)


def _left_of(line: np.ndarray, positions: np.ndarray, vertical: Space) -> np.ndarray:
    """Horizontal, and as long as the line's horizontal part."""
    if vertical is Space.PLANE:
        return np.array([-line[1], line[0]])
    return np.cross(vertical.up(positions.T).T, line, axis=0)
