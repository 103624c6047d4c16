"""Hands the comparison of pairs to a Dask cluster."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from ...core.errors import InputError
from ...core.language import tr
from ...core.similarity import jobs
from ...core.threads import map_blocks
from ..run import Run
from .values import Text

CONNECT_TIMEOUT_S = 5


class Scheduler(Text):
    @contextmanager
    def executor(self, run: Run) -> Iterator[Executor | None]:
        """The cluster, for as long as the block lasts; None if no address is given."""
        address = self.read(run)
        if not address:
            yield None
            return
        try:
            import distributed
        except ImportError:
            raise InputError(
                "DASK_SCHEDULER needs the Python package distributed, in the cluster's version. "
                "Install it, or leave DASK_SCHEDULER empty."
            ) from None
        # On a thread, so that Cancel answers while the scheduler does not.
        ((client, workers),) = map_blocks(_connect, [address], run.stage(0, 0).progress)
        if workers:
            run.log("Dask workers: {count}.", count=workers)
        else:
            run.warn("The Dask cluster has no workers yet. The job waits for some.")
        try:
            yield client.get_executor(pure=False)
        except (CancelledError, distributed.KilledWorker, distributed.client.ClosedClientError):
            raise InputError(
                "The Dask cluster dropped the job: its scheduler stopped, or its workers keep "
                "dying. See its logs, or leave DASK_SCHEDULER empty."
            ) from None
        finally:
            client.close()


def _connect(address: str) -> tuple[Any, int]:
    from distributed import Client

    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise InputError(
            "No Dask scheduler answers at DASK_SCHEDULER. Check that it runs, and that the "
            "address has the form tcp://host:port, or leave it empty to work on this computer."
        ) from None
    try:
        client.run_on_scheduler(importlib.import_module, jobs.__name__)
        return client, len(client.run(importlib.import_module, jobs.__name__))
    except ImportError:
        client.close()
        raise InputError(
            "The Dask cluster cannot import {module}. Install this version of Movement Signatures "
            "with pip on its scheduler and workers.",
            module=jobs.__name__,
        ) from None


DASK_SCHEDULER = Scheduler(
    "DASK_SCHEDULER",
    tr("Dask scheduler (empty = this computer)"),
    advanced=True,
    help=tr(
        "An address such as tcp://host:8786. The trajectories are sent to that cluster, whose "
        "scheduler and workers need the Python package movesig. The result is the same."
    ),
)
