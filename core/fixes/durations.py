"""Times that are stored as text and count from a start: `93:20`, `0 days 00:01:30`."""

from __future__ import annotations

import re

import numpy as np

from ..clock import SECOND_US
from ..errors import InputError
from .growing_array import GrowingArray
from .layouts import as_bytes, digits, fraction_us, layouts
from .timestamps import NO_TIME

_LAYOUT = re.compile(
    rb"""\s* ((?P<minus>-)? (?P<days>0{1,6}) \s* days? ,? \s* \+?)?
    ( ((?P<hours>0{1,6}) :)? (?P<minutes>0{1,6}) : (?P<seconds>00)
      ([.,] (?P<fraction>0+))? )? \s*""",
    re.VERBOSE,
)


def is_duration(value: object, strptime_format: str) -> bool:
    if strptime_format:
        return bool(re.fullmatch("%M:%S([.,]%f)?", strptime_format))
    return bool(re.match(r"\s*-?[0-9]+\s*day", str(value)))


class Durations:
    """Parses batches of text into microseconds, `NO_TIME` where missing."""

    def __init__(self, field: str) -> None:
        self._field = field
        self._times_us = GrowingArray(np.int64)

    def add(self, batch: np.ndarray) -> None:
        texts = as_bytes(batch)
        time_us = np.full(len(texts), NO_TIME, np.int64)
        for layout, rows in layouts(texts):
            parts, alike = _LAYOUT.fullmatch(layout), texts[rows]
            if not parts:
                raise InputError(
                    'The time "{text}" in the field {field} is not spelled like the others. '
                    "Correct it, or choose another `time`.",
                    text=alike[0].decode(errors="replace"),
                    field=self._field,
                )
            value = digits(alike, parts, "days") * (-1 if parts["minus"] else 1)
            for name, per_larger in (("hours", 24), ("minutes", 60), ("seconds", 60)):
                value = value * per_larger + digits(alike, parts, name)
            time_us[rows] = value * SECOND_US + fraction_us(alike, parts)
        self._times_us.add(time_us)

    def finish(self) -> np.ndarray:
        return self._times_us.take()
