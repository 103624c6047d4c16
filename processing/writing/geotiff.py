"""Arrays as the bands of a GeoTIFF that is not on any map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from osgeo import gdal

from ...core.progress import Progress

NO_DATA = -9999


def write_bands(
    path: Path, names: Sequence[str], bands: Iterator[np.ndarray], progress: Progress
) -> None:
    """NaN becomes no-data."""
    first = next(bands)
    height, width = first.shape
    options = ["COMPRESS=DEFLATE", "INTERLEAVE=BAND"]
    driver = gdal.GetDriverByName("GTiff")
    raster = driver.Create(str(path), width, height, len(names), gdal.GDT_Float32, options)
    raster.SetGeoTransform((0, 1, 0, height, 0, -1))
    for number, (name, values) in enumerate(zip(names, chain([first], bands)), 1):
        progress(number / len(names))
        band = raster.GetRasterBand(number)
        band.SetDescription(name)
        band.SetNoDataValue(NO_DATA)
        band.WriteArray(np.nan_to_num(values, nan=NO_DATA))
