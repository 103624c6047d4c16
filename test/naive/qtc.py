"""QTC step by step, from its definition. A track is a list of (time, position) in time order."""

from itertools import combinations, groupby
from statistics import median

import numpy as np


def position(track, time, max_gap):
    """None in a gap or outside the track."""
    for (t0, p0), (t1, p1) in zip(track, track[1:]):
        if t0 <= time <= t1 and t1 - t0 <= max_gap:
            return np.array(p0) + (time - t0) / (t1 - t0) * (np.array(p1) - p0)
    return None


def symbol(move, direction, still):
    length = np.linalg.norm(direction)
    progress = move @ direction / length if length > 1e-9 else 0
    return "0" if abs(progress) <= still + 1e-9 else "-" if progress > 0 else "+"


def relation(k0, k1, l0, l1, still, width):
    symbols = symbol(k1 - k0, l0 - k0, still) + symbol(l1 - l0, k0 - l0, still)
    for move, line in (k1 - k0, l0 - k0), (l1 - l0, k0 - l0):
        symbols += symbol(move[:2], np.array([-line[1], line[0]]), still)
    return symbols[:width]


def closest(k0, k1, l0, l1):
    start, change = l0 - k0, (l1 - k1) - (l0 - k0)
    share = min(1, max(0, -(start @ change) / (change @ change))) if change.any() else 0
    return np.linalg.norm(start + share * change)


def encounters_of(k, l, *, width=2, still_speed=0, max_distance=0, max_gap=0, times=None):
    """Each encounter as a list of episodes (symbols, start, end, closest approach)."""
    gaps = [max_gap or 10 * median(np.diff([time for time, _ in track])) for track in (k, l)]
    times = sorted({time for time, _ in k + l}) if times is None else times
    encounters = [[]]
    for t0, t1 in zip(times, times[1:]):
        ends = [position(track, t, gap) for track, gap in zip((k, l), gaps) for t in (t0, t1)]
        broken = any(end is None for end in ends) or any(
            b - a > gap and a < t1 and b > t0
            for track, gap in zip((k, l), gaps)
            for (a, _), (b, _) in zip(track, track[1:])
        )
        if broken or (max_distance and closest(*ends) > max_distance + 1e-9):
            encounters.append([])
        else:
            symbols = relation(*ends, still_speed * (t1 - t0), width)
            encounters[-1].append((symbols, t0, t1, closest(*ends), ends[2] - ends[0]))
    return [episodes_of(steps) for steps in encounters if steps]


def episodes_of(steps):
    episodes = []
    for symbols, run in groupby(steps, key=lambda step: step[0]):
        run = list(run)
        start = run[0][1]
        if episodes and any({a, b} == {"-", "+"} for a, b in zip(episodes[-1][0], symbols)):
            between = "".join(a if a == b else "0" for a, b in zip(episodes[-1][0], symbols))
            episodes.append((between, start, start, np.linalg.norm(run[0][4])))
        episodes.append((symbols, start, run[-1][2], min(step[3] for step in run)))
    return episodes


def all_encounters(tracks, **options):
    """(k, l, episodes) for a dict of tracks by id."""
    return [
        (k, l, episodes)
        for k, l in combinations(sorted(tracks), 2)
        for episodes in encounters_of(tracks[k], tracks[l], **options)
    ]
