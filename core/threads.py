"""Runs blocks of NumPy work side by side."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import islice
from typing import Callable, TypeVar

from .progress import Progress, silent

Block = TypeVar("Block")
Result = TypeVar("Result")

_POLL_S = 0.1


def core_count() -> int:
    """How many threads are worth running."""
    return os.cpu_count() or 1


def map_blocks(
    work: Callable[[Block], Result],
    blocks: Sequence[Block],
    progress: Progress = silent,
    executor: Executor | None = None,
    ahead: int | None = None,
) -> Iterator[Result]:
    """Yield `work(block)` for each block, in order, from a thread pool or from `executor`.

    Only `ahead` blocks are under way at once, which bounds memory. Cancelling does not wait for
    those, so a block must not touch anything that its caller then frees.
    """
    with ExitStack() as cleanup:
        if executor is None:
            executor = ThreadPoolExecutor(core_count())
            cleanup.callback(executor.shutdown, wait=False)
        waiting = iter(blocks)
        running: deque[Future[Result]] = deque()
        cleanup.callback(lambda: [future.cancel() for future in running])
        for block in islice(waiting, ahead or 2 * core_count()):
            running.append(executor.submit(work, block))
        for done in range(len(blocks)):
            progress(done / len(blocks))
            while not wait([running[0]], _POLL_S).done:
                progress(done / len(blocks))
            result = running.popleft().result()
            running.extend(executor.submit(work, block) for block in islice(waiting, 1))
            yield result


def cancellable(work: Callable[[], Result], progress: Progress) -> Result:
    """Run a step that cannot report on the way, such as a big sort, so that it can be cancelled."""
    (result,) = map_blocks(lambda _: work(), [None], progress)
    return result
