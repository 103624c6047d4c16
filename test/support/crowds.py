"""Large made-up point sets, as the columns id, time, x and y."""

import numpy as np
from scipy.signal import lfilter


def _wander(rng, objects, fixes, speed, memory):
    """(2, objects, fixes) displacements from the start, turning smoothly."""
    pushes = rng.normal(0, speed * np.sqrt(1 - memory**2), (2, objects, fixes))
    return lfilter([1], [1, -memory], pushes).cumsum(axis=2)


def _folded(positions, side):
    return abs((positions + side) % (2 * side) - side)


def team(points, objects=22, synchronised=True, seed=0):
    """Players on a 100 m field at 25 fixes a second, with 2 cm of noise."""
    rng, fixes = np.random.default_rng(seed), points // objects
    start = rng.uniform(0, 100, (2, objects, 1))
    x, y = _folded(start + _wander(rng, objects, fixes, 0.08, 0.99), 100)
    x, y = (values + rng.normal(0, 0.02, values.shape) for values in (x, y))
    phase = rng.uniform(0, 0 if synchronised else 0.04, (objects, 1)).round(3)
    times = np.arange(fixes) * 0.04 + phase
    return np.repeat(np.arange(objects), fixes), times.ravel(), x.ravel(), y.ravel()


def crowd(objects, fixes=200, seed=0):
    """Unsynchronised walkers, one to 400 m², at one fix a second."""
    rng, side = np.random.default_rng(seed), 20 * np.sqrt(objects)
    start = rng.uniform(0, side, (2, objects, 1))
    x, y = _folded(start + _wander(rng, objects, fixes, 1, 0.9), side)
    times = np.arange(fixes) + rng.uniform(0, 1, (objects, 1)).round(3)
    return np.repeat(np.arange(objects), fixes), times.ravel(), x.ravel(), y.ravel()
