"""Tracks: every object's fixes in time order. All methods start from these."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from . import ragged
from .clock import SECOND_US, Clock
from .space import Space

GAP_IN_MEDIAN_INTERVALS = 10


@dataclass(frozen=True)
class Categories:
    """A text column. Spellings that differ only in case or outer spaces are one category."""

    codes: np.ndarray
    """Index into `labels` for each fix; -1 where the value is missing."""
    labels: Sequence[str]


@dataclass(frozen=True)
class Tracks:
    """Objects sorted by scene, then id (numbers as numbers).

    Each has two or more fixes, at strictly rising times.
    """

    ids: np.ndarray
    """Each object's id as it came in: Python values in an object array."""
    offsets: np.ndarray
    """Object i has the fixes `offsets[i]:offsets[i + 1]`."""
    time_us: np.ndarray
    ground: np.ndarray
    """A position for each fix; see `Space`."""
    space: Space
    scene: np.ndarray
    """Index into `scene_ids` for each object."""
    scene_ids: np.ndarray
    """Python values in an object array; a single None where there are no scenes."""
    heights: np.ndarray | None = None
    """For each fix, in the unit of `ground`; all finite."""
    context: Mapping[str, np.ndarray | Categories] = field(default_factory=dict)
    """Further values for each fix, by field name. Numbers are floats, NaN where missing."""
    clock: Clock = field(default_factory=Clock)
    kept: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Values for each fix that results carry as they are, by field name; see `tables.Columns`."""
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many rows made no fix of their own, by reason, such as "spike"."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def median_interval_us(self) -> np.ndarray:
        """Each object's median time between fixes."""
        spans = zip(self.offsets[:-1].tolist(), self.offsets[1:].tolist())
        return np.array([np.median(np.diff(self.time_us[start:stop])) for start, stop in spans])

    def continues(self, max_gap_s: float = 0) -> np.ndarray:
        """For each fix, whether its object has a next one with no gap in between.

        A gap is an interval longer than `max_gap_s` or, if that is 0, ten median intervals.
        """
        longest_us: float | np.ndarray = np.round(max_gap_s * SECOND_US)
        if not max_gap_s:
            longest_us = GAP_IN_MEDIAN_INTERVALS * self.median_interval_us
            longest_us = longest_us[ragged.owners(self.offsets)[:-1]]
        continues = np.append(np.diff(self.time_us) <= longest_us, False)
        continues[self.offsets[1:] - 1] = False
        return continues
