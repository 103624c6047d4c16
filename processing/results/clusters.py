"""A clustering as fields, so that each feature carries its own piece of the tree."""

from __future__ import annotations

import numpy as np

from ...core.clustering.clusters import Clustering
from ..writing.table import Column, integers, reals

CLUSTER, LEAF, SAMPLED, JOIN_LEFT, JOIN_RIGHT = (
    "cluster",
    "leaf",
    "sampled",
    "join_left",
    "join_right",
)


def cluster_columns(clustering: Clustering) -> list[Column]:
    """The joins are NULL at the tree's two ends and for features outside the sample."""
    joins = np.concatenate([[np.nan], clustering.joins, [np.nan]])
    leaf, sampled = clustering.leaf, clustering.sampled
    return [
        integers(CLUSTER, clustering.labels),
        integers(LEAF, leaf),
        integers(SAMPLED, sampled.astype(int)),
        reals(JOIN_LEFT, np.where(sampled, joins[leaf], np.nan)),
        reals(JOIN_RIGHT, np.where(sampled, joins[leaf + 1], np.nan)),
    ]
