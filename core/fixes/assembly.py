"""From rows in any order to `Tracks`: skip what is unusable, sort, merge and clean."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from .. import ragged
from ..clock import Clock
from ..errors import InputError
from ..progress import Progress, portion, silent
from ..space import Space, geocentric
from ..threads import cancellable, map_blocks
from ..tracks import Categories, Tracks
from .columns import MISSING, Coded, objects
from .duplicates import settle
from .merging import Merger
from .positions import LARGEST
from .skipped import Reason, SkippedRows
from .spikes import find_spikes
from .time_checks import refuse_days_by_speed, refuse_past_midnight
from .timestamps import NO_TIME

_BLOCK_ROWS = 1 << 16
_NO_HEIGHTS = (-9999, -32768, -99999)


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
    dateless: bool = False
    suspect: np.ndarray | None = None
    """True for positions that may stand for none, such as (0, 0)."""
    scenes: Coded | None = None
    heights: np.ndarray | None = None
    context: dict[str, np.ndarray | Categories] = field(default_factory=dict)
    kept: dict[str, np.ndarray | Coded] = field(default_factory=dict)
    outliers: np.ndarray | None = None
    """True for rows that the data's publisher marks as wrong."""


@dataclass(frozen=True)
class Assembly:
    tracks: Tracks
    filled_heights: int
    skipped_rows: SkippedRows | None


def assemble(
    rows: Rows,
    progress: Progress = silent,
    max_speed_m_s: float | None = None,
    list_skipped: bool = False,
) -> Assembly:
    """The result does not depend on the order of the rows."""
    rows.ids, rows.scenes = rows.ids.unified(), rows.scenes and rows.scenes.unified()
    if rows.dateless:
        refuse_past_midnight(rows.time_us, rows.ids.codes)
    reasons = _unusable(rows)
    _refuse_nothing_left(reasons)
    whole = replace(rows) if list_skipped else None
    tracks, fixes = _sorted_tracks(rows, reasons, portion(progress, 0, 0.7))
    if max_speed_m_s is None:
        refuse_days_by_speed(tracks)
    tracks, fixes = _cleaned(
        tracks, fixes, rows, reasons, max_speed_m_s, portion(progress, 0.7, 0.9)
    )

    context, kept, heights, filled = {}, {}, None, 0
    for name in list(rows.context):
        progress(0.9)
        context[name] = _context(rows.context.pop(name), fixes)
    for name in list(rows.kept):
        progress(0.9)
        kept[name] = _kept(rows.kept.pop(name), fixes)
    if rows.heights is not None:
        unknown = np.isin(rows.heights, _NO_HEIGHTS) | (abs(rows.heights) > LARGEST)
        heights = fixes.mean(np.where(unknown, np.nan, rows.heights))
        filled = _fill_heights(tracks, heights, portion(progress, 0.9, 1))
    counts = _counts(reasons)
    skipped = {reason.words: counts[reason] for reason in Reason if counts[reason]}
    tracks = replace(tracks, heights=heights, context=context, kept=kept, skipped=skipped)
    return Assembly(tracks, filled, _listed(whole, reasons) if whole else None)


def _unusable(rows: Rows) -> np.ndarray:
    """A `Reason` or 0 for each row."""
    reasons = np.zeros(len(rows.time_us), np.uint8)
    if rows.outliers is not None:
        reasons[rows.outliers] = Reason.OUTLIER
    if rows.scenes is not None:
        reasons[rows.scenes.codes == MISSING] = Reason.NO_SCENE
    reasons[rows.time_us == NO_TIME] = Reason.NO_TIME
    reasons[rows.ids.codes == MISSING] = Reason.NO_ID
    reasons[np.isnan(rows.x) | np.isnan(rows.y)] = Reason.NO_POSITION
    return reasons


def _sorted_tracks(rows: Rows, reasons: np.ndarray, progress: Progress) -> tuple[Tracks, Merger]:
    """With one position for each object and time. Objects with a single fix are still there."""

    def sort() -> tuple[Merger, np.ndarray, np.ndarray]:
        key = _object_keys(rows, reasons == 0)
        order = _sorted_rows(key, rows.time_us)
        key, time_us = key[order], rows.time_us[order]
        starts_fix = ragged.changes(key, time_us)
        if not starts_fix.all():
            key, time_us = key[starts_fix], time_us[starts_fix]
        return Merger(order, starts_fix), ragged.run_offsets(key), time_us

    fixes, offsets, rows.time_us = cancellable(sort, portion(progress, 0, 0.6))
    first_rows = fixes.first_rows[offsets[:-1]]
    scene_ids, scene = _scenes(rows.scenes, first_rows)
    ids = rows.ids.values[rows.ids.codes[first_rows]]
    ground = _ground(rows, fixes.first_rows, portion(progress, 0.6, 1))
    tracks = Tracks(
        ids, offsets, rows.time_us, ground, rows.space, scene, scene_ids, clock=rows.clock
    )
    fix, disputed = fixes.disputed(rows.x, rows.y)
    if len(fix):
        places = ragged.run_offsets(fix, rows.x[disputed], rows.y[disputed])
        rejected = settle(tracks, fix[places[:-1]], _ground(rows, disputed[places[:-1]]))
        reasons[disputed[np.repeat(rejected, np.diff(places))]] = Reason.SECOND_POSITION
        fixes = fixes.of_rows(reasons[fixes.order] == 0)
    rows.x = rows.y = np.empty(0)
    return tracks, fixes


def _cleaned(
    tracks: Tracks,
    fixes: Merger,
    rows: Rows,
    reasons: np.ndarray,
    max_speed_m_s: float | None,
    progress: Progress,
) -> tuple[Tracks, Merger]:
    """Without spikes, and without the objects that are left with a single fix."""
    spikes = np.zeros(len(tracks.time_us), bool)
    if max_speed_m_s != 0:
        any_suspect = rows.suspect is not None and rows.suspect.any()
        suspect = fixes.largest(np.asarray(rows.suspect)) if any_suspect else None
        spikes = find_spikes(tracks, suspect, max_speed_m_s, progress)
    sizes = np.diff(tracks.offsets)
    counts = np.diff(tracks.offsets - np.searchsorted(np.flatnonzero(spikes), tracks.offsets))
    moves = counts > 1
    if not moves.any():
        raise InputError(
            "Each of the {count:,} objects has only one fix, so nothing moves. `ids` must "
            "name the object, not the row.",
            count=len(moves),
        )
    if len(fixes.order) > len(fixes.first_rows):
        reasons[fixes.order] = Reason.DUPLICATE
        reasons[fixes.first_rows] = 0
    if moves.all() and not spikes.any():
        return tracks, fixes
    kept = np.repeat(moves, sizes) & ~spikes
    reasons[fixes.first_rows[~kept]] = np.where(spikes[~kept], Reason.SPIKE, Reason.SINGLE_FIX)
    scenes, scene = np.unique(tracks.scene[moves], return_inverse=True)
    return replace(
        tracks,
        ids=tracks.ids[moves],
        offsets=ragged.offsets_of(counts[moves]),
        time_us=tracks.time_us[kept],
        ground=np.compress(kept, tracks.ground, axis=0),
        scene=scene,
        scene_ids=tracks.scene_ids[scenes],
    ), fixes.of_fixes(kept)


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


def _ground(rows: Rows, chosen: np.ndarray, progress: Progress = silent) -> np.ndarray:
    on_earth, all_x, all_y = rows.space is Space.EARTH, rows.x, rows.y
    ground = np.empty((len(chosen), 3 if on_earth else 2))

    def fill(start: int) -> None:
        block = slice(start, start + _BLOCK_ROWS)
        x, y = all_x[chosen[block]], all_y[chosen[block]]
        ground[block] = geocentric(x, y) if on_earth else np.column_stack([x, y])

    list(map_blocks(fill, range(0, len(ground), _BLOCK_ROWS), progress))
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


def _kept(column: np.ndarray | Coded, fixes: Merger) -> np.ndarray:
    if isinstance(column, Coded):
        return Coded(fixes.largest(column.codes), column.values).decoded()
    return fixes.largest(column)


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


def _counts(reasons: np.ndarray) -> list[int]:
    return np.bincount(reasons[reasons > 0], minlength=len(Reason) + 1).tolist()


def _listed(rows: Rows, reasons: np.ndarray) -> SkippedRows:
    chosen = np.flatnonzero(reasons)
    ids = Coded(rows.ids.codes[chosen], rows.ids.values).translated(rows.ids.values, None)
    ground = _ground(rows, chosen)
    return SkippedRows(chosen, reasons[chosen], ids, rows.time_us[chosen], ground, rows.clock)


def _refuse_nothing_left(reasons: np.ndarray) -> None:
    if not len(reasons):
        raise InputError("There are no points. Check the filter and, if used, the selection.")
    if reasons.all():
        counts = _counts(reasons)
        raise InputError(
            "None of the {rows:,} rows can be used: {no_position:,} have no position, {no_id:,} "
            "no id, {no_time:,} no time, {no_scene:,} no scene, and {outlier:,} are marked as "
            "outliers. Check the coordinates, `ids` and `time`.",
            rows=len(reasons),
            **{reason.name.lower(): counts[reason] for reason in Reason},
        )
