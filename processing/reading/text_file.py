"""Reads the whole of a delimited-text layer with Python's own CSV reader."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from qgis.core import QgsField, QgsFields
from qgis.PyQt.QtCore import QUrl, QUrlQuery

from ...core.errors import InputError
from ...core.fixes.columns import objects
from ...core.fixes.numerals import number
from ..field_types import DOUBLE
from .batches import NeedsProvider, RowBatch, batch_of
from .layers import LayerFile

_BATCH_ROWS = 4096
_UNDERSTOOD = {
    *("type", "delimiter", "decimalPoint", "skipLines", "encoding", "xField", "yField", "crs"),
    *("detectTypes", "maxFields", "spatialIndex", "subsetIndex", "watchFile", "quiet", "field"),
}
_DEFAULTS = {"quote": '"', "escape": '"', "useHeader": "yes", "trimFields": "no", "xyDms": "no"}


def text_options(file: LayerFile) -> dict[str, str]:
    query = QUrlQuery(QUrl.fromEncoded(file.uri.encode()))
    return dict(query.queryItems(QUrl.ComponentFormattingOption.FullyDecoded))


def with_options(file: LayerFile, options: dict[str, str]) -> str:
    """The address of the same file with other options."""
    url, query = QUrl.fromLocalFile(str(file.path)), QUrlQuery()
    query.setQueryItems(list(options.items()))
    url.setQuery(query)
    return url.toEncoded().data().decode()


def text_batches(
    file: LayerFile, fields: Sequence[QgsField], all_fields: QgsFields, count: int
) -> Iterator[RowBatch]:
    """Rows that the layer hides for their unreadable coordinates come without a position."""
    options = text_options(file)
    delimiter = options.get("delimiter", ",").replace("\\t", "\t")
    unusual = {key for key, value in options.items() if _DEFAULTS.get(key) != value.lower()}
    if unusual - _UNDERSTOOD or options.get("type", "csv") != "csv" or len(delimiter) != 1:
        raise NeedsProvider
    encoding = options.get("encoding", "UTF-8").upper().replace("UTF-8", "utf-8-sig")
    point = options.get("decimalPoint") or "."
    try:
        with file.path.open(encoding=encoding) as lines:
            rows = csv.reader(
                islice(lines, int(options.get("skipLines", 0)), None),
                delimiter=delimiter,
                strict=True,
            )
            header = [name.strip() for name in next(rows, [])]
            x, y = (_position(header, all_fields, options[axis]) for axis in ("xField", "yField"))
            positions = [_position(header, all_fields, field.name()) for field in fields]
            width = max(x, y, *positions) + 1
            shown = placed = 0
            while batch := list(islice(rows, _BATCH_ROWS)):
                batch = [
                    row + [""] * width if len(row) < width else row for row in batch if any(row)
                ]
                xyz, hidden = _coordinates(
                    [row[x] for row in batch], [row[y] for row in batch], point
                )
                shown += len(batch) - hidden
                placed += int(np.count_nonzero(np.isfinite(xyz[:, :2]).all(axis=1)))
                columns = {
                    field.name(): _column([row[position] for row in batch], field, point)
                    for field, position in zip(fields, positions)
                }
                yield RowBatch(xyz, columns)
    except (OSError, csv.Error, LookupError, ValueError):
        raise NeedsProvider from None
    if placed > count:
        raise InputError(
            "The file has {placed:,} points, but QGIS shows only {count:,}. If it has changed, "
            "open it again. Otherwise it may mix two kinds of line end: save it anew as CSV.",
            placed=placed,
            count=count,
        )
    if shown != count:
        raise NeedsProvider


def _position(header: list[str], fields: QgsFields, name: str) -> int:
    if header.count(name) != 1 or header.index(name) != fields.indexOf(name):
        raise NeedsProvider
    return header.index(name)


def _column(texts: list[str], field: QgsField, point: str) -> np.ndarray:
    if not field.isNumeric():
        return objects([text or None for text in texts])
    if point != "." and field.type() == DOUBLE:
        texts = [text.replace(point, ".") for text in texts]
    return batch_of(texts, field)


def _coordinates(xs: list[str], ys: list[str], point: str) -> tuple[np.ndarray, int]:
    """`RowBatch.xyz`, and how many of the rows QGIS leaves out of the layer."""
    xyz = np.full((len(xs), 3), np.nan)
    unreadable = np.zeros(len(xs), bool)
    for axis, texts in enumerate((xs, ys)):
        column = _column(texts, QgsField("", DOUBLE), point)
        xyz[:, axis] = np.ma.filled(column, np.nan)
        for row in np.flatnonzero(np.ma.getmaskarray(column)).tolist():
            _refuse_misread_number(texts[row])
            unreadable[row] = bool(xs[row] or ys[row])
    return xyz, int(np.count_nonzero(unreadable))


def _refuse_misread_number(text: str) -> None:
    """QGIS would silently drop a row with decimal commas, and keep those with whole numbers."""
    if not np.isfinite(number(text) or np.nan):
        return
    if "," not in text:
        raise NeedsProvider
    raise InputError(
        'QGIS cannot read the coordinate "{text}" in INPUT. If the file has decimal commas, open '
        'it with "Decimal separator is comma", or add &decimalPoint=, to its address.',
        text=text,
    )
