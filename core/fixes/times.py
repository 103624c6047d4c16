"""Columns of times, as whole microseconds."""

from __future__ import annotations

import re
from itertools import islice

import numpy as np

from ..clock import SECOND_US, Clock
from ..errors import InputError
from .columns import Numbers, objects
from .durations import Durations, is_duration
from .numerals import is_placeholder, number, text_of
from .time_checks import forget_unset_clocks, refuse_other_than_seconds
from .time_formats import digit_count, split_format, strptime_format
from .timestamps import NO_TIME, Part, Timestamps

LARGEST_TIME_S = 1e11
"""About the year 5000. Larger numbers are in a finer unit, or are dates written as digits."""


class Times:
    """Parses batches into microseconds, `NO_TIME` where missing.

    The first values decide whether the column holds numbers or dates. With a `text_format` it
    holds dates, even if they are stored as numbers such as 20240601.
    """

    def __init__(
        self,
        field: str,
        unit_s: float = 1,
        text_format: str = "",
        part: Part = Part.ALL,
        checked: bool = True,
    ) -> None:
        """Unless `checked`, every time is taken at its word."""
        self._checked = checked
        self.typed = False
        """Whether the source has read its text as date-times already."""
        self._field = field
        self._unit_s = unit_s
        self._format = strptime_format(text_format)
        self._part = part
        self._parser: Numbers | Durations | Timestamps | None = None
        self._leading_blanks = 0

    @property
    def clock(self) -> Clock:
        if isinstance(self._parser, Timestamps):
            return Clock(False, self._unit_s, self._parser.zoned)
        return Clock(self._parser is not None, self._unit_s)

    @property
    def dateless(self) -> bool:
        return isinstance(self._parser, Timestamps) and self._parser.dateless

    @property
    def without_offset(self) -> int:
        """How many times lack the offset that others have."""
        return (
            self._parser.unzoned if isinstance(self._parser, Timestamps) and self.clock.zoned else 0
        )

    def add(self, batch: np.ndarray) -> None:
        if batch.dtype.kind == "M":
            texts = np.datetime_as_string(np.ma.getdata(batch).astype("datetime64[us]"))
            batch, self.typed = np.where(np.ma.getmaskarray(batch), b"", texts.astype("S")), True
        elif batch.dtype.kind == "m":
            batch = batch / np.timedelta64(1, "s") / self._unit_s
        elif self._format and (batch.dtype.kind in "iuf" or digit_count(self._format)):
            batch = objects([self._with_zeros(text_of(value)) for value in batch.tolist()])
        self._parser = self._parser or self._parser_for(batch)
        if self._parser is None:
            self._leading_blanks += len(batch)
        else:
            self._parser.add(batch)

    def finish(self) -> np.ndarray:
        time_us = np.empty(0, np.int64) if self._parser is None else self._parser.finish()
        if isinstance(self._parser, Numbers):
            time_us = self._microseconds(time_us)
        if self._checked and len(time_us):
            forget_unset_clocks(time_us)
        if self._leading_blanks:
            time_us = np.concatenate([np.full(self._leading_blanks, NO_TIME, np.int64), time_us])
        return time_us

    def _with_zeros(self, value: object) -> str:
        """As a number, the time 00:05:00 is 500."""
        text = re.sub(r"\.0$", "", str(value).strip())
        return text.zfill(digit_count(self._format)) if text.isdigit() else text

    def _parser_for(self, batch: np.ndarray) -> Numbers | Durations | Timestamps | None:
        given = (value for value in map(text_of, batch.tolist()) if not is_placeholder(value))
        first = list(islice(given, 9))
        if not first:
            return None
        if is_duration(first[-1], self._format):
            return Durations(self._field)
        if self._format or 2 * sum(number(value) is None for value in first) > len(first):
            return Timestamps(self._field, self._format, self._part, self.typed)
        if self._part is Part.DATE:
            raise InputError(
                "The field {field} has numbers such as {value} for dates. Set `time_format`, "
                "such as to %Y%m%d for 20240601, or choose another `dates`.",
                field=self._field,
                value=first[0],
            )
        return Numbers(self._field)

    def _microseconds(self, values: np.ndarray) -> np.ndarray:
        missing = np.isnan(values)
        farthest = float(max(np.fmin.reduce(values), np.fmax.reduce(values), key=abs))
        if abs(farthest) * self._unit_s > LARGEST_TIME_S:
            raise InputError(
                "The time {value:.15g} in the field {field} is too large for a `time_unit_s` of "
                "{unit:g} s. Set `time_unit_s` to 0.001 for milliseconds, 0.000001 for "
                "microseconds or 0.000000001 for nanoseconds or, for a date in digits, "
                "`time_format` to %Y%m%d%H%M%S or similar.",
                value=farthest,
                field=self._field,
                unit=self._unit_s,
            )
        if self._checked and self._unit_s == 1 and not missing.all():
            refuse_other_than_seconds(values[~missing] if missing.any() else values, self._field)
        values[missing] = 0
        if self._unit_s == 1e-9:
            values /= 1000  # 0.001 is no exact float, which shows in numbers so large
        else:
            values *= self._unit_s * SECOND_US
        time_us = np.round(values, out=values).astype(np.int64)
        time_us[missing] = NO_TIME
        return time_us


class DatesAndTimes:
    """As `Times`, for a date in one column and the time of day in another."""

    dateless = False

    def __init__(self, date_field: str, time_field: str, unit_s: float, text_format: str) -> None:
        date_format, clock_format = split_format(strptime_format(text_format))
        self.dates = Times(date_field, 1, date_format, Part.DATE)
        self.times = Times(time_field, unit_s, clock_format, Part.CLOCK)

    @property
    def clock(self) -> Clock:
        return Clock(False, 1, self.times.clock.zoned)

    @property
    def without_offset(self) -> int:
        return self.times.without_offset

    def finish(self) -> np.ndarray:
        date_us, clock_us = self.dates.finish(), self.times.finish()
        return np.where((date_us == NO_TIME) | (clock_us == NO_TIME), NO_TIME, date_us + clock_us)
