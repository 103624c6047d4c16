"""Signature distances against scipy, and how the search for encounters scales."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from movesig.core.clustering.clusters import distance_matrix
from movesig.core.fixes import build_tracks
from movesig.core.progress import silent
from movesig.core.qtc.pairing import pair_up
from movesig.core.qtc.rule import PairRule
from movesig.core.sesi.comparison import compare
from movesig.core.sesi.rule import Roles, SignatureRule
from movesig.core.sesi.signatures import sign
from movesig.test.benchmarks.timing import race, row
from movesig.test.support.crowds import crowd, team


def distances(count=10_000):
    found = sign(pair_up(build_tracks(*team(300_000))), SignatureRule(window_s=10))
    values, items = found.values[:count], np.arange(count)
    scaled = compare(found.cells, values, roles=Roles.ORDERED).vectors.toarray()

    def ours(roles):
        return distance_matrix(compare(found.cells, values, roles=roles).distances, items, silent)

    seconds, results = race(
        {
            "pdist": lambda: pdist(scaled, "sqeuclidean"),
            "ordered": lambda: ours(Roles.ORDERED),
            "interchangeable": lambda: ours(Roles.INTERCHANGEABLE),
        }
    )
    np.testing.assert_allclose(results["ordered"], squareform(results["pdist"]), atol=1e-6)
    for roles in "ordered", "interchangeable":
        row(
            f"Signature distances, {count:,} signatures, {roles} roles",
            f"{seconds[roles]:.2f} s",
            f"`pdist`, ordered roles: {seconds['pdist']:.2f} s",
            f"{seconds['pdist'] / seconds[roles]:.1f}× faster",
        )


def encounters(objects=5_000):
    def search(tracks):
        return lambda: len(pair_up(tracks, PairRule(max_distance_m=10)).encounters())

    sizes = objects // 10, objects
    seconds, found = race({size: search(build_tracks(*crowd(size, 600))) for size in sizes})
    few, many = sizes
    row(
        f"{found[many]:,} encounters among {many:,} objects",
        f"{seconds[many]:.2f} s",
        f"{found[few]:,} among {few:,}: {seconds[few]:.2f} s",
        f"{seconds[many] / seconds[few]:.1f}× the time",
    )


if __name__ == "__main__":
    distances()
    encounters()
