"""How well default clusters match the kinds and routes in the shared data."""

import numpy as np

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


if __name__ == "__main__":
    crowds()
    balance()
