"""How right findgroups is on published crowds, and how its time and memory grow."""

import time
import tracemalloc

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from movesig.core import api
from movesig.test.benchmarks.timing import row
from movesig.test.support import crowds
from movesig.test.support.data import shared
from movesig.test.support.groups import groups_of, herd, pairwise_score


def couples(objects):
    """A crowd in which everyone has a partner 0.8 m away."""
    ids, times, x, y = crowds.crowd(objects // 2)
    jitter = np.random.default_rng(0).normal(0, 0.05, (2, len(x)))
    partners = ids + objects, times, x + 0.8 + jitter[0], y + jitter[1]
    return [np.append(*sides) for sides in zip((ids, times, x, y), partners)]


def frame_by_frame(tracks, reach, step_s):
    """The usual script: resample, then cluster each frame by distance and velocity.

    It stops there, with no tracking of clusters through time and no test of travel.
    """
    frames_us = np.arange(tracks.time_us.min(), tracks.time_us.max(), step_s * 1e6)
    places = np.array(
        [
            np.interp(frames_us, tracks.time_us[first:stop], tracks.ground[first:stop] @ [1, 1j])
            for first, stop in zip(tracks.offsets, tracks.offsets[1:])
        ]
    ).T
    labels = []
    for place, move in zip(places, np.diff(places, axis=0)):
        a, b = cKDTree(np.c_[place.real, place.imag]).query_pairs(reach, output_type="ndarray").T
        alike = abs(move[a] - move[b]) < abs(move[a]) / 3
        graph = coo_matrix((alike[alike], (a[alike], b[alike])), (len(place),) * 2)
        labels.append(connected_components(graph, directed=False)[1])
    return labels


def accuracy():
    row("Crowd", "Range", "Precision", "Recall", "F1")
    for name in "zara01", "eth", "students03":
        for reach in 2, None:
            scores = pairwise_score(shared(f"pedestrians_{name}.csv"), reach)
            row(name, reach or "automatic", *(f"{score:.3f}" for score in scores))


def timed(work, *arguments):
    """The result, and the seconds on the clock and of CPU."""
    clock, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    return result, f"{time.perf_counter() - clock:.2f} ({time.process_time() - cpu:.2f})"


def growth():
    row("Job", "Fixes", "Groups", "Seconds (CPU)", "Frame by frame", "Peak MB")
    jobs = {f"{count:,} walkers": (couples(count), 2, 1) for count in (1000, 4000, 16_000)}
    jobs["22 players"] = crowds.team(1_000_000), 3, 0.04
    jobs["A herd of 50"] = herd(50, 2000), 100, 3600
    for name, (columns, reach, step_s) in jobs.items():
        tracks = api.build_tracks(*columns)
        groups, ours = timed(groups_of, tracks, reach)
        _, theirs = timed(frame_by_frame, tracks, reach, step_s)
        tracemalloc.start()
        groups_of(tracks, reach)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        row(name, f"{len(tracks.time_us):,}", f"{len(groups):,}", ours, theirs, f"{peak_mb:.0f}")


if __name__ == "__main__":
    accuracy()
    growth()
