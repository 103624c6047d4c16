"""Signatures or hyper-signatures, sorted into clusters and described."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from ..clustering.clusters import Clustering, cluster, tree_around
from ..clustering.names import name_column
from ..language import tr
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular, row_numbers, with_kept_of_pairs
from ..threads import cancellable
from .cluster_profiles import ClusterProfile, profile_clusters
from .comparison import SignatureComparison, compare
from .hyper import HyperSignatures
from .kinds import Kinds
from .mosaic import SINGLE, Mosaic
from .signatures import Signatures


@dataclass(frozen=True)
class ClusteredSignatures(Tabular):
    items: Signatures | HyperSignatures
    comparison: SignatureComparison
    clustering: Clustering
    profiles: list[ClusterProfile]
    telling: np.ndarray
    """Each item's most telling column of the comparison."""

    def __len__(self) -> int:
        return len(self.items)

    @property
    def pair_ids(self) -> list[tuple[object, object]]:
        """Empty for plain signatures."""
        return self.items.pair_ids if isinstance(self.items, HyperSignatures) else []

    @property
    def mosaic(self) -> Mosaic:
        return Mosaic.of(self.pair_ids) if self.pair_ids else SINGLE

    @property
    def names(self) -> dict[int, str]:
        return {profile.cluster: profile.name for profile in self.profiles}

    def kinds(self, names: Mapping[int, str] | None = None) -> Kinds:
        """These clusters, for `sort_into`, with any `names` by cluster in place of their own."""
        named = {**self.names, **(names or {})}
        return Kinds(self.comparison, self.pair_ids, self.clustering.labels, named)

    def columns(self, rows: slice = slice(None)) -> Columns:
        patterns = np.array([*map(self._known_pattern, self.telling[rows].tolist())], object)
        typical = np.isin(row_numbers(rows, len(self)), self.clustering.typical)
        columns = {
            **self.items.columns(rows),
            "cluster": self.clustering.labels[rows],
            "cluster_name": name_column(self.names, self.clustering.labels[rows]),
            "typical": typical.astype(np.int64),
            "pattern": patterns[:, 0],
            "meaning": patterns[:, 1],
        }
        items = self.items
        if isinstance(items, HyperSignatures):
            return columns
        whose = items.k[rows], items.l[rows], items.start_us[rows]
        return with_kept_of_pairs(columns, items.tracks, *whose)

    def name(self, item: int) -> str:
        """Such as `#12 (Ann and Bob, from 2024-06-01 12:00)`, where 12 is its `sig_id`."""
        row = {key: values[0] for key, values in self.items.columns(slice(item, item + 1)).items()}
        parts = [
            "" if row["scene"] is None else tr("scene {scene}", scene=row["scene"]),
            "" if self.pair_ids else tr("{k} and {l}", k=row["id_k"], l=row["id_l"]),
            tr("from {time}", time=self.items.tracks.clock.text(self.items.start_us[item])),
        ]
        return f"#{item + 1} ({', '.join(filter(None, parts))})"

    @cached_property
    def _known_pattern(self) -> Callable[[int], tuple[str, str]]:
        return cache(self.pattern)

    def pattern(self, column: int) -> tuple[str, str]:
        """A column of the comparison in symbols and in words."""
        cells, cell = self.comparison.cells, self.comparison.cell[column]
        words = cells.words(cell)
        if self.pair_ids:
            k, l = self.pair_ids[self.comparison.pair[column]]
            words = tr("{words} (k = {k}, l = {l})", words=words, k=k, l=l)
        return cells.symbols(cell), words


def cluster_signatures(
    items: Signatures | HyperSignatures,
    comparison: SignatureComparison,
    clusters: int = 0,
    seed: int = 0,
    progress: Progress = silent,
) -> ClusteredSignatures:
    """Cluster signatures, and find what sets each cluster apart.

    Args:
        items: From `sign` or `group`.
        comparison: From `compare_signatures`, or the `comparison` of `group`.
        clusters: How many; 0 chooses. Outliers form cluster 0, which does not count.
        seed: For the samples that a large job needs.
        progress: Called with the fraction done.

    >>> from ..api import build_tracks, compare_signatures, pair_up, sign
    >>> convoy = build_tracks(list("aabbcc"), [0, 9] * 3, x=[0, 9, 20, 29, 40, 49], y=[0] * 6)
    >>> found = sign(pair_up(convoy))
    >>> clustered = cluster_signatures(found, compare_signatures(found.cells, found.values))
    >>> clustered.columns()["cluster"].tolist()
    [1, 1, 1]
    """
    step = portion(progress, 0, 0.9)
    kinds = cancellable(comparison.kinds, portion(progress, 0, 0))
    # Windows next to each other are alike, so any lull or burst would make a very clear cut.
    even = comparison.presence.shape[1] > 1
    clustering = cluster(len(items), comparison.distances, clusters, seed, step, kinds, even)
    profiles, telling = profile_clusters(comparison, clustering, portion(progress, 0.9, 1))
    return ClusteredSignatures(items, comparison, clustering, profiles, telling)


def sort_into(
    kinds: Kinds, items: Signatures | HyperSignatures, seed: int = 0, progress: Progress = silent
) -> ClusteredSignatures:
    """Sort signatures into the clusters of an earlier result, whose numbers and names they take.

    Each joins the cluster at the least mean distance, or is an outlier if it lies further from
    that than the cluster's own members do. One that equals a known signature takes its cluster.

    Args:
        kinds: From the `kinds()` of what `cluster_signatures` gave.
        items: From `sign` or `group`, under the same `PairRule` and `SignatureRule` as those.
        seed: For the samples that a large job needs.
        progress: Called with the fraction done.

    >>> from ..api import build_tracks, compare_signatures, pair_up, sign
    >>> convoy = build_tracks(list("aabbcc"), [0, 9] * 3, x=[0, 9, 20, 29, 40, 49], y=[0] * 6)
    >>> found = sign(pair_up(convoy))
    >>> known = cluster_signatures(found, compare_signatures(found.cells, found.values))
    >>> later = build_tracks(list("ddee"), [0, 5] * 2, x=[0, 5, 8, 13], y=[0] * 4)
    >>> sort_into(known.kinds({1: "Convoy"}), sign(pair_up(later))).columns()["cluster_name"][0]
    'Convoy'
    """
    known, waiting = kinds.comparison, portion(progress, 0, 0)
    if isinstance(items, HyperSignatures):
        comparison, pair_ids = items.comparison, items.pair_ids
    else:
        comparing = partial(compare, items.cells, items.values, known.metric, known.roles)
        comparison, pair_ids = cancellable(comparing, waiting), []
    labels = kinds.labels_of(comparison, pair_ids, portion(progress, 0, 0.4))
    clustering = tree_around(labels, comparison.distances, seed, portion(progress, 0.4, 0.9))
    profiles, telling = profile_clusters(comparison, clustering, portion(progress, 0.9, 1))
    profiles = [replace(profile, name=kinds.names[profile.cluster]) for profile in profiles]
    return ClusteredSignatures(items, comparison, clustering, profiles, telling)
