"""Links: the periods in which two objects travel together."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..language import tr
from ..limits import Limit
from ..pairs.search import Pairs
from ..pairs.spans import Spans
from ..progress import Progress, portion, silent
from ..threads import cancellable, map_blocks
from .company import Company
from .judging import APART_IN_DISTANCES, crossing_us, links_within, longest_lapse_us
from .neighbours import aligned, outweighed
from .periods import Periods

MAX_ENCOUNTERS = 20_000_000
_BATCH_STEPS = 200_000
_STEPS_PER_PERIOD = 8
"""What the test of a period costs, however few fixes it has."""


def find_links(pairs: Pairs, progress: Progress = silent) -> Periods:
    """A pair's links do not overlap. One that spans a gap has the paths on which it starts."""
    motion = pairs.motion
    remedy = tr("Set or lower `max_distance_m`, or narrow the pairs with `focus` or `scenes`.")
    limit = Limit(MAX_ENCOUNTERS, tr("encounters"), remedy, len)
    near = Periods.concatenate(pairs.map(partial(_near, pairs), [limit], portion(progress, 0, 0.5)))
    near = cancellable(partial(_bridged, pairs, near, False), portion(progress, 0.5, 0.5))

    batches = near.batches(near.sizes(motion.paths) + _STEPS_PER_PERIOD, _BATCH_STEPS)
    judging = portion(progress, 0.5, 0.9)
    found = map_blocks(lambda rows: links_within(motion, near[rows]), batches, judging)
    links = Periods.concatenate(list(found))
    return cancellable(partial(_settled, pairs, links), portion(progress, 0.9, 1))


def _near(pairs: Pairs, spans: Spans) -> list[Periods]:
    """The times within range. Their distance is a guess, which gives lapses a scale."""
    reach = np.full(len(spans), pairs.reach)
    distance, travel = reach / APART_IN_DISTANCES, np.zeros(len(spans))
    whole = Periods(spans.k, spans.l, spans.start_us, spans.end_us, distance, travel)
    if np.isinf(pairs.reach):
        return [whole]
    return [whole.without(*Company(pairs.motion, whole).beyond(reach))]


def _bridged(pairs: Pairs, periods: Periods, across_gaps: bool) -> Periods:
    owner = pairs.motion.paths.owner
    k, l = (owner[periods.k], owner[periods.l]) if across_gaps else (periods.k, periods.l)
    return periods.bridged(k * len(owner) + l, longest_lapse_us(pairs.motion, periods))


def _settled(pairs: Pairs, links: Periods) -> Periods:
    if not len(links):
        return links
    # A few missed fixes are a lapse like any other, unless the user has said what a gap is.
    links, owner = _bridged(pairs, links, not pairs.rule.max_gap_s), pairs.motion.paths.owner
    links = links[~outweighed(owner[np.array([links.k, links.l])], links)]
    tolerance_us = APART_IN_DISTANCES * crossing_us(pairs.motion, links)
    return aligned(owner[np.array([links.k, links.l])], links, tolerance_us)
