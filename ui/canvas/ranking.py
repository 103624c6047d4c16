"""Numbers on the map those that are most like one feature."""

from __future__ import annotations

from collections.abc import Mapping

from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsPointXY

from ...processing import palette
from ..plots.plot import SELECTED
from .marks import VEIL, Dot, Line, Marks

_OTHERS = "#3A4254"


def mark_ranking(
    marks: Marks, crs: QgsCoordinateReferenceSystem, shapes: Mapping[int, QgsGeometry], strong: int
) -> None:
    """`shapes` go by rank, with the feature's own at 0. The rank `strong` stands out."""
    lines, dots = [], []
    for rank in sorted(shapes, key=lambda rank: (rank == strong, -rank)):
        shape, colour = shapes[rank], palette.ROLES[0] if rank == strong else _OTHERS
        if rank:
            lines.append(Line(shape, colour, 4 if rank == strong else 2))
            end = shape.vertexAt(shape.constGet().nCoordinates() - 1)
            dots.append(Dot(QgsPointXY(end), str(rank), colour))
        else:
            lines.append(Line(shape, SELECTED, 4, halo="black"))
    marks.draw(crs, dots, lines, VEIL)
