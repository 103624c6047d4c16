"""Decides where a layer's coordinates are, and in which CRS."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsField

from ...core.errors import InputError
from .points import Points

_DEGREES = "(location|decimal|gps|pos|position)?({})(dd|deg|degrees|wgs84|[en])?"
_LENGTHS = "(pos|position|point|coord|utm)?({})(m|coord|coordinate|pos)?"
_LONGITUDE, _LATITUDE = _DEGREES.format("lon|long|lng|longitude"), _DEGREES.format("lat|latitude")
_X, _Y = _LENGTHS.format("x|east|easting"), _LENGTHS.format("y|north|northing")


@dataclass(frozen=True)
class Placement:
    fields: tuple[QgsField, QgsField] | None
    """X and Y; None for the geometry."""
    crs: QgsCoordinateReferenceSystem
    assumes_plane: bool
    """Whether it is a plane only because a table has no way to state a CRS."""

    @classmethod
    def of(cls, points: Points, source: dict[str, Any]) -> Placement:
        crs, local = QgsCoordinateReferenceSystem(source.get("crs") or ""), source.get("local")
        if local and crs.isValid():
            raise InputError("Coordinates are either `local` or in a `crs`. Set only one of them.")
        x, y = source.get("x_field"), source.get("y_field")
        if bool(x) != bool(y):
            raise InputError("Set both X_FIELD and Y_FIELD, or neither.")
        if not (x or points.is_spatial):
            x, y = _usual_names(points, bool(local) or (crs.isValid() and not crs.isGeographic()))
        fields = (points.field(x), points.field(y)) if x and y else None
        if not (local or crs.isValid()):
            crs = QgsCoordinateReferenceSystem("EPSG:4326") if _in_degrees(x, y) else points.crs
        by_default = not source.get("x_field") if fields else points.is_csv
        return cls(fields, crs, by_default and not (local or crs.isValid()))


def _in_degrees(x: str | None, y: str | None) -> bool:
    if x and y and re.search("(^|[^a-z])lat", x.lower()) and re.search("lon|lng", y.lower()):
        raise InputError("X_FIELD is the longitude, and Y_FIELD the latitude. Swap them.")
    return bool(x and y and re.search("lon|lng", x.lower()) and "lat" in y.lower())


def _usual_names(points: Points, projected: bool) -> tuple[str, str]:
    """Of several fields that fit, the one with the shortest name."""
    names = sorted(points.fields.names(), key=len)
    pairs = [(_LONGITUDE, _LATITUDE), (_X, _Y)]
    for patterns in reversed(pairs) if projected else pairs:
        x, y = (
            next((n for n in names if re.fullmatch(pattern, re.sub(r"[\W_]", "", n.lower()))), "")
            for pattern in patterns
        )
        if x and y:
            return x, y
    raise InputError(
        "{parameter} has no geometry, and no fields with the usual names of coordinates. Choose "
        "X_FIELD and Y_FIELD among: {names}. {advice}",
        parameter=points.parameter,
        names=points.field_names,
        advice=points.header_advice,
    )
