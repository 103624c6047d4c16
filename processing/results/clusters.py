"""A clustering as fields, so that each feature carries its own piece of the tree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from qgis.core import QgsCategorizedSymbolRenderer, QgsFeatureRequest, QgsVectorLayer

from ...core import ragged
from ...core.clustering.clusters import Clustering
from ...core.clustering.cuts import OUTLIER_SHARE, cut, height_for_count
from ...core.language import tr
from ..styles.renderers import by_cluster
from ..writing.table import Column, integers, reals
from .header import Header, damaged

TREE_FIELDS = "cluster", "leaf", "sampled", "join_left", "join_right"
CLUSTER, LEAF, SAMPLED, JOIN_LEFT, JOIN_RIGHT = TREE_FIELDS
CLUSTER_NAME = "cluster_name"
TREE_HIDDEN = LEAF, JOIN_LEFT, JOIN_RIGHT
TREE_ALIASES = {
    CLUSTER: tr("Cluster"),
    CLUSTER_NAME: tr("Cluster's name"),
    "typical": tr("Most typical of its cluster"),
    SAMPLED: tr("In the tree"),
}


def by_stored_cluster(layer: QgsVectorLayer) -> QgsCategorizedSymbolRenderer:
    """The legend names a cluster as its most typical member does, or else as its first."""
    stored = layer.uniqueValues(layer.fields().lookupField(CLUSTER))
    names = {int(number): "" for number in stored if isinstance(number, (int, float))}
    fields = layer.fields().names()
    # Results of version 1 have no names, but those of encounters have words.
    field = CLUSTER_NAME if CLUSTER_NAME in fields or "id_k" not in fields else "meaning"
    for test in ('"typical" = 1', "true") if field in fields else ():
        for number in [number for number in names if number and not names[number]]:
            request = QgsFeatureRequest().setFilterExpression(f'"{CLUSTER}" = {number} and {test}')
            for feature in layer.getFeatures(request.setLimit(1)):
                names[number] = str(feature[field] or "")
    return by_cluster(layer, CLUSTER, names)


def tree_settings(clustering: Clustering) -> dict[str, float]:
    """For the header."""
    return {"cut": clustering.height, "outlier_share": clustering.outlier_share}


def cluster_columns(clustering: Clustering) -> list[Column]:
    """The joins are NULL at the tree's two ends and for features outside the sample."""
    joins = np.concatenate([[np.nan], clustering.joins, [np.nan]])
    leaf, sampled = clustering.leaf, clustering.sampled
    return [
        integers(CLUSTER, clustering.labels),
        integers(LEAF, leaf),
        integers(SAMPLED, sampled.astype(np.int64)),
        reals(JOIN_LEFT, np.where(sampled, joins[leaf], np.nan)),
        reals(JOIN_RIGHT, np.where(sampled, joins[leaf + 1], np.nan)),
    ]


@dataclass(frozen=True)
class StoredTree:
    """What the features that are left in a layer know of their tree."""

    numbers: np.ndarray
    """The value of `leaf` for each leaf that is left, rising."""
    leaf: np.ndarray
    """For each feature, an index into `numbers`."""
    sampled: np.ndarray
    """For each feature."""
    owner: np.ndarray
    """For each leaf, a feature that stands for it."""
    joins: np.ndarray
    """Between neighbouring leaves; NaN where the features that knew are gone."""
    labels: np.ndarray
    """Each feature's stored cluster."""
    height: float
    """The stored cut."""
    outlier_share: float

    def labels_at(self, height: float) -> np.ndarray:
        """Each feature's cluster under another cut."""
        return cut(self._ceilings(), height, self.outlier_share)[self.leaf]

    def height_for(self, clusters: int, at_least: bool) -> float:
        """The cut that leaves this many clusters; failing that a few more, or else a few fewer."""
        ceilings = self._ceilings()
        highest = float(np.nan_to_num(ceilings).max(initial=0))
        finite, step = np.nan_to_num(ceilings, nan=2 * highest + 1), 1 if at_least else -1
        for further in 0, 1, 2, 4, 8:
            wanted = clusters + step * further
            height = min(height_for_count(finite, wanted, self.outlier_share), highest)
            if step * (cut(ceilings, height, self.outlier_share).max() - clusters) >= 0:
                break
        return height

    def _ceilings(self) -> np.ndarray:
        """An unknown join within a stored cluster is at least known to lie below the stored cut."""
        labels = self.labels[self.owner]
        within = (labels[:-1] == labels[1:]) & (labels[1:] > 0)
        return np.where(np.isnan(self.joins) & within, self.height, self.joins)


def read_tree(header: Header, values: Mapping[str, np.ndarray]) -> StoredTree:
    """From one or more features' `TREE_FIELDS`, as floats with NaN for NULL."""
    for name in TREE_FIELDS:
        given = values[name][~np.isnan(values[name])]
        if np.any((given < 0) | (given > 1e15)) or (name == LEAF and np.isnan(values[name]).any()):
            raise damaged(name)
    height, share = header.settings.get("cut"), header.settings.get("outlier_share", OUTLIER_SHARE)
    if not (isinstance(height, (int, float)) and isinstance(share, float)):
        raise damaged()
    if not (0 <= height < np.inf and 0 <= share < 1):
        raise damaged()

    numbers, leaf = np.unique(values[LEAF].astype(np.int64), return_inverse=True)
    sampled = values[SAMPLED] == 1
    order = np.lexsort((~sampled, leaf))
    owner = order[ragged.changes(leaf[order])]
    before, after = values[JOIN_RIGHT][owner[:-1]], values[JOIN_LEFT][owner[1:]]
    # Two leaves meet at the highest join between them: with one leaf gone, both are still known.
    gone = np.diff(numbers) - 1
    joins = np.select(
        [gone == 0, gone == 1], [np.fmax(before, after), np.maximum(before, after)], np.nan
    )
    labels = np.nan_to_num(values[CLUSTER]).astype(np.int64)
    return StoredTree(numbers, leaf, sampled, owner, joins, labels, float(height), share)
