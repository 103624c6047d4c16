"""Dates and times of day that are stored as text. Each date goes through strptime only once."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from enum import Enum

import numpy as np

from ..clock import DAY_US, SECOND_US
from ..errors import InputError
from .columns import MISSING, distinct
from .growing_array import GrowingArray
from .layouts import as_bytes, characters, digits, fraction_us, layouts
from .numerals import is_placeholder
from .time_formats import NO_DATE, Dates, english_strptime, has_date

NO_TIME = np.iinfo(np.int64).min
"""The bits of NumPy's NaT."""

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_LAYOUT = re.compile(
    rb"""\s* (?P<date>.*?)
    ( (^|[\sT,_]+) (?P<hour>00?) (:|(?<=0{8}T00))  # 20240601T120000 has no colons
      (?P<minute>00) ((:|(?<=T0000)) (?P<second>00) ([.,] (?P<fraction>0+))? )?
      \s* ((?P<half>[AP]) \.?M\.?)?
      \s* (?P<utc>Z|UTC|GMT)? (\[UTC\])?
      \s* ((?P<sign>[-+]) (?P<zone_hour>00?) (:? (?P<zone_minute>00))?
           (\s* ([\[(].* | (?![AP]M)[A-Z][A-Z/_]+ | \s[-+]0+))?  # the zone's name
      )?
    )? \s*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_BARE_CLOCK = rb"\s*[0-9]{1,3}:[0-9:.,]+\s*[A-Za-z.]*([-+][0-9:]+)?\s*"
_NEVER_SET = re.compile(r"(^|\D)0000(\D|$)|(^|\D)00?\D00?(\D|$)|^0{6}")
"""The year 0, or the day 0 of the month 0."""


class Part(Enum):
    """What to take from each text."""

    ALL = "all"
    DATE = "date"
    CLOCK = "clock"


class Timestamps:
    """Parses batches of text into microseconds since 1970, `NO_TIME` where missing.

    Offsets are subtracted; a time without one is taken as written.
    """

    def __init__(self, field: str, strptime_format: str, part: Part, typed: bool) -> None:
        self.zoned = False
        """Whether any time states its offset."""
        self.unzoned = 0
        self.dateless = bool(strptime_format) and not has_date(strptime_format)
        self._field = field
        self._format = strptime_format
        self._part = part
        self._typed = typed
        self._dates = Dates.for_format(strptime_format)
        self._date_codes = GrowingArray(np.int32)
        self._times_us = GrowingArray(np.int64)

    def add(self, batch: np.ndarray) -> None:
        texts = as_bytes(batch)
        if self._dates is None:
            values, inverse = distinct(texts)
            self._times_us.add(np.array([*map(self._parse, values)], np.int64)[inverse])
            return
        date_codes = np.full(len(texts), MISSING, np.int32)
        clock_us = np.full(len(texts), NO_TIME, np.int64)
        for layout, rows in layouts(texts):
            parts, alike = _LAYOUT.fullmatch(layout), texts[rows]
            if not parts or (self._part is Part.CLOCK and not parts["hour"]):
                raise self._unreadable(alike[0])
            if self._part is not Part.CLOCK:
                date_codes[rows] = self._read_dates(alike, parts, self._dates)
            clock_us[rows] = 0 if self._part is Part.DATE else self._read_clocks(alike, parts)
        if self._part is not Part.CLOCK:
            clock_us[date_codes == MISSING] = NO_TIME
        self._date_codes.add(date_codes)
        self._times_us.add(clock_us)

    def finish(self) -> np.ndarray:
        time_us = self._times_us.take()
        if self._dates is not None:
            midnights_us = np.array([*self._dates.days(self._field), 0], np.int64) * DAY_US
            time_us += midnights_us[self._date_codes.take()]
        return time_us

    def _read_dates(self, texts: np.ndarray, parts: re.Match[bytes], dates: Dates) -> np.ndarray:
        start, stop = parts.span("date")
        values, inverse = [NO_DATE.encode()], np.zeros(len(texts), np.intp)
        if stop > start:
            columns = np.ascontiguousarray(characters(texts)[:, start:stop])
            values, inverse = distinct(columns.view(f"S{stop - start}")[:, 0])
        codes = []
        for index, value in enumerate(values):
            text = value.decode(errors="replace")
            code = dates.code(text)
            if code is None and (":" in text or not _NEVER_SET.search(text)):
                raise self._unreadable(texts[np.argmax(inverse == index)])
            codes.append(MISSING if code is None else code)
        return np.array(codes, np.int32)[inverse]

    def _read_clocks(self, texts: np.ndarray, parts: re.Match[bytes]) -> np.ndarray:
        def at_most(largest: int, name: str) -> np.ndarray:
            value = digits(texts, parts, name)
            if value.max() > largest:
                raise self._unreadable(texts[value.argmax()])
            return value

        # Timetables and stopwatches count on past 24 hours.
        hours = at_most(12 if parts["half"] else 24 if parts["date"] else 99, "hour")
        if parts["half"]:
            hours = hours % 12 + (12 if parts["half"] in b"Pp" else 0)
        minutes = 60 * hours + at_most(59, "minute")
        if parts["sign"]:
            east = 60 * at_most(23, "zone_hour") + at_most(59, "zone_minute")
            minutes -= east if parts["sign"] == b"+" else -east
        if parts["sign"] or parts["utc"]:
            self.zoned = True
        else:
            self.unzoned += len(texts)
        return (60 * minutes + at_most(60, "second")) * SECOND_US + fraction_us(texts, parts)

    def _parse(self, value: bytes) -> int:
        text = value.decode(errors="replace").strip()
        if is_placeholder(text):
            return NO_TIME
        try:
            when = english_strptime(text, self._format)
        except (ValueError, re.error):
            if text.startswith("0000") and self._format.startswith("%Y"):
                return NO_TIME
            raise self._unreadable(value) from None
        self.zoned |= when.tzinfo is not None
        if self._part is Part.CLOCK:
            when = when.replace(1970, 1, 1)
        since_epoch = when.replace(tzinfo=when.tzinfo or timezone.utc) - _EPOCH
        return since_epoch // timedelta(microseconds=1)

    def _unreadable(self, value: bytes) -> InputError:
        about = {"text": value.decode(errors="replace"), "field": self._field}
        if self._format and self._typed:
            return InputError(
                'The field {field} has been read as dates already, such as "{text}", so '
                "`time_format` cannot apply. Clear it if that date is right. If not, open the "
                "original file with this field as text.",
                **about,
            )
        if self._format:
            return InputError(
                'The time "{text}" in the field {field} does not fit `time_format`, read as '
                "{format}. Correct the one or the other.",
                format=self._format,
                **about,
            )
        if self._part is Part.ALL and re.fullmatch(_BARE_CLOCK, value):
            return InputError(
                'The time "{text}" in the field {field} has no date. Choose the field with the '
                "date as `dates`. Or set `time_format` to %H:%M:%S if all points lie within one "
                "day, or to %M:%S for minutes and seconds.",
                **about,
            )
        return InputError(
            'The time "{text}" in the field {field} cannot be read, or is not spelled like the '
            "others. Correct it, choose another field, or describe it in `time_format`, such "
            "as %d/%m/%Y %H:%M.",
            **about,
        )
