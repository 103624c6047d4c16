"""Links: the periods in which two objects travel together, judged at the pair's own scale."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..language import tr
from ..limits import Limit
from ..pairs.motion import Motion
from ..pairs.probing import PairPaths
from ..pairs.search import Pairs
from ..pairs.spans import Spans
from ..progress import Progress, portion, silent
from ..threads import map_blocks
from .company import LEGS_AT_ONCE, Company
from .periods import Periods

MAX_ENCOUNTERS = 20_000_000
TRAVEL_IN_DISTANCES = 5
TRAVEL_IN_DRIFTS = 3
APART_IN_DISTANCES = 3
LAPSE_IN_DISTANCES = 30
_EVEN = 1.25
_BATCH_STEPS = 200_000


def find_links(pairs: Pairs, progress: Progress = silent) -> Periods:
    """A pair's links do not overlap. One that spans a gap has the paths on which it starts."""
    motion, owner = pairs.motion, pairs.motion.paths.owner
    remedy = tr("Set or lower `max_distance_m`, or narrow the pairs with `focus` or `scenes`.")
    limit = Limit(MAX_ENCOUNTERS, tr("encounters"), remedy, len)
    near = Periods.concatenate(pairs.map(partial(_near, pairs), [limit], portion(progress, 0, 0.5)))
    near = near.bridged(near.k * len(owner) + near.l, _lapse_us(motion, near))

    spans = Spans(near.k, near.l, near.start_us, near.end_us)
    batches = [near[rows] for rows in spans.batches(spans.sizes(motion.paths) + 4, _BATCH_STEPS)]
    found = map_blocks(partial(_links, motion), batches, portion(progress, 0.5, 1))
    links = Periods.concatenate(list(found))
    if not len(links):
        return links
    # A missed fix is a lapse like any other, unless the user has said what ends an encounter.
    k, l = (links.k, links.l) if pairs.rule.max_gap_s else (owner[links.k], owner[links.l])
    links = links.bridged(k * len(owner) + l, _lapse_us(motion, links))
    objects = owner[np.array([links.k, links.l])]
    tolerance_us = APART_IN_DISTANCES * _crossing_us(motion, links)
    links = links.during(
        _as_one(objects, links.start_us, tolerance_us),
        -_as_one(objects, -links.end_us, tolerance_us),
    )
    return links[links.duration_us > 0]


def _as_one(objects: np.ndarray, time_us: np.ndarray, tolerance_us: np.ndarray) -> np.ndarray:
    """Times of links that share objects and are too close to tell apart become the last of them.

    Three who set off together then do so at once, and not as a pair that a third joins.
    """
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    count = len(time_us)
    order = np.lexsort((np.tile(time_us, 2), objects.ravel()))
    early, late = order[:-1] % count, order[1:] % count
    close = time_us[late] - time_us[early] <= np.maximum(tolerance_us[early], tolerance_us[late])
    close &= np.diff(objects.ravel()[order]) == 0
    graph = coo_matrix((close[close], (early[close], late[close])), (count, count))
    _, event = connected_components(graph, directed=False)
    order = np.lexsort((time_us, event))
    offsets = ragged.run_offsets(event[order])
    first_us, last_us = time_us[order[offsets[:-1]]], time_us[order[offsets[1:] - 1]]
    sudden = last_us - first_us <= np.maximum.reduceat(tolerance_us[order], offsets[:-1])
    return np.where(sudden[event], last_us[event], time_us)


def _crossing_us(motion: Motion, periods: Periods) -> np.ndarray:
    """The time in which the faster one covers the distance between the two."""
    pace_m_s = PairPaths(motion, periods.k, periods.l).pace_m_s
    return periods.distance / np.maximum(pace_m_s, 1e-9) * SECOND_US


def _lapse_us(motion: Motion, periods: Periods) -> np.ndarray:
    return LAPSE_IN_DISTANCES * _crossing_us(motion, periods)


def _near(pairs: Pairs, spans: Spans) -> list[Periods]:
    reach = np.full(len(spans), pairs.reach)
    whole = Periods(spans.k, spans.l, spans.start_us, spans.end_us, reach / APART_IN_DISTANCES)
    if np.isinf(pairs.reach):
        return [whole]
    return [whole.without(*Company(pairs.motion, whole).beyond(reach))]


def _links(motion: Motion, pending: Periods) -> Periods:
    """Cuts periods into ever smaller parts, until each is a link or cannot hold one."""
    links = []
    pending = _without_long_pauses(Company(motion, pending))
    while len(pending := _promising(motion, pending)):
        company = Company(motion, pending)
        pending, together = replace(pending, distance=company.usual), _together(company)
        middle = (company.closest + company.furthest) / 2
        apart = APART_IN_DISTANCES * company.usual + _slack(company)
        period, far = company.beyond(np.where(together, apart, middle))
        cut = ~together[period] | _is_parting(company, period, far, together[period])
        period, far = period[cut], far[cut]

        is_cut = np.bincount(period, minlength=len(pending)) > 0
        links.append(pending[together & ~is_cut])
        goes_on = is_cut & (together | (company.furthest > _EVEN * company.closest))
        goes_on &= company.furthest > _slack(company)
        period, far = period[goes_on[period]], far[goes_on[period]]
        rest = pending[goes_on].without(ragged.offsets_of(goes_on)[period], far)
        # A part that is all of its period would come round for ever.
        far = far[far.duration_us < pending.duration_us[period]]
        pending = Periods.concatenate([rest, far])
    return _under_way(motion, Periods.concatenate(links))


def _slack(company: Company) -> np.ndarray:
    return PairPaths(company.motion, company.periods.k, company.periods.l).slack


def _without_long_pauses(company: Company) -> Periods:
    """A pause is long if it outlasts all the travel in its period."""
    period, pauses = company.pauses()
    whole = company.periods
    moving_us = whole.duration_us - np.bincount(period, pauses.duration_us, len(whole))
    long = pauses.duration_us > moving_us[period]
    return whole.without(period[long], pauses[long])


def _promising(motion: Motion, periods: Periods) -> Periods:
    """Without those in which no part can be a link, which spares most encounters the test."""
    if not len(periods):
        return periods
    company = Company(motion, periods)
    return periods[company.travel > TRAVEL_IN_DISTANCES * (company.closest + _slack(company))]


def _together(company: Company) -> np.ndarray:
    """Long legs see through jitter, and short ones follow bends and laps. Any length will do."""
    needed = TRAVEL_IN_DISTANCES * (company.usual + _slack(company))
    legs = map(company.legs, LEGS_AT_ONCE)
    return np.any([travel > needed + TRAVEL_IN_DRIFTS * drift for travel, drift in legs], axis=0)


def _is_parting(
    company: Company, period: np.ndarray, far: Periods, asked: np.ndarray
) -> np.ndarray:
    """Whether a time far apart is a joining, a leaving or an absence, where that is `asked`."""
    whole = company.periods[period]
    inner = (far.start_us > whole.start_us) & (far.end_us < whole.end_us)
    lapse_us = _lapse_us(company.motion, replace(far, distance=company.usual[period]))
    parting = asked & ~(inner & (far.duration_us <= lapse_us))
    if parting.any():
        parting[parting] = ~_together(Company(company.motion, far[parting]))
    return parting


def _under_way(motion: Motion, links: Periods) -> Periods:
    """Without the waiting before they set off and after they arrive, however much they jitter."""
    if not len(links):
        return links
    company = Company(motion, links)
    radius = np.maximum(links.distance, _slack(company))
    (one_us, _), (two_us, _) = (company.away_us(company.first, n * radius) for n in (1, 2))
    start_us = np.maximum(one_us - 2 * (two_us - one_us), links.start_us)
    (_, one_us), (_, two_us) = (company.away_us(company.last, n * radius) for n in (1, 2))
    links = links.during(start_us, np.minimum(one_us + 2 * (one_us - two_us), links.end_us))
    return links[links.duration_us > 0]
