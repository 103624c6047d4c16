"""A quotation mark that never closes makes a reader take the rows after it for one value."""

from __future__ import annotations

import re

import numpy as np

from ...core.errors import InputError
from ...core.progress import Progress
from .gdal_errors import gdal_failures
from .layers import LayerFile
from .ogr_file import opened

_BLOCK_BYTES = 1 << 22
_NUMBERS = re.compile(rb"([0-9]+[^0-9]+){3}")


def refuse_open_quotes(file: LayerFile, progress: Progress) -> None:
    """For a file that GDAL reads."""
    if _has_open_line(file, progress):
        with gdal_failures() as failures:
            _dataset, layer = opened(file)
            shown = layer.GetFeatureCount()
            failures.clear()  # newer versions stop at the open mark
        refuse_hidden_rows(file, shown)


def refuse_hidden_rows(file: LayerFile, shown: int) -> None:
    """A value may span lines, as long as those do not look like rows."""
    with file.path.open("rb") as lines:
        header = lines.readline()
        separator = max(b",;\t|", key=header.count)
        separators, rows, first_open = header.count(separator), 0, 0
        for number, line in enumerate(lines, 2):
            rows += line.count(separator) >= separators and bool(_NUMBERS.search(line))
            first_open = first_open or number * (line.count(b'"') % 2)
    if first_open and shown < rows:
        raise InputError(
            'A stray quotation mark (") in {name}, first in line {line}, hides {count:,} rows. '
            "Delete such marks, or open the file with Add Delimited Text Layer and no quote "
            "character.",
            name=file.path.name,
            line=first_open,
            count=rows - shown,
        )


def _has_open_line(file: LayerFile, progress: Progress) -> bool:
    with file.path.open("rb") as lines:
        while block := lines.read(_BLOCK_BYTES) + lines.readline():
            progress(0)
            if b'"' in block:
                text = np.frombuffer(block + b"\n", np.uint8)
                quotes, ends = (np.flatnonzero(text == ord(mark)) for mark in '"\n')
                if np.any(np.searchsorted(quotes, ends) % 2):
                    return True
    return False
