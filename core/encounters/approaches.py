"""Finds each time that two objects come together, and their closest approach then.

Two dips in a pair's distance are separate encounters if the pair parts in between. That is judged
at the pair's own scale, so a wider range neither joins nor adds any of the nearer ones.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..kinematics import dot
from ..language import tr
from ..limits import Limit
from ..pairs.approach import closest_approaches, range_crossings
from ..pairs.probing import PairPaths
from ..pairs.search import Pairs
from ..pairs.spans import Moments, Spans
from ..pairs.standing import STAY_DISTANCE_M
from ..progress import Progress, portion
from ..space import Space
from ..threads import cancellable, map_blocks

MAX_ENCOUNTERS = 10_000_000
PARTING_RATIO = 1.5
PARTING_S = 1
LAPSE_IN_RANGES = 2
"""A pair that gets so far apart has parted, also at a range below its own scale."""
_CHUNK_STEPS = 32_000
_TIE_IN_ROUNDINGS = 0.01


@dataclass(frozen=True)
class Approaches(Spans):
    """Times within range, which may start and end between fixes. Lengths are straight lines."""

    closest: np.ndarray
    closest_us: np.ndarray
    apart: np.ndarray
    """The greatest distance since the one before. NaN if not yet known."""


def find_approaches(pairs: Pairs, progress: Progress) -> Approaches:
    """One for each encounter, however brief, by pair and time."""

    def work(spans: Spans) -> list[Approaches]:
        _, pieces, sizes = spans.split(pairs.motion.paths, _CHUNK_STEPS)
        return [_dips(pairs, pieces[chunk]) for chunk in pieces.batches(sizes, _CHUNK_STEPS)]

    remedy = tr("Lower `max_distance_m`, or narrow the pairs with `focus`.")
    limit = Limit(MAX_ENCOUNTERS, tr("encounters"), remedy, len)
    dips = Approaches.concatenate(pairs.map(work, [limit], portion(progress, 0, 0.9)))
    dips = replace(dips, apart=_lapses(pairs, dips, portion(progress, 0.9, 1)))
    return cancellable(lambda: _joined(pairs, dips), portion(progress, 1, 1))


def parting_distance(pairs: Pairs, spans: Spans, closest: np.ndarray) -> np.ndarray:
    """The distance at which a pair has parted after so close an approach."""
    if pairs.rule.min_duration_s:  # the question is then how long they stay within range
        return np.full(len(spans), np.inf)
    wobble = PairPaths(pairs.motion, spans.k, spans.l).pace_m_s * PARTING_S
    if pairs.motion.vertical is Space.EARTH:
        wobble = np.maximum(wobble, STAY_DISTANCE_M)
    return np.maximum(PARTING_RATIO * closest, closest + wobble) + pairs.motion.rounding_m


def _dips(pairs: Pairs, spans: Spans) -> Approaches:
    """The times within range, cut at each peak of the distance that may be a parting."""
    moments, reach = spans.moments(pairs.motion.paths), pairs.reach
    least, shares = closest_approaches(moments)
    least, line = np.append(least, np.inf), moments.l - moments.k
    squares, firsts = dot(line, line), moments.offsets[:-1]

    nearest = np.sqrt(np.minimum.reduceat(least, firsts))
    high = np.minimum(
        parting_distance(pairs, spans, nearest) ** 2, np.maximum.reduceat(squares, firsts)
    )
    cuts = squares >= np.repeat(high, np.diff(moments.offsets))
    cuts[1:-1] &= (least[:-2] < squares[1:-1]) & (
        (least[1:-1] < squares[1:-1]) | (squares[2:] <= squares[1:-1])
    )
    within = (least <= reach**2) & np.isfinite(least)
    offsets = ragged.offsets_at(cuts | (within & (squares > reach**2)) | ragged.changes(within))

    # Of distances that only rounding tells apart, as between moored ships, the first counts.
    tie = _TIE_IN_ROUNDINGS * pairs.motion.rounding_m
    tied = (np.sqrt(np.minimum.reduceat(least, offsets[:-1])) + tie) ** 2
    closest = np.flatnonzero(least <= np.repeat(tied * (1 + 1e-15), np.diff(offsets)))
    real = within[offsets[:-1]]
    first, last = offsets[:-1][real], offsets[1:][real] - 1
    closest = closest[np.searchsorted(closest, first)]
    share = np.where(squares[closest] <= tied[real], 0, shares[closest])

    span = np.searchsorted(moments.offsets, first, "right") - 1
    unbroken = within[first - 1] & (squares[first] <= reach**2)
    dips = Approaches(
        spans.k[span],
        spans.l[span],
        _edge_us(moments, line, first, reach, 0),
        _edge_us(moments, line, last, reach, 1),
        np.sqrt(least[closest]),
        moments.time_within(closest, share),
        np.where(unbroken, np.sqrt(squares[first]), np.nan),
    )
    return _joined(pairs, dips)


def _edge_us(
    moments: Moments, line: np.ndarray, steps: np.ndarray, reach: float, side: int
) -> np.ndarray:
    """When the part of each step that is within reach starts (`side` 0) or ends (1)."""
    shares, edge = np.full(len(steps), float(side)), line[:, steps + side]
    beyond = np.flatnonzero(dot(edge, edge) > reach**2)
    if len(beyond):
        start = line[:, steps[beyond]]
        change = line[:, steps[beyond] + 1] - start
        grazing = -dot(start, change) / np.maximum(dot(change, change), 1e-150)
        crossing = (np.fmax if side else np.fmin)(*range_crossings(start, change, reach))
        shares[beyond] = np.clip(np.where(np.isnan(crossing), grazing, crossing), 0, 1)
    return moments.time_within(steps, shares)


def _lapses(pairs: Pairs, dips: Approaches, progress: Progress) -> np.ndarray:
    """`apart` for all. It is infinite where the pair is new, or went well beyond the range."""
    paths, apart = pairs.motion.paths, dips.apart.copy()
    apart[ragged.changes(dips.k, dips.l)] = np.inf
    after = np.flatnonzero(np.isnan(apart))
    lapses = Spans(dips.k[after], dips.l[after], dips.end_us[after - 1], dips.start_us[after])
    pair = PairPaths(pairs.motion, lapses.k, lapses.l)
    apart[after] = pair.distance((lapses.start_us + lapses.end_us) // 2)
    lasting = lapses.duration_us > 0
    if pairs.rule.min_duration_s:
        apart[after[lasting]] = np.inf

    # Only a lapse that may be slight is worth walking through.
    furthest = LAPSE_IN_RANGES * pairs.reach
    slight = lasting & (apart[after] < furthest)
    lapses, after = lapses[slight], after[slight]

    def measure(batch: slice) -> None:
        some = lapses[batch]
        moments = some.in_whole_steps(paths).moments(paths)
        line = moments.l - moments.k
        own = some[ragged.owners(moments.offsets)]
        lapsing = (moments.time_us >= own.start_us) & (moments.time_us <= own.end_us)
        peaks = np.sqrt(np.maximum.reduceat(dot(line, line) * lapsing, moments.offsets[:-1]))
        apart[after[batch]] = np.maximum(peaks, pairs.reach)

    list(map_blocks(measure, lapses.batches(lapses.sizes(paths), _CHUNK_STEPS), progress))
    apart[apart >= furthest] = np.inf
    return apart


def _joined(pairs: Pairs, dips: Approaches) -> Approaches:
    """Drops each dip from which a nearer one is reached without parting. That one gains its time.

    A dip beside an unknown distance stays for now.
    """
    if not len(dips):
        return dips
    parting, tie = (
        parting_distance(pairs, dips, dips.closest),
        _TIE_IN_ROUNDINGS * pairs.motion.rounding_m,
    )
    unknown = np.isnan(dips.apart)
    settled = ~(unknown | np.roll(unknown, -1))
    kept, apart = np.arange(len(dips), dtype=np.int64), dips.apart[1:]
    while True:
        later_wins = dips.closest[kept[1:]] < dips.closest[kept[:-1]] - tie
        farther = np.arange(len(apart), dtype=np.int64) + ~later_wins
        dropped = farther[(apart < parting[kept[farther]]) & settled[kept[farther]]]
        if not len(dropped):
            break
        left = np.delete(np.arange(len(kept), dtype=np.int64), dropped)
        kept, apart = kept[left], np.maximum.reduceat(apart[: left[-1]], left[:-1])

    # Two encounters meet where the pair is furthest apart.
    heights = np.where(unknown, np.inf, dips.apart)[kept[0] + 1 : kept[-1] + 1]
    first = np.append(0, ragged.first_minima(-heights, kept - kept[0]) + kept[0] + 1)
    last = np.append(first[1:], len(dips)) - 1
    start_us, end_us = dips.start_us[first], dips.end_us[last]
    return replace(dips[kept], start_us=start_us, end_us=end_us, apart=dips.apart[first])
