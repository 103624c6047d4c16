"""What every way of reading a layer hands to the one conversion."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsField, QgsGeometry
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
    xyzm: np.ndarray
    """(n, 4) from the geometry, in the layer's CRS; NaN where missing."""
    columns: dict[str, np.ndarray]
    """By field name, as `core.fixes.columns` takes them."""
    answers: dict[str, np.ndarray] = dataclasses.field(default_factory=dict)
    """The values of expressions."""
    fids: np.ndarray | None = None
    """Only where there is a selection."""
    lines: np.ndarray | None = None
    """For vertices, the number of their feature."""

    def __len__(self) -> int:
        return len(self.xyzm)

    def __getitem__(self, rows: np.ndarray) -> RowBatch:
        columns, answers = (
            {name: values[rows] for name, values in by_name.items()}
            for by_name in (self.columns, self.answers)
        )
        return RowBatch(self.xyzm[rows], columns, answers)


def no_geometry(count: int) -> np.ndarray:
    return np.broadcast_to(np.nan, (count, 4))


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
    """`RowBatch.xyzm` from little-endian WKB: fixed-width records, or bytes and None."""
    if wkbs.dtype.kind == "V" and not np.ma.is_masked(wkbs):
        return _decoded(np.ma.getdata(wkbs).tobytes(), wkbs.itemsize)
    blobs = objects([blob or b"" for blob in wkbs.tolist()])
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs))
    xyzm = np.full((len(blobs), 4), np.nan)
    for size in np.unique(sizes[sizes > _MULTI_HEADER_BYTES]).tolist():
        xyzm[sizes == size] = _decoded(b"".join(blobs[sizes == size]), size)
    return xyzm


def _decoded(records: bytes, size: int) -> np.ndarray:
    count = len(records) // size

    def column(dtype: str, offset: int) -> np.ndarray:
        return np.ndarray(count, dtype, records, offset, size)

    xyzm = np.full((count, 4), np.nan)
    if size <= _MULTI_HEADER_BYTES or not count:
        return xyzm
    # The third dimension is flagged by the top bit, or by adding 1000 (3000 with measures).
    types = column("<u4", 1)
    types = types[:1] if np.all(types == types[0]) else types
    has_z = (types >> 31 == 1) | (types % 2**28 // 1000 % 2 == 1)
    has_m = (types >> 30 & 1 == 1) | (types % 2**28 // 1000 >= 2)
    kinds = types % 2**28 % 1000
    start = _HEADER_BYTES
    if np.all(kinds == _MULTIPOINT) and np.all(column("<u4", _HEADER_BYTES) == 1):
        start += _MULTI_HEADER_BYTES
    elif np.any(kinds != _POINT):
        raise InputError(
            "INPUT has features that are not one point each. Every fix needs its own feature and "
            'time; the algorithm "Multipart to singleparts" or "Extract vertices" may help.'
        )
    xyzm[:, 0], xyzm[:, 1] = column("<f8", start), column("<f8", start + 8)
    if has_z.any():
        xyzm[:, 2] = np.where(has_z, column("<f8", start + 16), np.nan)
    if has_m.any():
        xyzm[:, 3] = np.where(has_m, column("<f8", size - 8), np.nan)
    return xyzm


def vertices(geometry: QgsGeometry) -> np.ndarray:
    """`RowBatch.xyzm` of a line with M, part after part."""
    found = [no_geometry(0)]
    for part in geometry.constParts():
        line = part.curveToLine()
        values = np.frombuffer(line.asWkb().data(), "<f8", offset=_MULTI_HEADER_BYTES)
        axes = [0, 1, *[2] * line.is3D(), *[3] * line.isMeasure()]
        found.append(np.full((len(values) // len(axes), 4), np.nan))
        found[-1][:, axes] = values.reshape(-1, len(axes))
    return np.concatenate(found)


def _is_zoned(value: QDateTime) -> bool:
    return value.timeSpec() != Qt.TimeSpec.LocalTime


def _size(value: Any, dtype: Any) -> Any:
    try:
        return dtype(value)
    except (TypeError, ValueError, OverflowError):
        return None
