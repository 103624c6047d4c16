"""Who moves when a selection is played."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .movement import Movement
from .panel_model import PanelModel
from .result import Result

MOST_FEATURES = 50


@dataclass(frozen=True)
class Cast:
    """An entry for each object of each feature."""

    objects: np.ndarray
    names: list[str]
    start_us: np.ndarray
    end_us: np.ndarray

    @classmethod
    def of(cls, model: PanelModel, result: Result, movement: Movement, rows: np.ndarray) -> Cast:
        """A feature without times lasts as long as all its objects are tracked."""
        objects, names, periods_us = [], [], []
        for row in rows[:MOST_FEATURES].tolist():
            ids = result.objects(row)
            own = movement.objects(result.text("scene", row), ids)
            if result.kind.period:
                period_us = [model.time_us(row, name) for name in result.kind.period]
            else:
                period_us = [movement.whole.start_us[own].max(), movement.whole.end_us[own].min()]
            objects += own.tolist()
            names += ids
            periods_us += [period_us] * len(ids)
        start_us, end_us = np.array(periods_us, np.int64).reshape(-1, 2).T
        return cls(np.array(objects, np.int64), names, start_us, end_us)

    @property
    def period_us(self) -> tuple[int, int]:
        return int(self.start_us.min()), int(self.end_us.max())

    def present(self, movement: Movement, time_us: int) -> np.ndarray:
        """An entry for each object that takes part at this time."""
        start_us = np.maximum(self.start_us, movement.whole.start_us[self.objects])
        end_us = np.minimum(self.end_us, movement.whole.end_us[self.objects])
        entries = np.flatnonzero((start_us <= time_us) & (time_us <= end_us))
        return entries[np.sort(np.unique(self.objects[entries], return_index=True)[1])]
