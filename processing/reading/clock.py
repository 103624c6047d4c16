"""Gives times back in the form in which they came."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsField

from ...core.times import Times
from ...core.tracks import SECOND_US
from ..writing.table import DATE_TIME, Column, reals
from .values import batch_of


@dataclass(frozen=True)
class Clock:
    numeric: bool
    """Whether the input's times are numbers rather than dates."""
    unit_s: float = 1

    @classmethod
    def of(cls, source: dict[str, Any]) -> Clock:
        """The clock of a result, from `Header.source`."""
        return cls(bool(source["numeric_time"]), float(source["time_unit"]))

    def column(self, name: str, time_us: np.ndarray) -> Column:
        """Numbers in the input's unit, or date-times in UTC, which has no gaps."""
        time_us = np.asarray(time_us, np.int64)
        if self.numeric:
            return reals(name, time_us / (self.unit_s * SECOND_US))
        return Column(QgsField(name, DATE_TIME), time_us.view("datetime64[us]"))

    def text(self, time_us: int) -> str:
        if self.numeric:
            return f"{time_us / (self.unit_s * SECOND_US):.15g}"
        text = str(np.datetime64(int(time_us), "us"))
        return text.replace("T", " ").rstrip("0").rstrip(".")

    def time_us(self, stored: Any) -> int:
        """The inverse of `column`, for one attribute value. Date-times keep milliseconds."""
        times = Times(self.unit_s)
        times.add(batch_of([stored]))
        return int(times.finish()[0])
