"""The average-linkage tree.

A tree is its leaves from left to right, and the height at which each leaf joins the next. Any two
leaves meet at the highest join between them, so a cut simply splits the row of leaves.
"""

from __future__ import annotations

import numpy as np

from ..progress import Progress, silent


def average_linkage(
    distances: np.ndarray, copies: np.ndarray, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """The items in leaf order, and the n - 1 joins. Overwrites the square matrix `distances`.

    Item i stands for `copies[i]` identical ones. This is the nearest-neighbour chain of
    `scipy.cluster.hierarchy.linkage`, which cannot be cancelled, takes no copies, and needs
    twice the memory.
    """
    count = len(distances)
    sizes = copies.astype(float)
    heights = np.zeros(count)
    last_leaf, next_leaf, join_after = (
        np.arange(count),
        np.full(count, -1, np.int64),
        np.zeros(count),
    )
    merged = np.zeros(count, distances.dtype)  # infinite once a branch is part of another
    np.fill_diagonal(distances, np.inf)
    chain = [0]
    for merges in range(count - 1):
        if merges % 64 == 0:
            progress(merges / count)
        while True:
            row = distances[chain[-1]] + merged
            nearest = int(row.argmin())
            if len(chain) > 1 and row[chain[-2]] <= row[nearest]:
                break
            chain.append(nearest)
        left, right = sorted((chain.pop(), chain.pop()))
        chain = chain or [0]

        # Rounding must not put a parent below its children.
        heights[left] = max(distances[left, right], heights[left], heights[right])
        next_leaf[last_leaf[left]], join_after[last_leaf[left]] = right, heights[left]
        last_leaf[left] = last_leaf[right]

        share = sizes[right] / (sizes[left] + sizes[right])
        sizes[left] += sizes[right]
        mean = (1 - share) * distances[left].astype(float) + share * distances[right].astype(float)
        distances[left] = distances[:, left] = mean
        merged[right] = np.inf

    order = np.zeros(count, np.int64)
    for position in range(1, count):
        order[position] = next_leaf[order[position - 1]]
    return order, join_after[order[:-1]]
