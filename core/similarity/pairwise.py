"""Every variable's distance between two sets of trajectories, as jobs for threads or a cluster."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Callable

import numpy as np

from .. import ragged
from ..errors import Cancelled
from ..nearest import Tile
from ..progress import Progress, silent
from ..threads import core_count, map_blocks
from .series_set import SeriesSet
from .variables import Variable
from .warping import CancelCheck

Finish = Callable[[np.ndarray], np.ndarray]
"""Turns (variables, ...) distances into what the caller keeps. It may be sent to a worker."""
Job = Callable[[CancelCheck], np.ndarray]
"""It carries its own data, so that any executor can run it."""

_GROUP_TRAJECTORIES = (8, 256)
_GROUP_POINTS = 16_000
_PAIRED_JOB_CELLS = (10_000_000, 300_000_000)
_CELLS_PER_PAIR = 1_000
_REMOTE_JOBS_AHEAD = 128


@dataclass(frozen=True)
class Pairwise:
    """Distances are in each variable's unit, and NaN where either trajectory lacks it."""

    rows: SeriesSet
    columns: SeriesSet
    executor: Executor | None = None
    table: np.ndarray | None = None
    """(variables, rows, columns), for small layers."""

    def only(self, variables: Sequence[Variable]) -> Pairwise:
        rows = self.rows.only(variables)
        columns = rows if self.columns is self.rows else self.columns.only(variables)
        kept = [self.rows.variables.index(variable) for variable in variables]
        table = None if self.table is None else self.table[kept]
        return replace(self, rows=rows, columns=columns, table=table)

    def backwards(self) -> Pairwise:
        """Turning the rows round gives the same distances as turning the columns round."""
        return replace(self, rows=self.rows.backwards(), table=None)

    def pairs(self, a: np.ndarray, b: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """(variables, pairs) distances between rows `a` and columns `b`."""
        if self.table is not None:
            return self.table[:, a, b]
        n, m = self.rows.lengths, self.columns.lengths
        if not len(a) or max(n.max(), m.max()) <= 1:
            return self.columns.paired(self.rows, a, b, _go_on)
        if self.rows is self.columns:  # the longer one first, whichever way round it is asked for
            swapped = (n[a] < n[b]) | ((n[a] == n[b]) & (a < b))
            a, b = np.where(swapped, b, a), np.where(swapped, a, b)
        order = np.argsort(n, kind="stable")
        keys, asked = np.unique(np.argsort(order)[a] * len(m) + b, return_inverse=True)
        a, b = order[keys // len(m)], keys % len(m)
        cells = n[a] * m[b] + _CELLS_PER_PAIR
        budget = np.clip(cells.sum() / core_count() + 1, *_PAIRED_JOB_CELLS)
        jobs = [self._paired(a[some], b[some]) for some in ragged.batches(cells, budget)]
        return np.hstack(list(self._run(jobs, progress)))[:, asked]

    def tiles(
        self, rows: np.ndarray, columns: np.ndarray, finish: Finish, progress: Progress
    ) -> Iterator[Tile]:
        """Every row with every column, a rectangle at a time, as places in those two arrays.

        `rows is columns` says that distances are symmetric, so mirror images are computed once.
        """
        square, across = rows is columns, _groups(self.rows.lengths[rows])
        down = across if square else _groups(self.columns.lengths[columns])
        corners = [
            (i, j) for j in range(len(down)) for i in range(j + 1 if square else len(across))
        ]
        # Those on the diagonal differ most in cost, so they come first and the rest even out.
        corners.sort(key=lambda corner: corner[0] != corner[1])
        found: Iterator[np.ndarray]
        if self.table is not None:
            found = (
                finish(self.table[:, rows[across[i], None], columns[down[j]]]) for i, j in corners
            )
        else:
            same = square and self.rows is self.columns
            top = [self.columns.take(columns[group]) for group in down]
            left = top if same else [self.rows.take(rows[group]) for group in across]
            jobs = [partial(_crossed, left[i], top[j], finish) for i, j in corners]
            found = self._run(jobs, progress)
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
        """(..., rows, columns) finished distances. Neither array is empty."""
        matrix = np.empty(0)
        for i, j, values in self.tiles(rows, columns, finish, progress):
            if not matrix.size:
                matrix = np.empty((*values.shape[:-2], len(rows), len(columns)))
            matrix[..., i[:, None], j] = values
        return matrix

    def _paired(self, a: np.ndarray, b: np.ndarray) -> Job:
        if self.executor is None:
            return partial(self.columns.paired, self.rows, a, b)
        (rows, a), (columns, b) = (np.unique(side, return_inverse=True) for side in (a, b))
        return partial(self.columns.take(columns).paired, self.rows.take(rows), a, b)

    def _run(self, jobs: Sequence[Job], progress: Progress) -> Iterator[np.ndarray]:
        """The jobs' results in order. Our own threads stop at once when the caller does."""
        if self.executor is not None:
            yield from map_blocks(_run, jobs, progress, self.executor, _REMOTE_JOBS_AHEAD)
            return
        abandoned = Event()

        def check_cancel() -> None:
            if abandoned.is_set():
                raise Cancelled("Cancelled.")

        try:
            yield from map_blocks(lambda job: job(check_cancel), jobs, progress)
        finally:
            abandoned.set()


def _groups(lengths: np.ndarray) -> list[np.ndarray]:
    """Groups of like length that make jobs of a handy size."""
    order, (fewest, most) = np.argsort(lengths, kind="stable"), _GROUP_TRAJECTORIES
    costs = lengths[order].clip(_GROUP_POINTS / most, _GROUP_POINTS / fewest)
    return [order[group] for group in ragged.batches(costs, _GROUP_POINTS)]


def _crossed(
    rows: SeriesSet, columns: SeriesSet, finish: Finish, check_cancel: CancelCheck
) -> np.ndarray:
    return finish(columns.crossed(None if rows is columns else rows, check_cancel))


def _run(job: Job) -> np.ndarray:
    return job(_go_on)


def _go_on() -> None:
    """For work that is not cancelled on the way."""
