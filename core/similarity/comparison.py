"""Every variable's distance between any trajectories of a layer."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..errors import InputError
from ..language import tr
from ..limits import refuse_over
from ..progress import Progress, silent
from ..threads import cancellable
from ..tracks import Tracks
from .extraction import choose_variables, observe
from .pairwise import Finish, Pairwise
from .trajectories import Trajectories, split
from .variables import Context, Sampling, Variable

MAX_TRAJECTORIES = 100_000
MAX_VARIABLES = 50
MAX_SERIES_POINTS = 200_000
MAX_LOCAL_CELLS = 1e14
"""Point-to-point comparisons without an executor: some ten hours on two cores."""
TABLE_TRAJECTORIES = 1_000
"""Up to this many, all distances are computed once and kept."""


@dataclass(frozen=True)
class TrajectoryComparison:
    """Trajectories that are ready to be compared, variable by variable.

    Distances are in each variable's unit, and NaN where either trajectory lacks it.

    Attributes:
        trajectories: what is compared, with their `ids`; results index into them.
        variables: those with a value per point first.
    """

    trajectories: Trajectories
    sampling: Sampling
    distances: Pairwise

    def __len__(self) -> int:
        return len(self.trajectories)

    @property
    def variables(self) -> Sequence[Variable]:
        return self.distances.rows.variables

    def only(self, variables: Sequence[Variable]) -> TrajectoryComparison:
        """The same comparison, of some of its variables."""
        return replace(self, distances=self.distances.only(variables))

    def pairs(self, a: np.ndarray, b: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """(variables, pairs) distances between trajectories `a` and trajectories `b`."""
        return self.distances.pairs(np.asarray(a, np.int64), np.asarray(b, np.int64), progress)

    def among(
        self, members: np.ndarray, finish: Finish = np.asarray, progress: Progress = silent
    ) -> np.ndarray:
        """(..., members, members) finished distances."""
        return self.distances.between(members, members, finish, progress)


def compare(
    tracks: Tracks,
    context: Context | None = None,
    progress: Progress = silent,
    executor: Executor | None = None,
    check: Callable[[Trajectories, Sequence[Variable]], object] | None = None,
    for_queries: bool = False,
) -> TrajectoryComparison:
    """Cut tracks into trajectories, and prepare to compare them by CDTW.

    For series of n and m values, a variable's distance is √(CDTW / max(n, m)), in its own unit:
    metres, seconds and metres a second on the Earth.

    Args:
        tracks: from `build_tracks`; they must give two or more trajectories.
        context: the variables; by default, all that follow from the fixes.
        executor: runs the blocks of work in place of this computer's threads.
        check: can refuse the job before any distance is computed.
        for_queries: only some queries' neighbours will be asked for, so a layer is not refused
            for the time that all its pairs would take.

    >>> from movesig.core import api
    >>> tracks = api.build_tracks(list("aabb"), [0, 1, 0, 2], x=[0, 8, 0, 8], y=[0, 0, 3, 3])
    >>> compared = api.compare_trajectories(tracks)
    >>> [variable.name for variable in compared.variables]
    ['position', 'speed', 'direction', 'duration', 'length']
    >>> compared.pairs([0], [1]).ravel().round(3).tolist()
    [3.0, 4.0, 0.0, 1.0, 0.0]
    """
    context = context or Context()
    trajectories = trajectories_of(tracks, context.sampling)
    variables = cancellable(lambda: choose_variables(trajectories, context), progress)
    if check:
        check(trajectories, variables)
    # The spreads take most pairs of a small layer, which are quicker all together.
    all_pairs = not for_queries or len(trajectories) <= TABLE_TRAJECTORIES
    return compare_variables(
        trajectories, variables, context.sampling, progress, executor, all_pairs
    )


def trajectories_of(tracks: Tracks, sampling: Sampling) -> Trajectories:
    """The trajectories, if there are enough to compare and not too many."""
    trajectories = split(tracks, sampling.splitting)
    if len(trajectories) < 2:
        raise InputError(
            "Comparing needs two or more trajectories, and the layer gives {count}. Set `ids` "
            "to the field that tells journeys apart, or `split_gap_s` to the pause that ends one.",
            count=len(trajectories),
        )
    if sampling.max_points == 1:
        raise InputError("`max_points` must be 2 or more, or 0 to keep every point.")
    remedy = tr("Filter the layer, or raise `split_gap_s`.")
    refuse_over(MAX_TRAJECTORIES, len(trajectories), tr("trajectories"), remedy)
    return trajectories


def compare_variables(
    trajectories: Trajectories,
    variables: Sequence[Variable],
    sampling: Sampling,
    progress: Progress = silent,
    executor: Executor | None = None,
    all_pairs: bool = True,
) -> TrajectoryComparison:
    """As `compare`, for variables that are already chosen."""
    remedy = tr("Choose fewer `internal_fields` and `external_fields`.")
    refuse_over(MAX_VARIABLES, len(variables), tr("variables"), remedy)
    values = cancellable(lambda: observe(trajectories, variables, sampling).placed(), progress)
    distances, everyone = Pairwise(values, values, executor), np.arange(len(trajectories))
    refuse_too_long(distances, everyone if all_pairs else everyone[:0])
    if all_pairs and len(everyone) <= TABLE_TRAJECTORIES:
        table = distances.between(everyone, everyone, progress=progress)
        distances = replace(distances, table=table)
    return TrajectoryComparison(trajectories, sampling, distances)


def refuse_too_long(distances: Pairwise, rows: np.ndarray) -> None:
    """Refuse to compare these rows with every column, if that could take too long."""
    remedy = tr("Set `max_points` to thin long trajectories, or `split_gap_s` to cut them.")
    longest = distances.rows.lengths.max()
    refuse_over(MAX_SERIES_POINTS, longest, tr("points in one trajectory"), remedy)
    if distances.executor is None:
        sides = zip(distances.rows.series, distances.columns.series)
        lengths = [(one.lengths[rows].astype(float), other.lengths) for one, other in sides]
        cells = sum(n.sum() * m.sum() for n, m in lengths)
        if distances.rows is distances.columns:  # pairs within the rows come once
            cells -= sum(n.sum() ** 2 + n @ n for n, _ in lengths) / 2
        remedy = tr("Set `max_points` to thin long trajectories, or `executor` to use a cluster.")
        refuse_over(MAX_LOCAL_CELLS, cells, tr("comparisons of two points"), remedy)


def sample_pairs(
    members: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """All pairs of `members`, or `most` different ones at random."""
    total = len(members) * (len(members) - 1) // 2
    numbers = np.arange(total, dtype=np.int64) if total <= most else rng.choice(total, most, False)
    later = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.int64)
    return members[numbers - later * (later - 1) // 2], members[later]
