"""Numbers that are stored as text."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import InputError

_PLACEHOLDERS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "nat", "-", "\\n"}
_LARGEST = 1e30
"""Rasters and loggers write -3.4e38 for no data."""
_MINUS = {"−": "-"}


class _Notation:
    def __init__(self, point: str, thousands: str) -> None:
        whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{thousands}][0-9]{{3}})+"
        self._pattern = re.compile(
            rf"[-+−]?(({whole})([{point}][0-9]*)?|[{point}][0-9]+)(e[-+]?[0-9]+)?|[-+]?inf", re.I
        )
        self._to_python = str.maketrans({**dict.fromkeys(thousands), point: ".", **_MINUS})

    def read(self, value: Any) -> float | None:
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            return float(value)
        text = str(value).strip()
        if self._pattern.fullmatch(text):
            return float(text.translate(self._to_python))
        return math.nan if is_placeholder(value) else None


_SPACERS = " '\u00a0\u202f’"
_POINT, _COMMA = _Notation(".", "," + _SPACERS), _Notation(",", "." + _SPACERS)


def is_placeholder(value: Any) -> bool:
    """Whether this stands for "no value" among numbers or times: None, a blank, `NA`..."""
    return str(value).strip().lower() in _PLACEHOLDERS


def number(value: Any) -> float | None:
    """What one value spells in either notation: NaN for a placeholder, None for other text."""
    size = _POINT.read(value)
    return _COMMA.read(value) if size is None else size


def numbers(values: Sequence[Any], field: str, decimal_comma: bool = False) -> np.ndarray | None:
    """Floats, NaN where missing; None unless one notation fits all the values."""
    with_point = [_POINT.read(value) for value in values]
    with_commas = [value for value in values if isinstance(value, str) and "," in value]
    with_comma = [_COMMA.read(value) for value in values] if with_commas else [None]
    if None not in with_point and None not in with_comma and not decimal_comma:
        raise InputError(
            'The comma in "{value}" in the field {field} may be a decimal mark or may separate '
            "thousands. Open the file with Add Delimited Text Layer and the right decimal "
            "separator, or remove the commas.",
            value=with_commas[0],
            field=field,
        )
    reading = with_point if None in with_comma else with_comma
    return None if None in reading else floats(np.array(reading, float))


def floats(batch: np.ndarray) -> np.ndarray:
    """A copy of a numeric batch with NaN for all that is masked, or too large to be meant."""
    values = np.array(np.ma.getdata(batch), float)
    values[np.ma.getmaskarray(batch) | (abs(values) > _LARGEST)] = np.nan
    return values


class Numerals:
    """Reads the batches of a column that may be text, but has to spell numbers."""

    def __init__(self, field: str, decimal_comma: bool = False, lenient: bool = False) -> None:
        """If `lenient`, text that is no number is missing, until `refuse_unreadable`."""
        self._field = field
        self._decimal_comma = decimal_comma
        self._lenient = lenient
        self._unreadable: list[Any] = []
        self._unreadable_rows = 0

    def read(self, batch: np.ndarray) -> np.ndarray:
        """As `floats`."""
        with suppress(TypeError, ValueError):
            return floats(batch)
        if batch.dtype.kind == "S":
            with suppress(ValueError):
                return floats(self._for_numpy(np.ma.filled(batch, b"")))
        values = [text_of(value) for value in batch.tolist()]
        distinct = list(dict.fromkeys(values))
        readable = [value for value in distinct if not self._lenient or number(value) is not None]
        parsed = numbers(readable, self._field, self._decimal_comma)
        if parsed is None:
            raise self._no_number(readable)
        self._decimal_comma |= any(_POINT.read(value) is None for value in readable)
        size_of = dict(zip(readable, parsed.tolist()))
        odd = [value for value in values if value not in size_of]
        self._unreadable, self._unreadable_rows = (
            self._unreadable or odd,
            self._unreadable_rows + len(odd),
        )
        return np.array([size_of.get(value, np.nan) for value in values], float)

    def refuse_unreadable(self, good_rows: int) -> None:
        """A row of units or totals is the exception. Degrees and minutes as text are not."""
        if self._unreadable_rows > good_rows:
            raise self._no_number(self._unreadable)

    def _for_numpy(self, texts: np.ndarray) -> np.ndarray:
        if self._decimal_comma and b"." not in texts.tobytes():
            texts = np.frombuffer(texts.tobytes().replace(b",", b"."), texts.dtype)
        return np.where((texts == b"") | (texts == b"NA"), b"nan", texts)

    def _no_number(self, values: Sequence[Any]) -> InputError:
        return InputError(
            'The field {field} must hold numbers with one decimal mark, but has "{value}".',
            field=self._field,
            value=stray(values),
        )


def stray(values: Sequence[Any]) -> str:
    """The start of a value that keeps these from being read as numbers."""
    odd = [value for value in values if number(value) is None]
    return str((odd or [value for value in values if _POINT.read(value) is None])[0])[:60]


def text_of(value: Any) -> Any:
    """Bytes as text; anything else as it is."""
    return value.decode(errors="replace") if isinstance(value, bytes) else value
