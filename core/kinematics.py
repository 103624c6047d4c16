"""Lengths, speeds and directions of moves. Vectors are (dimensions, n), as in `Paths`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .clock import SECOND_US
from .paths import Paths
from .space import Space


class Steps(NamedTuple):
    """From some fixes to the next ones."""

    move: np.ndarray
    length_m: np.ndarray
    """Along the ground."""
    seconds: np.ndarray

    @property
    def speed_m_s(self) -> np.ndarray:
        return self.length_m / self.seconds


def steps(paths: Paths, space: Space, fixes: np.ndarray | slice) -> Steps:
    """The step after each fix. That after a path's last fix has no meaning, but is finite."""
    move = paths.points[:, 1:][:, fixes] - paths.points[:, :-1][:, fixes]
    elapsed_us = np.maximum(paths.time_us[1:][fixes] - paths.time_us[:-1][fixes], 1)
    return Steps(move, space.ground_distance(length(move)), elapsed_us / SECOND_US)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("dn,dn->n", a, b)


def length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(dot(vectors, vectors))


def cosine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of the angle between them; 1 where either has no length, and so no direction."""
    lengths = length(a) * length(b)
    return np.divide(dot(a, b), lengths, out=np.ones(len(lengths)), where=lengths > 0)


def east_north_up(space: Space, vectors: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """The vectors on the compass at their origins. On a plane, x is east and y north already."""
    if space is Space.PLANE:
        return vectors
    up = space.up(origins.T).T
    longitude = np.arctan2(origins[1], origins[0])
    east = np.array([-np.sin(longitude), np.cos(longitude), np.zeros(len(longitude))])
    return np.array([dot(vectors, axis) for axis in (east, np.cross(up, east, axis=0), up)])
