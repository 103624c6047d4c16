"""What every way of reading a layer hands to the one conversion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsField
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime, QVariant

from ...core.errors import InputError
from ...core.fixes.columns import objects
from ..field_types import DOUBLE

_POINT, _MULTIPOINT = 1, 4
_HEADER_BYTES = 5
_MULTI_HEADER_BYTES = 9


class NeedsProvider(Exception):
    """The file may not hold just what the layer shows, so it has to be read through QGIS."""


@dataclass(frozen=True)
class RowBatch:
    xyz: np.ndarray
    """(n, 3) in the layer's CRS; NaN where missing."""
    columns: dict[str, np.ndarray]
    """By field name, as `core.fixes.columns` takes them."""
    focus: np.ndarray | None = None


def batch_of(values: Sequence[Any], field: QgsField) -> np.ndarray:
    """Attribute values as a column of a `RowBatch`. Dates and times become ISO text."""
    if not field.isNumeric():
        return objects([value if type(value) is str else plain(value) for value in values])
    dtype = float if field.type() == DOUBLE else np.int64
    try:
        return np.array(values, dtype)
    except (TypeError, ValueError, OverflowError):
        sizes = [_size(value, dtype) for value in values]
        missing = [size is None for size in sizes]
        return np.ma.masked_array([size or 0 for size in sizes], missing, dtype)


def plain(value: Any) -> Any:
    """An attribute as None, a number or text, whatever the machine's time zone."""
    if value is None or isinstance(value, (int, float, str)):
        return value
    if isinstance(value, QVariant):
        return None
    if isinstance(value, QDateTime):
        # One in a daylight-saving gap is "invalid", yet has its date and time.
        text = value.toString(Qt.DateFormat.ISODateWithMs) if _is_zoned(value) else ""
        return text or f"{plain(value.date())} {plain(value.time())}".strip()
    if isinstance(value, (QDate, QTime)):
        return value.toString(Qt.DateFormat.ISODateWithMs)
    return str(value)


def coordinates(wkbs: np.ndarray) -> np.ndarray:
    """`RowBatch.xyz` from little-endian WKB: fixed-width records, or bytes and None."""
    if wkbs.dtype.kind == "V" and not np.ma.is_masked(wkbs):
        return _decoded(np.ma.getdata(wkbs).tobytes(), wkbs.itemsize)
    blobs = objects([blob or b"" for blob in wkbs.tolist()])
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs))
    xyz = np.full((len(blobs), 3), np.nan)
    for size in np.unique(sizes[sizes > _MULTI_HEADER_BYTES]).tolist():
        xyz[sizes == size] = _decoded(b"".join(blobs[sizes == size]), size)
    return xyz


def _decoded(records: bytes, size: int) -> np.ndarray:
    count = len(records) // size

    def column(dtype: str, offset: int) -> np.ndarray:
        return np.ndarray(count, dtype, records, offset, size)

    xyz = np.full((count, 3), np.nan)
    if size <= _MULTI_HEADER_BYTES:
        return xyz
    # The third dimension is flagged by the top bit, or by adding 1000 (3000 with measures).
    types = column("<u4", 1)
    has_z = (types >> 31 == 1) | (types % 2**28 // 1000 % 2 == 1)
    kinds = types % 2**28 % 1000
    start = _HEADER_BYTES
    if np.all(kinds == _MULTIPOINT) and np.all(column("<u4", _HEADER_BYTES) == 1):
        start += _MULTI_HEADER_BYTES
    elif np.any(kinds != _POINT):
        raise InputError(
            "INPUT has features that are not one point each. Every fix needs its own feature and "
            'time; the algorithm "Multipart to singleparts" or "Extract vertices" may help.'
        )
    xyz[:, 0], xyz[:, 1] = column("<f8", start), column("<f8", start + 8)
    if has_z.any():
        xyz[has_z, 2] = column("<f8", start + 16)[has_z]
    return xyz


def _is_zoned(value: QDateTime) -> bool:
    return value.timeSpec() != Qt.TimeSpec.LocalTime


def _size(value: Any, dtype: Any) -> Any:
    try:
        return dtype(value)
    except (TypeError, ValueError, OverflowError):
        return None
