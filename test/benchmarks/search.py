"""Searches from GeoPackage to GeoPackage, against peers that are handed the series ready-made.

Needs the peers of test/benchmarks/requirements.txt. They are timed on some of the queries, and
scaled up by the number of cells. Arguments: words that pick among the cases' titles.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import traj_dist_rs
from dtaidistance import dtw_ndim

from movesig.test.benchmarks.timing import race, row
from movesig.test.support.headless import run, start
from movesig.test.support.journeys import shared_tracks
from movesig.test.support.trips import noise, runs_of, station, wanderers, write_trips

PEER_CELLS = 1e9


def peer_seconds(queries, corpus):
    """Of the faster one, for position alone."""
    cells = np.array([len(query) for query in queries], float) * sum(map(len, corpus))
    some = queries[: max(np.searchsorted(cells.cumsum(), PEER_CELLS), 8)]
    block = (0, len(some)), (len(some), len(some) + len(corpus))
    metric = traj_dist_rs.Metric.dtw(type_d="euclidean")
    seconds, _ = race(
        {
            "traj-dist-rs": lambda: traj_dist_rs.cdist(some, corpus, metric=metric, parallel=True),
            "dtaidistance": lambda: dtw_ndim.distance_matrix_fast(
                some + corpus, block=block, compact=True
            ),
        },
        rounds=1,
    )
    name = min(seconds, key=seconds.get)
    return name, seconds[name] * cells.sum() / cells[: len(some)].sum()


def search(title, trips, count, folder, dimensions="S"):
    """The first `count` trips are sought among the rest."""
    queries, corpus = trips[:count], trips[count:]
    layers = {"QUERY": queries, "INPUT": corpus}
    layers = {name: write_trips(folder / f"{name}.gpkg", runs) for name, runs in layers.items()}
    fields = {"ID_FIELD": "id", "TIME_FIELD": "t", "OUTPUT": str(folder / "out.gpkg")}
    cpu = time.process_time()
    seconds, _ = race({"ours": lambda: run("cdtw", **layers, **fields, DIMENSIONS=dimensions)}, 2)
    cpu, (peer, theirs) = (time.process_time() - cpu) / 2, peer_seconds(queries, corpus)
    ours = f"{seconds['ours']:.2f} s ({cpu:.2f} s of CPU)"
    row(
        title,
        f"{count:,} in {len(corpus):,}",
        ours,
        f"{peer}, {theirs:.1f} s",
        f"{theirs / seconds['ours']:.0f}×",
    )


def real(name):
    runs = runs_of(shared_tracks(name))
    return [runs[k] for k in np.random.default_rng(0).permutation(len(runs))], len(runs) // 10


CASES = {
    "Station, 10-200 points": (lambda: (station(13_000), 1000), "S"),
    "Station, mostly short": (lambda: (station(13_000, usual=35), 1000), "S"),
    "Wanderers, 10-200 points": (lambda: (wanderers(13_000), 1000), "S"),
    "Station, all four dimensions": (lambda: (station(13_000), 1000), "STIEC"),
    "Noise, where bounds do not help": (lambda: (noise(2200), 200), "S"),
    "Storms": (lambda: real("storms"), "S"),
    "Go!Track": (lambda: real("gotrack"), "S"),
    "Junction": (lambda: real("junction"), "S"),
}

if __name__ == "__main__":
    start()
    row("Work", "Queries", "Ours", "Against", "Ratio")
    for title, (make, dimensions) in CASES.items():
        if all(word in title for word in sys.argv[1:]):
            with tempfile.TemporaryDirectory() as scratch:
                search(title, *make(), Path(scratch), dimensions)
