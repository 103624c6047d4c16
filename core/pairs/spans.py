"""Spans: two paths over a time that both cover, and the moments at which they are compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, TypeVar

import numpy as np

from .. import ragged
from ..paths import Paths

AnySpans = TypeVar("AnySpans", bound="Spans")


class Moments(NamedTuple):
    """The times at which either path of a span has a fix, span after span."""

    offsets: np.ndarray
    time_us: np.ndarray
    k: np.ndarray
    """(dimensions, moments) positions."""
    l: np.ndarray
    k_fix: np.ndarray
    """The last fix so far."""
    l_fix: np.ndarray

    def time_within(self, steps: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The time at which each step is that far gone."""
        duration_us = self.time_us[steps + 1] - self.time_us[steps]
        return self.time_us[steps] + np.round(shares * duration_us).astype(np.int64)

    def cut(self, paths: Paths, steps: np.ndarray, time_us: np.ndarray, placed: bool) -> Moments:
        """With further times, in order, within these steps. Only `placed` adds their positions."""
        offsets = self.offsets + np.searchsorted(steps, self.offsets)
        cut = self._replace(offsets=offsets, time_us=np.insert(self.time_us, steps + 1, time_us))
        if not placed:
            return cut
        k, l = (
            np.insert(positions, steps + 1, paths.after_fix(fixes[steps], time_us), axis=1)
            for positions, fixes in ((self.k, self.k_fix), (self.l, self.l_fix))
        )
        return cut._replace(k=k, l=l)


@dataclass(frozen=True)
class Spans:
    """Paths k and l between two times. Subclasses add further arrays.

    `moments` needs times at which either path has a fix; `in_whole_steps` gives such.
    """

    k: np.ndarray
    l: np.ndarray
    start_us: np.ndarray
    end_us: np.ndarray

    @classmethod
    def shared(cls, paths: Paths, k: np.ndarray, l: np.ndarray) -> Spans:
        """All the time that each two paths share."""
        start_us = np.maximum(paths.start_us[k], paths.start_us[l])
        return cls(k, l, start_us, np.minimum(paths.end_us[k], paths.end_us[l]))

    def __len__(self) -> int:
        return len(self.k)

    def __getitem__(self: AnySpans, which: np.ndarray | slice) -> AnySpans:
        return type(self)(*(values[which] for values in vars(self).values()))

    @classmethod
    def concatenate(cls: type[AnySpans], parts: Sequence[AnySpans]) -> AnySpans:
        whole = [each.name in ("k", "l") or each.name.endswith("_us") for each in fields(cls)]
        none = [np.empty(0, np.int64 if is_whole else float) for is_whole in whole]
        return cls(*map(np.concatenate, zip(none, *(vars(part).values() for part in parts))))

    @property
    def duration_us(self) -> np.ndarray:
        return self.end_us - self.start_us

    def in_whole_steps(self, paths: Paths) -> Spans:
        """Widened to the nearest fixes of either path."""
        sides = self.k, self.l
        before = (paths.time_us[paths.fix_before(side, self.start_us)] for side in sides)
        after = (paths.time_us[paths.fix_after(side, self.end_us)] for side in sides)
        return Spans(*sides, np.maximum(*before), np.minimum(*after))

    def fixes(self, paths: Paths) -> tuple[np.ndarray, np.ndarray]:
        """(2, spans), for k and l: the fix in force at the start, and how many ever are."""
        sides = np.concatenate([self.k, self.l] * 2)
        times_us = np.concatenate([self.start_us] * 2 + [self.end_us] * 2)
        first, last = paths.fix_before(sides, times_us).reshape(2, 2, -1)
        return first, last - first + 1

    def sizes(self, paths: Paths) -> np.ndarray:
        """About how many fixes the denser path has: the steps, or at least half of them."""
        rate = (np.diff(paths.offsets) - 1) / np.maximum(paths.end_us - paths.start_us, 1)
        return 1 + self.duration_us * np.maximum(rate[self.k], rate[self.l])

    def batches(self, sizes: np.ndarray, budget: int) -> list[slice]:
        # `moments` lays spans end to end on one clock, which must not overflow.
        return ragged.batches(sizes + self.duration_us / 2**61 * budget, budget)

    def split(self, paths: Paths, most_fixes: int) -> tuple[np.ndarray, Spans, np.ndarray]:
        """Pieces of about `most_fixes` or fewer: the span of each, the pieces, their sizes."""
        (k_first, l_first), (k_count, l_count) = self.fixes(paths)
        first, count = np.where(k_count > l_count, k_first, l_first), np.maximum(k_count, l_count)
        parts = count // most_fixes + 1
        span = np.repeat(np.arange(len(self), dtype=np.int64), parts)
        part = ragged.ranges(np.zeros_like(parts), parts)
        sizes = (count // parts)[span]
        start_us = np.maximum(paths.time_us[first[span] + part * sizes], self.start_us[span])
        end_us = np.where(part == parts[span] - 1, self.end_us[span], np.roll(start_us, -1))
        return span, Spans(self.k[span], self.l[span], start_us, end_us), sizes

    def moments(self, paths: Paths) -> Moments:
        (k_first, l_first), (k_count, l_count) = self.fixes(paths)
        k_fixes, l_fixes = ragged.ranges(k_first, k_count), ragged.ranges(l_first, l_count)
        k_us, l_us = paths.time_us[k_fixes], paths.time_us[l_fixes]
        if np.array_equal(k_count, l_count) and np.array_equal(k_us, l_us):
            k, l = paths.points.take(k_fixes, axis=1), paths.points.take(l_fixes, axis=1)
            return Moments(ragged.offsets_of(k_count), k_us, k, l, k_fixes, l_fixes)

        k_us[ragged.offsets_of(k_count)[:-1]] = self.start_us
        l_us[ragged.offsets_of(l_count)[:-1]] = self.start_us
        # On a clock that runs on through all spans, one sort merges the fixes of every pair.
        clock_starts = ragged.offsets_of(self.duration_us + 1)
        shift = clock_starts[:-1] - self.start_us
        clock = np.append(k_us + np.repeat(shift, k_count), l_us + np.repeat(shift, l_count))
        order = np.argsort(clock, kind="stable")
        clock = clock[order]
        distinct = ragged.run_offsets(clock)[1:] - 1
        k_seen = np.cumsum(order < len(k_fixes))[distinct]
        k_index, l_index = k_seen - 1, distinct - k_seen
        time_us = np.maximum(k_us[k_index], l_us[l_index])
        k_fixes, l_fixes = k_fixes[k_index], l_fixes[l_index]
        return Moments(
            np.searchsorted(clock[distinct], clock_starts),
            time_us,
            paths.after_fix(k_fixes, time_us),
            paths.after_fix(l_fixes, time_us),
            k_fixes,
            l_fixes,
        )
