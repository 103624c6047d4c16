"""Scenes whose right answer is obvious, as a receiver with some noise would record them."""

import numpy as np

from movesig.core import api

STANDING = [(0, 0, 0), (80, 0, 0)]


def recorded(waypoints, interval, noise, seed=0):
    """`waypoints` has (time, x, y) for each id. The objects' clocks are not synchronised."""
    rng, columns = np.random.default_rng(seed), []
    for name, points in waypoints.items():
        times, *axes = np.transpose(points)
        at = np.arange(times[0] + rng.uniform(0, interval), times[-1], interval)
        x, y = (np.interp(at, times, axis) + rng.normal(0, noise, len(at)) for axis in axes)
        columns.append(([name] * len(at), at, x, y))
    return api.build_tracks(*map(np.concatenate, zip(*columns)))
