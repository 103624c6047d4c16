"""Runs of ground positions as points and lines in the input layer's CRS."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

import numpy as np

from ...core import ragged

if TYPE_CHECKING:
    from ..reading.track_layer import TrackLayer

TOLERANCE_OF_EXTENT = 0.002
MAX_VERTICES_SIMPLIFIED = 2000
_WKB_LINE_M, _WKB_LINE_ZM = 2002, 3002


def points(layer: TrackLayer, ground: np.ndarray) -> np.ndarray:
    """A Point for each position; None for one that is not on the map."""
    import shapely

    xy = layer.to_map(ground)
    return np.where(np.isfinite(xy).all(axis=1), shapely.points(xy), np.array(None))


def lines(layer: TrackLayer, ground: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A LineString for each run of one or more positions.

    On maps that repeat sideways, a line runs on past the antimeridian instead of jumping back.
    """
    import shapely

    xy, _, offsets = _vertices(layer, ground, offsets)
    shapes = np.full(len(offsets) - 1, None)
    if len(xy):
        shapely.linestrings(xy, indices=ragged.owners(offsets), out=shapes)
    return shapes


def lines_m(
    layer: TrackLayer,
    ground: np.ndarray,
    offsets: np.ndarray,
    m: np.ndarray,
    z: np.ndarray | None = None,
) -> np.ndarray:
    """As `lines`, with the `m` and any `z` of each position. They are WKB: shapely may lack M."""
    xy, taken, offsets = _vertices(layer, ground, offsets)
    xym = np.column_stack([xy, *(values[taken] for values in (z, m) if values is not None)]).astype(
        "<f8"
    )
    kind = _WKB_LINE_M if z is None else _WKB_LINE_ZM
    wkbs = np.full(len(offsets) - 1, None)
    for run in np.flatnonzero(np.diff(offsets)):
        line = xym[offsets[run] : offsets[run + 1]]
        wkbs[run] = struct.pack("<BII", 1, kind, len(line)) + line.tobytes()
    return wkbs


def _vertices(
    layer: TrackLayer, ground: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Map coordinates, their rows in `ground`, and offsets. A lone position is taken twice."""
    counts = np.diff(offsets)
    rows = np.arange(offsets[-1] - offsets[0], dtype=np.int64)
    taken = np.repeat(rows, np.repeat(1 + (counts == 1), counts))
    xy = layer.to_map(ground[offsets[0] : offsets[-1]])[taken]
    taken, offsets = taken + offsets[0], ragged.offsets_of(counts + (counts == 1))
    width = layer.projection.world_width
    if width and len(xy) and np.ptp(xy[:, 0]) > width / 2:
        turns = np.cumsum(np.round(np.diff(xy[:, 0], prepend=xy[0, 0]) / width), dtype=float)
        xy[:, 0] -= width * (turns - turns[offsets[ragged.owners(offsets)]])
    return xy, taken, offsets


def simplified_lines(layer: TrackLayer, ground: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """As `lines`, without detail under 0.2% of each line's extent.

    Very long runs are first thinned evenly, so the cost per line is bounded.
    """
    import shapely

    counts = np.diff(offsets)
    kept = np.minimum(counts, MAX_VERTICES_SIMPLIFIED)
    if np.any(kept < counts):
        ground = ground[ragged.thinned(offsets[:-1], counts, kept)]
        offsets = ragged.offsets_of(kept)
    shapes = lines(layer, ground, offsets)
    west, south, east, north = shapely.bounds(shapes).T
    tolerance = TOLERANCE_OF_EXTENT * np.hypot(east - west, north - south)
    detailed = (kept > 2) & (tolerance > 0)
    shapes[detailed] = shapely.simplify(
        shapes[detailed], tolerance[detailed], preserve_topology=False
    )
    return shapes


def bundles(lines: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A MultiLineString for each run of lines; None for an empty run."""
    import shapely

    bundled = np.full(len(offsets) - 1, None)
    if offsets[-1] > offsets[0]:
        members = lines[offsets[0] : offsets[-1]]
        shapely.multilinestrings(members, indices=ragged.owners(offsets), out=bundled)
    return bundled
