"""A Dask cluster as an executor whose failures are messages, and never endless waits."""

from __future__ import annotations

import importlib
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from typing import Any, Callable

from ..errors import InputError
from ..language import tr
from . import pairwise

CONNECT_TIMEOUT_S = 5.0
_WATCH_S = 0.1


class DaskCluster(Executor):
    """Dask's own executor waits for ever once its scheduler is gone, and blocks on cancel.

    Here jobs cannot be cancelled one by one; `shutdown` drops them all, without waiting.
    """

    def __init__(self, address: str) -> None:
        self._client, self.workers = _connect(address)
        self._remote = self._client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._ended = Event()
        Thread(target=self._watch, daemon=True).start()

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        self._pending.add(future)
        if self._ended.is_set() or self._client.status != "running":
            self._fail(future, tr("its scheduler stopped"))
        else:
            remote = self._remote.submit(work, *arguments, **named)
            remote.add_done_callback(partial(self._settle, future))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._ended.set()

    def _settle(self, future: Future[Any], remote: Future[Any]) -> None:
        if remote.cancelled():
            self._fail(future, tr("its scheduler stopped"))
        elif remote.exception():
            self._fail(future, repr(remote.exception())[:300])
        else:
            self._pending.discard(future)
            with suppress(InvalidStateError):
                future.set_result(remote.result())

    def _fail(self, future: Future[Any], why: str) -> None:
        error = InputError(
            "The Dask cluster dropped the job: {why}. See its logs, or leave `executor` empty.",
            why=why,
        )
        self._pending.discard(future)
        with suppress(InvalidStateError):  # the watcher and Dask may both report it
            future.set_exception(error)

    def _watch(self) -> None:
        while self._client.status == "running" and not self._ended.wait(_WATCH_S):
            pass
        self._ended.set()
        for future in self._pending.copy():
            self._fail(future, tr("its scheduler stopped"))
        self._client.close()


def _connect(address: str) -> tuple[Any, int]:
    """The client, and how many workers it has."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "`executor` needs the Python package distributed, in the cluster's version. "
            "Install it, or leave `executor` empty."
        ) from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise InputError(
            "No Dask scheduler answers at `executor`. Check that it runs, and that the "
            "address has the form tcp://host:port, or leave it empty to work on this computer."
        ) from None
    try:
        client.run_on_scheduler(importlib.import_module, pairwise.__name__)
        return client, len(client.run(importlib.import_module, pairwise.__name__))
    except (ImportError, OSError):
        client.close()
        raise InputError(
            "The Dask cluster cannot import {module}. Install this version of Movement Signatures "
            "with pip on its scheduler and workers.",
            module=pairwise.__name__,
        ) from None
