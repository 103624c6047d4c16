"""Signatures and their distances from the definitions. A signature is a dict by pattern."""

from collections import Counter
from functools import cache
from itertools import product
from math import sqrt


def signature(episodes, length, measure="frequency"):
    cells = Counter()
    for n in range(1, length + 1):
        for at in range(len(episodes) - n + 1):
            pattern = episodes[at : at + n]
            seconds = sum(episode[2] - episode[1] for episode in pattern)
            cells[tuple(episode[0] for episode in pattern)] += (
                1 if measure == "frequency" else seconds
            )
    return +cells


def windows(first, last, length):
    starts = [first + n * length for n in range(int((last - first) / length) + 1)]
    return [(start, start + length) for start in starts if last - start >= length / 2]


def within(episodes, start, end):
    return [
        (symbols, max(t0, start), min(t1, end))
        for symbols, t0, t1, *_ in episodes
        if t0 < end and t1 > start
    ]


def mirror(cells):
    return {tuple(s[1] + s[0] + s[:1:-1] for s in pattern): v for pattern, v in cells.items()}


@cache
def feasible_count(width, length):
    relations = ["".join(symbols) for symbols in product("-0+", repeat=width)]
    ending = dict.fromkeys(relations, 1)
    for _ in range(length - 1):
        ending = {
            b: sum(
                ending[a]
                for a in relations
                if a != b and all({x, y} != {"-", "+"} for x, y in zip(a, b))
            )
            for b in relations
        }
    return sum(ending.values())


def maxima(signatures):
    highest = Counter()
    for cells in signatures:
        highest |= Counter(cells)
    return highest


def paper(a, b, highest, width, length):
    patterns = [pattern for pattern in {*a, *b} if len(pattern) == length]
    squares = [((a.get(p, 0) - b.get(p, 0)) / highest[p]) ** 2 for p in patterns]
    return sum(squares) / feasible_count(width, length)


def profile(a, b):
    def scaled(cells):
        totals = Counter()
        for pattern, value in cells.items():
            totals[len(pattern)] += value
        return {p: value / totals[len(p)] / len(totals) for p, value in cells.items()}

    a, b = scaled(a), scaled(b)
    return sum((sqrt(a.get(p, 0)) - sqrt(b.get(p, 0))) ** 2 for p in {*a, *b}) / 2


def distances(signatures, metric, interchangeable, width, length):
    ways = [[cells, mirror(cells)] if interchangeable else [cells] for cells in signatures]
    highest = maxima(cells for both in ways for cells in both)

    def between(a, b):
        return profile(a, b) if metric == "profile" else paper(a, b, highest, width, length)

    return [[min(between(a, b) for b in both) for both in ways] for a in signatures]


def hyper_distances(encounters, windows, measure, width, length, metric="paper"):
    """From (k, l, episodes), over the windows that hold any."""
    hypers = []
    for start, end in windows:
        pairs = {}
        for k, l, episodes in encounters:
            if part := within(episodes, start, end):
                pairs.setdefault((k, l), Counter()).update(signature(part, length, measure))
        if pairs:
            hypers.append(pairs)
    highest = {(k, l): maxima(h.get((k, l), {}) for h in hypers) for k, l, _ in encounters}

    def between(a, b):
        each = [
            paper(a[p], b[p], highest[p], width, length)
            if metric == "paper"
            else profile(a[p], b[p])
            for p in a.keys() & b.keys()
        ]
        return sum(each) / len(each) if each else 1

    return [[between(a, b) for b in hypers] for a in hypers]
