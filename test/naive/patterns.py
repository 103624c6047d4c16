"""Pattern search by trying every way. A pattern is a list of (regex, lasting, after others)."""

import re


def ends(episodes, at, pattern, between, lasting):
    """Every episode at which the pattern can end if it starts at `at`."""
    symbols, start, end = episodes[at][:3]
    regex, must_last, _ = pattern[0]
    if not re.fullmatch(regex, symbols) or (must_last and end - start < lasting):
        return []
    if len(pattern) == 1:
        return [at]
    return [
        last
        for later in range(at + 1, len(episodes))
        if later == at + 1 or (pattern[1][2] and episodes[later][1] - end <= between)
        for last in ends(episodes, later, pattern[1:], between, lasting)
    ]


def events(k, l, episodes, pattern, between, lasting):
    """(k, l, start, end): repeatedly the match that ends first and, of those, starts last."""
    swapped = [(symbols[::-1], *rest) for symbols, *rest in episodes]
    found = sorted(
        (last, -first, way)
        for way, sequence in enumerate([episodes, swapped])
        for first in range(len(sequence))
        for last in ends(sequence, first, pattern, between, lasting)
    )
    taken, result = [], []
    for last, first, way in found:
        span = set(range(-first, last + 1))
        if all(len(span & other) <= 1 and not (other <= span or span <= other) for other in taken):
            taken.append(span)
            result.append((*((l, k) if way else (k, l)), episodes[-first][1], episodes[last][2]))
    return result
