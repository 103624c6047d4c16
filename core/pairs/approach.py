"""How near two objects come between their fixes."""

from __future__ import annotations

import numpy as np

from ..kinematics import dot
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
