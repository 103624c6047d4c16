"""Gives times back in the form in which they came."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.fixes.columns import objects
from ...core.fixes.times import Times
from ...core.tracks import SECOND_US
from ..writing.table import Column, date_times, reals
from .batches import plain


@dataclass(frozen=True)
class Clock:
    numeric: bool
    """Whether the input's times are numbers rather than dates."""
    unit_s: float = 1
    zoned: bool = False
    """Whether the input's times have offsets. They then come back in UTC, else without a zone."""

    @classmethod
    def of(cls, source: dict[str, Any]) -> Clock:
        """The clock of a result, from `Header.source`."""
        return cls(
            bool(source["numeric_time"]), float(source["time_unit"]), bool(source.get("utc"))
        )

    def column(self, name: str, time_us: np.ndarray) -> Column:
        """Numbers in the input's unit, or date-times to the millisecond."""
        time_us = np.asarray(time_us, np.int64)
        if self.numeric:
            return reals(name, self._numbers(time_us))
        return date_times(name, time_us, self.zoned)

    def text(self, time_us: int) -> str:
        if self.numeric:
            return f"{self._numbers(np.array(time_us)):.15g}"
        text = str(np.datetime64(int(time_us), "us")).replace("T", " ").rstrip("0").rstrip(".")
        return f"{text} UTC" if self.zoned else text

    def time_us(self, stored: Any) -> int:
        """The inverse of `column`, for one attribute value, in whichever format it was saved."""
        times = Times("t_start", self.unit_s)
        times.add(objects([plain(stored)]))
        return int(times.finish()[0])

    def _numbers(self, time_us: np.ndarray) -> np.ndarray:
        """Frame 7 at 30 a second comes back as 7, although it is no whole microsecond."""
        unit_us = self.unit_s * SECOND_US
        whole = np.round(time_us / unit_us)
        return np.where(np.round(whole * unit_us) == time_us, whole, time_us / unit_us)
