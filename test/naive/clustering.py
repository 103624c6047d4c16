"""The choice of cut, by trying every one."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform


def best_clusters(matrix):
    """The clusters, as sets of items, with the best silhouette × share clustered."""
    count = len(matrix)
    tree = linkage(squareform(matrix), "average")
    best_score, best = -np.inf, [set(range(count))]
    for height in sorted({0, *tree[:, 2]}, reverse=True):
        labels = fcluster(tree, height, "distance")
        groups = [np.flatnonzero(labels == label) for label in set(labels)]
        groups = [group for group in groups if len(group) >= max(2, 0.02 * count)]
        if not 2 <= len(groups) <= 10:
            continue
        total = 0
        for group in groups:
            for item in group:
                inside = matrix[item, group].sum() / (len(group) - 1)
                outside = min(matrix[item, other].mean() for other in groups if other is not group)
                total += (outside - inside) / max(inside, outside)
        sizes = [len(group) / count for group in groups]
        if 0 < total / count < 0.65 and (sum(map(len, groups)) / count < 0.85 or max(sizes) > 0.7):
            total *= 0.55
        total = min(total, total * 0.95 ** max(len(groups) - 6, 0))
        if total / count > best_score:
            best_score, best = total / count, [set(group) for group in groups]
    return sorted(best, key=min)
