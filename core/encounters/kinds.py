"""How two objects meet: their velocities on the approach, the kind of encounter, who gives way."""

from __future__ import annotations

from enum import Enum

import numpy as np

from ..kinematics import cosine, dot, east_north_up, length
from ..pairs.probing import PairPaths, even_times
from ..pairs.search import Pairs
from ..tables import Columns
from .approaches import Approaches, parting_distance
from .legs import Legs, times_around

ASTERN_DEG, AHEAD_DEG = 112.5, 6
CLEAR = 2
"""The last of the approach begins at so many times the closest distance."""
TRAVEL = 4
"""Or later, where one has only so many times that distance left to travel."""
SHORTEST_S = 0.25
"""That distance counts as at least what the faster one covers in this time."""
STAY = 3
"""A pair stays if it takes so many times longer to get clear than it took to approach."""
STEADY = 0.5
"""In a steady pass, the difference of the velocities changes by no more than this share."""
DRIFT, FAR = 0.6, 3
"""Two keep company if their moves differ by this share, over so many times their distance."""
_NO_TIME_US = 100
_NEARLY = 0.8
_COMPANY_PARTS, _RENDEZVOUS_PARTS = 8, 16


class Kind(str, Enum):
    """The first that fits an encounter is its kind."""

    STANDING = "standing"
    PASSING = "passing"
    TOGETHER = "together"
    OVERTAKING = "overtaking"
    HEAD_ON = "head-on"
    CROSSING = "crossing"


def describe(pairs: Pairs, found: Approaches) -> Columns:
    """The speeds, angles, kind and who gives way."""
    approach, telling = _legs(pairs, found)
    stands, speeds, closing = telling.stands, telling.speeds, length(telling.closing)
    travels = pairs.motion.pace_m_s[pairs.motion.paths.owner[np.array([found.k, found.l])]] > 0
    together = ~stands.all(axis=0) & (travels | ~stands).all(axis=0)
    some = np.flatnonzero(together)
    together[some] = _together(pairs, found[some], approach[some], telling.alike[some])
    place = pairs.motion.paths.at(found.k, found.closest_us)
    k, l = (east_north_up(pairs.motion.vertical, each, place) for each in telling.velocities)
    l_from, k_from = _clockwise_deg(k, k - l), _clockwise_deg(l, l - k)
    widest = np.maximum(abs(l_from), abs(k_from))

    fits_and_gives_way = {
        Kind.STANDING: (stands.all(axis=0), None),
        Kind.PASSING: (stands.any(axis=0) & ~together, None),
        Kind.TOGETHER: (together, None),
        Kind.OVERTAKING: (widest > ASTERN_DEG, np.where(abs(k_from) > ASTERN_DEG, "k", "l")),
        Kind.HEAD_ON: (widest <= AHEAD_DEG, "both"),
        Kind.CROSSING: (np.ones(len(found), bool), np.where(l_from > 0, "k", "l")),
    }
    fits, gives_way = zip(*fits_and_gives_way.values())
    kind = np.argmax(fits, axis=0)
    angle = np.degrees(np.arccos(np.clip(cosine(*telling.velocities), -1, 1)))
    return {
        "speed_k": speeds[0],
        "speed_l": speeds[1],
        "closing_speed": closing,
        "course_angle": np.where(stands.any(axis=0), np.nan, angle),
        "bearing": np.where(stands[0] | (closing <= 1e-4 * speeds[0]), np.nan, l_from % 360),
        "kind": np.array([each.value for each in fits_and_gives_way], object)[kind],
        "gives_way": np.choose(kind, gives_way),
    }


def _legs(pairs: Pairs, found: Approaches) -> tuple[Legs, Legs]:
    """The last of the approach, and the legs that give the kind: for some, their stay."""
    pair, at_us = PairPaths(pairs.motion, found.k, found.l), found.closest_us
    # Else the velocities of a near collision would come from one noisy step.
    near = np.maximum(found.closest, pair.pace_m_s * SHORTEST_S) + pair.slack + 1e-150
    before_us, after_us = times_around(pair, at_us, CLEAR * near, TRAVEL * near)
    approach = Legs(pair, before_us, at_us, pairs.rule.still_speed_m_s is None)
    departure = approach.between(at_us, after_us)
    stays = departure.duration_us > STAY * approach.duration_us
    stays[stays] = departure[stays].keeps
    approach = approach.or_else(approach.duration_us < _NO_TIME_US, departure)
    telling = approach.or_else(stays, departure)
    if pairs.rule.min_duration_s:
        telling = telling.or_else(*_rendezvous(telling, found))
    return approach, telling


def _rendezvous(legs: Legs, found: Approaches) -> tuple[np.ndarray, Legs]:
    """Which pairs stand or travel as one for most of an encounter, and a part in which they do."""
    edges_us = even_times(found.start_us, found.end_us, _RENDEZVOUS_PARTS)
    keeps = np.array([legs.between(*period).keeps for period in zip(edges_us, edges_us[1:])])
    middle = np.argmax(keeps.cumsum(axis=0, dtype=np.int64) > keeps.sum(axis=0) // 2, axis=0)
    part = legs.between(*np.take_along_axis(edges_us, np.array([middle, middle + 1]), axis=0))
    return ~legs.keeps & (keeps.mean(axis=0) > 0.5), part


def _together(pairs: Pairs, found: Approaches, approach: Legs, alike: np.ndarray) -> np.ndarray:
    """Whether the two keep their distance while travelling, and one does not just pass slowly.

    Companions weave about each other, so this looks at all the time until they part.
    """
    pair, at_us = approach.pair, found.closest_us
    clear = CLEAR * (found.closest + pair.slack)
    edges_us = np.array([found.start_us, found.end_us])
    if not pairs.rule.min_duration_s:
        parted = np.maximum(clear, parting_distance(pairs, found, found.closest))
        edges_us = times_around(pair, at_us, parted, np.full(len(found), np.inf))

    # The last of the approach is too short to measure a slight difference through noise.
    closing = approach.or_else(alike, approach.between(*edges_us)).closing
    steady = np.ones(len(found), bool)
    for side in approach.between(edges_us[0], at_us), approach.between(at_us, edges_us[1]):
        allowed = np.where(alike, STEADY / 2, STEADY) * length(closing)
        steady &= (length(side.closing - closing) <= allowed) | (side.duration_us < _NO_TIME_US)
    first, last = map(pair.line, edges_us)
    passes = (np.minimum(length(first), length(last)) >= _NEARLY * clear) & (dot(first, last) < 0)
    together, unsure = alike & ~(steady & passes), ~alike & ~steady
    together[unsure] = _keep_company(pair[unsure], *edges_us[:, unsure])
    return together


def _keep_company(pair: PairPaths, start_us: np.ndarray, end_us: np.ndarray) -> np.ndarray:
    times_us = even_times(start_us, end_us, _COMPANY_PARTS)
    k, l = (
        pair.motion.paths.at(np.tile(side, len(times_us)), times_us.ravel())
        for side in (pair.k, pair.l)
    )
    k, l = (side.reshape(len(side), *times_us.shape) for side in (k, l))
    k_move, l_move, drift = (
        np.linalg.norm(np.diff(each, axis=1), axis=0) for each in (k, l, l - k)
    )
    travel, apart = np.minimum(k_move, l_move).sum(axis=0), np.linalg.norm(l - k, axis=0)[1:-1]
    return (drift.sum(axis=0) <= DRIFT * travel) & (travel > FAR * apart.max(axis=0))


def _clockwise_deg(heading: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """From -180 to 180, seen from above, and rounded so that dead ahead is 0 on either side."""
    right = heading[1] * direction[0] - heading[0] * direction[1]
    return np.degrees(np.arctan2(right, dot(heading[:2], direction[:2]))).round(4)
