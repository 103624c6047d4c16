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

Tile = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, columns, and the values between them in the last two axes."""


@dataclass(frozen=True)
class TrajectoryComparison:
    """Distances are in each variable's unit, and NaN where either trajectory lacks it."""

    trajectories: Trajectories
    variables: Sequence[Variable]
    sampling: Sampling
    batch: SeriesSet
    executor: Executor | None = None
    table: np.ndarray | None = None
    """(variables, trajectories, trajectories), for small layers."""

    def __len__(self) -> int:
        return len(self.trajectories)

    def only(self, variables: Sequence[Variable]) -> TrajectoryComparison:
        """The same comparison, of some of its variables."""
        kept = [self.variables.index(variable) for variable in variables]
        batch = SeriesSet(
            [self.batch.series[k] for k in kept], [self.batch.spaces[k] for k in kept]
        )
        table = None if self.table is None else self.table[kept]
        return replace(self, variables=variables, batch=batch, table=table)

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
            jobs.append(Paired(self.batch.take(members), *local.reshape(2, -1)))
        return np.hstack(list(run_jobs(jobs, progress, self.executor)))[:, asked]

    def tiles(
        self, members: np.ndarray, finish: Finish = np.asarray, progress: Progress = silent
    ) -> Iterator[Tile]:
        """All pairs of `members`, a rectangle at a time, with rows and columns counted in them.

        A rectangle and its mirror image come once; on the diagonal `rows is columns`.
        """
        groups = self._groups(members)
        corners = [(i, j) for j in range(len(groups)) for i in range(j + 1)]
        return self._tiles(members, members, groups, groups, corners, finish, progress)

    def among(
        self, members: np.ndarray, finish: Finish = np.asarray, progress: Progress = silent
    ) -> np.ndarray:
        """(..., members, members) finished distances."""
        matrix = self._empty(finish, len(members), len(members))
        for rows, columns, values in self.tiles(members, finish, progress):
            matrix[..., rows[:, None], columns] = values
            matrix[..., columns[:, None], rows] = values.swapaxes(-1, -2)
        return matrix

    def between(
        self,
        rows: np.ndarray,
        columns: np.ndarray,
        finish: Finish = np.asarray,
        progress: Progress = silent,
    ) -> np.ndarray:
        """(..., rows, columns) finished distances."""
        groups = self._groups(rows), self._groups(columns)
        corners = [(i, j) for i in range(len(groups[0])) for j in range(len(groups[1]))]
        matrix = self._empty(finish, len(rows), len(columns))
        for i, j, values in self._tiles(rows, columns, *groups, corners, finish, progress):
            matrix[..., i[:, None], j] = values
        return matrix

    def by_length(self, members: np.ndarray) -> np.ndarray:
        """Places in `members` from the shortest up: the order in which tiles cut them."""
        return np.argsort(self._lengths[members], kind="stable")

    def _tiles(
        self,
        rows: np.ndarray,
        columns: np.ndarray,
        row_groups: list[np.ndarray],
        column_groups: list[np.ndarray],
        corners: list[tuple[int, int]],
        finish: Finish,
        progress: Progress,
    ) -> Iterator[Tile]:
        places = [(row_groups[i], column_groups[j]) for i, j in corners]
        if self.table is not None:
            for done, (i, j) in enumerate(places):
                progress(done / len(places))
                yield i, j, finish(self.table[:, rows[i, None], columns[j]])
            return
        across = [self.batch.take(rows[group]) for group in row_groups]
        down = across
        if column_groups is not row_groups:
            down = [self.batch.take(columns[group]) for group in column_groups]
        jobs = [
            Crossed(across[i], None if down[j] is across[i] else down[j], finish)
            for i, j in corners
        ]
        for (i, j), values in zip(places, run_jobs(jobs, progress, self.executor)):
            yield i, j, values

    def _empty(self, finish: Finish, rows: int, columns: int) -> np.ndarray:
        return np.empty((*finish(np.zeros((len(self.variables), 1))).shape[:-1], rows, columns))

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.max([series.lengths for series in self.batch.series], axis=0)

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
    """Prepare to compare the tracks' trajectories, on our own threads or on `executor`.

    `check` can refuse the job before any distance is computed.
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
            "Comparing needs two or more trajectories, and the layer gives {count}. Set ID_FIELD "
            "to the field that tells journeys apart, or SPLIT_GAP to the pause that ends one.",
            count=len(trajectories),
        )
    if sampling.max_points == 1:
        raise InputError("MAX_POINTS must be 2 or more, or 0 to keep every point.")
    remedy = tr("Filter the layer, or raise SPLIT_GAP.")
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
    remedy = tr("Choose fewer INTERNAL_FIELDS and EXTERNAL_FIELDS.")
    refuse_over(MAX_VARIABLES, len(variables), tr("variables"), remedy)
    series = cancellable(lambda: list(observe(trajectories, variables, sampling)), progress)
    remedy = tr("Set MAX_POINTS to thin long trajectories, or SPLIT_GAP to cut them.")
    longest = max(one.lengths.max() for one in series)
    refuse_over(MAX_SERIES_POINTS, longest, tr("points in one trajectory"), remedy)
    if executor is None:
        lengths = [one.lengths.astype(float) for one in series]
        cells = sum(n.sum() ** 2 - n @ n for n in lengths) / 2
        remedy = tr("Set MAX_POINTS to thin long trajectories, or DASK_SCHEDULER to use a cluster.")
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
