"""An encounter's QTC relations in a few words."""

from __future__ import annotations

from itertools import groupby

import numpy as np

from ..pairs.motion import Motion
from ..pairs.spans import Moments
from ..qtc.relations import Calculus, labels
from ..qtc.steps import label_steps
from .approaches import Approaches

LEGS = 6
"""Before the closest approach, and as many after it."""
MOST_RELATIONS = 6


def outlines(motion: Motion, found: Approaches) -> np.ndarray:
    """Such as `(- -) (0 0) (+ +)`. Even legs, not steps, are labelled, which smooths out jitter."""
    paths, at_us = motion.paths, found.closest_us[:, None]
    legs = np.arange(-LEGS, LEGS + 1, dtype=np.int64)
    side_us = np.where(legs < 0, at_us - found.start_us[:, None], found.end_us[:, None] - at_us)
    time_us = (at_us + side_us * legs // LEGS).ravel()
    fixes = [paths.fix_before(np.repeat(side, len(legs)), time_us) for side in (found.k, found.l)]
    k, l = (paths.after_fix(fix, time_us) for fix in fixes)
    offsets = np.arange(0, len(time_us) + 1, len(legs), dtype=np.int64)
    relations = label_steps(Moments(offsets, time_us, k, l, *fixes), motion, Calculus.B)

    # As the digits of one number each, so that only the distinct sequences are spelled.
    digits = np.resize((relations + 1) * (np.diff(time_us) > 0), (len(found), len(legs)))[:, :-1]
    digits[:, LEGS] = 0  # judged at the closest approach, it would show only that instant
    numbers = digits @ 10 ** np.arange(2 * LEGS, dtype=np.int64)[::-1]
    distinct, which = np.unique(numbers, return_inverse=True)
    return np.array([_spelled(str(number)) for number in distinct.tolist()], object)[which]


def _spelled(digits: str) -> str:
    names = labels(Calculus.B)
    words = [names[int(digit) - 1] for digit, _ in groupby(digits.replace("0", ""))]
    if len(words) > MOST_RELATIONS:
        words[2:-2] = ["..."]
    return " ".join(words)
