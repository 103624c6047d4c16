"""Between a layer's coordinates and the core's `Space`."""

from __future__ import annotations

import struct

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
)

from ...core.errors import InputError
from ...core.space import EQUATORIAL_RADIUS_M, Space, geographic

_LINE_HEADER = struct.Struct("<BII")
_BLOCK_POINTS = 1 << 16
_AIS_NO_POSITION = (181, 91)


class Projection:
    """A CRS that is missing, or not on the Earth, gives `Space.PLANE`."""

    def __init__(
        self, crs: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext
    ) -> None:
        self.crs = crs
        wgs84 = QgsCoordinateReferenceSystem("EPSG:4326")
        self._to_degrees = QgsCoordinateTransform(crs, wgs84, context)
        self._from_degrees = QgsCoordinateTransform(wgs84, crs, context)
        self.space = Space.EARTH if self._to_degrees.isValid() else Space.PLANE

    @property
    def world_width(self) -> float | None:
        """How far x runs once around the Earth, on maps that repeat sideways."""
        if self.space is Space.PLANE:
            return None
        if self.crs.isGeographic():
            return 360.0
        return 2 * np.pi * EQUATORIAL_RADIUS_M if self.crs.authid() == "EPSG:3857" else None

    def from_map(self, xy: np.ndarray) -> np.ndarray:
        """(n, 2) degrees on the Earth, else `xy` itself. Missing positions stay NaN."""
        if self.space is Space.PLANE:
            return xy
        known = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1])
        if self.crs.isGeographic():
            known &= (xy[:, 0] != _AIS_NO_POSITION[0]) | (xy[:, 1] != _AIS_NO_POSITION[1])
            self._refuse_outside(xy, known & ((abs(xy[:, 0]) > 360) | (abs(xy[:, 1]) > 90)))
        if known.all():
            degrees = _transformed(xy, self._to_degrees)
        else:
            degrees = np.full(xy.shape, np.nan)
            degrees[known] = _transformed(xy[known], self._to_degrees)
        self._refuse_outside(xy, known & ~(abs(degrees[:, 1]) <= 90))
        return degrees

    def to_map(self, ground: np.ndarray) -> np.ndarray:
        """(n, 2) coordinates in the layer's CRS."""
        if self.space is Space.PLANE:
            return np.array(ground[:, :2])
        return _transformed(np.column_stack(geographic(ground)), self._from_degrees)

    def _refuse_outside(self, xy: np.ndarray, outside: np.ndarray) -> None:
        if outside.any():
            x, y = xy[outside.argmax()]
            raise InputError(
                "The point ({x:.10g}, {y:.10g}) lies outside the layer's CRS, {crs}. Set the CRS "
                "that the coordinates are really in, or no CRS for a pitch, a stage or another "
                "local plane. If only X and Y are swapped, open the file again.",
                x=x,
                y=y,
                crs=f"{self.crs.authid()} {self.crs.description()}".strip(),
            )


def _transformed(xy: np.ndarray, transform: QgsCoordinateTransform) -> np.ndarray:
    """Not finite where it fails. QGIS transforms many points in one call only as a line."""
    if transform.isShortCircuited():
        return xy
    result = np.empty(xy.shape)
    for start in range(0, len(xy), _BLOCK_POINTS):
        block = xy[start : start + _BLOCK_POINTS]
        line = QgsGeometry()
        line.fromWkb(_LINE_HEADER.pack(1, 2, len(block)) + block.astype("<f8").tobytes())
        try:
            line.transform(transform)
            moved = np.frombuffer(bytes(line.asWkb()), "<f8", offset=_LINE_HEADER.size)
            result[start : start + len(block)] = moved.reshape(-1, 2)
        except QgsCsException:
            result[start : start + len(block)] = np.nan
    return result
