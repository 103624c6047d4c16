"""Groups as docs/groups.md defines them: pair by pair, with no index, pruning or batches.

A track is (seconds, complex positions) on a plane, without gaps.
"""

from itertools import combinations

import numpy as np

SHARES = np.clip([(i + np.sin(i * (30 - i)) / 4) / 30 for i in range(31)], 1e-7, 1 - 1e-7)


class Pair:
    def __init__(self, one, other, pace, still):
        self.tracks, self.pace, self.still = (one, other), pace, still
        self.slack = pace / 1000
        self.start, self.end = max(one[0][0], other[0][0]), min(one[0][-1], other[0][-1])

    def at(self, times):
        return np.array([np.interp(times, *track) for track in self.tracks])

    def times(self, start, end):
        fixes = {time for times, _ in self.tracks for time in times if start < time < end}
        return np.array(sorted({start, end, *fixes}))

    def line(self, times):
        return np.subtract(*self.at(times))

    def distance_bounds(self, start, end):
        line = self.line(self.times(start, end))
        shares = [
            np.clip(-(a / (b - a)).real, 0, 1) if a != b else 0 for a, b in zip(line, line[1:])
        ]
        return abs(line[:-1] + shares * np.diff(line)).min(), abs(line).max()

    def beyond(self, start, end, radius, vector=None):
        vector, times = vector or self.line, self.times(start, end)
        cuts = [start, end]
        for early, late, a, b in zip(times, times[1:], vector(times), vector(times[1:])):
            square = [abs(b - a) ** 2, 2 * (a * np.conj(b - a)).real, abs(a) ** 2 - radius**2]
            shares = [root.real for root in np.roots(square) if not root.imag and 0 < root < 1]
            cuts += [early + share * (late - early) for share in shares]
        cuts = sorted(set(cuts))
        return [(a, b) for a, b in zip(cuts, cuts[1:]) if abs(vector((a + b) / 2)) > radius]

    def steps(self, start, end):
        times = self.times(start, end)
        slower = abs(np.diff(self.at(times))).min(axis=0)
        return times, slower * (slower > self.still * np.diff(times))

    def measure(self, start, end):
        """Travel if together, else 0; the mean and the close distance; whether it is a pass."""
        times, steps = self.steps(start, end)
        covered = np.append(0, np.cumsum(steps))
        wanted = covered[-1] * SHARES
        marks = self.at(np.interp(wanted, covered, times))
        line = marks[0] - marks[1]
        spacing, shift = abs(line).mean() + self.slack, abs(line[-1] - line[0])
        wobble = abs(line - line[0] - SHARES * (line[-1] - line[0])).max()
        passing = wobble < 0.15 * shift and shift > 0.1 * covered[-1]
        best = 0
        for legs in 1, 2, 3, 5, 6, 10, 15, 30:
            one, other = np.diff(marks[:, :: 30 // legs])
            travel = min(np.minimum(abs(one), abs(other)).sum(), covered[-1])
            if travel > 3 * abs(one - other).sum() and travel > 6 * spacing and not passing:
                best = max(best, travel)
        close = sorted(abs(line))[7] + self.slack
        return best, spacing, close, passing and wobble < self.distance_bounds(start, end)[0] / 2

    def without_rests(self, start, end):
        times, steps = self.steps(start, end)
        moving = [(a, b) for a, b, step in zip(times, times[1:], steps) if step]
        seconds = sum(b - a for a, b in moving)
        pauses = remainder(start, end, moving)
        rests = [(a, b) for a, b in pauses if b - a > seconds or a == start or b == end]
        return remainder(start, end, rests)

    def sift(self, start, end):
        travel, spacing, close, plain_pass = self.measure(start, end)
        closest, furthest = self.distance_bounds(start, end)
        if travel:
            far = [
                (a, b)
                for a, b in self.beyond(start, end, 3 * close)
                if not (start < a and b < end and b - a <= 30 * close / self.pace)
                and self.distance_bounds(a, b)[1] > 1.25 * 3 * close
                and not self.measure(a, b)[0]
            ]
            if not far:
                return [(*self.under_way(start, end, spacing), spacing, travel)]
        elif plain_pass or furthest <= 1.25 * closest + self.slack:
            return []
        else:
            far = self.beyond(start, end, (closest + furthest) / 2)
        return [link for part in far + remainder(start, end, far) for link in self.sift(*part)]

    def under_way(self, start, end, spacing):
        def away(origin, radius):
            centre = self.at(origin).mean()
            return self.beyond(start, end, radius, lambda at: self.at(at).mean(axis=0) - centre)

        one, two = (away(start, n * spacing)[0][0] for n in (1, 2))
        first = max(start, one - 2 * (two - one))
        one, two = (away(end, n * spacing)[-1][1] for n in (1, 2))
        return first, min(end, one + 2 * (one - two))

    def is_chance(self, start, end, distance, travel):
        around = np.arange(9) * (end - start) / 2
        before, after = np.maximum(start - around, self.start), np.minimum(end + around, self.end)
        moves = (self.at(after) - self.at(before)).mean(axis=0)
        drifts = self.line(after) - self.line(before)
        rates = drifts / (after - before)
        crosses = abs(drifts[2]) > 4 * distance and (rates[0] / rates[2]).real > 0.5
        return travel < 24 * distance and (crosses or (moves[1:].mean() / moves[0]).real < 0.8)

    def bridged(self, periods):
        runs = []
        for period in sorted(periods):
            start, end, distance, _ = period
            if runs:
                earlier, until, before, _ = runs[-1][-1]
                longest = 30 * max(distance, before) / self.pace
                if start - until <= min(longest, (until - earlier + end - start) / 2):
                    runs[-1].append(period)
                    continue
            runs.append([period])
        return [
            (starts[0], ends[-1], np.average(distances, weights=ends - starts), travels.sum())
            for starts, ends, distances, travels in (np.transpose(run) for run in runs)
        ]

    def links(self, reach):
        start, end = self.start, self.end
        if end <= start:
            return []
        near = remainder(start, end, self.beyond(start, end, reach))
        near = self.bridged([(a, b, reach / 3, 0) for a, b in near])
        parts = [part for a, b, *_ in near for part in self.without_rests(a, b)]
        found = [link for part in parts for link in self.sift(*part)]
        return self.bridged([link for link in found if not self.is_chance(*link)])


def remainder(start, end, holes):
    edges = [start, *(time for hole in holes for time in hole), end]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2]) if b > a]


def links(tracks, paces, still, reach):
    """(k, l, start, end) of each link, before the times of neighbouring links are aligned."""
    found = [
        (k, l, start, end, travel / distance)
        for k, l in combinations(range(len(tracks)), 2)
        for start, end, distance, travel in Pair(
            tracks[k], tracks[l], max(paces[k], paces[l]), still
        ).links(reach)
    ]
    return [
        (k, l, start, end)
        for k, l, start, end, strength in found
        if strength >= 12
        or not any(
            {k, l} & {a, b} and since <= (start + end) / 2 <= until and rival > 2 * strength
            for a, b, since, until, rival in found
        )
    ]


def groups(links):
    """(start, end, members) of each stretch for which a connected component stays the same."""
    times, found = sorted({time for *_, start, end in links for time in (start, end)}), []
    for early, late in zip(times, times[1:]):
        components = []
        for k, l, start, end in links:
            if start <= early and late <= end:
                merged = {k, l}.union(*(each for each in components if each & {k, l}))
                components = [each for each in components if not each & merged] + [merged]
        for members in map(sorted, components):
            before = [row for row in found if row[1:] == [early, members]]
            if before:
                before[0][1] = late
            else:
                found.append([early, late, members])
    return sorted(map(tuple, found))
