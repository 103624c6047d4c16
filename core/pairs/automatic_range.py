"""The range at which the objects of a layer meet, from how close together they usually are."""

from __future__ import annotations

import numpy as np

from .. import ragged
from ..paths import Paths
from ..tracks import Tracks
from .motion import scene_spans_us

RANGE_IN_NEAREST_DISTANCES = 3
_SAMPLES = 20_000
_SAMPLES_PER_PATH = 8


def automatic_range_m(tracks: Tracks, paths: Paths) -> float:
    """Three times the median distance to the nearest other object then, to two digits.

    0, which is any distance, if no two are ever apart.
    """
    from scipy.spatial import cKDTree

    samples = max(_SAMPLES, _SAMPLES_PER_PATH * len(paths))
    step_us = int((paths.end_us - paths.start_us).sum(dtype=float) / samples) + 1
    scene = tracks.scene[paths.owner]
    origin_us = scene_spans_us(tracks)[0][scene]
    first, counts = paths.grid(origin_us, step_us)
    path, tick = ragged.owners(ragged.offsets_of(counts)), ragged.ranges(first, counts)
    if len(path) < 2:
        return 0
    points = paths.at(path, origin_us[path] + tick * step_us)

    # One tree serves all times and scenes, which lie far apart along an axis of their own.
    apart = 2 * np.linalg.norm(np.ptp(points, axis=1)) + 1
    _, moment = ragged.combinations(scene[path], tick)
    placed = np.vstack([points, 2 * apart * moment]).T
    nearest = cKDTree(placed).query(placed, [2], distance_upper_bound=apart)[0]
    nearest = nearest[np.isfinite(nearest) & (nearest > 0)]
    if not len(nearest):
        return 0
    usual_m = tracks.space.ground_distance(np.median(nearest))
    return float(f"{RANGE_IN_NEAREST_DISTANCES * usual_m:.2g}")
