"""Times that are stored as text.

A column has few layouts, such as `0000-00-00T00:00:00Z`, and few dates. So each layout is matched
once, each date goes through strptime once, and only the digits of the clock are read per row.
"""

from __future__ import annotations

import re
import unicodedata
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np

from ..clock import SECOND_US
from ..errors import InputError
from .columns import MISSING, distinct
from .growing_array import GrowingArray
from .numerals import is_placeholder, text_of
from .time_formats import NO_DATE, Dates, english_strptime

NO_TIME = np.iinfo(np.int64).min
"""The bits of NumPy's NaT."""

_DAY_US = 86_400 * SECOND_US
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_LONGEST_TEXT = 64
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_LAYOUT = re.compile(
    rb"""\s* (?P<date>.*?)
    ( (^|[\sT,_]+) (?P<hour>00?) : (?P<minute>00) (: (?P<second>00) ([.,] (?P<fraction>0+))? )?
      \s* ((?P<half>[AP]) \.?M\.?)?
      \s* (?P<utc>Z|UTC|GMT)?
      \s* ((?P<sign>[-+]) (?P<zone_hour>00?) (:? (?P<zone_minute>00))? )?
    )? \s*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


class Timestamps:
    """Parses batches of text into microseconds since 1970, `NO_TIME` where missing.

    Offsets are subtracted; a time without one is taken as written.
    """

    def __init__(self, field: str, strptime_format: str) -> None:
        self.zoned = False
        """Whether any time states its offset."""
        self._field = field
        self._format = strptime_format
        self._dates = Dates.for_format(strptime_format)
        self._date_codes = GrowingArray(np.int32)
        self._times_us = GrowingArray(np.int64)

    def add(self, batch: np.ndarray) -> None:
        texts = _as_bytes(batch)
        if self._dates is None:
            values, inverse = distinct(texts)
            self._times_us.add(np.array([*map(self._parse, values)], np.int64)[inverse])
            return
        date_codes = np.full(len(texts), MISSING, np.int32)
        clock_us = np.full(len(texts), NO_TIME, np.int64)
        shapes = np.frombuffer(texts.tobytes().translate(_DIGITS_AS_ZERO), texts.dtype)
        layouts, layout_of = distinct(shapes)
        for index, layout in enumerate(layouts):
            parts = _LAYOUT.fullmatch(layout)
            if parts and not is_placeholder(layout.decode(errors="replace")):
                rows = layout_of == index if len(layouts) > 1 else slice(None)
                alike = texts[rows]
                date_codes[rows] = self._read_dates(alike, parts, self._dates)
                clock_us[rows] = self._read_clocks(alike, parts)
        self._date_codes.add(date_codes)
        self._times_us.add(clock_us)

    def finish(self) -> np.ndarray:
        time_us = self._times_us.take()
        if self._dates is not None:
            midnights_us = np.array([*self._dates.days(self._field), 0], np.int64) * _DAY_US
            time_us += midnights_us[self._date_codes.take()]
        return time_us

    def _read_dates(self, texts: np.ndarray, parts: re.Match[bytes], dates: Dates) -> np.ndarray:
        start, stop = parts.span("date")
        values, inverse = [NO_DATE.encode()], np.zeros(len(texts), np.intp)
        if stop > start:
            characters = np.ascontiguousarray(_characters(texts)[:, start:stop])
            values, inverse = distinct(characters.view(f"S{stop - start}")[:, 0])
        codes = []
        for index, value in enumerate(values):
            codes.append(dates.code(value.decode(errors="replace")))
            if codes[-1] is None:
                raise self._unreadable(texts[np.argmax(inverse == index)], dateless=stop == start)
        return np.array(codes, np.int32)[inverse]

    def _read_clocks(self, texts: np.ndarray, parts: re.Match[bytes]) -> np.ndarray:
        characters = _characters(texts)

        def digits(name: str, largest: int) -> np.ndarray:
            start, stop = parts.span(name)
            value = np.zeros(len(texts), np.int64)
            for column in range(start, min(stop, start + 9)):
                value *= 10
                value += characters[:, column] - ord("0")
            if value.max() > largest:
                raise self._unreadable(texts[value.argmax()])
            return value

        hours = digits("hour", 12 if parts["half"] else 24)
        if parts["half"]:
            hours = hours % 12 + (12 if parts["half"] in b"Pp" else 0)
        minutes = 60 * hours + digits("minute", 59)
        if parts["sign"]:
            east = 60 * digits("zone_hour", 23) + digits("zone_minute", 59)
            minutes -= east if parts["sign"] == b"+" else -east
        self.zoned |= bool(parts["sign"] or parts["utc"])
        clock_us = (60 * minutes + digits("second", 60)) * SECOND_US
        if parts["fraction"]:
            nanoseconds = digits("fraction", 10**9) * 10 ** max(9 - len(parts["fraction"]), 0)
            clock_us += (nanoseconds + 500) // 1000
        return clock_us

    def _parse(self, value: bytes) -> int:
        text = value.decode(errors="replace").strip()
        if is_placeholder(text):
            return NO_TIME
        try:
            when = english_strptime(text, self._format)
        except (ValueError, re.error):
            raise self._unreadable(value) from None
        self.zoned |= when.tzinfo is not None
        since_epoch = when.replace(tzinfo=when.tzinfo or timezone.utc) - _EPOCH
        return since_epoch // timedelta(microseconds=1)

    def _unreadable(self, value: bytes, dateless: bool = False) -> InputError:
        text = value.decode(errors="replace")
        if self._format:
            return InputError(
                'The time "{text}" in the field {field} does not fit `time_format`, read as '
                "{format}. Correct the one or the other.",
                text=text,
                field=self._field,
                format=self._format,
            )
        if dateless:
            return InputError(
                'The time "{text}" in the field {field} has no date. Join date and time in one '
                "field or, if all points lie within one day, set `time_format` to %H:%M:%S.",
                text=text,
                field=self._field,
            )
        return InputError(
            'The time "{text}" in the field {field} cannot be read, or is not spelled like the '
            "others. Correct it, choose another `time`, or describe it in `time_format`, such "
            "as %d/%m/%Y %H:%M.",
            text=text,
            field=self._field,
        )


def _as_bytes(batch: np.ndarray) -> np.ndarray:
    """Fixed-width bytes, empty where missing."""
    if batch.dtype.kind != "S":
        values = batch.tolist()
        try:
            widest = min(max(map(len, values), default=1), _LONGEST_TEXT)
            return np.array(values, f"S{widest or 1}")
        except (TypeError, UnicodeEncodeError):
            batch = np.array([_encoded(value) for value in values], "S")
    return np.ascontiguousarray(np.ma.filled(batch, b""))


def _encoded(value: Any) -> bytes:
    """Newer software puts a narrow space before AM and PM."""
    text = "" if value is None else str(text_of(value))[:_LONGEST_TEXT]
    return unicodedata.normalize("NFKC", text).encode()


def _characters(texts: np.ndarray) -> np.ndarray:
    return texts.view(np.uint8).reshape(len(texts), -1)
