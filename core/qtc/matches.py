"""Finds where a pattern occurs in encounters."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..language import tr
from ..limits import Limit
from ..progress import Progress, silent
from ..tables import Columns, Tabular, pair_columns, period_columns
from ..tracks import Tracks
from .encounters import Encounters
from .pairing import Pairing
from .passing import passes
from .patterns import Pattern

MAX_MATCHES = 2_000_000
BETWEEN_IN_INTERVALS = 20
LASTING_IN_INTERVALS = 5


@dataclass(frozen=True)
class Timing:
    """0 stands for a multiple of the typical time between fixes."""

    max_between_s: float = 0
    """How long the episodes that `...` skips may last together."""
    min_lasting_s: float = 0
    """How long an episode marked `!` must last."""


@dataclass(frozen=True)
class Matches(Tabular):
    """Each runs from the start of its first episode to the end of its last."""

    tracks: Tracks
    k: np.ndarray
    """The objects in the pattern's roles."""
    l: np.ndarray
    start_us: np.ndarray
    end_us: np.ndarray
    closest_m: np.ndarray
    closest_us: np.ndarray
    encounters: int
    """How many were searched."""
    timing: Timing
    """With both values resolved."""

    def __len__(self) -> int:
        return len(self.k)

    def columns(self, rows: slice = slice(None)) -> Columns:
        return {
            **pair_columns(self.tracks, self.k[rows], self.l[rows]),
            **period_columns(self.tracks, self.start_us[rows], self.end_us[rows]),
            "min_dist": self.closest_m[rows],
            "t_closest": self.tracks.clock.values(self.closest_us[rows]),
        }


def find_matches(
    pairing: Pairing, pattern: Pattern, timing: Timing | None = None, progress: Progress = silent
) -> Matches:
    """Search in both role orders, in the pattern's own calculus.

    Matches are as short as they can be, and two share at most one episode.

    Args:
        pairing: From `pair_up`.
        pattern: From `parse_pattern`.
        timing: The limits of `...` and `!`.
        progress: Called with the fraction done.

    Returns:
        The matches, by pair and time. `k` and `l` index `tracks.ids`, in the pattern's roles.

    >>> from ..api import build_tracks, pair_up, parse_pattern
    >>> t = np.arange(11)
    >>> car = np.repeat([1, 2], 11)
    >>> cars = build_tracks(car, [*t, *t], x=[*(9 + t), *(3 * t)], y=4 * car)
    >>> found = find_matches(pair_up(cars), parse_pattern("overtake")).columns()
    >>> found["id_k"].tolist(), found["t_closest"].tolist(), found["min_dist"].tolist()
    ([2], [4.5], [4.0])
    """
    timing = timing or Timing()
    interval_s = pairing.rule.step_s or np.median(pairing.tracks.median_interval_us) / SECOND_US
    between_s = timing.max_between_s or float(BETWEEN_IN_INTERVALS * interval_s)
    lasting_s = timing.min_lasting_s or float(LASTING_IN_INTERVALS * interval_s)
    between_us, lasting_us = round(between_s * SECOND_US), round(lasting_s * SECOND_US)
    objects = pairing.motion.paths.by_object(len(pairing.tracks))
    near_us = round(LASTING_IN_INTERVALS * interval_s * SECOND_US)

    def digest(encounters: Encounters) -> tuple[int, list[np.ndarray]]:
        first, last, swapped = _events(encounters, pattern, between_us, lasting_us)
        encounter, episodes = (
            np.searchsorted(encounters.offsets, first, "right") - 1,
            encounters.episodes,
        )
        roles = np.array([encounters.k[encounter], encounters.l[encounter]])
        k, l = np.where(swapped, roles[::-1], roles)
        kept = np.ones(len(first), bool)
        for role in pattern.passing:
            mover, other = (k, l) if role == "k" else (l, k)
            kept &= passes(objects, mover, other, episodes[first], episodes[last], near_us)
        first, counts = first[kept], (last - first + 1)[kept]
        whole = episodes[ragged.ranges(first, counts)].merged(ragged.offsets_of(counts))
        times = [whole.start_us, whole.end_us, whole.closest_m, whole.closest_us]
        return len(encounters), [k[kept], l[kept], *times]

    remedy = tr("Set or lower `max_distance_m`, or search for a longer `pattern`.")
    limit = Limit(MAX_MATCHES, tr("matches"), remedy, lambda digest: len(digest[1][0]))
    pairing = replace(pairing, rule=replace(pairing.rule, calculus=pattern.calculus))
    searched, batches = zip(*pairing.digests(digest, [limit], progress))
    k, l, start_us, end_us, closest_m, closest_us = map(np.concatenate, zip(*batches))
    found = k, l, start_us, end_us, closest_m, closest_us
    return Matches(pairing.tracks, *found, sum(searched), Timing(between_s, lasting_s))


def _events(
    encounters: Encounters, pattern: Pattern, between_us: int, lasting_us: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first and last episode of each match, and whether its roles are swapped."""
    straight, mirrored = (
        _occurrences(encounters, way, between_us, lasting_us)
        for way in (pattern, pattern.mirrored())
    )
    first, last = np.hstack([straight, mirrored])
    swapped = np.arange(len(first)) >= straight.shape[1]
    # The one that ends first, and of those the shortest, rules out all that overlap it.
    order = np.lexsort((swapped, -first, last))
    kept, taken_first, taken_last = [], -1, -1
    for index, begins, ends in zip(order.tolist(), first[order].tolist(), last[order].tolist()):
        if begins >= taken_last and begins > taken_first and ends > taken_last:
            kept.append(index)
            taken_first, taken_last = begins, ends
    return first[kept], last[kept], swapped[kept]


def _occurrences(
    encounters: Encounters, pattern: Pattern, between_us: int, lasting_us: int
) -> np.ndarray:
    """(2, n): each episode at which the pattern starts, and the earliest at which it then ends."""
    episodes, encounter = encounters.episodes, ragged.owners(encounters.offsets)
    lasting = episodes.end_us - episodes.start_us >= max(lasting_us, 1)
    fitting = [
        np.flatnonzero(element.accepts[episodes.relation] & (lasting | (not element.lasting)))
        for element in pattern.elements
    ]
    first = last = fitting[-1]
    for candidates, following in zip(fitting[-2::-1], pattern.elements[:0:-1]):
        nearest = np.searchsorted(first, candidates, "right")
        candidates, nearest = candidates[nearest < len(first)], nearest[nearest < len(first)]
        successors = first[nearest]
        if following.after_others:
            linked = episodes.start_us[successors] - episodes.end_us[candidates] <= between_us
        else:
            linked = successors == candidates + 1
        linked &= encounter[successors] == encounter[candidates]
        first, last = candidates[linked], last[nearest[linked]]
    return np.array([first, last])
