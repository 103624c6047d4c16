"""Stays: the times during which an object remains in one place."""

from __future__ import annotations

import numpy as np

from . import ragged
from .clock import SECOND_US
from .kinematics import length
from .paths import Paths

_CHECKS = 10


def stays(paths: Paths, distance_m: float, duration_s: float) -> np.ndarray:
    """For each fix, whether the step from it belongs to a stay. False for a path's last.

    A stay lasts `duration_s` or more, within `distance_m` of the fix that begins it. Of dense
    fixes, one in each tenth of that time is looked at, so the rate of fixes hardly matters.
    """
    duration_us, path = max(round(duration_s * SECOND_US), 1), ragged.owners(paths.offsets)
    tenth = (paths.time_us - paths.start_us[path]) // max(duration_us // _CHECKS, 1)
    checked = np.flatnonzero(ragged.changes(path, tenth))
    del tenth

    def within(fixes: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return length(positions - paths.points[:, fixes]) <= distance_m

    begin = np.flatnonzero(paths.end_us[path[checked]] - paths.time_us[checked] >= duration_us)
    first = checked[begin]
    end_us = paths.time_us[first] + duration_us
    last = paths.fix_before(path[first], end_us)
    kept = np.flatnonzero(within(first, paths.after_fix(last, end_us)))
    for later in range(1, _CHECKS + 1):
        other = np.minimum(checked.take(begin[kept] + later, mode="clip"), last[kept])
        kept = kept[within(first[kept], paths.points[:, other])]
    first, last = first[kept], last[kept]

    # The step in which the time runs out belongs to it if it is the only one, or ends in place.
    following = np.minimum(last + 1, paths.offsets[path[first] + 1] - 1)
    last = np.where((last == first) | within(first, paths.points[:, following]), following, last)
    size = len(paths.time_us)
    under_way = np.bincount(first, minlength=size) - np.bincount(last, minlength=size)
    return np.cumsum(under_way, dtype=np.int64) > 0
