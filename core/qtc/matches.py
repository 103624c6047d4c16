"""Finds where a pattern occurs in encounters."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..language import tr
from ..limits import Limit
from ..pairs.approach import approach_columns
from ..pairs.probing import PairPaths
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular, pair_columns, period_columns, with_kept_of_pairs
from ..tracks import Tracks
from .encounters import Encounters, MeasuredEpisodes
from .jitter import without_jitter
from .pairing import Pairing
from .patterns import Pattern
from .presets import PASS_WIDTH, Preset

MAX_MATCHES = 2_000_000
BETWEEN_IN_CROSSING_TIMES = 100


@dataclass(frozen=True)
class Timing:
    """The limits of a pattern's `...` and `!`, in seconds.

    0 is automatic. It goes by the pair's crossing time: the time that the faster one, at its own
    pace, would take to reach the other.

    Args:
        max_between_s: How long the episodes that `...` skips may last together. Automatic is 100
            crossing times.
        min_lasting_s: How long an episode marked `!` must last. Automatic is one crossing time or,
            if that is less, half the encounter.

    >>> Timing(min_lasting_s=60).max_between_s
    0
    """

    max_between_s: float = 0
    min_lasting_s: float = 0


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

    def __len__(self) -> int:
        return len(self.k)

    def columns(self, rows: slice = slice(None)) -> Columns:
        tracks, k, l, closest_us = self.tracks, self.k[rows], self.l[rows], self.closest_us[rows]
        columns = {
            **pair_columns(tracks, k, l),
            **period_columns(tracks, self.start_us[rows], self.end_us[rows]),
            **approach_columns(tracks, k, l, self.closest_m[rows], closest_us),
        }
        return with_kept_of_pairs(columns, tracks, k, l, closest_us)


def find_matches(
    pairing: Pairing, pattern: Pattern, timing: Timing | None = None, progress: Progress = silent
) -> Matches:
    """Search in both role orders, in the pattern's own calculus.

    Matches are as short as they can be, and two share at most one episode. A preset's must also
    pass its test, and a pass counts as within range by its closest approach.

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
    timing, preset, reach_m = timing or Timing(), pattern.preset, pairing.rule.max_distance_m

    def digest(encounters: Encounters) -> tuple[int, list[np.ndarray]]:
        if preset and preset.standing is not None:
            encounters = without_jitter(pairing.motion, encounters, preset.standing)
        episodes, (between_us, lasting) = encounters.episodes, _limits(pairing, encounters, timing)
        first, last, swapped = _events(encounters, pattern, between_us, lasting)
        encounter = np.searchsorted(encounters.offsets, first, "right") - 1
        roles = np.array([encounters.k[encounter], encounters.l[encounter]])
        k, l = np.where(swapped, roles[::-1], roles)
        counts = last - first + 1
        whole = episodes[ragged.ranges(first, counts)].merged(ragged.offsets_of(counts))
        found = [k, l, whole.start_us, whole.end_us, whole.closest_m, whole.closest_us]
        if preset:
            found = _confirmed(pairing, preset, found, episodes[first], episodes[last])
        closest_m = np.minimum.reduceat(episodes.closest_m, encounters.offsets[:-1])
        in_reach = closest_m <= (reach_m or np.inf) + pairing.motion.rounding_m
        return int(in_reach.sum()), found

    remedy = tr("Set or lower `max_distance_m`, or search for a longer `pattern`.")
    limit = Limit(MAX_MATCHES, tr("matches"), remedy, lambda digest: len(digest[1][0]))
    searched, batches = zip(*pairing_for(pairing, pattern).digests(digest, [limit], progress))
    if not sum(searched):
        pairing.explain_distance(portion(progress, 1, 1))
    k, l, start_us, end_us, closest_m, closest_us = map(np.concatenate, zip(*batches))
    found = k, l, start_us, end_us, closest_m, closest_us
    return Matches(pairing.tracks, *found, sum(searched), timing)


def pairing_for(pairing: Pairing, pattern: Pattern) -> Pairing:
    """As it is labelled to search for the pattern: for a pass, somewhat beyond the range."""
    preset, rule = pattern.preset, replace(pairing.rule, calculus=pattern.calculus)
    pairing = replace(pairing, rule=rule, continuous=pairing.continuous or bool(preset))
    if preset and preset.is_pass and rule.max_distance_m:
        return pairing.within(1.05 * PASS_WIDTH * rule.max_distance_m)
    return pairing


def _confirmed(
    pairing: Pairing,
    preset: Preset,
    found: list[np.ndarray],
    first: MeasuredEpisodes,
    last: MeasuredEpisodes,
) -> list[np.ndarray]:
    """Those of the occurrences that pass the preset's test, laid out like `Matches`."""
    k, l, start_us = found[:3]
    events = preset.test(PairPaths.at(pairing.motion, k, l, start_us), first, last)
    if preset.is_pass:
        events = events.where(events.badness <= pairing.reach)
    events = events.distinct(ragged.combinations(np.minimum(k, l), np.maximum(k, l))[1])
    k, l, start_us, end_us, closest_m, closest_us = (values[events.occurrence] for values in found)
    if preset.is_pass:
        closest_m = pairing.tracks.space.ground_distance(events.badness)
        closest_us = events.moment_us
    period = np.minimum(start_us, events.start_us), np.maximum(end_us, events.end_us)
    return [k, l, *period, closest_m, closest_us]


def _limits(
    pairing: Pairing, encounters: Encounters, timing: Timing
) -> tuple[np.ndarray, np.ndarray]:
    """For each episode, how long `...` may skip from its start, and whether it is lasting."""
    episodes, encounter = encounters.episodes, ragged.owners(encounters.offsets)
    pace = np.maximum(*pairing.motion.pace_m_s[np.array([encounters.k, encounters.l])])
    us_per_m = SECOND_US / np.maximum(pace, 1e-9)[encounter]
    between_us = BETWEEN_IN_CROSSING_TIMES * episodes.distance_m * us_per_m
    half_us = (encounters.end_us - encounters.start_us)[encounter] / 2
    lasting_us = np.minimum(episodes.closest_m * us_per_m, half_us)
    if timing.max_between_s:
        between_us[:] = round(timing.max_between_s * SECOND_US)
    if timing.min_lasting_s:
        lasting_us[:] = round(timing.min_lasting_s * SECOND_US)
    return between_us, episodes.end_us - episodes.start_us >= np.maximum(lasting_us, 1)


def _events(
    encounters: Encounters, pattern: Pattern, between_us: np.ndarray, lasting: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first and last episode of each match, and whether its roles are swapped."""
    straight, mirrored = (
        _occurrences(encounters, way, between_us, lasting) for way in (pattern, pattern.mirrored())
    )
    first, last = np.hstack([straight, mirrored])
    swapped = np.arange(len(first)) >= straight.shape[1]
    order = np.lexsort((-first, swapped, last) if pattern.preset else (swapped, -first, last))
    if pattern.preset:  # its test says which of those that overlap is the event
        kept = order[ragged.changes(last[order], swapped[order])]
    else:
        kept = order[_apart(first[order].tolist(), last[order].tolist())]
    return first[kept], last[kept], swapped[kept]


def _apart(firsts: list[int], lasts: list[int]) -> list[int]:
    """The one that ends first, and of those the shortest, rules out all that overlap it."""
    kept, taken_first, taken_last = [], -1, -1
    for index, (begins, ends) in enumerate(zip(firsts, lasts)):
        if begins >= taken_last and begins > taken_first and ends > taken_last:
            kept.append(index)
            taken_first, taken_last = begins, ends
    return kept


def _occurrences(
    encounters: Encounters, pattern: Pattern, between_us: np.ndarray, lasting: np.ndarray
) -> np.ndarray:
    """(2, n): each episode at which the pattern starts, and the earliest at which it then ends."""
    episodes, encounter = encounters.episodes, ragged.owners(encounters.offsets)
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
            skipped_us = episodes.start_us[successors] - episodes.end_us[candidates]
            linked = skipped_us <= between_us[candidates + 1]
        else:
            linked = successors == candidates + 1
        linked &= encounter[successors] == encounter[candidates]
        first, last = candidates[linked], last[nearest[linked]]
    return np.array([first, last])
