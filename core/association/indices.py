"""How alike two objects' steps are (Shirabe 2006; Long and Nelson 2013)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..kinematics import dot, length
from ..space import MEAN_RADIUS_M, Space


class Strides(NamedTuple):
    """One object's steps from each simultaneous fix to the next."""

    move: np.ndarray
    length: np.ndarray
    """0 where it stands."""
    heading: np.ndarray
    """Unit vectors; 0 where it stands."""

    @classmethod
    def through(cls, positions: np.ndarray, rounding: float) -> Strides:
        move = np.diff(positions)
        lengths = length(move)
        lengths[lengths <= rounding] = 0
        return cls(move, lengths, move * (1 / np.where(lengths > 0, lengths, np.inf)))


def step_indices(
    k: Strides, l: Strides, space: Space, rounding: float
) -> tuple[float, float, float, float]:
    """`cr`, `di`, `di_theta` and `di_dist`; NaN without a step."""
    if not len(k.length):
        return np.nan, np.nan, np.nan, np.nan
    both = k.length + l.length
    direction = dot(k.heading, l.heading) + (both == 0)
    displacement = 1 - abs(k.length - l.length) / np.where(both > 0, both, 1)
    cr = correlation(k.move, l.move, rounding)
    if space is Space.EARTH and (_only_curves(k.move) or _only_curves(l.move)):
        cr = np.nan
    return cr, (direction * displacement).mean(), direction.mean(), displacement.mean()


def _only_curves(moves: np.ndarray) -> bool:
    """Whether they vary as little as those of a steady course over the Earth's curve."""
    mean = moves.mean(axis=1)
    radians = np.linalg.norm(mean) * moves.shape[1] / MEAN_RADIUS_M
    return bool(np.sqrt(moves.var(axis=1).sum()) < np.linalg.norm(mean) * radians / 3)


def correlation(a: np.ndarray, b: np.ndarray, rounding: float) -> float:
    """Of two series of vectors, each centred on its mean. NaN if either hardly varies."""
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    spreads = np.sqrt([dot(a, a).mean(), dot(b, b).mean()])
    if spreads.min() <= rounding:
        return np.nan
    return float(np.clip(dot(a, b).mean() / spreads.prod(), -1, 1))
