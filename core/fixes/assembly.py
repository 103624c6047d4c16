"""From rows in any order to `Tracks`: skip what is unusable, sort, and merge duplicates."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable

import numpy as np

from .. import ragged
from ..clock import Clock
from ..errors import InputError
from ..progress import Progress, portion, silent
from ..space import Space, geocentric, geographic
from ..threads import cancellable, map_blocks
from ..tracks import Categories, Tracks
from .columns import MISSING, Coded, objects
from .merging import Merger
from .timestamps import NO_TIME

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
    clock: Clock = field(default_factory=Clock)
    scenes: Coded | None = None
    heights: np.ndarray | None = None
    context: dict[str, np.ndarray | Categories] = field(default_factory=dict)
    focus: np.ndarray | None = None
    outliers: np.ndarray | None = None
    """True for rows that the data's publisher marks as wrong."""
    unplaced: int = 0
    """How many rows without a position were left out already."""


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
    tally = Tally(rows=len(rows.time_us) + rows.unplaced)
    fixes = cancellable(lambda: _sort(rows, tally), portion(progress, 0, 0.5))
    first_rows = fixes.first_rows[fixes.offsets[:-1]]
    scene_ids, scene = _scenes(rows.scenes, first_rows)
    ids = rows.ids.values[rows.ids.codes[first_rows]]
    focus = None
    if rows.focus is not None:
        focus = np.maximum.reduceat(fixes.largest(rows.focus), fixes.offsets[:-1])
    ground = _ground(rows, fixes, portion(progress, 0.5, 0.8))
    context = {}
    for name in list(rows.context):
        progress(0.8)
        context[name] = _context(rows.context.pop(name), fixes)
    heights = None if rows.heights is None else fixes.mean(rows.heights)
    tracks = Tracks(
        ids,
        fixes.offsets,
        rows.time_us,
        ground,
        rows.space,
        scene,
        scene_ids,
        heights,
        context,
        rows.clock,
    )
    if heights is not None:
        tally.no_height = _fill_heights(tracks, heights, portion(progress, 0.9, 1))
    return Assembly(tracks, tally, focus)


def _sort(rows: Rows, tally: Tally) -> Merger:
    """Also replaces `rows.time_us` with the times of the fixes."""
    key = _object_keys(rows, _usable(rows, tally))
    order = _sorted_rows(key, rows.time_us)
    key, rows.time_us = key[order], rows.time_us[order]
    starts_fix = ragged.changes(key, rows.time_us)
    tally.merged = len(order) - int(np.count_nonzero(starts_fix))
    _refuse_mostly_duplicates(tally.merged, len(order))
    spans = ragged.run_offsets(key)
    counts = np.diff(spans - np.searchsorted(np.flatnonzero(~starts_fix), spans))
    moves = counts > 1
    tally.single_fix = int(np.count_nonzero(~moves))
    _refuse_nothing_left(tally, moves)
    if tally.single_fix or tally.merged:
        kept = np.repeat(moves, np.diff(spans))
        rows.time_us = rows.time_us[kept & starts_fix]
        order, starts_fix = order[kept], starts_fix[kept]
    return Merger(order, starts_fix, ragged.offsets_of(counts[moves]))


def _usable(rows: Rows, tally: Tally) -> np.ndarray:
    usable = np.ones(len(rows.time_us), bool)

    def skip(faulty: np.ndarray) -> int:
        faulty = faulty & usable
        usable[faulty] = False
        return int(np.count_nonzero(faulty))

    tally.no_position = rows.unplaced + skip(~(np.isfinite(rows.x) & np.isfinite(rows.y)))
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
    if not len(order):
        return order
    spans = ragged.run_offsets(key[order])
    for block in ragged.batches(np.diff(spans), _BLOCK_ROWS):
        part = order[spans[block.start] : spans[block.stop]]
        keys, times = key[part], time_us[part]
        if np.any((times[1:] < times[:-1]) & (keys[1:] == keys[:-1])):
            by_time = np.argsort(times)
            part[:] = part[by_time[np.argsort(keys[by_time], kind="stable")]]
    return order


def _ground(rows: Rows, fixes: Merger, progress: Progress) -> np.ndarray:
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


def _context(column: np.ndarray | Categories, fixes: Merger) -> np.ndarray | Categories:
    """Categories that only skipped rows had are dropped."""
    if not isinstance(column, Categories):
        return fixes.largest(column)
    codes = fixes.largest(column.codes)
    used = np.flatnonzero(np.bincount(codes + 1, minlength=len(column.labels) + 1)[1:])
    table = np.full(len(column.labels) + 1, MISSING, np.int32)
    table[used] = np.arange(len(used))
    return Categories(table[codes], [column.labels[code] for code in used.tolist()])


def _fill_heights(tracks: Tracks, heights: np.ndarray, progress: Progress) -> int:
    """Interpolate missing heights in time; an object with none is on the ground. Count them."""
    missing = np.isnan(heights)
    if missing.all():
        raise InputError("No point has a height. Choose another `heights`, or go without.")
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
            "{merged:,} of {usable:,} points repeat the id and time of another. Either `ids` "
            "does not tell the objects apart, or `time` is too coarse, such as a date "
            "without the time of day. If ids recur in several trials, set `scenes` or, where "
            "there is none, join trial and id in one field.",
            merged=merged,
            usable=usable,
        )


def _refuse_nothing_left(tally: Tally, moves: np.ndarray) -> None:
    if not tally.rows:
        raise InputError("There are no points. Check the filter and, if used, the selection.")
    if not len(moves):
        raise InputError(
            "None of the {rows:,} rows can be used: {no_position:,} have no position, {no_id:,} "
            "no id, {no_time:,} no time, {no_scene:,} no scene, and {outliers:,} are marked as "
            "outliers. Check the layer's coordinates, `ids` and `time`.",
            **vars(tally),
        )
    if not moves.any():
        raise InputError(
            "Each of the {count:,} objects has only one fix, so nothing moves. `ids` must "
            "name the object, not the row.",
            count=len(moves),
        )
