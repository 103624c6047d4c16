"""The largest layers that are read."""

from __future__ import annotations

from ...core.language import tr
from ...core.limits import refuse_over

MAX_POINTS_READ = 200_000_000
BYTES_PER_POINT = 150
"""For a whole algorithm; reading alone takes about half."""
BYTES_PER_CONTEXT_VALUE = 16


def refuse_too_many(points: int, context_fields: int) -> None:
    """The memory that counts is the machine's, or less under a container's or a process limit."""
    from osgeo import gdal

    remedy = tr("Filter INPUT, or select a part of it, by time, area or object.")
    refuse_over(MAX_POINTS_READ, points, tr("points"), remedy)
    usable = gdal.GetUsablePhysicalRAM() if hasattr(gdal, "GetUsablePhysicalRAM") else 0
    if usable:
        needed = points * (BYTES_PER_POINT + context_fields * BYTES_PER_CONTEXT_VALUE)
        refuse_over(usable / 1e6, needed / 1e6, tr("MB of memory"), remedy)
