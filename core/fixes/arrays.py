"""Tracks from plain arrays, for notebooks and scripts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..space import Space
from ..tracks import Tracks
from .assembly import Rows, assemble
from .columns import Coder, Measurements, Numbers, Verbatim, objects
from .positions import Positions
from .times import DatesAndTimes, Times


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
    dates: Any = None,
    max_speed_m_s: float | None = None,
    keep: Mapping[str, Any] | None = None,
) -> Tracks:
    """Make tracks, which every method starts from, of columns with a row per fix in any order.

    Rows are cleaned as those of a layer are. A row without an id, time, position or scene is
    dropped, and so are spikes and objects with a single fix. Rows with the same id and time become
    one fix. `Tracks.skipped` counts them all.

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
    dates : (n,) `datetime64` or text, optional
        The dates, where `time` holds only the time of day.
    max_speed_m_s : float, optional
        Fixes that leave a track and come back faster than this are dropped. By default the limit
        follows from each object's own speeds. 0 keeps every fix.
    keep : mapping of names to (n,) values, optional
        Columns that results carry unchanged, such as team or vessel type.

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
    >>> build_tracks([1] * 6, range(6), range(6), [0, 0, 900, 0, 0, 0]).skipped
    {'spike': 1}
    """
    context, keep = context or {}, keep or {}
    columns = [ids, time, x, y, scenes, heights, dates, *context.values(), *keep.values()]
    if len({len(column) for column in columns if column is not None}) > 1:
        raise InputError("All columns must have the same length.")
    if not (time_unit_s > 0 and (max_speed_m_s is None or max_speed_m_s >= 0)):
        raise InputError("`time_unit_s` must be above 0, and `max_speed_m_s` at least 0.")
    space = Space.EARTH if geographic else Space.PLANE
    positions = Positions(space, "longitude and latitude" if geographic else "a plane")
    positions.add(_batch(x), _batch(y))
    x, y, suspect = positions.finish()
    times: Times | DatesAndTimes
    if dates is None:
        times = Times("time", time_unit_s, time_format)
        times.add(_batch(time))
    else:
        times = DatesAndTimes("dates", "time", time_unit_s, time_format)
        times.dates.add(_batch(dates))
        times.times.add(_batch(time))
    rows = Rows(
        ids=_parsed(Coder(), ids),
        time_us=times.finish(),
        clock=times.clock,
        dateless=times.dateless,
        x=x,
        y=y,
        suspect=suspect,
        space=space,
        scenes=None if scenes is None else _parsed(Coder(), scenes),
        heights=None if heights is None else _parsed(Numbers("heights"), heights),
        context={name: _parsed(Measurements(name), values) for name, values in context.items()},
        kept={name: _parsed(Verbatim(), values) for name, values in keep.items()},
    )
    return assemble(rows, max_speed_m_s=max_speed_m_s).tracks


def _parsed(parser: Coder | Measurements | Numbers | Verbatim, values: Any) -> Any:
    parser.add(_batch(values))
    return parser.finish()


def _batch(values: Any) -> np.ndarray:
    batch = np.asanyarray(values)
    if batch.dtype.kind in "US":
        # NumPy spells out the numbers and NaNs in a list that also holds text.
        return objects(values.tolist() if isinstance(values, np.ndarray) else list(values))
    return batch
