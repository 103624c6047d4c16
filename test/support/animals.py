"""Made-up collared animals. Positions are complex metres, as (animals, fixes)."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from movesig.core.fixes import build_tracks

HOUR_S = 3600


def _noise(rng, shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def _drift(rng, shape, memory):
    """Strays by about 1 from the origin, and forgets where it was in `memory` fixes."""
    kept = np.exp(-1 / memory)
    pushes = _noise(rng, shape)
    pushes[:, 1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], pushes)


def free(rng, animals, fixes, turning=3, field=1):
    """Walks without a home that stray by about 100, from a square `field` times as wide.

    Their headings last `turning` fixes.
    """
    walks = _drift(rng, (animals, fixes), turning).cumsum(axis=1) / np.sqrt(2 * turning * fixes)
    return 100 * (walks + field * (rng.random((animals, 1)) + 1j * rng.random((animals, 1))))


def fenced(rng, animals, fixes):
    """Free walks, turned back by the sides of a square of 100."""
    walks = free(rng, animals, fixes)
    return abs(walks.real % 200 - 100) + 1j * abs(walks.imag % 200 - 100)


def at_home(rng, animals, fixes, memory=6):
    return 100 * _drift(rng, (animals, fixes), memory)


def thirsty(rng, animals, fixes, memory=6, pull=0.8):
    """In a home range, with hourly fixes, and drawn to one waterhole around noon."""
    noon = np.exp(-(((np.arange(fixes) % 24 - 12) / 2) ** 2))
    return 2 * at_home(rng, animals, fixes, memory) * (1 - pull * noon)


def collared(rng, positions, interval_s=HOUR_S, jitter=0, offset=0, missed=0, **options):
    """Tracks. Each fix is late by up to `jitter` intervals, and each collar by up to `offset`."""
    animal, fix = np.indices(positions.shape)
    late = jitter * rng.random(fix.shape) + offset * rng.random((len(fix), 1))
    kept = rng.random(fix.shape) >= missed
    time, place = np.round((fix + late) * interval_s)[kept], positions[kept]
    return build_tracks(animal[kept], time, place.real, place.imag, **options)


def in_twos(tracks):
    """Objects 0 and 1 in one scene, 2 and 3 in the next: pairs that have nothing in common."""
    scene = np.arange(len(tracks), dtype=np.int64) // 2
    return replace(tracks, scene=scene, scene_ids=np.unique(scene).astype(object))


def trailing(rng, walks, steps, noise=0):
    """After each walk, a copy that is so many steps behind. `noise` is in mean step lengths."""
    fixes = walks.shape[1] - steps
    both = np.stack([walks[:, steps:], walks[:, :fixes]], axis=1).reshape(-1, fixes)
    return both + noise * abs(np.diff(walks)).mean() * _noise(rng, both.shape)


def herd(seed, animals, days):
    """Thirsty animals with unsynchronised collars, of which 1 follows 0 by two hours."""
    rng = np.random.default_rng(seed)
    positions = thirsty(rng, animals, 24 * days)
    positions[1] = np.roll(positions[0], 2) + 5 * _noise(rng, 24 * days)
    return collared(rng, positions, jitter=0.1, offset=0.3, missed=0.05)
