"""Finds the spans worth looking at, without trying all pairs."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from .. import ragged
from ..language import tr
from ..limits import refuse_over
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..threads import cancellable, map_blocks
from .spans import Spans

MAX_CANDIDATES = 20_000_000
_BLOCK_BOXES = 20_000
_QUERY_BOXES = 1_000


def candidate_spans(
    paths: Paths,
    scene: np.ndarray,
    focus: np.ndarray | None,
    reach: float,
    progress: Progress = silent,
) -> Spans:
    """Spans that hold every step at which two objects of a scene are within `reach`.

    `scene` and `focus` are per path; with a focus, k is in it and l is not. `reach` is a
    straight-line distance, and may be infinite. Spans come sorted by objects, then time.
    """
    finding, sorting = portion(progress, 0, 0.9), portion(progress, 0.9, 1)
    if np.isinf(reach):
        spans = cancellable(
            lambda: Spans.shared(paths, *_simultaneous(paths, scene, focus)), finding
        )
    else:
        spans = _nearby(paths, scene, focus, reach, finding)
    pair = paths.owner[spans.k] * (paths.owner.max(initial=0) + 1) + paths.owner[spans.l]
    return cancellable(lambda: spans[np.lexsort((spans.start_us, pair))], sorting)


def count_simultaneous(paths: Paths, scene: np.ndarray, focus: np.ndarray | None) -> int:
    """How many pairs of paths share some time."""
    return sum(int(counts.sum()) for *_, counts in _later_starts(paths, scene, focus))


def _refuse_too_many(candidates: float) -> None:
    refuse_over(
        MAX_CANDIDATES,
        candidates,
        tr("candidate pairs"),
        tr("Set or lower `max_distance_m`, or narrow the pairs with `focus` or `scenes`."),
    )


def _in_roles(
    a: np.ndarray, b: np.ndarray, focus: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    a_is_k = a < b if focus is None else focus[a]
    return np.where(a_is_k, a, b), np.where(a_is_k, b, a)


def _simultaneous(
    paths: Paths, scene: np.ndarray, focus: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    found = _later_starts(paths, scene, focus)
    _refuse_too_many(sum(counts.sum() for *_, counts in found))
    earlier = np.concatenate([np.repeat(own, counts) for own, _, _, counts in found])
    later = np.concatenate([other[ragged.ranges(at, counts)] for _, other, at, counts in found])
    return _in_roles(earlier, later, focus)


def _later_starts(
    paths: Paths, scene: np.ndarray, focus: np.ndarray | None
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """Paths, their possible partners, and the range of those that start while each is under way."""
    # Ranks, ends before starts, make every start distinct and keep scenes apart.
    events = np.lexsort((np.append(paths.end_us, paths.start_us), np.tile(scene, 2)))
    end, start = np.argsort(events).reshape(2, -1)
    lasting = np.flatnonzero(paths.end_us > paths.start_us)
    lasting = lasting[np.argsort(start[lasting])]
    sides = [(lasting, lasting)]
    if focus is not None:
        inside, outside = lasting[focus[lasting]], lasting[~focus[lasting]]
        sides = [(inside, outside), (outside, inside)]
    found = []
    for own, other in sides:
        first, stop = np.searchsorted(start[other], [start[own], end[own]], "right")
        found.append((own, other, first, stop - first))
    return found


class _Slabs(NamedTuple):
    """Each path's part in each slab of time."""

    path: np.ndarray
    slab: np.ndarray
    group: np.ndarray
    """Rising; the same for parts in the same scene and slab."""
    slab_us: int


def _nearby(
    paths: Paths, scene: np.ndarray, focus: np.ndarray | None, reach: float, progress: Progress
) -> Spans:
    slabs = cancellable(lambda: _slabs(paths, scene, reach), portion(progress, 0, 0))
    groups = ragged.run_offsets(slabs.group)
    blocks = [
        slice(groups[block.start], groups[block.stop])
        for block in ragged.batches(np.diff(groups), _BLOCK_BOXES)
    ]
    found, total = [np.empty((4, 0), np.int64)], 0
    search = partial(_search, paths, slabs, _map_axes(paths.points), focus, reach)
    for spans in map_blocks(search, blocks, portion(progress, 0, 0.9)):
        found.append(np.array([spans.k, spans.l, spans.start_us, spans.end_us]))
        total += len(spans)
        _refuse_too_many(total)
    return cancellable(lambda: _joined(Spans(*np.hstack(found))), portion(progress, 0.9, 1))


def _slabs(paths: Paths, scene: np.ndarray, reach: float) -> _Slabs:
    """Slabs in which a typical object moves about `reach`, but over 4 to 64 steps."""
    durations_us = paths.end_us - paths.start_us
    lasting = np.flatnonzero(durations_us)
    steps = len(paths.time_us) - len(paths)
    some = np.arange(0, len(paths.time_us) - 1, steps // 1000 + 1)
    strides = np.linalg.norm(paths.points[:, some + 1] - paths.points[:, some], axis=0)
    stride = np.median(np.append(strides, reach))
    steps_per_slab = np.clip(reach / max(stride, reach / 64), 4, 64)
    slab_us = int(steps_per_slab * durations_us.sum(dtype=float) / max(steps, 1)) + 1

    first = paths.start_us[lasting] // slab_us
    counts = (paths.end_us[lasting] - 1) // slab_us - first + 1
    path, slab = np.repeat(lasting, counts), ragged.ranges(first, counts)
    order = np.lexsort((slab, scene[path]))
    path, slab = path[order], slab[order]
    return _Slabs(path, slab, np.cumsum(ragged.changes(scene[path], slab), dtype=np.int64), slab_us)


def _map_axes(points: np.ndarray) -> np.ndarray:
    """The two directions in which the points spread most. Projecting never lengthens a distance."""
    some = points[:, :: points.shape[1] // 1000 + 1]
    some = some - some[:, :1]
    return np.linalg.eigh(some @ some.T)[1][:, -2:].T


def _search(
    paths: Paths,
    slabs: _Slabs,
    axes: np.ndarray,
    focus: np.ndarray | None,
    reach: float,
    block: slice,
) -> Spans:
    """Whole steps around the slabs in which the boxes of two paths are within reach."""
    import shapely

    path, start_us = slabs.path[block], slabs.slab[block] * slabs.slab_us
    first, last = paths.fix_before(path, start_us), paths.fix_after(path, start_us + slabs.slab_us)
    points = np.einsum(
        "ad,dn->an", axes, paths.points.take(ragged.ranges(first, last - first + 1), 1)
    )
    starts = ragged.offsets_of(last - first + 1)[:-1]
    low, high = np.minimum.reduceat(points, starts, 1), np.maximum.reduceat(points, starts, 1)

    # The tree has two dimensions, so the slabs lie in it side by side.
    side = int(np.sqrt(slabs.group[block][-1] - slabs.group[block][0])) + 1
    tile = np.array(np.divmod(slabs.group[block] - slabs.group[block][0], side))
    shift = tile * 2 * (high.max(axis=1) - low.min(axis=1) + reach)[:, None]
    margin = reach / 2 + 1e-12 * (max(high.max(), -low.min()) + shift.max())
    boxes = shapely.box(*(low + shift - margin), *(high + shift + margin))

    asking = np.arange(len(path), dtype=np.int64) if focus is None else np.flatnonzero(focus[path])
    asked = np.arange(len(path)) if focus is None else np.flatnonzero(~focus[path])
    tree = shapely.STRtree(boxes[asked])
    pairs, total = [np.empty((2, 0), np.int64)], 0
    for at in range(0, len(asking), _QUERY_BOXES):
        a, b = tree.query(boxes[asking[at : at + _QUERY_BOXES]])
        a, b = asking[at + a], asked[b]
        wanted = (tile[:, a] == tile[:, b]).all(axis=0) & (focus is not None or a < b)
        pairs.append(np.array([a[wanted], b[wanted]]))
        total += wanted.sum()
        _refuse_too_many(total)
    a, b = np.hstack(pairs)

    starts_us = np.maximum(paths.time_us[first[a]], paths.time_us[first[b]])
    ends_us = np.minimum(paths.time_us[last[a]], paths.time_us[last[b]])
    return _joined(Spans(path[a], path[b], starts_us, ends_us)[ends_us > starts_us])


def _joined(spans: Spans) -> Spans:
    """Makes one of a pair's spans that touch. They must come in order of time."""
    spans = spans[np.argsort(spans.k * (spans.l.max(initial=0) + 1) + spans.l, kind="stable")]
    begins = ragged.changes(spans.k, spans.l)
    begins[1:] |= spans.start_us[1:] > spans.end_us[:-1]
    first, last = spans[begins], spans[np.roll(begins, -1)]
    return Spans(first.k, first.l, first.start_us, last.end_us)
