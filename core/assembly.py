"""From rows in any order to `Tracks`: skip what is unusable, sort, and merge duplicates."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable

import numpy as np

from . import ragged
from .columns import MISSING, Coded, objects
from .errors import InputError
from .progress import Progress, portion, silent
from .space import Space, geocentric, geographic
from .threads import map_blocks
from .times import NO_TIME
from .tracks import Categories, Tracks

_BLOCK_ROWS = 1 << 16


@dataclass
class Rows:
    """One entry per input row in each array. `assemble` frees the arrays as it goes."""

    ids: Coded
    time_us: np.ndarray
    x: np.ndarray
    y: np.ndarray
    """NaN without a position. Longitudes and latitudes in degrees in `Space.EARTH`."""
    space: Space
    scenes: Coded | None = None
    heights: np.ndarray | None = None
    context: dict[str, np.ndarray | Categories] = field(default_factory=dict)
    focus: np.ndarray | None = None
    outliers: np.ndarray | None = None
    """True for rows that the data's publisher marks as wrong."""


@dataclass
class Tally:
    """What became of the rows. A skipped row counts once, under the first reason here."""

    rows: int = 0
    no_position: int = 0
    no_id: int = 0
    no_time: int = 0
    no_scene: int = 0
    outliers: int = 0
    merged: int = 0
    """Rows that repeat an earlier row's object and time."""
    single_fix: int = 0
    """Objects with only one fix."""
    no_height: int = 0
    """Fixes that were kept and given a height."""


@dataclass(frozen=True)
class Assembly:
    tracks: Tracks
    tally: Tally
    focus: np.ndarray | None
    """For each object, whether any of its fixes is in focus."""


def assemble(rows: Rows, progress: Progress = silent) -> Assembly:
    """The result does not depend on the order of the rows."""
    tally = Tally(rows=len(rows.time_us))
    key = _object_keys(rows, _usable(rows, tally))
    time_us = rows.time_us
    [order] = map_blocks(lambda _: _sorted_rows(key, time_us), [None], portion(progress, 0, 0.4))
    key, time_us = key[order], time_us[order]
    rows.time_us = time_us
    progress(0.5)

    starts_fix = ragged.changes(key, time_us)
    tally.merged = len(order) - int(np.count_nonzero(starts_fix))
    _refuse_mostly_duplicates(tally.merged, len(order))
    spans = ragged.run_offsets(key)
    del key
    counts = np.diff(spans)
    if tally.merged:
        counts -= np.diff(np.searchsorted(np.flatnonzero(~starts_fix), spans))
    moves = counts > 1
    tally.single_fix = int(np.count_nonzero(~moves))
    _refuse_nothing_left(tally, moves)
    first_rows = order[spans[:-1][moves]]
    focus = None if rows.focus is None else np.maximum.reduceat(rows.focus[order], spans[:-1])
    if tally.single_fix:
        kept = np.repeat(moves, np.diff(spans))
        order, starts_fix = order[kept], starts_fix[kept]
    else:
        kept = slice(None)  # type: ignore[assignment]
    rows.time_us = time_us = time_us[kept][starts_fix] if tally.merged else time_us[kept]
    progress(0.6)

    fixes = _Fixes(order, starts_fix)
    offsets = ragged.offsets_of(counts[moves])
    scene_ids, scene = _scenes(rows.scenes, first_rows)
    tracks = Tracks(
        ids=rows.ids.values[rows.ids.codes[first_rows]],
        offsets=offsets,
        time_us=time_us,
        ground=_ground(rows, fixes, portion(progress, 0.6, 0.95)),
        space=rows.space,
        scene=scene,
        scene_ids=scene_ids,
        heights=None if rows.heights is None else fixes.mean(rows.heights),
        context={name: fixes.largest(rows.context.pop(name)) for name in list(rows.context)},
    )
    if tracks.heights is not None:
        tally.no_height = _fill_heights(tracks, tracks.heights, portion(progress, 0.95, 1))
    return Assembly(tracks, tally, None if focus is None else focus[moves])


class _Fixes:
    """Which rows make each fix. Most have one, so only the others take arithmetic."""

    def __init__(self, order: np.ndarray, starts_fix: np.ndarray) -> None:
        repeats = np.flatnonzero(~starts_fix)
        self.first_rows = order[starts_fix] if len(repeats) else order
        in_merged = ~starts_fix
        in_merged[repeats - 1] = True
        self.merged_rows = order[in_merged]
        self.merged_starts = np.flatnonzero(starts_fix[in_merged])
        self.merged = np.unique(repeats - np.arange(len(repeats)) - 1)

    def merged_mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of each merged fix, from values for `merged_rows`; NaN does not count."""
        sums = np.add.reduceat(np.nan_to_num(values), self.merged_starts)
        counts = np.add.reduceat(~np.isnan(values), self.merged_starts, dtype=np.int64)
        return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)

    def mean(self, column: np.ndarray) -> np.ndarray:
        values = column[self.first_rows]
        values[self.merged] = self.merged_mean(column[self.merged_rows])
        return values

    def largest(self, column: np.ndarray | Categories) -> np.ndarray | Categories:
        """A value that really occurred: a mean would be wrong for angles and for codes."""
        if isinstance(column, Categories):
            used, codes = _compacted(self._largest(column.codes), len(column.labels))
            return Categories(codes, [column.labels[code] for code in used])
        return self._largest(column)

    def _largest(self, column: np.ndarray) -> np.ndarray:
        values = column[self.first_rows]
        values[self.merged] = np.fmax.reduceat(column[self.merged_rows], self.merged_starts)
        return values


def _usable(rows: Rows, tally: Tally) -> np.ndarray:
    usable = np.ones(tally.rows, bool)

    def skip(faulty: np.ndarray) -> int:
        faulty = faulty & usable
        usable[faulty] = False
        return int(np.count_nonzero(faulty))

    tally.no_position = skip(~(np.isfinite(rows.x) & np.isfinite(rows.y)))
    tally.no_id = skip(rows.ids.codes == MISSING)
    tally.no_time = skip(rows.time_us == NO_TIME)
    if rows.scenes is not None:
        tally.no_scene = skip(rows.scenes.codes == MISSING)
    if rows.outliers is not None:
        tally.outliers = skip(rows.outliers)
    return usable


def _object_keys(rows: Rows, usable: np.ndarray) -> np.ndarray:
    """Rising with scene, then id, from 1; 0 for unusable rows. Narrow keys sort fastest."""
    id_count = len(rows.ids.values)
    scene_count = 1 if rows.scenes is None else len(rows.scenes.values)
    key = rows.ids.codes.astype(np.min_scalar_type(id_count * max(scene_count, 1)))
    if rows.scenes is not None:
        key += rows.scenes.codes.astype(key.dtype) * key.dtype.type(id_count)
    key += 1
    key[~usable] = 0
    return key


def _sorted_rows(key: np.ndarray, time_us: np.ndarray) -> np.ndarray:
    """The usable rows by object, then time. Most files are in time order for each object."""
    order = np.argsort(key, kind="stable")[len(key) - np.count_nonzero(key) :]
    spans = ragged.run_offsets(key[order])
    for block in ragged.batches(np.diff(spans), _BLOCK_ROWS):
        part = order[spans[block.start] : spans[block.stop]]
        keys, times = key[part], time_us[part]
        if np.any((times[1:] < times[:-1]) & (keys[1:] == keys[:-1])):
            by_time = np.argsort(times)
            part[:] = part[by_time[np.argsort(keys[by_time], kind="stable")]]
    return order


def _ground(rows: Rows, fixes: _Fixes, progress: Progress) -> np.ndarray:
    on_earth = rows.space is Space.EARTH
    locate: Callable[..., np.ndarray] = geocentric if on_earth else lambda *xy: np.column_stack(xy)
    x, y = rows.x, rows.y
    rows.x = rows.y = np.empty(0)
    ground = np.empty((len(fixes.first_rows), 3 if on_earth else 2))

    def fill(start: int) -> None:
        picked = fixes.first_rows[start : start + _BLOCK_ROWS]
        ground[start : start + _BLOCK_ROWS] = locate(x[picked], y[picked])

    list(map_blocks(fill, range(0, len(ground), _BLOCK_ROWS), progress))
    means = fixes.merged_mean(locate(x[fixes.merged_rows], y[fixes.merged_rows]))
    # The middle of a chord lies below the ground.
    ground[fixes.merged] = geocentric(*geographic(means)) if on_earth else means
    return ground


def _scenes(scenes: Coded | None, first_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if scenes is None:
        return objects([None]), np.zeros(len(first_rows), np.int64)
    used, scene = np.unique(scenes.codes[first_rows], return_inverse=True)
    return scenes.values[used], scene


def _compacted(codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The codes that occur, and `codes` renumbered to index those."""
    used = np.flatnonzero(np.bincount(codes + 1, minlength=count + 1)[1:])
    table = np.full(count + 1, MISSING, np.int32)
    table[used] = np.arange(len(used))
    return used, table[codes]


def _fill_heights(tracks: Tracks, heights: np.ndarray, progress: Progress) -> int:
    """Interpolate missing heights in time; an object with none is on the ground. Count them."""
    missing = np.isnan(heights)
    if missing.all():
        raise InputError("No point has a height. Choose another Z_FIELD, or go without heights.")
    for track in np.flatnonzero(np.maximum.reduceat(missing, tracks.offsets[:-1])):
        progress(track / len(tracks))
        span = slice(tracks.offsets[track], tracks.offsets[track + 1])
        known, time_us = ~missing[span], tracks.time_us[span] - tracks.time_us[span.start]
        heights[span] = (
            np.interp(time_us, time_us[known], heights[span][known]) if known.any() else 0
        )
    return int(np.count_nonzero(missing))


def _refuse_mostly_duplicates(merged: int, usable: int) -> None:
    if 2 * merged > usable:
        raise InputError(
            "{merged:,} of {usable:,} points repeat the id and time of another. Either ID_FIELD "
            "does not tell the objects apart, or TIME_FIELD is too coarse, such as a date "
            "without the time of day.",
            merged=merged,
            usable=usable,
        )


def _refuse_nothing_left(tally: Tally, moves: np.ndarray) -> None:
    if not tally.rows:
        raise InputError("INPUT has no points. Check its filter and, if used, its selection.")
    if not len(moves):
        raise InputError(
            "None of the {rows:,} rows can be used: {no_position:,} have no position, {no_id:,} "
            "no id, {no_time:,} no time, {no_scene:,} no scene, and {outliers:,} are marked as "
            "outliers. Check the layer's coordinates, ID_FIELD and TIME_FIELD.",
            **vars(tally),
        )
    if not moves.any():
        raise InputError(
            "Each of the {count:,} objects has only one fix, so nothing moves. ID_FIELD must "
            "name the object, not the row.",
            count=len(moves),
        )
