"""Between a layer's coordinates and the core's `Space`."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsField,
    QgsGeometry,
)

from ...core.fixes.positions import Positions
from ...core.language import tr
from ...core.space import EQUATORIAL_RADIUS_M, Space, geographic
from .gdal_errors import gdal_failures

_LINE_HEADER = struct.Struct("<BII")
_BLOCK_POINTS = 1 << 16
_EARTH_RADIUS_TOLERANCE = 0.01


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
        self._positions: Positions | None = None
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

    def positions(self, fields: Sequence[QgsField] | None) -> Positions:
        """The parser for coordinates in this CRS."""
        names = (fields[0].name(), fields[1].name()) if fields else ("X", "Y")
        if self.space is Space.PLANE:
            return Positions(self.space, tr("a plane"), names)
        in_degrees = self.crs.isGeographic() and self._degrees_per_unit == 1
        self._positions = Positions(
            self.space, self.name, names, None if in_degrees else self._degrees
        )
        return self._positions

    @property
    def name(self) -> str:
        return f"{self.crs.authid()} {self.crs.description()}".strip()

    def _degrees(self, xy: np.ndarray) -> np.ndarray:
        return _transformed(xy, self._to_angles) * self._degrees_per_unit

    def to_map(self, ground: np.ndarray) -> np.ndarray:
        """(n, 2) coordinates in the layer's CRS, with longitudes up to 360 if the layer's are."""
        if self.space is Space.PLANE:
            return np.array(ground[:, :2])
        xy = _transformed(
            np.column_stack(geographic(ground)) / self._degrees_per_unit, self._to_map
        )
        if self._positions and self._positions.run_to_360:
            xy[:, 0] %= self.world_width
        return xy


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
    """QGIS transforms many points in one call only as a line. NaN for those that fail.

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
            moved[half:] = _as_line(xy[half:], transform)
        return moved
