"""Trajectories, sorted into clusters and named."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..clustering.clusters import Clustering
from ..clustering.names import name_column
from ..clustering.routes import cluster_routes
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular
from ..threads import cancellable
from .comparison import TrajectoryComparison
from .neighbours import Neighbourhood, find_neighbours
from .route_names import describe_routes
from .trajectories import Trajectories


@dataclass(frozen=True)
class ClusteredTrajectories(Tabular):
    trajectories: Trajectories
    clustering: Clustering
    names: list[str]
    """Of clusters 1, 2, …; no two are the same."""
    descriptions: list[str]
    """A sentence on each."""

    def columns(self) -> Columns:
        labels = self.clustering.labels
        return {
            **self.trajectories.columns(),
            "cluster": labels,
            "cluster_name": name_column(dict(enumerate(self.names, 1)), labels),
            "typical": np.isin(np.arange(len(labels)), self.clustering.typical).astype(np.int64),
        }


def cluster_trajectories(
    comparison: TrajectoryComparison,
    found: Neighbourhood | None = None,
    clusters: int = 0,
    seed: int = 0,
    progress: Progress = silent,
) -> ClusteredTrajectories:
    """Sort trajectories into routes, each with a name and its most typical trip.

    Args:
        comparison: from `compare_trajectories` or `Model.compare`.
        found: from `find_neighbours`, whose measure is used; by default, equal weights.
        clusters: how many; 0 chooses. Outliers form cluster 0, which does not count.
        seed: for the sample that over 2,000 trajectories need.

    >>> from movesig.core import api
    >>> x, y = [0, 50, 0, 50, 50, 0, 50, 0], [0, 0, 1, 1, 9, 9, 10, 10]
    >>> tracks = api.build_tracks(list("aabbccdd"), [0, 9] * 4, x=x, y=y)
    >>> api.cluster_trajectories(api.compare_trajectories(tracks)).names
    ['Heading east', 'Heading west']
    """
    if found is None:
        step, progress = portion(progress, 0, 0.8), portion(progress, 0.8, 1)
        found = find_neighbours(comparison, count=1, for_tree=True, seed=seed, progress=step)
    clustering = cluster_routes(len(comparison), found.unlikeness, clusters, seed, progress)
    words = cancellable(lambda: describe_routes(comparison, clustering), portion(progress, 1, 1))
    return ClusteredTrajectories(comparison.trajectories, clustering, *words)
