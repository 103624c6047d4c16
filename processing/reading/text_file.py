"""Reads a delimited-text layer with Python's own CSV reader."""

from __future__ import annotations

import csv
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from qgis.core import QgsField, QgsFields
from qgis.PyQt.QtCore import QUrl, QUrlQuery

from ...core.errors import InputError
from ...core.fixes.columns import objects
from ...core.fixes.numerals import number
from ..field_types import DOUBLE
from .batches import NeedsProvider, RowBatch, batch_of, no_geometry
from .layers import LayerFile
from .points import Points
from .quotes import refuse_hidden_rows

_BATCH_ROWS = 4096
_UNDERSTOOD = {
    *("type", "delimiter", "decimalPoint", "skipLines", "encoding", "xField", "yField", "crs"),
    *("detectTypes", "maxFields", "spatialIndex", "subsetIndex", "watchFile", "quiet", "field"),
    *("subset", "geomType"),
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
    points: Points, file: LayerFile, fields: Sequence[QgsField], with_geometry: bool
) -> Generator[RowBatch, None, None]:
    """Rows that the layer hides for their unreadable coordinates come without a position."""
    options = text_options(file)
    delimiter = options.get("delimiter", ",").replace("\\t", "\t")
    unusual = {key for key, value in options.items() if _DEFAULTS.get(key) != value.lower()}
    if unusual - _UNDERSTOOD or options.get("type", "csv") != "csv" or len(delimiter) != 1:
        raise NeedsProvider
    if with_geometry != points.is_spatial:
        raise NeedsProvider
    encoding = options.get("encoding", "UTF-8").upper().replace("UTF-8", "utf-8-sig")
    point = options.get("decimalPoint") or "."
    try:
        with file.path.open(encoding=encoding) as lines:
            skipped = int(options.get("skipLines", 0))
            rows = csv.reader(islice(lines, skipped, None), delimiter=delimiter, strict=True)
            header = [name.strip() for name in next(rows, [])]
            axes = [options[axis] for axis in ("xField", "yField") if with_geometry]
            xy = [_position(header, points.fields, name) for name in axes]
            positions = [_position(header, points.fields, field.name()) for field in fields]
            width = max([*xy, *positions]) + 1
            shown = placed = 0
            filled: Iterator[list[Any]] = filter(any, rows)
            if points.selection is not None:
                # A feature's id is the number of its line.
                filled = ([*row, *[""] * (width - len(row)), rows.line_num] for row in filled)
            while batch := list(islice(filled, _BATCH_ROWS)):
                batch = [row + [""] * width if len(row) < width else row for row in batch]
                xyzm, hidden = no_geometry(len(batch)), 0
                if xy:
                    xyzm, hidden = _coordinates([[row[at] for row in batch] for at in xy], point)
                shown += len(batch) - hidden
                placed += int(np.count_nonzero(np.isfinite(xyzm[:, :2]).all(axis=1)))
                columns = {
                    field.name(): _column([row[position] for row in batch], field, point)
                    for field, position in zip(fields, positions)
                }
                fids = None
                if points.selection is not None:
                    fids = np.array([row[-1] for row in batch], np.int64) + skipped
                yield RowBatch(xyzm, columns, fids=fids)
    except csv.Error:
        if not points.subset:
            refuse_hidden_rows(file, points.total)
        raise NeedsProvider from None
    except (OSError, LookupError, ValueError):
        raise NeedsProvider from None
    if points.subset:
        return
    if placed > points.total:
        raise InputError(
            "The file has {placed:,} points, but QGIS shows only {count:,}. If it has changed, "
            "open it again. Otherwise it may mix two kinds of line end: save it anew as CSV.",
            placed=placed,
            count=points.total,
        )
    if shown != points.total:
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


def _coordinates(xy: list[list[str]], point: str) -> tuple[np.ndarray, int]:
    """`RowBatch.xyzm`, and how many of the rows QGIS leaves out of the layer."""
    xs, ys = xy
    xyzm = np.full((len(xs), 4), np.nan)
    unreadable = np.zeros(len(xs), bool)
    for axis, texts in enumerate(xy):
        column = _column(texts, QgsField("", DOUBLE), point)
        xyzm[:, axis] = np.ma.filled(column, np.nan)
        for row in np.flatnonzero(np.ma.getmaskarray(column)).tolist():
            _refuse_misread_number(texts[row])
            unreadable[row] = bool(xs[row] or ys[row])
    return xyzm, int(np.count_nonzero(unreadable))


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
