"""Results as named columns, which layers and data frames are both made from."""

from __future__ import annotations

from typing import Any

import numpy as np

from .clock import SECOND_US
from .tracks import Tracks

Columns = dict[str, np.ndarray]
"""Equally long: integers, floats (NaN for no value), `datetime64`, or objects (None)."""


class Tabular:
    """A result with a row for each of its items."""

    def columns(self) -> Columns:
        """The fields of the layer that the algorithm writes, as arrays by name."""
        raise NotImplementedError

    def to_frame(self) -> Any:
        """The `columns` as a `pandas.DataFrame`. Only this needs pandas."""
        import pandas

        return pandas.DataFrame(self.columns())


def row_numbers(rows: slice, count: int) -> np.ndarray:
    """Long results give their columns for some `rows` at a time."""
    return np.arange(*rows.indices(count), dtype=np.int64)


def scene_column(tracks: Tracks, objects: np.ndarray) -> Columns:
    return {"scene": tracks.scene_ids[tracks.scene[objects]]}


def pair_columns(tracks: Tracks, k: np.ndarray, l: np.ndarray) -> Columns:
    return {**scene_column(tracks, k), "id_k": tracks.ids[k], "id_l": tracks.ids[l]}


def period_columns(tracks: Tracks, start_us: np.ndarray, end_us: np.ndarray) -> Columns:
    return {
        "t_start": tracks.clock.values(start_us),
        "t_end": tracks.clock.values(end_us),
        "duration": (end_us - start_us) / SECOND_US,
    }
