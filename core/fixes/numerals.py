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
_SAMPLE = 100
_LARGEST = 1e30
"""Rasters and loggers write -3.4e38 for no data."""
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MINUS = {"−": "-"}
_QUANTITY = re.compile(r"[-+]?(0|[1-9][0-9]{0,14}|(?=[.,][0-9]))([.,][0-9]+)?(e[-+][0-9]+)?", re.I)
"""Not the codes 007 and 400e12, nor more digits than a float holds."""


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
        text = str(value).strip().translate(_FULL_WIDTH)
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
        raise _ambiguous(with_commas[0], field)
    reading = with_point if None in with_comma else with_comma
    return None if None in reading else floats(np.array(reading, float))


def quantities(texts: Sequence[Any]) -> list[float | None] | None:
    """The numbers of a file without types, whole ones as `int`; None if these may be codes."""
    given = {text: str(text).strip() for text in texts if not is_placeholder(text)}
    if not all(map(_QUANTITY.fullmatch, given.values())):
        return None
    with_commas = [text for text in given.values() if "," in text]
    if with_commas and None not in map(_POINT.read, with_commas):  # as 1,234 is
        return None
    size_of = {
        text: int(digits) if digits.lstrip("-+").isdigit() else float(digits.replace(",", "."))
        for text, digits in given.items()
    }
    return [*map(size_of.get, texts)]


def floats(batch: np.ndarray) -> np.ndarray:
    """A copy of a numeric batch with NaN for all that is masked, or too large to be meant."""
    values = np.array(np.ma.getdata(batch), float)
    values[np.ma.getmaskarray(batch) | (abs(values) > _LARGEST)] = np.nan
    return values


def plain_floats(batch: np.ndarray, decimal_comma: bool = False) -> np.ndarray:
    """As `floats`, for bytes with blanks and `NA`. Any other text is a ValueError."""
    texts = np.ma.filled(batch, b"")
    if decimal_comma and b"." not in texts.tobytes():
        texts = np.frombuffer(texts.tobytes().replace(b",", b"."), texts.dtype)
    return floats(np.where((texts == b"") | (texts == b"NA"), b"nan", texts))


class Numerals:
    """Reads the batches of a column that may be text, but has to spell numbers."""

    def __init__(self, field: str, decimal_comma: bool = False, lenient: bool = False) -> None:
        """If `lenient`, text without digits is missing, until `refuse_unreadable`."""
        self._field = field
        self._decimal_comma = decimal_comma
        self._lenient = lenient
        self._unreadable: list[Any] = []
        self._unreadable_rows = 0

    def read(self, batch: np.ndarray) -> np.ndarray:
        """As `floats`."""
        if batch.dtype.kind in "SO" and not self._decimal_comma:
            self._refuse_thousands_points(
                batch[:_SAMPLE].tolist() + batch[:: len(batch) // _SAMPLE + 1].tolist()
            )
        with suppress(TypeError, ValueError):
            return floats(batch)
        if batch.dtype.kind == "S":
            with suppress(ValueError):
                return plain_floats(batch, self._decimal_comma)
        values = [text_of(value) for value in batch.tolist()]
        distinct = list(dict.fromkeys(values))
        readable = [value for value in distinct if not (self._lenient and _is_word(value))]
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
        """A row of units or totals is the exception. Words throughout are not."""
        if self._unreadable_rows > good_rows:
            raise self._no_number(self._unreadable)

    def _refuse_thousands_points(self, values: list[Any]) -> None:
        """Who writes 990 would write 1.1 rather than 1.100, if that were a fraction."""
        texts = [text for text in map(text_of, values) if isinstance(text, str)]
        if any(re.fullmatch("-?[1-9][0-9]{2}", text) for text in texts):
            pointed = [text for text in texts if "." in text]
            if all(re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", text) for text in pointed):
                padded = [text for text in pointed if text.endswith("0")]
                if padded:
                    raise _ambiguous(padded[0], self._field)

    def _no_number(self, values: Sequence[Any]) -> InputError:
        return InputError(
            'The field {field} must hold numbers with one decimal mark, but has "{value}".',
            field=self._field,
            value=stray(values),
        )


def _is_word(value: Any) -> bool:
    return number(value) is None and not re.search(r"\d[^!]|\d$", str(value))  # as #DIV/0! is


def _ambiguous(value: str, field: str) -> InputError:
    return InputError(
        'The mark in "{value}" in the field {field} may be a decimal mark or may separate '
        "thousands. Open the file with Add Delimited Text Layer and the right decimal separator, "
        "or save it without thousands separators.",
        value=value,
        field=field,
    )


def stray(values: Sequence[Any]) -> str:
    """The start of a value that keeps these from being read as numbers."""
    odd = [value for value in values if number(value) is None]
    return str((odd or [value for value in values if _POINT.read(value) is None])[0])[:60]


def text_of(value: Any) -> Any:
    """Bytes as text; anything else as it is."""
    return value.decode(errors="replace") if isinstance(value, bytes) else value
