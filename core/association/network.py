"""The network of association: a line for each pair that comes within range, and its nodes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..errors import InputError
from ..language import tr
from ..limits import refuse_over
from ..pairs.rule import EncounterRule
from ..pairs.search import Pairs, find_pairs
from ..pairs.spans import Spans
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular, pair_columns, scene_column, with_kept, with_kept_of_pairs
from ..threads import map_blocks
from ..tracks import Tracks
from .chance import by_chance
from .indices import Strides, step_indices
from .leading import delay_s
from .simultaneous import Simultaneous, possible_partners

SIGNIFICANT = 0.05
MAX_SHIFTS = 9_999
MAX_PAIRS = 1_000_000
MAX_COMPARISONS = 200_000_000_000
_INDICES_IN_SHIFTS = 100
"""A pair's indices and lag take about as long as so many shifts."""
_BATCH_FIXES = 50_000
_PAIR_IN_FIXES = 1_000
_NO_GAPS_S = 1e12

_INDICES = ("prox", "ca", "cr", "di", "di_theta", "di_dist", "prox_chance", "p_value")
_ROW = np.dtype(
    [(name, np.int64) for name in ("k", "l", "start_us", "end_us", "fixes")]
    + [(name, float) for name in (*_INDICES, "delay_s")]
)


@dataclass(frozen=True)
class AssociationRule:
    """When two objects count as together, and how that is tested against chance.

    >>> AssociationRule(max_distance_m=50, time_tolerance_s=450).shifts
    99
    """

    max_distance_m: float | None = None
    """Fixes closer than this are together: ground metres, or the plane's unit. None is three
    times the usual distance to the nearest neighbour, and 0 any distance."""
    time_tolerance_s: float | None = None
    """Simultaneous fixes are at most this far apart in time. None is half the median interval
    of whichever of the two has the longer one."""
    shifts: int = 99
    """How often one track is shifted in time, for `prox_chance` and `p_value`. 0 skips the test."""
    seed: int = 0
    """Chooses the shifts."""


@dataclass(frozen=True)
class Company:
    """Measures any two objects."""

    pairs: Pairs
    rule: AssociationRule
    """With the range resolved."""

    @cached_property
    def whole(self) -> Paths:
        return self.pairs.motion.paths.by_object(len(self.pairs.tracks))

    @cached_property
    def tolerance_us(self) -> np.ndarray:
        """For each object. A pair takes the larger."""
        tracks, tolerance_s = self.pairs.tracks, self.rule.time_tolerance_s
        if tolerance_s is None:
            return tracks.median_interval_us / 2
        return np.full(len(tracks), round(min(tolerance_s, _NO_GAPS_S) * SECOND_US), float)

    def simultaneous(self, k: int, l: int) -> Simultaneous:
        return Simultaneous.of(self.whole, k, l, max(self.tolerance_us[k], self.tolerance_us[l]))

    def row(self, k: int, l: int) -> tuple[float, ...] | None:
        """As `_ROW`; None if the two are never together."""
        fixes, rounding = self.simultaneous(k, l), self.pairs.motion.rounding_m
        reach = self.pairs.reach - 2 * rounding  # exactly the range is not closer than it
        together = np.count_nonzero(fixes.apart < reach)
        if not together:
            return None
        offsets, count = self.whole.offsets, len(fixes.k_us)
        all_fixes = offsets[k + 1] - offsets[k] + offsets[l + 1] - offsets[l]
        strides = Strides.through(fixes.k, rounding), Strides.through(fixes.l, rounding)
        return (
            *(k, l, min(fixes.k_us[0], fixes.l_us[0]), max(fixes.k_us[-1], fixes.l_us[-1])),
            *(count, together / count, 2 * together / all_fixes),
            *step_indices(*strides, self.pairs.tracks.space, rounding),
            *by_chance(fixes, reach, self.rule.shifts, self.rule.seed),
            delay_s(fixes, *strides),
        )


@dataclass(frozen=True)
class Network(Tabular):
    """A row for each pair that is ever together, sorted by scene, k and l."""

    company: Company
    rows: np.ndarray
    """Records with the objects `k` and `l`, the indices, and `delay_s` of l behind k."""
    possible_pairs: int
    """How many were tracked at one time, listed or not. Chance puts up to 5% of them under 0.05."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def tracks(self) -> Tracks:
        return self.company.pairs.tracks

    @property
    def significant(self) -> np.ndarray:
        return self.rows["p_value"] < SIGNIFICANT

    @property
    def nodes(self) -> Nodes:
        """A row for each object."""
        return Nodes(self)

    def columns(self, rows: slice = slice(None)) -> Columns:
        tracks, some = self.tracks, self.rows[rows]
        k, l, delay = some["k"], some["l"], some["delay_s"]
        leader = np.where(abs(delay) > 0, tracks.ids[np.where(delay > 0, k, l)], np.array(None))
        columns = {
            **pair_columns(tracks, k, l),
            **{name: some[name].copy() for name in ("fixes", *_INDICES)},
            "leader": leader,
            "lag": abs(delay),
            "t_start": tracks.clock.values(some["start_us"].copy()),
            "t_end": tracks.clock.values(some["end_us"].copy()),
        }
        return with_kept_of_pairs(columns, tracks, k, l, some["start_us"])


@dataclass(frozen=True)
class Nodes(Tabular):
    """All objects, also those that meet nobody."""

    network: Network

    @property
    def centres(self) -> np.ndarray:
        """The mean of each object's fixes, as in `Tracks.ground`."""
        tracks = self.network.tracks
        sums = np.add.reduceat(tracks.ground, tracks.offsets[:-1])
        return sums / np.diff(tracks.offsets)[:, None]

    def summed(self, values: np.ndarray) -> np.ndarray:
        """For each object, over its pairs."""
        rows, objects = self.network.rows, len(self.network.tracks)
        ends = np.append(rows["k"], rows["l"])
        return np.bincount(ends, np.tile(values, 2), objects).astype(values.dtype)

    def columns(self) -> Columns:
        network, whole = self.network, self.network.company.whole
        tracks = network.tracks
        columns = {
            **scene_column(tracks, whole.owner),
            "id": tracks.ids,
            "fixes": np.diff(tracks.offsets),
            "partners": self.summed(np.ones(len(network), np.int64)),
            "associates": self.summed(network.significant.astype(np.int64)),
            "prox": self.summed(network.rows["prox"]),
            "t_start": tracks.clock.values(whole.start_us),
            "t_end": tracks.clock.values(whole.end_us),
        }
        return with_kept(columns, tracks, whole.owner, whole.start_us)


def associate(
    tracks: Tracks,
    rule: AssociationRule | None = None,
    focus: np.ndarray | None = None,
    progress: Progress = silent,
) -> Network:
    """The indices of association (Long et al. 2014) of every pair that is ever within range.

    They use simultaneous fixes, and nothing is interpolated. `prox` is the share of those that
    are together, `prox_chance` its mean when one track is shifted in time, and `p_value` the
    share of shifts that reach it. `leader` is the id that turns first, by `lag` seconds.
    `docs/association.md` defines all columns.

    With `focus`, true or false per object, only those in it are k and only the others l.
    The result has `columns()` and `to_frame()`, and so have its `nodes`.

    A calf that follows its mother three fixes behind:

    >>> from ..fixes import build_tracks
    >>> x, y = np.random.default_rng(0).normal(0, 10, (2, 503)).cumsum(axis=1)
    >>> tracks = build_tracks(
    ...     ["cow"] * 500 + ["calf"] * 500,
    ...     np.tile(np.arange(500) * 60, 2),
    ...     np.append(x[3:], x[:-3]),
    ...     np.append(y[3:], y[:-3]),
    ... )
    >>> pair = associate(tracks, AssociationRule(max_distance_m=50)).columns()
    >>> print(pair["leader"][0], pair["lag"][0], pair["p_value"][0] < 0.05)
    cow 180.0 True
    """
    rule = rule or AssociationRule()
    _check(rule)
    pairs = _pairs(tracks, rule.max_distance_m, focus, portion(progress, 0, 0.05))
    company = Company(pairs, replace(rule, max_distance_m=pairs.rule.max_distance_m))
    whole = company.whole
    searching = portion(progress, 0.05, 0.2)
    k, l, possible = possible_partners(pairs, whole, company.tolerance_us, searching)

    remedy = tr("Set or lower `max_distance_m`, or narrow the pairs with `focus` or `scenes`.")
    refuse_over(MAX_PAIRS, len(k), tr("pairs"), remedy)
    shared = Spans.shared(whole, k, l).fixes(whole)[1].min(axis=0).clip(1)
    comparisons = shared.sum(dtype=float) * (rule.shifts + _INDICES_IN_SHIFTS)
    remedy = tr("Lower `shifts` or `max_distance_m`, or narrow the pairs with `focus` or `scenes`.")
    refuse_over(MAX_COMPARISONS, comparisons, tr("comparisons of fixes"), remedy)

    def measure(batch: slice) -> np.ndarray:
        rows = map(company.row, k[batch].tolist(), l[batch].tolist())
        return np.array([row for row in rows if row], _ROW)

    batches = ragged.batches(shared + _PAIR_IN_FIXES, _BATCH_FIXES)
    found = map_blocks(measure, batches, portion(progress, 0.2, 1))
    return Network(company, np.concatenate([np.empty(0, _ROW), *found]), possible)


def _pairs(
    tracks: Tracks, range_m: float | None, focus: np.ndarray | None, progress: Progress
) -> Pairs:
    """Gaps matter only to the automatic range, which is never any distance, or `prox` were 1."""
    done = portion(progress, 1, 1)
    if range_m is None:
        with suppress(InputError):  # all shared time may lie in gaps
            return find_pairs(tracks, EncounterRule(), focus, progress).within_automatic_range(done)
    pairs = find_pairs(tracks, EncounterRule(range_m or 0, max_gap_s=_NO_GAPS_S), focus, progress)
    return pairs.within_automatic_range(done) if range_m is None else pairs


def _check(rule: AssociationRule) -> None:
    if not 0 <= rule.shifts <= MAX_SHIFTS:
        raise InputError("`shifts` must be from 0 to {most:,}.", most=MAX_SHIFTS)
    if not all((value or 0) >= 0 for value in vars(rule).values()):
        raise InputError("`max_distance_m`, `time_tolerance_s` and `seed` must be 0 or more.")
