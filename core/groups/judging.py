"""Decides whether two objects travel together, from their own distance and speeds alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..clock import SECOND_US
from ..kinematics import dot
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
JITTER_IN_DISTANCES = 24
_LOOKS = 8
_EVEN = 1.25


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
    return found[~_is_jitter(motion, found)]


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

    hopeless = company.furthest <= _EVEN * company.closest + company.slack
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
        parting[parting] = _travel_together(Company(company.motion, far[parting])) == 0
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


def _is_jitter(motion: Motion, links: Periods) -> np.ndarray:
    """Whether a short link leaves the two where they were: their errors agreed by chance."""
    pair, around_us = PairPaths(motion, links.k, links.l), links.duration_us // 2
    move = pair.moves(links.start_us, links.end_us).mean(axis=0)
    wider = (
        pair.shared(links.start_us - look * around_us, links.end_us + look * around_us)
        for look in range(1, _LOOKS + 1)
    )
    lasting = np.mean([pair.moves(*period) for period in wider], axis=(0, 1))
    is_short = links.travel < JITTER_IN_DISTANCES * links.distance
    return is_short & (2 * dot(lasting, move) < dot(move, move))
