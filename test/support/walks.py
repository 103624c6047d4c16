"""Made-up tracks: dicts from an id to a list of (time, position)."""

import numpy as np

from movesig.core.fixes import build_tracks


def random_walks(seed, objects=5, fixes=30, dimensions=2, synchronised=False, spread=8):
    """Walks with pauses and gaps, at times that are whole quarters of a second."""
    rng = np.random.default_rng(seed)
    walks = {}
    for name in range(objects):
        intervals = rng.choice([0.25, 0.5, 1, 30], fixes, p=[0.3, 0.3, 0.37, 0.03])
        times = np.arange(fixes) / 2 if synchronised else rng.integers(5) + intervals.cumsum()
        moves = rng.normal(size=(fixes, dimensions)) * (rng.random((fixes, 1)) > 0.2)
        positions = rng.uniform(0, spread, dimensions) + moves.cumsum(axis=0)
        walks[name] = list(zip(times.tolist(), positions))
    return walks


def straight(start, velocity, seconds=10):
    return [(t, np.add(start, np.multiply(t, velocity))) for t in range(seconds + 1)]


def through(*points):
    """One point a second."""
    return [(t, np.array(point, float)) for t, point in enumerate(points)]


def as_tracks(walks, **options):
    ids = [name for name, walk in walks.items() for _ in walk]
    times = [time for walk in walks.values() for time, _ in walk]
    x, y, *z = np.array([position for walk in walks.values() for _, position in walk]).T
    return build_tracks(ids, times, x, y, heights=z[0] if z else None, **options)
