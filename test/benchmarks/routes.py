"""All-pairs Fréchet and Hausdorff against their peers, and how well a noisy third finds its trip.

Needs the peers of test/benchmarks/requirements.txt.
"""

from itertools import permutations

import numpy as np
import shapely
import traj_dist_rs
from scipy.spatial.distance import directed_hausdorff

from movesig.core.similarity.comparison import compare, compare_variables
from movesig.core.similarity.neighbours import find_neighbours
from movesig.core.similarity.query import Query
from movesig.core.similarity.trajectories import split
from movesig.core.similarity.variables import POSITION, Context, Dimensions, Route, Sampling
from movesig.core.threads import map_blocks
from movesig.test.benchmarks.timing import race, row
from movesig.test.support.journeys import shared_tracks
from movesig.test.support.trips import as_tracks, runs_of, wanderers

SLOW_PEERS_PAIRS = 1000
"""shapely and scipy are timed on a sample of the pairs, and scaled up."""


def against_peers(title, runs, route):
    trajectories, pairs = split(as_tracks(runs)), np.array(np.triu_indices(len(runs), 1))
    a, b = pairs[:, np.random.default_rng(0).permutation(pairs.shape[1])[:SLOW_PEERS_PAIRS]]
    lines = np.array([shapely.linestrings(run) for run in runs])
    is_frechet = route is Route.FRECHET
    geos = shapely.frechet_distance if is_frechet else shapely.hausdorff_distance
    metric = (
        traj_dist_rs.Metric.discret_frechet if is_frechet else traj_dist_rs.Metric.hausdorff
    )()
    blocks = np.array_split(np.arange(len(a)), 8)

    def scipy(k):
        return max(directed_hausdorff(*ends)[0] for ends in permutations([runs[a[k]], runs[b[k]]]))

    contenders = {
        "ours": lambda: compare_variables(trajectories, [POSITION], Sampling(route=route)),
        "traj-dist-rs": lambda: traj_dist_rs.pdist(runs, metric=metric, parallel=True),
        "shapely": lambda: list(map_blocks(lambda k: geos(lines[a[k]], lines[b[k]]), blocks)),
        **({} if is_frechet else {"scipy": lambda: list(map(scipy, range(len(a))))}),
    }
    seconds, results = race(contenders, rounds=2)
    for name in seconds.keys() & {"shapely", "scipy"}:
        seconds[name] *= pairs.shape[1] / len(a)
    table = results["ours"].distances.table[0]
    found = table[tuple(pairs)] if is_frechet else table[a, b]
    np.testing.assert_allclose(found, results["traj-dist-rs" if is_frechet else "scipy"], 2e-4)
    ours = seconds.pop("ours")
    peers = ", ".join(f"{name} {time:.2f} s" for name, time in seconds.items())
    row(f"{title}, {route.value}", f"{ours:.3f} s", peers, f"{min(seconds.values()) / ours:.1f}×")


def thirds(title, runs, dimensions, count=100):
    """Each fix of a random third moves by a normal error of a fifth of the trip's mean step."""
    random = np.random.default_rng(0)
    chosen = np.sort(
        random.permutation([k for k, run in enumerate(runs) if len(run) >= 30])[:count]
    )
    queries, truth = [], []
    for run in (runs[k] for k in chosen):
        size, step = len(run) // 3, np.hypot(*np.diff(run, axis=0).T).mean()
        first = random.integers(0, len(run) - size + 1)
        queries.append(run[first : first + size] + random.normal(0, step / 5, (size, 2)))
        truth.append((first, first + size - 1))
    comparison = compare(as_tracks(runs), Context(dimensions))
    best = find_neighbours(
        comparison, count=1, query=Query(as_tracks(queries), match="part")
    ).nearest
    ends = np.array([best.stretch - comparison.trajectories.offsets[best.b], np.transpose(truth)])
    overlap = (ends[:, 1].min(0) - ends[:, 0].max(0) + 1) / (np.ptp(ends, axis=(0, 1)) + 1)
    # Go!Track holds some trips twice, so the same fixes in another trip count too.
    right = [
        k == b or np.array_equal(runs[k][i : j + 1], runs[b][i : j + 1])
        for k, b, (i, j) in zip(chosen, best.b, truth)
    ]
    row(title, dimensions.value, f"{np.mean(right):.0%}", f"{np.median(overlap[right]):.0%}")


if __name__ == "__main__":
    data = {name: runs_of(shared_tracks(name)) for name in ("gotrack", "storms", "junction")}
    row("Work", "Ours", "Peers", "Ratio")
    for route in (Route.FRECHET, Route.HAUSDORFF):
        for title, runs in {
            **data,
            "junction": data["junction"][::3],
            "wanderers": wanderers(250),
        }.items():
            against_peers(title, runs, route)
    row("Trips", "DIMENSIONS", "Found first", "Median overlap of the stretch")
    for title, runs in data.items():
        for dimensions in (Dimensions.S, Dimensions.STIEC):
            thirds(title, runs, dimensions)
