"""Clustering as signatures and trajectories both offer it."""

from __future__ import annotations

from ...core.clustering.clusters import Clustering
from ...core.language import tr
from ..run import Run
from .base import Group, Total
from .values import CLUSTERS, SEED


class ClusterInput(Group):
    CLUSTER_COUNT = Total("CLUSTER_COUNT", tr("Clusters"))
    OUTLIERS = Total("OUTLIERS", tr("Outliers"))
    MEMBERS = (CLUSTERS, SEED, CLUSTER_COUNT, OUTLIERS)

    def write(self, run: Run, clustering: Clustering, as_asked: bool = True) -> None:
        wanted, items = CLUSTERS.read(run), len(clustering.labels)
        outliers = int((clustering.labels == 0).sum())
        run.log(
            "Items: {items:,}. Clusters: {count}. Outliers: {outliers:,}.",
            items=items,
            count=clustering.count,
            outliers=outliers,
        )
        if as_asked and wanted and wanted != clustering.count:
            run.warn("No cut of the tree leaves {wanted} clusters.", wanted=wanted)
        if not clustering.sampled.all():
            run.log(
                "The tree holds a sample of {count:,}; the rest joined the nearest cluster.",
                count=clustering.sampled.sum(),
            )
        self.CLUSTER_COUNT.write(run, clustering.count)
        self.OUTLIERS.write(run, outliers)


CLUSTERING = ClusterInput()
