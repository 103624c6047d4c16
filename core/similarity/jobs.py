"""Pieces of a comparison that carry their own data, so that any executor can run them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Callable, Union

import numpy as np

from ..errors import Cancelled
from ..progress import Progress
from ..space import Space
from ..threads import map_blocks
from . import cdtw
from .series import Series
from .warping import CancelCheck

Finish = Callable[[np.ndarray], np.ndarray]
"""Turns (variables, ...) distances into what the caller keeps. It may be sent to a worker."""

_REMOTE_JOBS_AHEAD = 128


@dataclass(frozen=True)
class SeriesSet:
    """Some trajectories, as a series for each variable."""

    series: Sequence[Series]
    spaces: Sequence[Space]
    """For each variable, the space that turns its straight lines into distances."""

    def take(self, trajectories: np.ndarray) -> SeriesSet:
        return SeriesSet([series.take(trajectories) for series in self.series], self.spaces)

    def distances(self, straight: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([space.ground_distance(d) for space, d in zip(self.spaces, straight)])


@dataclass(frozen=True)
class Crossed:
    """Every row with every column or, without columns, with every row."""

    rows: SeriesSet
    columns: SeriesSet | None
    finish: Finish

    def __call__(self, check_cancel: CancelCheck) -> np.ndarray:
        others = self.columns.series if self.columns else [None] * len(self.rows.series)
        found = [
            cdtw.crossed(one, other, check_cancel) for one, other in zip(self.rows.series, others)
        ]
        return self.finish(self.rows.distances(found))


@dataclass(frozen=True)
class Paired:
    """Trajectories `a` with trajectories `b`."""

    values: SeriesSet
    a: np.ndarray
    b: np.ndarray

    def __call__(self, check_cancel: CancelCheck) -> np.ndarray:
        found = [cdtw.paired(one, one, self.a, self.b, check_cancel) for one in self.values.series]
        return self.values.distances(found)


Job = Union[Crossed, Paired]


def run_jobs(
    jobs: Sequence[Job], progress: Progress, executor: Executor | None
) -> Iterator[np.ndarray]:
    """The jobs' results in order. Our own threads stop at once when the caller does."""
    if executor is not None:
        yield from map_blocks(_run, jobs, progress, executor, _REMOTE_JOBS_AHEAD)
        return
    abandoned = Event()
    try:
        yield from map_blocks(partial(_run, abandoned=abandoned), jobs, progress)
    finally:
        abandoned.set()


def _run(job: Job, abandoned: Event | None = None) -> np.ndarray:
    def check_cancel() -> None:
        if abandoned and abandoned.is_set():
            raise Cancelled("Cancelled.")

    return job(check_cancel)
