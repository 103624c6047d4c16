"""Tracks from plain arrays, for notebooks and scripts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..space import Space
from ..tracks import Tracks
from .assembly import Rows, assemble
from .columns import Coder, Measurements, objects
from .times import Times


def build_tracks(
    ids: Any,
    time: Any,
    x: Any,
    y: Any,
    *,
    geographic: bool = False,
    scenes: Any = None,
    heights: Any = None,
    context: Mapping[str, Any] | None = None,
) -> Tracks:
    """Tracks from equally long lists or arrays, a row per fix, in any order.

    `time` holds seconds, `datetime64` values or text. With `geographic`, `x` and `y` are
    longitudes and latitudes in degrees; else they lie on a plane. `context` maps names to numbers
    or text. As for layers, rows without an id, time or position and objects with a single fix
    are dropped, and rows with the same id and time are merged.

    >>> build_tracks(["a", "a"], [1, 0], x=[3, 0], y=[4, 0]).ground.tolist()
    [[0.0, 0.0], [3.0, 4.0]]
    """
    context = context or {}
    columns = [ids, time, x, y, scenes, heights, *context.values()]
    if len({len(column) for column in columns if column is not None}) > 1:
        raise InputError("All columns must have the same length.")
    if geographic and np.any(np.abs(np.asarray(y, float)) > 90):
        raise InputError("With geographic=True, y must hold latitudes from -90 to 90.")
    times = Times("time")
    rows = Rows(
        ids=_gathered(Coder(), ids),
        time_us=_gathered(times, time),
        clock=times.clock,
        x=np.asarray(x, float),
        y=np.asarray(y, float),
        space=Space.EARTH if geographic else Space.PLANE,
        scenes=None if scenes is None else _gathered(Coder(), scenes),
        heights=None if heights is None else np.asarray(heights, float),
        context={name: _gathered(Measurements(name), values) for name, values in context.items()},
    )
    return assemble(rows).tracks


def _gathered(gatherer: Coder | Measurements | Times, values: Any) -> Any:
    batch = np.asanyarray(values)
    if batch.dtype.kind in "US":
        # NumPy spells out the numbers and NaNs in a list that also holds text.
        batch = objects(values.tolist() if isinstance(values, np.ndarray) else list(values))
    gatherer.add(batch)
    return gatherer.finish()
