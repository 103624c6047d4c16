"""Numbers that are stored as text."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError

_PLACEHOLDERS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "nat", "-", "\\n"}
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


def numbers(values: Sequence[Any], field: str) -> np.ndarray | None:
    """Floats, NaN where missing; None unless one notation fits all the values."""
    with_point = [_POINT.read(value) for value in values]
    with_commas = [value for value in values if isinstance(value, str) and "," in value]
    with_comma = [_COMMA.read(value) for value in values] if with_commas else [None]
    if None not in with_point and None not in with_comma:
        raise InputError(
            'The comma in "{value}" in the field {field} may be a decimal mark or may separate '
            "thousands. Open the file with the right decimal separator, or remove the commas.",
            value=with_commas[0],
            field=field,
        )
    reading = with_comma if None in with_point else with_point
    return None if None in reading else floats(np.array(reading, float))


def floats(batch: np.ndarray) -> np.ndarray:
    """A copy of a numeric batch with NaN for all that is masked or not finite."""
    values = np.array(np.ma.getdata(batch), float)
    values[np.ma.getmaskarray(batch) | np.isinf(values)] = np.nan
    return values


def required_numbers(batch: np.ndarray, field: str) -> np.ndarray:
    """As `floats`, for a batch that may be text but has to spell numbers."""
    try:
        return floats(batch)
    except (TypeError, ValueError):
        values = [text_of(value) for value in batch.tolist()]
    distinct = list(dict.fromkeys(values))
    parsed = numbers(distinct, field)
    if parsed is None:
        raise InputError(
            'The field {field} must hold numbers with one decimal mark, but has "{value}".',
            field=field,
            value=stray(distinct),
        )
    size_of = dict(zip(distinct, parsed.tolist()))
    return np.array([size_of[value] for value in values])


def stray(values: Sequence[Any]) -> str:
    """The start of a value that keeps these from being read as numbers."""
    odd = [value for value in values if number(value) is None]
    return str((odd or [value for value in values if _POINT.read(value) is None])[0])[:60]


def text_of(value: Any) -> Any:
    """Bytes as text; anything else as it is."""
    return value.decode() if isinstance(value, bytes) else value
