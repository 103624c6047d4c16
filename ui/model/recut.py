"""The values that change in a layer when its tree is cut elsewhere."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ...core.clustering.clusters import Clustering, typical_items
from ...core.progress import Progress, portion
from ...core.sesi.cluster_profiles import profile_clusters
from ...processing.results.clusters import CLUSTER, StoredTree
from ...processing.results.header import HEADER_FIELD
from ...processing.results.stored import stored_text
from .result import Result
from .snapshot import Snapshot

Changes = dict[int, tuple[dict[str, Any], dict[str, Any]]]
"""By feature id, its new and its old values by field name."""


def recut(
    result: Result, tree: StoredTree, snapshot: Snapshot, height: float, progress: Progress
) -> Changes:
    """As if the algorithm had cut at this height. Fields that were deleted stay deleted."""
    labels, header = tree.labels_at(height), result.header
    header = replace(header, settings={**header.settings, "cut": height})
    new: dict[str, list[Any]] = {
        CLUSTER: labels.tolist(),
        HEADER_FIELD: header.column(np.ones(len(labels), bool)).values.tolist(),
    }
    names = [*new, "typical", "pattern", "meaning"]
    old = snapshot.values(names, portion(progress, 0, 0.3))
    if isinstance(old[int(result.fids[0])][HEADER_FIELD], dict):  # see `stored_text`
        new[HEADER_FIELD] = [json.loads(new[HEADER_FIELD][0])] * len(labels)
    if signed := result.signed:
        comparison = signed.comparison
        typical = typical_items(
            comparison.distances, tree.owner, labels[tree.owner], portion(progress, 0.3, 0.8)
        )
        clustering = Clustering(labels, tree.leaf, tree.sampled, tree.joins, height, typical)
        _, telling = profile_clusters(comparison, clustering, portion(progress, 0.8, 1))
        pattern = cache(lambda at: signed.pattern(comparison.pair[at], comparison.cell[at]))
        new["pattern"], new["meaning"] = map(list, zip(*map(pattern, telling.tolist())))
        new["typical"] = np.isin(np.arange(len(labels)), typical).astype(np.int64).tolist()
    else:
        stored = [old[fid].get("typical") for fid in result.fids.tolist()]
        new["typical"] = _still_typical(tree, labels, stored)

    changes = {}
    for row, fid in enumerate(result.fids.tolist()):
        before = old[fid]
        differ = [
            n for n in new if n in before and stored_text(new[n][row]) != stored_text(before[n])
        ]
        changes[fid] = {n: new[n][row] for n in differ}, {n: before[n] for n in differ}
    return changes


def _still_typical(tree: StoredTree, labels: np.ndarray, stored: list[Any]) -> list[Any]:
    """Without distances, it is NULL in the clusters whose members have changed."""
    typical = np.full(len(labels), None)
    typical[labels == 0] = 0
    for number in range(1, labels.max() + 1):
        members = np.flatnonzero(labels == number)
        before = tree.labels[members[0]]
        if before and np.array_equal(members, np.flatnonzero(tree.labels == before)):
            typical[members] = [stored[row] for row in members]
    return typical.tolist()
