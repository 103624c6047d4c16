"""When an object stands, judged by its own motion alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import ragged
from ..kinematics import length, steps
from ..paths import Paths
from ..progress import Progress
from ..space import Space
from ..stays import stays
from ..threads import map_blocks

STAY_DISTANCE_M, STAY_DURATION_S, SLOW_M_S = 50, 600, 0.3
SLOW_JOURNEY_M = 500
_SAMPLES = 100
_BLOCK = 1 << 17


def pace_and_rest(
    paths: Paths, objects: int, space: Space, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each object's pace, and for each fix whether the step from it is one at rest.

    The pace is the speed that an object exceeds for a tenth of the time that it is not at rest.
    At rest are the slow steps of a stay, which only the Earth has a scale for. An object whose
    usual travel is that slow, such as a grazing animal, has none.
    """
    first_paths = np.searchsorted(paths.owner, np.arange(objects + 1))

    def of_some(block: slice) -> tuple[np.ndarray, np.ndarray]:
        some = paths.part(first_paths[block.start], first_paths[block.stop])
        some = replace(some, owner=some.owner - block.start)
        return _pace_and_rest(some, block.stop - block.start, space)

    blocks = ragged.batches(np.diff(paths.offsets[first_paths]) + _SAMPLES, _BLOCK)
    pace, resting = zip(*map_blocks(of_some, blocks, progress))
    return np.concatenate(pace), np.concatenate(resting)


def _pace_and_rest(paths: Paths, objects: int, space: Space) -> tuple[np.ndarray, np.ndarray]:
    if not len(paths):
        return np.zeros(objects), np.zeros(0, bool)
    resting = np.zeros(len(paths.time_us), bool)
    if space is Space.EARTH:
        resting = stays(paths, STAY_DISTANCE_M, STAY_DURATION_S)
    if resting.any():
        whole, (usual, _) = paths.by_object(objects), _speeds(paths, objects, space, resting)
        slow = np.flatnonzero((usual < SLOW_M_S) & (np.diff(whole.offsets) > 0))
        slow = slow[_furthest_m(whole, slow) > SLOW_JOURNEY_M]
        resting[ragged.ranges(whole.offsets[slow], np.diff(whole.offsets)[slow])] = False
        resting = _slow_runs(paths, space, resting)
    return _speeds(paths, objects, space, resting)[1], resting


def _slow_runs(paths: Paths, space: Space, staying: np.ndarray) -> np.ndarray:
    """The runs of slow steps that reach into a stay. Their ends are the same at any rate."""
    slow = np.append(steps(paths, space, slice(None)).speed_m_s < SLOW_M_S, False)
    slow[paths.offsets[1:] - 1] = False
    runs = ragged.run_offsets(slow)
    return slow & np.repeat(np.maximum.reduceat(staying, runs[:-1]), np.diff(runs))


def _speeds(paths: Paths, objects: int, space: Space, resting: np.ndarray) -> np.ndarray:
    """(2, objects): the median and the pace, from even samples of time. 0 if always at rest."""
    weight_us = np.append(np.diff(paths.time_us), 0) * ~resting
    weight_us[paths.offsets[1:] - 1] = 0
    elapsed_us = ragged.offsets_of(weight_us)
    ends_us = elapsed_us[paths.by_object(objects).offsets]
    moving, speeds = np.flatnonzero(np.diff(ends_us) > 0), np.zeros((2, objects))
    shares = (np.arange(_SAMPLES, dtype=float) + 0.5) / _SAMPLES
    into_us = np.outer(np.diff(ends_us)[moving], shares).astype(np.int64)
    fixes = np.searchsorted(elapsed_us, ends_us[moving, None] + into_us, "right").ravel() - 1
    sampled = np.sort(steps(paths, space, fixes).speed_m_s.reshape(-1, _SAMPLES), axis=1)
    speeds[:, moving] = sampled[:, [_SAMPLES // 2, _SAMPLES * 9 // 10]].T
    return speeds


def _furthest_m(whole: Paths, objects: np.ndarray) -> np.ndarray:
    """How far each gets from where it starts, at even times."""
    start_us, end_us = whole.time_us[whole.offsets[objects]], whole.end_us[objects]
    origin, furthest = whole.at(objects, start_us), np.zeros(len(objects))
    for share in np.linspace(0, 1, 9)[1:]:
        time_us = np.minimum(start_us + ((end_us - start_us) * share).astype(np.int64), end_us)
        furthest = np.maximum(furthest, length(whole.at(objects, time_us) - origin))
    return furthest
