"""Where the lines of a dendrogram go."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Forks(NamedTuple):
    """One per join. Leaf i stands at x = i."""

    first: np.ndarray
    """The first leaf under the fork."""
    last: np.ndarray
    x: np.ndarray
    """(joins, 4): up from the left branch, across, and down to the right one."""
    y: np.ndarray


def forks(joins: np.ndarray) -> Forks:
    """The forks of a tree whose joins are all finite."""
    count = len(joins)
    # Each branch so far is known at both its end leaves: the other end, and where its top is.
    other_end = list(range(count + 1))
    top = [(float(leaf), 0.0) for leaf in range(count + 1)]
    heights, rows = joins.tolist(), [(0.0,) * 6] * count
    for join in np.argsort(joins, kind="stable").tolist():
        first, last, left, right = other_end[join], other_end[join + 1], top[join], top[join + 1]
        rows[join] = (first, last, *left, *right)
        other_end[first], other_end[last] = last, first
        top[first] = top[last] = (left[0] + right[0]) / 2, heights[join]
    firsts, lasts, left_x, left_y, right_x, right_y = np.array(rows).reshape(count, 6).T
    return Forks(
        firsts.astype(np.int64),
        lasts.astype(np.int64),
        np.column_stack([left_x, left_x, right_x, right_x]),
        np.column_stack([left_y, joins, joins, right_y]),
    )
