"""Why a row makes no fix of its own."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..clock import Clock
from ..tables import Columns, Tabular
from .timestamps import NO_TIME


class Reason(IntEnum):
    """A row counts once, under the first of these that applies. 0 stands for none."""

    NO_POSITION = 1
    NO_ID = 2
    NO_TIME = 3
    NO_SCENE = 4
    OUTLIER = 5
    """Marked as wrong by the data's publisher."""
    SECOND_POSITION = 6
    """Far from a row of the same object and time that fits the track better."""
    DUPLICATE = 7
    SPIKE = 8
    SINGLE_FIX = 9

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class SkippedRows(Tabular):
    rows: np.ndarray
    """Places among the rows that were read, from 0."""
    reasons: np.ndarray
    ids: np.ndarray
    time_us: np.ndarray
    ground: np.ndarray
    """NaN without a position."""
    clock: Clock

    def columns(self) -> Columns:
        unknown = self.time_us == NO_TIME
        times = self.clock.values(self.time_us)
        words = np.array([None, *(reason.words for reason in Reason)], object)
        return {
            "row": self.rows + 1,
            "id": self.ids,
            "time": np.where(unknown, np.nan, times) if self.clock.numeric else times,
            "reason": words[self.reasons],
        }
