"""Encounters by their definition, pair by pair and step by step. Walks have no gaps."""

import math
from itertools import combinations

import numpy as np


def position(walk, time):
    times, points = zip(*walk)
    return np.array([np.interp(time, times, axis) for axis in np.transpose(points)])


def pace(walk):
    """The speed exceeded for a tenth of the time, from 100 even samples."""
    speeds = []
    for sample in range(100):
        time = walk[0][0] + (walk[-1][0] - walk[0][0]) * (sample + 0.5) / 100
        (t0, p0), (t1, p1) = next(step for step in zip(walk, walk[1:]) if step[1][0] > time)
        speeds.append(math.dist(p0, p1) / (t1 - t0))
    return sorted(speeds)[90]


def profile(k, l, reach):
    """(time, distance) at every fix, turning point and crossing of the range."""
    start, end = max(k[0][0], l[0][0]), min(k[-1][0], l[-1][0])
    fixes = sorted({time for time, _ in k + l if start <= time <= end})
    times = set(fixes) if end > start else set()
    for t0, t1 in zip(fixes, fixes[1:]):
        line, later = (position(l, t) - position(k, t) for t in (t0, t1))
        move = later - line
        if move @ move:
            square = [move @ move, 2 * line @ move, line @ line - reach**2]
            shares = [-square[1] / square[0] / 2, *(np.roots(square) if reach < math.inf else [])]
            times |= {t0 + s.real * (t1 - t0) for s in shares if not s.imag and 0 < s.real < 1}
    return [(time, math.dist(position(k, time), position(l, time))) for time in sorted(times)]


def encounters(walks, reach=math.inf, min_duration=0):
    """(k, l, start, end, time of the closest approach, its distance) for each."""
    found = []
    for k, l in combinations(sorted(walks), 2):
        points = profile(walks[k], walks[l], reach)
        wobble = max(pace(walks[k]), pace(walks[l]))
        inside = [distance <= reach + 1e-9 for _, distance in points]

        def parted(peak, closest, wobble=wobble):
            if min_duration:
                return peak > reach + 1e-9
            return peak >= min(max(1.5 * closest, closest + wobble), 2 * reach)

        events = [i for i in range(len(points)) if inside[i] and _is_lowest(points, i, parted)]
        peaks = [
            max(range(a, b), key=lambda i, points=points: points[i][1])
            for a, b in zip(events, events[1:])
        ]
        for event, first, last in zip(events, [0, *peaks], [*peaks, len(points) - 1]):
            times = [points[i][0] for i in range(first, last + 1) if inside[i]]
            if times[-1] - times[0] >= min_duration:
                found.append((k, l, times[0], times[-1], *points[event]))
    return found


def _is_lowest(points, at, parted):
    """Whether the pair parts, either way, before it comes closer. Of equals, the first counts."""
    closest = points[at][1]
    for others, tie in (points[:at][::-1], 1e-11), (points[at + 1 :], -1e-11):
        for _, distance in others:
            if parted(distance, closest):
                break
            if distance < closest + tie:
                return False
    return True


def manner(k_course, k_speed, l_course, l_speed):
    """Bearing, kind and who gives way on straight courses, in compass degrees, from a sighting."""
    k, l = (
        speed * np.array([math.sin(math.radians(course)), math.cos(math.radians(course))])
        for course, speed in ((k_course, k_speed), (l_course, l_speed))
    )
    east, north = -1000 * l - -1000 * k  # from k to l, long before they collide
    compass = math.degrees(math.atan2(east, north))
    k_sees, l_sees = (compass - k_course) % 360, (compass + 180 - l_course) % 360
    if 112.5 < l_sees < 247.5:
        return k_sees, "overtaking", "k"
    if 112.5 < k_sees < 247.5:
        return k_sees, "overtaking", "l"
    if min(k_sees, 360 - k_sees) <= 6 and min(l_sees, 360 - l_sees) <= 6:
        return k_sees, "head-on", "both"
    return k_sees, "crossing", "k" if k_sees < 180 else "l"
