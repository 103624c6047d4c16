"""Gives times back in the form in which they came."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

SECOND_US = 1_000_000
DAY_US = 86_400 * SECOND_US


@dataclass(frozen=True)
class Clock:
    numeric: bool = True
    """Whether the input's times are numbers rather than dates."""
    unit_s: float = 1
    zoned: bool = False
    """Whether the input's times have offsets. They then come back in UTC, else without a zone."""

    def values(self, time_us: np.ndarray) -> np.ndarray:
        """Numbers in the input's unit, or `datetime64`."""
        time_us = np.asarray(time_us, np.int64)
        if not self.numeric:
            return time_us.view("datetime64[us]")
        # Frame 7 at 30 a second comes back as 7, although it is no whole microsecond.
        unit_us = self.unit_s * SECOND_US
        whole = np.round(time_us / unit_us)
        return np.where(np.round(whole * unit_us) == time_us, whole, time_us / unit_us)

    def text(self, time_us: int) -> str:
        if self.numeric:
            return f"{self.values(np.array(time_us)):.15g}"
        text = str(np.datetime64(int(time_us), "us")).replace("T", " ").rstrip("0").rstrip(".")
        return f"{text} UTC" if self.zoned else text
