"""Searches on this computer, and through a Dask cluster of two workers on the same computer.

Such a cluster has no more cores, so this shows what it costs. The work that stays in our own
process is the least time that a cluster of any size could take.
"""

import tempfile
import time
from pathlib import Path

from movesig.core.similarity.comparison import compare
from movesig.core.similarity.dask_cluster import DaskCluster
from movesig.core.similarity.neighbours import find_neighbours
from movesig.core.similarity.query import Query
from movesig.core.similarity.variables import Context, Dimensions
from movesig.test.benchmarks.timing import row
from movesig.test.support.dask_cluster import cluster
from movesig.test.support.trips import as_tracks, noise, station


def timed(tracks, query, executor=None):
    wall, cpu = time.perf_counter(), time.process_time()
    comparison = compare(tracks, Context(Dimensions.S), executor=executor)
    found = find_neighbours(comparison, query=query).nearest.b.tolist()
    return time.perf_counter() - wall, time.process_time() - cpu, found


if __name__ == "__main__":
    cases = {
        "All pairs of 200": (noise(200), Query()),
        "All pairs of 1,500": (noise(1500), Query()),
        "1,000 queries in 12,000": (station(12_000), Query(only=range(1000))),
    }
    row("Trips of 10-200 points", "Here", "Its CPU", "On the cluster", "CPU that stays here")
    with tempfile.TemporaryDirectory() as folder, cluster(Path(folder), 2) as (address, _):
        for title, (trips, query) in cases.items():
            tracks = as_tracks(trips)
            with DaskCluster(address) as executor:
                (*here, expected), (*there, found) = (
                    timed(tracks, query),
                    timed(tracks, query, executor),
                )
            if found != expected:
                raise AssertionError(f"{title}: the neighbours differ")
            row(title, *(f"{seconds:.2f} s" for seconds in (*here, *there)))
