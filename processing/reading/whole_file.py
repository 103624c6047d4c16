"""Reads straight from a layer's file, which is many times faster than through its features."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np

from .batches import NeedsProvider, RowBatch
from .expressions import Expression
from .layers import OGR
from .ogr_file import ogr_batches
from .points import Points
from .roles import FieldRoles
from .stored_text import as_read
from .text_file import text_batches

_FEW_SELECTED = 0.03
"""Up to this share of a layer, fetching the selected features is the faster way."""


def file_batches(points: Points, roles: FieldRoles) -> Iterator[RowBatch]:
    """Raises `NeedsProvider`, at any point, if the file may not give what the layer shows."""
    file, selection = points.file, points.selection
    if not file or points.is_modified or points.limit >= 0 or points.is_lines:
        raise NeedsProvider
    if selection is not None and len(selection) <= _FEW_SELECTED * points.total:
        raise NeedsProvider
    conditions = [points.filter, "" if file.provider == OGR else points.subset]
    filters = [Expression(points.parameter, text, points, True) for text in conditions if text]
    fields = roles.fields
    for expression in (*filters, *roles.expressions.values()):
        if expression.needs_features or any(as_read(points, f) != f for f in expression.fields):
            raise NeedsProvider
        fields += [field for field in expression.fields if field not in fields]
    if not all(map(points.is_stored, fields)):
        raise NeedsProvider
    if file.provider == OGR:
        batches = _one_ahead(ogr_batches(points, file, fields, roles.needs_geometry))
    else:
        batches = text_batches(points, file, fields, roles.needs_geometry)
    chosen = np.sort(np.fromiter(selection or (), np.int64))
    found = 0
    with closing(batches):
        for batch in batches:
            if selection is not None:
                fids = np.asarray(batch.fids)
                batch = batch[np.append(chosen, -1)[np.searchsorted(chosen, fids)] == fids]
                found += len(batch)
            for condition in filters:
                batch = batch[condition.of_columns(batch.columns, len(batch))]
            answers = {
                key: expression.of_columns(batch.columns, len(batch))
                for key, expression in roles.expressions.items()
            }
            yield replace(batch, answers=answers)
    if found != len(chosen):
        raise NeedsProvider


def _one_ahead(batches: Generator[RowBatch, None, None]) -> Generator[RowBatch, None, None]:
    """GDAL reads the next batch while this one is parsed. It does all its work on one thread."""
    with ThreadPoolExecutor(1) as reader:
        try:
            coming = reader.submit(next, batches, None)
            while (batch := coming.result()) is not None:
                coming = reader.submit(next, batches, None)
                yield batch
        finally:
            reader.submit(batches.close).result()
