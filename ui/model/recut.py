"""The values that change in a layer when its tree is cut elsewhere."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ...core.progress import Progress, portion
from ...processing.results.clusters import CLUSTER, CLUSTER_NAME, StoredTree
from ...processing.results.header import HEADER_FIELD
from ...processing.results.stored import stored_text
from .result import Result
from .snapshot import Snapshot
from .summaries import inherited, profiled, same_cluster

Changes = dict[int, tuple[dict[str, Any], dict[str, Any]]]
"""By feature id, its new and its old values by field name."""


def recut(
    result: Result,
    tree: StoredTree,
    snapshot: Snapshot,
    height: float,
    typed: Mapping[int, str],
    progress: Progress,
) -> tuple[Changes, dict[int, str]]:
    """As if the algorithm had cut at this height, and the clusters' names, `typed` or not.

    Fields that were deleted stay deleted.
    """
    labels, new = tree.labels_at(height), dict[str, list[Any]]()
    names = [CLUSTER, CLUSTER_NAME, HEADER_FIELD, "typical", "pattern", "meaning"]
    old = snapshot.values(names, portion(progress, 0, 0.3))
    if signed := result.signed:
        summaries, telling = profiled(result, tree, signed, labels, portion(progress, 0.3, 1))
        comparison = signed.comparison
        pattern = cache(lambda at: signed.pattern(comparison.pair[at], comparison.cell[at]))
        new["pattern"], new["meaning"] = map(list, zip(*map(pattern, telling.tolist())))
        typical = [each.example for number, each in summaries.items() if number]
        new["typical"] = np.isin(np.arange(len(labels)), typical).astype(np.int64).tolist()
    else:
        summaries = inherited(result, tree, labels)
        stored = [old[fid].get("typical") for fid in result.fids.tolist()]
        new["typical"] = _still_typical(tree, labels, stored)

    titles = {**{number: each.name for number, each in summaries.items()}, **typed}
    new[CLUSTER] = labels.tolist()
    new[CLUSTER_NAME] = [titles[number] or None for number in new[CLUSTER]]
    settings = {**result.header.settings, "cut": height}
    if "descriptions" in settings:
        settings["descriptions"] = [each.description for n, each in summaries.items() if n]
    header = replace(result.header, settings=settings).text()
    as_object = isinstance(old[int(result.fids[0])][HEADER_FIELD], dict)  # see `stored_text`
    new[HEADER_FIELD] = [json.loads(header) if as_object else header] * len(labels)

    changes = {}
    for row, fid in enumerate(result.fids.tolist()):
        before = old[fid]
        differ = [
            n for n in new if n in before and stored_text(new[n][row]) != stored_text(before[n])
        ]
        changes[fid] = {n: new[n][row] for n in differ}, {n: before[n] for n in differ}
    return changes, titles


def _still_typical(tree: StoredTree, labels: np.ndarray, stored: list[Any]) -> list[Any]:
    """Without distances, it is NULL in the clusters whose members have changed."""
    typical = np.full(len(labels), None)
    typical[labels == 0] = 0
    for number in range(1, labels.max() + 1):
        members = np.flatnonzero(labels == number)
        if same_cluster(tree, members):
            typical[members] = [stored[row] for row in members]
    return typical.tolist()
