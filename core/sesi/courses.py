"""Which way two objects go, compared with each other.

QTC_B cannot tell walking side by side from standing, and barely crossing from meeting.
"""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import cosine, length
from ..language import tr
from ..pairs.search import Pairs
from ..pairs.standing import SLOW_M_S
from ..qtc.encounters import Encounters
from ..space import Space

STANDING_SHARE = 0.23
"""Of the faster object's pace: 0.3 m/s beside a walker."""
MOST_BORROWED_PACE = 1.5
"""An object that goes somewhere is judged by at most this many times its own pace."""
LEG_IN_SEPARATIONS = 8
MOST_LEGS = 16
_ALIGNED = np.cos(np.radians(45))


class Course(IntEnum):
    SAME_WAY = 0
    K_OVERTAKES = 1
    L_OVERTAKES = 2
    CROSSING = 3
    OPPOSITE = 4
    K_STANDS = 5
    L_STANDS = 6
    BOTH_STAND = 7

    @property
    def mirror(self) -> Course:
        """With k and l swapped."""
        return Course([0, 2, 1, 3, 4, 6, 5, 7][self])

    @property
    def words(self) -> str:
        return [
            tr("both go the same way"),
            tr("k overtakes l"),
            tr("l overtakes k"),
            tr("their courses cross"),
            tr("they go opposite ways"),
            tr("k stands and l moves"),
            tr("k moves and l stands"),
            tr("both stand"),
        ][self]


def seconds_per_course(pairs: Pairs, parts: Encounters) -> np.ndarray:
    """(parts, courses), from the two net displacements over each leg.

    A leg lasts while the faster object covers several times their separation, so a pass is one
    leg. Of a very long part, evenly spread legs stand for the whole.
    """
    paths, duration_us = pairs.motion.paths, parts.end_us - parts.start_us
    both = [paths.path_of(objects, parts.start_us) for objects in (parts.k, parts.l)]
    pace_m_s = np.maximum(*(pairs.motion.pace_m_s[objects] for objects in (parts.k, parts.l)))
    opening, closing = (
        paths.at(both[1], time_us) - paths.at(both[0], time_us)
        for time_us in (parts.start_us, parts.end_us)
    )
    separation_m = np.maximum(length(opening), length(closing)) + pairs.motion.rounding_m
    travel_m = pace_m_s * duration_us / SECOND_US
    legs = np.maximum(np.rint(travel_m / (LEG_IN_SEPARATIONS * separation_m)), 1)
    judged = np.minimum(legs, MOST_LEGS).astype(np.int64)
    offsets = ragged.offsets_of(judged)
    part = ragged.owners(offsets)

    middle = (np.arange(len(part), dtype=float) - offsets[part] + 0.5) / judged[part]
    half = 0.5 / np.minimum(legs, MOST_LEGS**2)[part]
    start_us, end_us = (
        parts.start_us[part] + np.rint(share * duration_us[part]).astype(np.int64)
        for share in (middle - half, middle + half)
    )
    k_move, l_move = (
        paths.at(path[part], end_us) - paths.at(path[part], start_us) for path in both
    )
    k_stands, l_stands = (
        _stands(pairs, path[part], move, start_us, end_us, pace_m_s[part], separation_m[part])
        for path, move in zip(both, (k_move, l_move))
    )

    # Seen along their heading, the line to the overtaken object swings from ahead to behind.
    heading = k_move + l_move
    before, after = (
        np.arccos(cosine(line, heading[:, leg]).clip(-1, 1))
        for line, leg in ((opening, offsets[:-1]), (closing, offsets[1:] - 1))
    )
    swing, alignment = (after - before)[part], cosine(k_move, l_move)
    tests = {
        Course.BOTH_STAND: k_stands & l_stands,
        Course.K_STANDS: k_stands,
        Course.L_STANDS: l_stands,
        Course.OPPOSITE: alignment < -_ALIGNED,
        Course.CROSSING: alignment <= _ALIGNED,
        Course.K_OVERTAKES: swing >= np.pi / 2,
        Course.L_OVERTAKES: swing <= -np.pi / 2,
    }
    course = np.select(list(tests.values()), list(map(int, tests)), int(Course.SAME_WAY))
    counts = np.bincount(part * len(Course) + course, minlength=len(parts) * len(Course))
    return np.rint(counts.reshape(-1, len(Course)) * (duration_us / judged)[:, None]) / SECOND_US


def _stands(
    pairs: Pairs,
    path: np.ndarray,
    move: np.ndarray,
    start_us: np.ndarray,
    end_us: np.ndarray,
    pace_m_s: np.ndarray,
    separation_m: np.ndarray,
) -> np.ndarray:
    """An object that only stands has jitter for a pace, so the pair's faster one sets the scale."""
    motion, paths = pairs.motion, pairs.motion.paths
    still_m_s = motion.still_speed(paths.fix_before(path, (start_us + end_us) // 2))
    if pairs.rule.still_speed_m_s is None:
        first, last = paths.offsets[path], paths.offsets[path + 1] - 1
        travels = length(paths.points[:, last] - paths.points[:, first]) > separation_m / 2
        own_m_s = MOST_BORROWED_PACE * motion.pace_m_s[paths.owner[path]]
        pace_m_s = np.where(travels, np.minimum(pace_m_s, own_m_s), pace_m_s)
        most_m_s = SLOW_M_S if motion.vertical is Space.EARTH else np.inf
        still_m_s = np.maximum(still_m_s, np.minimum(STANDING_SHARE * pace_m_s, most_m_s))
    return length(move) <= still_m_s * (end_us - start_us) / SECOND_US + motion.rounding_m
