"""Hands the comparison of pairs to a Dask cluster."""

from __future__ import annotations

from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext

from ...core.language import tr
from ...core.similarity.dask_cluster import DaskCluster
from ...core.threads import map_blocks
from ..run import Run
from .values import Text


class Scheduler(Text):
    def executor(self, run: Run) -> AbstractContextManager[Executor | None]:
        """The cluster, for as long as the block lasts; None if no address is given."""
        address = self.read(run)
        if not address:
            return nullcontext()
        # On a thread, so that Cancel answers while the scheduler does not.
        (cluster,) = map_blocks(DaskCluster, [address], run.stage(0, 0).progress)
        if cluster.workers:
            run.log("Dask workers: {count}.", count=cluster.workers)
        else:
            run.warn("The Dask cluster has no workers yet. The job waits for some.")
        return cluster


DASK_SCHEDULER = Scheduler(
    "DASK_SCHEDULER",
    tr("Dask scheduler (empty = this computer)"),
    advanced=True,
    help=tr(
        "An address such as tcp://host:8786. The trajectories are sent to that cluster, whose "
        "scheduler and workers need the Python package movesig. The result is the same."
    ),
)
