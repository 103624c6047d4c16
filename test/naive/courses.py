"""Courses and the combined distance from their definitions, on a plane with a set still speed."""

from collections import Counter
from math import acos, degrees, sqrt

import numpy as np

from movesig.test.naive.sesi import mirror, profile

MIRRORS = {"k_overtakes": "l_overtakes", "k_stands": "l_stands"}
MIRRORS |= {b: a for a, b in MIRRORS.items()}


def position(walk, time):
    times, points = zip(*walk)
    return np.array([np.interp(time, times, axis) for axis in np.transpose(points)])


def angle(a, b):
    return degrees(acos(np.clip(a @ b / sqrt((a @ a) * (b @ b)), -1, 1)))


def courses(k, l, start, end, pace, still_speed):
    """Seconds by the course's name, for encounters of up to 16 legs."""
    lines = [position(l, time) - position(k, time) for time in (start, end)]
    legs = max(1, round(pace * (end - start) / 8 / max(map(np.linalg.norm, lines))))
    times, seconds = np.linspace(start, end, legs + 1), (end - start) / legs
    moves = [
        [position(walk, b) - position(walk, a) for walk in (k, l)] for a, b in zip(times, times[1:])
    ]
    swing = angle(lines[1], sum(moves[-1])) - angle(lines[0], sum(moves[0]))
    found = Counter()
    for a, b in moves:
        stands = tuple(bool(np.linalg.norm(move) <= still_speed * seconds) for move in (a, b))
        if any(stands):
            name = "both_stand" if all(stands) else "k_stands" if stands[0] else "l_stands"
        elif angle(a, b) >= 45:
            name = "opposite" if angle(a, b) > 135 else "crossing"
        else:
            name = "k_overtakes" if swing >= 90 else "l_overtakes" if swing <= -90 else "same_way"
        found[name] += seconds
    return found


def combined(a, b):
    """Between two (courses, seconds by relation, counts by pattern), in the nearer roles."""

    def as_patterns(seconds):
        return {(name,): value for name, value in seconds.items()}

    swapped = {MIRRORS.get(name, name): value for name, value in b[0].items()}, *map(mirror, b[1:])
    return min(
        0.6 * profile(as_patterns(a[0]), as_patterns(other[0]))
        + 0.25 * profile(a[1], other[1])
        + 0.15 * profile(a[2], other[2])
        for other in (b, swapped)
    )
