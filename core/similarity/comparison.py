"""Every variable's distance between any trajectories of a layer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Callable

import numpy as np

from .. import ragged
from ..errors import InputError
from ..language import tr
from ..limits import refuse_over
from ..nearest import Tile
from ..progress import Progress, silent
from ..space import Space
from ..threads import cancellable
from ..tracks import Tracks
from .extraction import choose_variables, observe
from .jobs import Crossed, Finish, Paired, SeriesSet, run_jobs
from .trajectories import Trajectories, split
from .variables import POSITION, Context, Sampling, Variable

MAX_TRAJECTORIES = 100_000
MAX_VARIABLES = 50
MAX_SERIES_POINTS = 200_000
MAX_LOCAL_CELLS = 1e14
"""Point-to-point comparisons without an executor: some ten hours on two cores."""
TABLE_TRAJECTORIES = 1_000
"""Up to this many, all distances are computed once and kept."""

_GROUP_TRAJECTORIES = (8, 256)
_GROUP_POINTS = 16_000
_PAIRED_JOB_PAIRS = 20_000
_PAIRED_JOB_CELLS = 300_000_000


@dataclass(frozen=True)
class TrajectoryComparison:
    """Trajectories that are ready to be compared, variable by variable.

    Distances are in each variable's unit, and NaN where either trajectory lacks it.

    Attributes:
        trajectories: what is compared, with their `ids`; results index into them.
        variables: those with a value per point first.
    """

    trajectories: Trajectories
    variables: Sequence[Variable]
    sampling: Sampling
    values: SeriesSet
    executor: Executor | None = None
    table: np.ndarray | None = None
    """(variables, trajectories, trajectories), for small layers."""

    def __len__(self) -> int:
        return len(self.trajectories)

    def only(self, variables: Sequence[Variable]) -> TrajectoryComparison:
        """The same comparison, of some of its variables."""
        kept = [self.variables.index(variable) for variable in variables]
        values = SeriesSet(
            [self.values.series[k] for k in kept], [self.values.spaces[k] for k in kept]
        )
        table = None if self.table is None else self.table[kept]
        return replace(self, variables=variables, values=values, table=table)

    def pairs(self, a: np.ndarray, b: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """(variables, pairs) distances between trajectories `a` and trajectories `b`."""
        if self.table is not None:
            return self.table[:, a, b]
        if not len(a):
            return np.empty((len(self.variables), 0))
        # Each pair once, whichever way round it is asked for, and like lengths together.
        order = self.by_length(np.arange(len(self)))
        place = np.argsort(order)
        keys = np.maximum(place[a], place[b]) * len(self) + np.minimum(place[a], place[b])
        keys, asked = np.unique(keys, return_inverse=True)
        ends = order[np.array(np.divmod(keys, len(self)))]
        cells = self._lengths[ends].prod(axis=0) + _PAIRED_JOB_CELLS // _PAIRED_JOB_PAIRS
        jobs = []
        for part in ragged.batches(cells, _PAIRED_JOB_CELLS):
            progress(0)
            members, local = np.unique(ends[:, part].ravel(), return_inverse=True)
            jobs.append(Paired(self.values.take(members), *local.reshape(2, -1)))
        return np.hstack(list(run_jobs(jobs, progress, self.executor)))[:, asked]

    def tiles(
        self, rows: np.ndarray, columns: np.ndarray, finish: Finish, progress: Progress
    ) -> Iterator[Tile]:
        """Every row with every column, a rectangle at a time, as places in those two arrays.

        If `rows is columns`, a rectangle and its mirror image are computed once.
        """
        square, across, down = rows is columns, self._groups(rows), self._groups(columns)
        corners = [
            (i, j) for j in range(len(down)) for i in range(j + 1 if square else len(across))
        ]
        found: Iterator[np.ndarray]
        if self.table is not None:
            found = (
                finish(self.table[:, rows[across[i], None], columns[down[j]]]) for i, j in corners
            )
        else:
            left = [self.values.take(rows[group]) for group in across]
            top = left if square else [self.values.take(columns[group]) for group in down]
            jobs = [
                Crossed(left[i], None if top[j] is left[i] else top[j], finish) for i, j in corners
            ]
            found = run_jobs(jobs, progress, self.executor)
        for done, ((i, j), values) in enumerate(zip(corners, found)):
            progress(done / len(corners))
            yield across[i], down[j], values
            if square and i != j:
                yield down[j], across[i], values.swapaxes(-1, -2)

    def between(
        self,
        rows: np.ndarray,
        columns: np.ndarray,
        finish: Finish = np.asarray,
        progress: Progress = silent,
    ) -> np.ndarray:
        """(..., rows, columns) finished distances."""
        shape = finish(np.zeros((len(self.variables), 1))).shape[:-1]
        matrix = np.empty((*shape, len(rows), len(columns)))
        for i, j, values in self.tiles(rows, columns, finish, progress):
            matrix[..., i[:, None], j] = values
        return matrix

    def among(
        self, members: np.ndarray, finish: Finish = np.asarray, progress: Progress = silent
    ) -> np.ndarray:
        return self.between(members, members, finish, progress)

    def by_length(self, members: np.ndarray) -> np.ndarray:
        """Places in `members` from the shortest up: the order in which tiles cut them."""
        return np.argsort(self._lengths[members], kind="stable")

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.max([series.lengths for series in self.values.series], axis=0)

    def _groups(self, members: np.ndarray) -> list[np.ndarray]:
        """Places in `members`, in groups of like length that make jobs of a handy size."""
        order = self.by_length(members)
        fewest, most = _GROUP_TRAJECTORIES
        costs = self._lengths[members[order]].clip(_GROUP_POINTS / most, _GROUP_POINTS / fewest)
        return [order[group] for group in ragged.batches(costs, _GROUP_POINTS)]


def compare(
    tracks: Tracks,
    context: Context | None = None,
    progress: Progress = silent,
    executor: Executor | None = None,
    check: Callable[[Trajectories, Sequence[Variable]], object] | None = None,
) -> TrajectoryComparison:
    """Cut tracks into trajectories, and prepare to compare them by CDTW.

    For series of n and m values, a variable's distance is √(CDTW / max(n, m)), in its own unit:
    metres, seconds and metres a second on the Earth.

    Args:
        tracks: from `build_tracks`; they must give two or more trajectories.
        context: the variables; by default, all that follow from the fixes.
        executor: runs the blocks of work in place of this computer's threads.
        check: can refuse the job before any distance is computed.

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
    return compare_variables(trajectories, variables, context.sampling, progress, executor)


def trajectories_of(tracks: Tracks, sampling: Sampling) -> Trajectories:
    """The trajectories, if there are enough to compare and not too many."""
    trajectories = split(tracks, sampling.split_gap_s)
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
) -> TrajectoryComparison:
    """As `compare`, for variables that are already chosen."""
    remedy = tr("Choose fewer `internal_fields` and `external_fields`.")
    refuse_over(MAX_VARIABLES, len(variables), tr("variables"), remedy)
    series = cancellable(lambda: list(observe(trajectories, variables, sampling)), progress)
    remedy = tr("Set `max_points` to thin long trajectories, or `split_gap_s` to cut them.")
    longest = max(one.lengths.max() for one in series)
    refuse_over(MAX_SERIES_POINTS, longest, tr("points in one trajectory"), remedy)
    if executor is None:
        lengths = [one.lengths.astype(float) for one in series]
        cells = sum(n.sum() ** 2 - n @ n for n in lengths) / 2
        remedy = tr("Set `max_points` to thin long trajectories, or `executor` to use a cluster.")
        refuse_over(MAX_LOCAL_CELLS, cells, tr("comparisons of two points"), remedy)
    spaces = [trajectories.tracks.space if v == POSITION else Space.PLANE for v in variables]
    comparison = TrajectoryComparison(
        trajectories, variables, sampling, SeriesSet(series, spaces), executor
    )
    if len(comparison) > TABLE_TRAJECTORIES:
        return comparison
    return replace(
        comparison, table=comparison.among(np.arange(len(comparison)), progress=progress)
    )


def sample_pairs(
    members: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """All pairs of `members`, or `most` different ones at random."""
    total = len(members) * (len(members) - 1) // 2
    numbers = np.arange(total, dtype=np.int64) if total <= most else rng.choice(total, most, False)
    later = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.int64)
    return members[numbers - later * (later - 1) // 2], members[later]
