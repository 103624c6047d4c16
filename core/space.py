"""Where positions live: on the Earth, or on a plane without a CRS.

Positions are Cartesian in both, one per row, so the methods need no special case for the
antimeridian or the poles.
"""

from __future__ import annotations

from enum import Enum

import numpy as np

EQUATORIAL_RADIUS_M = 6378137.0
POLAR_RADIUS_M = 6356752.314245179
MEAN_RADIUS_M = 6371008.8
_SQUARED_AXIS_RATIO = (POLAR_RADIUS_M / EQUATORIAL_RADIUS_M) ** 2


class Space(Enum):
    """How to read an array of ground positions."""

    EARTH = "earth"
    """(n, 3) geocentric metres on the WGS 84 ellipsoid."""
    PLANE = "plane"
    """(n, 2) in the layer's own unit."""

    def ground_distance(self, straight: np.ndarray) -> np.ndarray:
        """Lengths along the ground, from straight-line lengths."""
        if self is Space.PLANE:
            return straight
        return 2 * MEAN_RADIUS_M * np.arcsin(np.minimum(straight / (2 * MEAN_RADIUS_M), 1))

    def straight_distance(self, ground: float) -> float:
        """The inverse of `ground_distance`; infinite from the antipode on."""
        if self is Space.PLANE:
            return ground
        half_angle = ground / (2 * MEAN_RADIUS_M)
        return 2 * MEAN_RADIUS_M * float(np.sin(half_angle)) if half_angle < np.pi / 2 else np.inf

    def up(self, positions: np.ndarray) -> np.ndarray:
        """(n, 3) unit vectors away from the ground."""
        if self is Space.PLANE:
            return np.broadcast_to([0.0, 0.0, 1.0], (len(positions), 3))
        normals = positions / [1, 1, _SQUARED_AXIS_RATIO]
        return normals / np.linalg.norm(normals, axis=1, keepdims=True)

    def lift(self, ground: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """(n, 3) positions at these heights above the ground positions."""
        if self is Space.PLANE:
            return np.column_stack([ground, heights])
        return ground + heights[:, None] * self.up(ground)


def geocentric(longitude_deg: np.ndarray, latitude_deg: np.ndarray) -> np.ndarray:
    """Positions in `Space.EARTH`."""
    longitude, latitude = np.radians(longitude_deg), np.radians(latitude_deg)
    sine = np.sin(latitude)
    radius = EQUATORIAL_RADIUS_M / np.sqrt(1 - (1 - _SQUARED_AXIS_RATIO) * sine**2)
    positions = np.empty((len(longitude), 3))
    positions[:, 2] = radius * _SQUARED_AXIS_RATIO * sine
    radius *= np.cos(latitude)
    positions[:, 0] = radius * np.cos(longitude)
    positions[:, 1] = radius * np.sin(longitude)
    return positions


def geographic(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Longitudes and latitudes in degrees of geocentric positions at or near the ground."""
    x, y, z = positions.T
    latitude = np.arctan2(z, _SQUARED_AXIS_RATIO * np.hypot(x, y))
    return np.degrees(np.arctan2(y, x)), np.degrees(latitude)
