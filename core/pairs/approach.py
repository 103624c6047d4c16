"""How near two objects come between their fixes."""

from __future__ import annotations

import numpy as np

from ..gaps import fix_gap_s
from ..kinematics import dot
from ..tables import Columns
from ..tracks import Tracks
from .spans import Moments


def closest_approaches(moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    """For each step the least squared distance, and the share of the step at which it occurs.

    From a span's last moment to the next span's first is no step, and infinitely far.
    """
    line = moments.l - moments.k
    change, line = np.diff(line), line[:, :-1]
    share = -dot(line, change) / np.maximum(dot(change, change), 1e-150)
    np.clip(share, 0, 1, out=share)
    change *= share
    change += line
    squares = dot(change, change)
    squares[moments.offsets[1:-1] - 1] = np.inf
    return squares, share


def approach_columns(
    tracks: Tracks, k: np.ndarray, l: np.ndarray, closest_m: np.ndarray, closest_us: np.ndarray
) -> Columns:
    return {
        "min_dist": closest_m,
        "t_closest": tracks.clock.values(closest_us),
        "fix_gap": fix_gap_s(tracks, k, l, closest_us),
    }


def range_crossings(start: np.ndarray, change: np.ndarray, reach: float) -> np.ndarray:
    """(2, n): the shares of `change` at which the line `start` is `reach` long; NaN if never."""
    if np.isinf(reach):
        return np.empty((0, start.shape[1]))
    return quadratic_roots(dot(change, change), dot(start, change), dot(start, start) - reach**2)


def quadratic_roots(
    a: np.ndarray, b: np.ndarray, c: np.ndarray, touching: bool = False
) -> np.ndarray:
    """(2, n) solutions of ax² + 2bx + c = 0, or NaN. With `touching`, the vertex stands in."""
    with np.errstate(all="ignore"):
        spread = b**2 - a * c
        far = -b - np.copysign(np.sqrt(np.maximum(spread, 0) if touching else spread), b)
        roots = np.array([far / a, c / far])
    return np.where(np.isfinite(roots), roots, np.nan)
