"""Association by its definitions, one fix at a time. A walk is a list of (time, position)."""

import math
from itertools import combinations
from statistics import mean, median

import numpy as np


def simultaneous(a, b, tolerance=None):
    def nearest(walk, time):
        return min(range(len(walk)), key=lambda i: abs(walk[i][0] - time))

    if tolerance is None:
        tolerance = max(median(q[0] - p[0] for p, q in zip(w, w[1:])) for w in (a, b)) / 2
    return [
        (position, b[j][1])
        for i, (time, position) in enumerate(a)
        for j in [nearest(b, time)]
        if nearest(a, b[j][0]) == i and abs(b[j][0] - time) <= tolerance
    ]


def prox(fixes, reach):
    return mean(math.dist(p, q) < reach for p, q in fixes)


def indices(a, b, reach, tolerance=None):
    fixes = simultaneous(a, b, tolerance)
    if not fixes or not prox(fixes, reach):
        return None
    found = {"fixes": len(fixes), "prox": prox(fixes, reach)}
    found["ca"] = 2 * found["prox"] * len(fixes) / (len(a) + len(b))
    steps = [(q[0] - p[0], q[1] - p[1]) for p, q in zip(fixes, fixes[1:])]
    if not steps:
        return {**found, **dict.fromkeys(["cr", "di", "di_theta", "di_dist"], math.nan)}
    thetas, dists = [], []
    for v, w in steps:
        p, q = math.hypot(*v), math.hypot(*w)
        thetas.append(v @ w / (p * q) if p and q else float(p == q))
        dists.append(1 - abs(p - q) / (p + q) if p + q else 1)
    v, w = (np.array(side) - np.mean(side, axis=0) for side in zip(*steps))
    spread = math.sqrt((v * v).sum() * (w * w).sum())
    return {
        **found,
        "cr": (v * w).sum() / spread if spread else math.nan,
        "di": mean(theta * dist for theta, dist in zip(thetas, dists)),
        "di_theta": mean(thetas),
        "di_dist": mean(dists),
    }


def network(walks, reach, tolerance=None):
    found = {
        (k, l): indices(walks[k], walks[l], reach, tolerance) for k, l in combinations(walks, 2)
    }
    return {pair: row for pair, row in found.items() if row}


def chance(a, b, reach, period, step, tolerance):
    """`prox_chance` and `p_value` from every shift of b by whole steps, wrapped at the period."""
    shares = []
    for shift in range(0, period, step):
        shifted = sorted(
            (((time + shift) % period, place) for time, place in b), key=lambda f: f[0]
        )
        shares.append(prox(simultaneous(a, shifted, tolerance), reach))
    return mean(shares[1:]), mean(share >= shares[0] for share in shares)


def best_lag(a, b, most):
    """In steps, for walks with the same times: where the mean cosine of the headings peaks."""
    u, v = ([(q - p) / math.dist(p, q) for (_, p), (_, q) in zip(w, w[1:])] for w in (a, b))

    def agreement(lag):
        return mean(u[i] @ v[i + lag] for i in range(len(u)) if 0 <= i + lag < len(v))

    return max(range(-most, most + 1), key=agreement)
