"""Fuzzy inference, rule by rule, from a model file's JSON; and non-dominated sorting."""

import math

import numpy as np
from skfuzzy import trimf


def memberships(value, peaks):
    feet = [peaks[0], *peaks, peaks[-1]]
    return [trimf(np.array([value]), feet[k : k + 3])[0] for k in range(len(peaks))]


def infer(system, sims):
    """`sims` maps names to similarities; a missing one is NaN or None."""
    known = {name: sim for name, sim in sims.items() if sim is not None and not math.isnan(sim)}
    so_far = known.get(system["first"])
    for subsystem in system["subsystems"]:
        own = known.get(subsystem["variable"])
        if so_far is None or own is None:
            so_far = own if so_far is None else so_far
            continue
        rows = memberships(so_far, subsystem["so_far_peaks"]) if subsystem["so_far_peaks"] else [1]
        fired = [
            (min(one, other), consequent)
            for one, row in zip(rows, subsystem["consequents"])
            for other, consequent in zip(memberships(own, subsystem["peaks"]), row)
        ]
        so_far = sum(w * c for w, c in fired) / sum(w for w, _ in fired)
    return math.nan if so_far is None else so_far


def fronts(points):
    """Each of these distinct points' front."""
    numbers = {}
    while len(numbers) < len(points):
        left, number = (
            [p for p in points if p not in numbers],
            max(numbers.values(), default=-1) + 1,
        )
        for p in left:
            if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in left):
                numbers[p] = number
    return [numbers[p] for p in points]
