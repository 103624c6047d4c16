"""Decides whether two objects travel together, from their own distance and speeds alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..clock import SECOND_US
from ..kinematics import dot, length
from ..pairs.motion import Motion
from ..pairs.probing import PairPaths
from .company import LEGS_AT_ONCE, Company
from .periods import Periods

TRAVEL_IN_DISTANCES = 6
TRAVEL_IN_DRIFTS = 3
APART_IN_DISTANCES = 3
LAPSE_IN_DISTANCES = 30
PASSING_SHARE = 0.1
STEADY_SHARE = 0.15
SHORT_IN_DISTANCES = 24
CROSSING_IN_DISTANCES = 4
LASTING_SHARE = 0.8
_LOOKS = 8
_MARGIN = 1.25


def crossing_us(motion: Motion, periods: Periods) -> np.ndarray:
    """The time in which the faster one covers the distance between the two."""
    pace_m_s = PairPaths(motion, periods.k, periods.l).pace_m_s
    return periods.distance / np.maximum(pace_m_s, 1e-9) * SECOND_US


def longest_lapse_us(motion: Motion, periods: Periods) -> np.ndarray:
    return LAPSE_IN_DISTANCES * crossing_us(motion, periods)


def links_within(motion: Motion, near: Periods) -> Periods:
    """Cuts periods into ever smaller parts, until each is a link or cannot hold one."""
    links, pending = [], _without_rests(Company(motion, near))
    while len(pending := _promising(motion, pending)):
        found, pending = _sift(Company(motion, pending))
        links.append(found)
    found = _under_way(motion, Periods.concatenate(links))
    return found[~_is_chance(motion, found)]


def _without_rests(company: Company) -> Periods:
    """A pause is only a halt on the way if it has travel on both sides, and more than it lasts."""
    (period, pauses), whole = company.pauses(), company.periods
    moving_us = whole.duration_us - np.bincount(period, pauses.duration_us, len(whole))
    rest = (pauses.duration_us > moving_us[period]) | ~pauses.lie_inside(whole[period])
    return whole.without(period[rest], pauses[rest])


def _promising(motion: Motion, periods: Periods) -> Periods:
    """Without those in which no part is long enough, which spares most encounters the test."""
    if not len(periods):
        return periods
    company = Company(motion, periods)
    return periods[company.travel > TRAVEL_IN_DISTANCES * (company.closest + company.slack)]


def _sift(company: Company) -> tuple[Periods, Periods]:
    """The periods that are links as they stand, and the parts of the others.

    One that passes the test is cut where the two are apart. One that fails is cut into the times
    when they are nearer and further.
    """
    travel = _travel_together(company)
    whole, together = replace(company.periods, distance=company.spacing, travel=travel), travel > 0
    middle = (company.closest + company.furthest) / 2
    period, far = company.beyond(np.where(together, APART_IN_DISTANCES * company.close, middle))
    cut = ~together[period] | _is_parting(company, period, far, together[period])
    is_cut = np.bincount(period[cut], minlength=len(whole)) > 0

    hopeless = company.furthest <= _MARGIN * company.closest + company.slack
    hopeless |= _is_passing(company) & (company.wobble < company.closest / 2)
    goes_on = is_cut & (together | ~hopeless)
    period, far = period[cut & goes_on[period]], far[cut & goes_on[period]]
    near = whole[goes_on].without(np.cumsum(goes_on, dtype=np.int64)[period] - 1, far)
    # A part that is all of its period would come round for ever.
    far = far[far.duration_us < whole.duration_us[period]]
    return whole[together & ~is_cut], Periods.concatenate([near, far])


def _travel_together(company: Company) -> np.ndarray:
    """How far the two go at nearly one velocity; 0 if that is not far enough for a link.

    Long legs see through jitter, and short ones follow bends and laps. Any length will do.
    """
    travel, drift = np.array([company.legs(at_once) for at_once in LEGS_AT_ONCE]).swapaxes(0, 1)
    travel = (travel * (travel > TRAVEL_IN_DRIFTS * drift)).max(axis=0)
    return travel * ((travel > TRAVEL_IN_DISTANCES * company.spacing) & ~_is_passing(company))


def _is_passing(company: Company) -> np.ndarray:
    """Whether one steadily gains on the other or draws away, which companions do not."""
    steady = company.wobble < STEADY_SHARE * company.shift
    return steady & (company.shift > PASSING_SHARE * company.travel)


def _is_parting(
    company: Company, period: np.ndarray, far: Periods, asked: np.ndarray
) -> np.ndarray:
    """Whether a time far apart is a joining, a leaving or an absence, where that is `asked`.

    It is not if it is a brief lapse, or if they still travel together, as cars do at speed.
    """
    lapse_us = longest_lapse_us(company.motion, replace(far, distance=company.close[period]))
    parting = asked & ~(far.lie_inside(company.periods[period]) & (far.duration_us <= lapse_us))
    if parting.any():
        apart = Company(company.motion, far[parting])
        # Without a margin, each cut would make the next one, a little nearer.
        clearly = apart.furthest > _MARGIN * APART_IN_DISTANCES * company.close[period[parting]]
        parting[parting] = clearly & (_travel_together(apart) == 0)
    return parting


def _under_way(motion: Motion, links: Periods) -> Periods:
    """Without the waiting before they set off and after they arrive, which jitter hides.

    The times at which they are one and two distances from an end tell when they were there.
    """
    if not len(links):
        return links
    company = Company(motion, links)
    (one_us, _), (two_us, _) = (company.away_us(company.first, n * links.distance) for n in (1, 2))
    start_us = np.maximum(one_us - 2 * (two_us - one_us), links.start_us)
    (_, one_us), (_, two_us) = (company.away_us(company.last, n * links.distance) for n in (1, 2))
    links = links.during(start_us, np.minimum(one_us + 2 * (one_us - two_us), links.end_us))
    return links[links.duration_us > 0]


def _is_chance(motion: Motion, links: Periods) -> np.ndarray:
    """Whether the time around a short link shows that jitter made it.

    The two then end up where they were, or their paths cross at the same rate throughout.
    """
    pair, around_us = PairPaths(motion, links.k, links.l), links.duration_us // 2
    periods = [
        pair.shared(links.start_us - look * around_us, links.end_us + look * around_us)
        for look in range(_LOOKS + 1)
    ]
    moves = np.array([pair.moves(*period) for period in periods])
    move, lasting = moves[0].mean(axis=0), moves[1:].mean(axis=(0, 1))
    goes_nowhere = dot(lasting, move) < LASTING_SHARE * dot(move, move)

    drift, wide_drift = moves[[0, 2], 1] - moves[[0, 2], 0]
    share = links.duration_us / (periods[2][1] - periods[2][0])
    crosses = 2 * dot(drift, wide_drift) > share * dot(wide_drift, wide_drift)
    crosses &= length(wide_drift) > CROSSING_IN_DISTANCES * links.distance
    return (links.travel < SHORT_IN_DISTANCES * links.distance) & (goes_nowhere | crosses)
