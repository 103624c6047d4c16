"""Tells passing from turning back, which give the same relations."""

from __future__ import annotations

import numpy as np

from ..kinematics import cosine
from ..paths import Paths
from .encounters import Episodes


def passes(
    objects: Paths,
    mover: np.ndarray,
    other: np.ndarray,
    before: Episodes,
    after: Episodes,
    near_us: int,
) -> np.ndarray:
    """Whether, from one episode to the other, the line between the two turns more than the mover.

    `objects` has one path per object. Directions are taken over the inner half of each episode,
    and over at most `near_us`, so that bends further off do not count.
    """
    early_us = before.end_us - np.clip((before.end_us - before.start_us) // 2, 0, near_us)
    late_us = after.start_us + np.clip((after.end_us - after.start_us) // 2, 0, near_us)
    early, late = objects.at(mover, early_us), objects.at(mover, late_us)
    line = cosine(objects.at(other, early_us) - early, objects.at(other, late_us) - late)
    heading = cosine(
        objects.at(mover, before.end_us) - early, late - objects.at(mover, after.start_us)
    )
    return line < heading
