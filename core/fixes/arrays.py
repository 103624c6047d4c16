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
    time_unit_s: float = 1,
    time_format: str = "",
) -> Tracks:
    """Make tracks, which every method starts from, of columns with a row per fix in any order.

    Rows are cleaned as those of a layer are. A row without an id, time, position or scene is
    dropped, and so is an object with a single fix. Rows with the same id and time become one fix.

    Parameters
    ----------
    ids : (n,) numbers or text
        Tells the objects apart. Like every column, a list, an array or a pandas series.
    time : (n,) numbers, `datetime64`, `timedelta64` or text
        Offsets such as +02:00 count; a time without one is taken as written.
    x, y : (n,) numbers
        Coordinates on a plane, in any one unit, or longitudes and latitudes in degrees.
    geographic : bool
        Whether `x` and `y` are degrees. All lengths are then metres on the ground.
    scenes : (n,) numbers or text, optional
        Trials, plays or periods. Objects meet only within a scene, and ids may recur.
    heights : (n,) numbers, optional
        In metres, or on a plane in the unit of `x`. Missing ones are interpolated in time.
    context : mapping of names to (n,) numbers or text, optional
        Further values for each fix, such as wind or vessel type.
    time_unit_s : float
        Seconds per unit of a numeric `time`: 0.04 for frames at 25 a second.
    time_format : str
        `strptime` codes for a `time` whose text is ambiguous or unusual.

    Returns
    -------
    Tracks
        Objects sorted by scene and id, each with two or more fixes at rising times.

    Raises
    ------
    InputError
        If nothing is left to work on, or a column is ambiguous. The message names the remedy.

    Examples
    --------
    >>> tracks = build_tracks(["a", "a", "b"], [25, 0, 0], [3, 0, 9], [4, 0, 9], time_unit_s=0.04)
    >>> tracks.ids.tolist(), tracks.time_us.tolist(), tracks.ground.tolist()
    (['a'], [0, 1000000], [[0.0, 0.0], [3.0, 4.0]])
    """
    context = context or {}
    columns = [ids, time, x, y, scenes, heights, *context.values()]
    if len({len(column) for column in columns if column is not None}) > 1:
        raise InputError("All columns must have the same length.")
    if geographic and np.any(np.abs(np.asarray(y, float)) > 90):
        raise InputError("With geographic=True, y must hold latitudes from -90 to 90.")
    times = Times("time", time_unit_s, time_format)
    rows = Rows(
        ids=_parsed(Coder(), ids),
        time_us=_parsed(times, time),
        clock=times.clock,
        x=np.asarray(x, float),
        y=np.asarray(y, float),
        space=Space.EARTH if geographic else Space.PLANE,
        scenes=None if scenes is None else _parsed(Coder(), scenes),
        heights=None if heights is None else np.asarray(heights, float),
        context={name: _parsed(Measurements(name), values) for name, values in context.items()},
    )
    return assemble(rows).tracks


def _parsed(parser: Coder | Measurements | Times, values: Any) -> Any:
    batch = np.asanyarray(values)
    if batch.dtype.kind in "US":
        # NumPy spells out the numbers and NaNs in a list that also holds text.
        batch = objects(values.tolist() if isinstance(values, np.ndarray) else list(values))
    parser.add(batch)
    return parser.finish()
