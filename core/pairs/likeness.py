"""How unlike encounters are, by what was measured at their closest approach."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

COMPARED = "speed_k", "speed_l", "course_angle", "min_dist"


def encounter_distances(
    measures: Mapping[str, np.ndarray], kinds: np.ndarray, encounter: int
) -> np.ndarray:
    """From one encounter to each, 0 to 1. Those of its own kind lie under 0.5.

    The faster speed, the slower speed, the angle and the distance count alike, each by the share
    of all encounters that lie between the two. A missing value ranks above all others.
    """
    speed_k, speed_l, *others = (measures[name] for name in COMPARED)
    columns = np.fmax(speed_k, speed_l), np.fmin(speed_k, speed_l), *others
    ranks = np.array([np.searchsorted(np.sort(values), values) for values in columns]) / len(kinds)
    return (abs(ranks - ranks[:, [encounter]]).mean(axis=0) + (kinds != kinds[encounter])) / 2
