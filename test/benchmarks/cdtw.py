"""All-pairs CDTW against compiled DTW libraries, which test/benchmarks/requirements.txt lists.

The peers take minutes for the 400 tracks; an argument sets another number.
"""

import sys

import numpy as np
import traj_dist_rs
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw, dtw_ndim

from movesig.core.fixes import build_tracks
from movesig.core.similarity.comparison import compare_variables
from movesig.core.similarity.trajectories import split
from movesig.core.similarity.variables import POSITION, SPEED, Sampling
from movesig.core.space import Space
from movesig.core.threads import core_count
from movesig.test.benchmarks.timing import race, row
from movesig.test.support.journeys import shared_tracks

EVERY_STEP = Sampling(max_gap_s=1e9)


def walks(lengths):
    random = np.random.default_rng(0)
    xy = np.vstack(
        [
            random.uniform(0, 2000, 2) + random.normal(random.normal(size=2), 5, (n, 2)).cumsum(0)
            for n in lengths
        ]
    )
    return build_tracks(np.repeat(np.arange(len(lengths)), lengths), np.arange(len(xy)), *xy.T)


def against_peers(title, tracks, variable, rounds):
    """Ours starts from the tracks; the peers are handed each series ready-made."""
    trajectories = split(tracks)

    def ours():
        return compare_variables(trajectories, [variable], EVERY_STEP)

    (series,), space = (
        ours().distances.rows.series,
        tracks.space if variable == POSITION else Space.PLANE,
    )
    runs = np.split(series.values, series.offsets[1:-1])
    channels = [np.ascontiguousarray(run.T) for run in runs]
    # traj-dist-rs takes just two axes and sums unsquared distances: the same cells, another result.
    flat = [np.ascontiguousarray(np.pad(run, [(0, 0), (0, 1)])[:, :2]) for run in runs]
    metric = traj_dist_rs.Metric.dtw(type_d="euclidean")
    dtw_pairwise_distance([run[:, :3].copy() for run in channels[:2]], n_jobs=core_count())  # JIT
    seconds, results = race(
        {
            "ours": ours,
            "dtaidistance": lambda: (
                dtw_ndim.distance_matrix_fast(runs)
                if runs[0].shape[1] > 1
                else dtw.distance_matrix_fast([run.ravel() for run in runs])
            ),
            "traj-dist-rs": lambda: traj_dist_rs.pdist(flat, metric=metric, parallel=True),
            "aeon": lambda: dtw_pairwise_distance(channels, n_jobs=core_count()),
        },
        rounds,
    )
    pairs = np.triu_indices(len(runs), 1)
    longer = np.maximum.outer(series.lengths, series.lengths)[pairs]
    found, worst = results["ours"].distances.table[0][pairs], 0
    spread = np.median(found)
    for total in (results["dtaidistance"][pairs] ** 2, results["aeon"][pairs]):
        expected = space.ground_distance(np.sqrt(total / longer))
        worst = max(worst, np.abs(spread / (spread + found) - spread / (spread + expected)).max())
    if not worst < 1e-4:
        raise AssertionError(f"{title}: similarities differ by {worst}")
    ratio = min(time for name, time in seconds.items() if name != "ours") / seconds["ours"]
    row(title, *(f"{time:.3f} s" for time in seconds.values()), f"{ratio:.1f}×", f"{worst:.0e}")


if __name__ == "__main__":
    row("Work", "Ours", "dtaidistance", "traj-dist-rs", "aeon", "Ratio", "Largest difference")
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    long_pair, many = walks([20_000] * 2), walks(np.random.default_rng(0).integers(150, 451, count))
    against_peers("Go!Track, position", shared_tracks("gotrack"), POSITION, 5)
    against_peers("Storms, position", shared_tracks("storms"), POSITION, 5)
    against_peers("Two tracks of 20,000 points, 2D", long_pair, POSITION, 2)
    against_peers(f"{count} tracks of 150-450 points, 2D", many, POSITION, 1)
    against_peers(f"{count} tracks of 150-450 points, 1D", many, SPEED, 1)
