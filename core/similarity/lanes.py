"""Series of uneven length, laid end to end in lanes of even length."""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass

import numpy as np

from .. import ragged
from .series import Series

MOST_LANES = 64


@dataclass(frozen=True)
class Lanes:
    """A point of padding starts each lane and follows each series; more fills it up."""

    series: Series
    count: int
    lane: np.ndarray
    """Of each series."""
    stop: np.ndarray
    """The place in its lane of the padding that follows each series."""

    @classmethod
    def pack(cls, series: Series) -> Lanes:
        """Equally many series in each lane, or lanes as long as the longest: the tighter."""
        sizes = series.lengths + 1
        each = math.ceil(len(sizes) / MOST_LANES)
        counts = math.ceil(len(sizes) / each), min(int(sizes.sum() // sizes.max()), MOST_LANES)
        return min((cls._dealt(series, count) for count in counts), key=lambda lanes: lanes.size)

    @classmethod
    def _dealt(cls, series: Series, count: int) -> Lanes:
        """From the longest series down, each joins the shortest lane."""
        order = np.argsort(-series.lengths, kind="stable")
        ends, placed = [(0, lane) for lane in range(count)], []
        for length in series.lengths[order].tolist():
            end, lane = ends[0]
            placed.append((end + length + 1, lane))
            heapq.heapreplace(ends, placed[-1])
        stops, lanes = np.array(placed, np.int64)[np.argsort(order)].T
        return cls(series, count, lanes, stops)

    @property
    def length(self) -> int:
        return int(self.stop.max()) + 1

    @property
    def size(self) -> int:
        return self.count * self.length

    @property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """The place and the lane of every value."""
        lengths = self.series.lengths
        return ragged.ranges(self.stop - lengths, lengths), np.repeat(self.lane, lengths)

    @property
    def borders(self) -> tuple[np.ndarray, np.ndarray]:
        """The place and the lane of the padding after each series, then at each lane's start."""
        starts = np.zeros(self.count, np.int64)
        return np.append(self.stop, starts), np.append(self.lane, np.arange(self.count))
