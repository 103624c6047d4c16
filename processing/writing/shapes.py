"""Runs of ground positions as shapely lines in the input layer's CRS."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...core import ragged

if TYPE_CHECKING:
    from ..reading.track_layer import TrackLayer

TOLERANCE_OF_EXTENT = 0.002
MAX_VERTICES_SIMPLIFIED = 2000


def lines(layer: TrackLayer, ground: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A LineString for each run of one or more positions.

    On maps that repeat sideways, a line runs on past the antimeridian instead of jumping back.
    """
    import shapely

    counts = np.diff(offsets)
    xy = layer.to_map(ground[offsets[0] : offsets[-1]])
    if np.any(counts == 1):
        xy = np.repeat(xy, np.repeat(1 + (counts == 1), counts), axis=0)
        counts = counts + (counts == 1)
    offsets = ragged.offsets_of(counts)
    if not len(xy):
        return np.full(len(counts), None)
    width = layer.projection.world_width
    if width and np.ptp(xy[:, 0]) > width / 2:
        turns = np.cumsum(np.round(np.diff(xy[:, 0], prepend=xy[0, 0]) / width))
        owner = ragged.owners(offsets)
        xy[:, 0] -= width * (turns - turns[offsets[owner]])
    return shapely.linestrings(xy, indices=ragged.owners(offsets), out=np.full(len(counts), None))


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
