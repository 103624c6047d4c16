"""Reads digits from many texts at once.

A column of times has few layouts, such as `0000-00-00T00:00:00Z`. So a pattern is matched once for
each layout, and only the digits are read for each row.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np

from .columns import distinct
from .numerals import is_placeholder, text_of

_LONGEST_TEXT = 64
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")


def layouts(texts: np.ndarray) -> Iterator[tuple[bytes, np.ndarray | slice]]:
    """Each layout, with its rows. Blanks and placeholders have none."""
    shapes = np.frombuffer(texts.tobytes().translate(_DIGITS_AS_ZERO), texts.dtype)
    found, layout_of = distinct(shapes)
    for index, layout in enumerate(found):
        if not is_placeholder(layout.decode(errors="replace")):
            yield layout, layout_of == index if len(found) > 1 else slice(None)


def digits(texts: np.ndarray, parts: re.Match[bytes], name: str) -> np.ndarray:
    """The number in a group of the layout's match, to at most nine digits; 0 if it is absent."""
    start, stop = parts.span(name)
    value, columns = np.zeros(len(texts), np.int64), characters(texts)
    for column in range(start, min(stop, start + 9)):
        value *= 10
        value += columns[:, column] - ord("0")
    return value


def fraction_us(texts: np.ndarray, parts: re.Match[bytes]) -> np.ndarray | int:
    if not parts["fraction"]:
        return 0
    return (
        digits(texts, parts, "fraction") * 10 ** max(9 - len(parts["fraction"]), 0) + 500
    ) // 1000


def characters(texts: np.ndarray) -> np.ndarray:
    return texts.view(np.uint8).reshape(len(texts), -1)


def as_bytes(batch: np.ndarray) -> np.ndarray:
    """Fixed-width bytes, empty where missing."""
    if batch.dtype.kind != "S":
        values = batch.tolist()
        try:
            widest = min(max(map(len, values), default=1), _LONGEST_TEXT)
            return np.array(values, f"S{widest or 1}")
        except (TypeError, UnicodeEncodeError):
            batch = np.array([_encoded(value) for value in values], "S")
    texts = np.ascontiguousarray(np.ma.filled(batch, b""))
    if characters(texts).max(initial=0) > 127:
        return np.array([_encoded(text) for text in texts.tolist()], "S")
    return texts


def _encoded(value: Any) -> bytes:
    """Newer software puts a narrow space before AM and PM."""
    text = "" if value is None else str(text_of(value))[:_LONGEST_TEXT]
    return unicodedata.normalize("NFKC", text).encode()
