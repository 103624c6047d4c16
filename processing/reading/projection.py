"""Between a layer's coordinates and the core's `Space`."""

from __future__ import annotations

import re
import struct
from typing import Any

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
from .gdal_errors import gdal_failures

_LINE_HEADER = struct.Struct("<BII")
_BLOCK_POINTS = 1 << 16
_EARTH_RADIUS_TOLERANCE = 0.01
_AIS_NO_POSITION = (181, 91)


class Projection:
    """A CRS that is missing, or not on the Earth, gives `Space.PLANE`.

    Degrees stay on the CRS's own datum. Shifting them to WGS 84 would change no length that
    matters, and can need grid files that are absent.
    """

    def __init__(self, crs: QgsCoordinateReferenceSystem) -> None:
        # Older versions read a GeoPackage without a CRS as "Undefined geographic SRS".
        undefined = re.match(r'\w+\["Undefined (geographic |Cartesian )?SRS', crs.toWkt(), re.I)
        self.crs = QgsCoordinateReferenceSystem() if undefined else crs
        self.space = Space.PLANE
        self.z_unit = 1.0
        """Metres per unit of Z. Only a CRS with a vertical part says anything about Z."""
        self._runs_to_360 = False
        if self.crs.isValid():
            with gdal_failures():
                self._place_on_earth(spatial_reference(self.crs))

    def _place_on_earth(self, reference: Any) -> None:
        if not (reference.IsGeographic() or reference.IsProjected()):
            return
        if abs(reference.GetSemiMajor() / EQUATORIAL_RADIUS_M - 1) > _EARTH_RADIUS_TOLERANCE:
            return
        self.space = Space.EARTH
        if reference.IsCompound():
            self.z_unit = reference.GetTargetLinearUnits("VERT_CS")
        angles, base = self.crs, reference
        if reference.IsProjected():
            base = reference.CloneGeogCS()
            angles = QgsCoordinateReferenceSystem.fromWkt(base.ExportToWkt(["FORMAT=WKT2"]))
        self._degrees_per_unit = round(np.degrees(base.GetAngularUnits()), 12)
        self._to_angles = QgsCoordinateTransform(self.crs, angles, QgsCoordinateTransformContext())
        self._to_map = QgsCoordinateTransform(angles, self.crs, QgsCoordinateTransformContext())

    @property
    def world_width(self) -> float | None:
        """How far x runs once around the Earth, on maps that repeat sideways."""
        if self.space is Space.PLANE:
            return None
        if self.crs.isGeographic():
            return 360 / self._degrees_per_unit
        return 2 * np.pi * EQUATORIAL_RADIUS_M if self.crs.authid() == "EPSG:3857" else None

    def from_map(self, xy: np.ndarray) -> np.ndarray:
        """(n, 2) degrees on the Earth, else `xy` itself. Missing positions stay NaN."""
        if self.space is Space.PLANE:
            return xy
        known = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1])
        if self.crs.isGeographic():
            known &= (xy[:, 0] != _AIS_NO_POSITION[0]) | (xy[:, 1] != _AIS_NO_POSITION[1])
            self._refuse_outside(xy, known & ((abs(xy[:, 0]) > 360) | (abs(xy[:, 1]) > 90)))
            self._runs_to_360 |= bool(np.any(known & (xy[:, 0] > 180)))
        if known.all():
            degrees = _transformed(xy, self._to_angles)
        else:
            degrees = np.full(xy.shape, np.nan)
            degrees[known] = _transformed(xy[known], self._to_angles)
        degrees = degrees * self._degrees_per_unit
        self._refuse_outside(xy, known & ~(abs(degrees[:, 1]) <= 90))
        return degrees

    def to_map(self, ground: np.ndarray) -> np.ndarray:
        """(n, 2) coordinates in the layer's CRS, with longitudes up to 360 if the layer's are."""
        if self.space is Space.PLANE:
            return np.array(ground[:, :2])
        xy = _transformed(
            np.column_stack(geographic(ground)) / self._degrees_per_unit, self._to_map
        )
        if self._runs_to_360:
            xy[:, 0] %= self.world_width
        return xy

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


def spatial_reference(crs: QgsCoordinateReferenceSystem) -> Any:
    """GDAL's counterpart of a valid CRS."""
    from osgeo import osr

    # Older versions leave a CRS's vertical part out of its WKT.
    wkt = crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED)
    reference = osr.SpatialReference()
    reference.SetFromUserInput(crs.authid() if crs.authid().startswith("EPSG:") else wkt)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def _transformed(xy: np.ndarray, transform: QgsCoordinateTransform) -> np.ndarray:
    if transform.isShortCircuited() or not len(xy):
        return xy
    starts = range(0, len(xy), _BLOCK_POINTS)
    return np.concatenate([_as_line(xy[at : at + _BLOCK_POINTS], transform) for at in starts])


def _as_line(xy: np.ndarray, transform: QgsCoordinateTransform) -> np.ndarray:
    """QGIS transforms many points in one call only as a line. NaN from the first failure on.

    pyproj is no faster to speak of, and its 3.7 crashes on a thread that Qt uses twice.
    """
    line = QgsGeometry()
    line.fromWkb(_LINE_HEADER.pack(1, 2, len(xy)) + xy.astype("<f8").tobytes())
    try:
        line.transform(transform)
        return np.frombuffer(line.asWkb().data(), "<f8", offset=_LINE_HEADER.size).reshape(-1, 2)
    except QgsCsException:
        moved, half = np.full(xy.shape, np.nan), len(xy) // 2
        if half:
            moved[:half] = _as_line(xy[:half], transform)
            if np.isfinite(moved[:half]).all():
                moved[half:] = _as_line(xy[half:], transform)
        return moved
