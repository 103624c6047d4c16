"""How alike two objects' steps are (Shirabe 2006; Long and Nelson 2013)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..kinematics import dot, length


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


def step_indices(k: Strides, l: Strides, rounding: float) -> tuple[float, float, float, float]:
    """`cr`, `di`, `di_theta` and `di_dist`; NaN without a step."""
    if not len(k.length):
        return np.nan, np.nan, np.nan, np.nan
    both = k.length + l.length
    direction = dot(k.heading, l.heading) + (both == 0)
    displacement = 1 - abs(k.length - l.length) / np.where(both > 0, both, 1)
    cr = correlation(k.move, l.move, rounding)
    return cr, (direction * displacement).mean(), direction.mean(), displacement.mean()


def correlation(a: np.ndarray, b: np.ndarray, rounding: float) -> float:
    """Of two series of vectors, each centred on its mean. NaN if either hardly varies."""
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    spreads = np.sqrt([dot(a, a).mean(), dot(b, b).mean()])
    if spreads.min() <= rounding:
        return np.nan
    return float(np.clip(dot(a, b).mean() / spreads.prod(), -1, 1))
