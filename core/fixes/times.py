"""Columns of times, as whole microseconds."""

from __future__ import annotations

import numpy as np

from ..clock import SECOND_US, Clock
from ..errors import InputError
from .columns import Numbers, objects
from .numerals import is_placeholder, number, text_of
from .time_formats import Dates, strptime_format
from .timestamps import NO_TIME, Timestamps

LARGEST_TIME_S = 1e11
"""About the year 5000. Larger numbers are in a finer unit, or are dates written as digits."""


class Times:
    """Parses batches into microseconds, `NO_TIME` where missing.

    The first value decides whether the column holds numbers or dates. With a `text_format` it
    holds dates, even if they are stored as numbers such as 20240601.
    """

    def __init__(self, field: str, unit_s: float = 1, text_format: str = "") -> None:
        self._field = field
        self._unit_s = unit_s
        self._format = strptime_format(text_format)
        self._parser: Numbers | Timestamps | None = None
        self._leading_blanks = 0

    @property
    def numeric(self) -> bool:
        return isinstance(self._parser, Numbers)

    @property
    def clock(self) -> Clock:
        zoned = isinstance(self._parser, Timestamps) and self._parser.zoned
        return Clock(self.numeric, self._unit_s, zoned)

    def add(self, batch: np.ndarray) -> None:
        if batch.dtype.kind == "M":
            batch = np.datetime_as_string(batch.astype("datetime64[us]")).astype("S")
        elif batch.dtype.kind == "m":
            batch = batch / np.timedelta64(1, "s") / self._unit_s
        elif batch.dtype.kind in "iuf" and self._format:
            batch = objects([str(value).removesuffix(".0") for value in batch.tolist()])
        self._parser = self._parser or self._parser_for(batch)
        if self._parser is None:
            self._leading_blanks += len(batch)
        else:
            self._parser.add(batch)

    def finish(self) -> np.ndarray:
        time_us = np.empty(0, np.int64) if self._parser is None else self._parser.finish()
        if self.numeric:
            time_us = self._microseconds(time_us)
        if self._leading_blanks:
            time_us = np.pad(time_us, (self._leading_blanks, 0), constant_values=NO_TIME)
        return time_us

    def _parser_for(self, batch: np.ndarray) -> Numbers | Timestamps | None:
        for value in map(text_of, batch.tolist()):
            if not is_placeholder(value):
                if self._format or number(value) is None:
                    return Timestamps(self._field, self._format)
                return Numbers(self._field)
        return None

    def _microseconds(self, values: np.ndarray) -> np.ndarray:
        missing = np.isnan(values)
        lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
        farthest = float(max(lowest, highest, key=abs))
        if abs(farthest) * self._unit_s > LARGEST_TIME_S:
            raise InputError(
                "The time {value:.15g} in the field {field} is too large for a `time_unit_s` of "
                "{unit:g} s. Set `time_unit_s` to 0.001 for milliseconds or 0.000001 for "
                "microseconds or, for a date in digits, `time_format` to %Y%m%d%H%M%S or similar.",
                value=farthest,
                field=self._field,
                unit=self._unit_s,
            )
        if self._unit_s == 1 and 19000101 <= lowest <= highest <= 20991231:
            self._refuse_dates_in_digits(values[~missing])
        if self._unit_s == 1 and 20_000 <= lowest <= highest <= 60_000:
            self._refuse_spreadsheet_days(values[~missing])
        values[missing] = 0
        values *= self._unit_s * SECOND_US
        time_us = np.round(values, out=values).astype(np.int64)
        time_us[missing] = NO_TIME
        return time_us

    def _refuse_dates_in_digits(self, values: np.ndarray) -> None:
        dates = Dates(("%Y%m%d",))
        if all(dates.code(f"{value:.15g}") is not None for value in np.unique(values)):
            raise InputError(
                "The numbers in the field {field}, such as {value:.0f}, look like dates rather "
                "than seconds. Set `time_format` to %Y%m%d.",
                field=self._field,
                value=values[0],
            )

    def _refuse_spreadsheet_days(self, values: np.ndarray) -> None:
        """Such days are whole 86,400ths. Seconds at any usual frame rate are whole 600ths."""
        off_second, off_frame = (abs(values * n - np.round(values * n)) for n in (86_400, 600))
        if off_second.max() < 0.05 < off_frame.max():
            raise InputError(
                "The numbers in the field {field}, such as {value:.15g}, look like a "
                "spreadsheet's days rather than seconds. Set `time_unit_s` to 86400.",
                field=self._field,
                value=values[off_frame.argmax()],
            )
