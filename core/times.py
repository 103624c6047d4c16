"""Columns of times, as whole microseconds."""

from __future__ import annotations

import numpy as np

from .columns import floats
from .tracks import SECOND_US

NO_TIME = np.iinfo(np.int64).min
"""The bits of NumPy's NaT."""


class Times:
    """Gathers batches into microseconds, `NO_TIME` where missing."""

    def __init__(self, unit_s: float = 1, text_format: str = "") -> None:
        self.numeric = False
        self._unit_s = unit_s
        self._batches = [np.empty(0, np.int64)]

    def add(self, batch: np.ndarray) -> None:
        if batch.dtype.kind in "iuf":
            self.numeric = True
            time_us = np.round(floats(batch) * self._unit_s * SECOND_US)
            self._batches.append(np.where(np.isnan(time_us), NO_TIME, time_us).astype(np.int64))
        else:
            if batch.dtype.kind != "M":
                batch = np.array([(text or "").rstrip("Z") for text in batch])
            self._batches.append(batch.astype("datetime64[us]").view(np.int64))

    def finish(self) -> np.ndarray:
        return np.concatenate(self._batches)
