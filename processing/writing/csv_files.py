"""Writes a table as comma-separated UTF-8, with one formatting call for each batch of rows."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..field_types import DATE_TIME, DOUBLE, TEXT
from .batches import Batches, row_by_row
from .table import Column

_SPELLINGS = {TEXT: "%s", DATE_TIME: "%s", DOUBLE: "%.15g"}
# As GDAL does, also quote text that looks like a number.
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]|^\s|\s$|^[-+.\d][-+.\deEdD]*$')


def write_csv(path: Path, batches: Batches) -> None:
    quoted = lru_cache(2**14)(_quoted)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(quoted, batches.first.fields().names())) + os.linesep)
        for batch in batches:
            spellings, columns = zip(*(_cells(column, quoted) for column in batch.columns))
            rows = (",".join(spellings) + os.linesep) * len(batch)
            file.write(rows % tuple(row_by_row(columns)))


def _cells(column: Column, quoted: Callable[[Any], str]) -> tuple[str, list[Any]]:
    """A % format, and the values for it."""
    spelling, values = _SPELLINGS.get(column.field.type(), "%d"), column.python_values()
    if column.field.type() == TEXT:
        return spelling, list(map(quoted, values))
    if column.may_have_nulls():
        return "%s", ["" if value is None else spelling % value for value in values]
    return spelling, values


def _quoted(text: str | None) -> str:
    if text and _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text or ""
