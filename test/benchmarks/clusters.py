"""How well default clusters match the kinds and routes in the shared data."""

import sys
from itertools import product

import numpy as np

from movesig.core import api
from movesig.core.clustering.routes import cluster_routes
from movesig.core.errors import MovesigError
from movesig.test.benchmarks.timing import row
from movesig.test.support import kinds


def crowds():
    row("Crowd", "On a plane: index, clusters", "On the Earth")
    for name in kinds.CROWDS:
        cells = []
        for place in kinds.tracks_of, kinds.on_the_earth:
            found = kinds.default_clusters(place(name), 3)
            index = kinds.adjusted_rand(kinds.crowd_kinds(found.items), found.clustering.labels)
            cells.append(f"{index:.2f}, {found.clustering.count}")
        row(name, *cells)


def balance():
    row("File", "sesicluster: clusters, largest, outliers", "hypersesi")
    for name in sorted(kinds.FILES.keys() - {"deer", "junction"}):
        cells = []
        for clusters_of in kinds.default_clusters, kinds.default_phases:
            try:
                labels = clusters_of(kinds.tracks_of(name)).clustering.labels
            except MovesigError:
                cells.append("no lasting group")
                continue
            shares = np.bincount(labels) / len(labels)
            cells.append(f"{labels.max()}, {shares[1:].max():.0%}, {shares[0]:.0%}")
        row(name, *cells)


def routes():
    row("File", "Label", "Routes: matched; automatic count, index", "Average linkage")
    labelled = [
        ("junction", "route"),
        ("cyclones", "genesis_basin"),
        ("storms", "peak_category"),
        ("gotrack", "mode"),
    ]
    for (name, field), dimensions in product(labelled, (api.Dimensions.S, api.Context.dimensions)):
        truth, unlike = kinds.labelled_trips(name, field, dimensions)
        cells, count = [], len(set(truth))
        for method in cluster_routes, api.cluster:
            asked, automatic = (kinds.clusters_of(unlike, n, method) for n in (count, 0))
            share = kinds.matched_share(truth, asked.labels)
            index = kinds.adjusted_rand(truth, automatic.labels)
            cells.append(f"{share:.1%}; {automatic.count}, {index:.2f}")
        row(f"{name}, {dimensions.value}", field, *cells)


def halves():
    truth, unlike = kinds.labelled_trips("junction", "route")
    shares = []
    for seed in range(100, 120):
        half = np.random.default_rng(seed).permutation(len(truth))[::2]
        labels = kinds.clusters_of(unlike[half][:, half], 15).labels
        shares.append(kinds.matched_share(truth[half], labels))
    row("20 random halves of the junction", f"{np.mean(shares):.1%}", f"least {min(shares):.1%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (crowds, balance, routes, halves)}
    for name in sys.argv[1:] or parts:
        parts[name]()
