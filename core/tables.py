"""Results as named columns, which layers and data frames are both made from."""

from __future__ import annotations

from typing import Any

import numpy as np

from .clock import SECOND_US
from .paths import Paths
from .tracks import Tracks

Columns = dict[str, np.ndarray]
"""Equally long: integers, floats (NaN for no value), `datetime64`, or objects (None)."""

_ADDED_ON_WRITING = {"fid", "geom", "geometry", "movesig", "cluster", "cluster_name"}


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


def with_kept(
    columns: Columns, tracks: Tracks, objects: np.ndarray, time_us: np.ndarray, suffix: str = ""
) -> Columns:
    """The columns, and then `tracks.kept` at each object's last fix up to that time.

    A name that is taken, in any letter case, gets `input_` before it.
    """
    if not tracks.kept:
        return columns
    columns, fixes = dict(columns), Paths.on_ground(tracks).fix_before(objects, time_us)
    for name, values in tracks.kept.items():
        name += suffix
        while name.lower() in _ADDED_ON_WRITING.union(map(str.lower, columns)):
            name = f"input_{name}"
        columns[name] = values[fixes]
    return columns


def with_kept_of_pairs(
    columns: Columns, tracks: Tracks, k: np.ndarray, l: np.ndarray, time_us: np.ndarray
) -> Columns:
    return with_kept(with_kept(columns, tracks, k, time_us, "_k"), tracks, l, time_us, "_l")
