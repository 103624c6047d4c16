"""Every output is written as a draft. The drafts take their places when the run has succeeded."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar, cast

from ...core.errors import InputError
from ...core.progress import Progress
from .locks import Lock


class Draft:
    """The new content of one file or database. Each step is taken for all drafts in turn."""

    folder: Path | None = None
    """Runs that publish in the same folder take turns."""

    def __init__(self, output: str) -> None:
        self.output = output

    def prepare(self, progress: Progress) -> None:
        """What is slow or may be refused. Others see no change yet."""

    def swap(self, undo: ExitStack) -> None:
        """Take the output's place, and tell `undo` how to give it back."""

    def commit(self) -> None:
        """What cannot be undone."""

    def discard(self) -> None:
        """Remove what is left over, whether the draft was published or not."""


SomeDraft = TypeVar("SomeDraft", bound=Draft)


class Drafts:
    """Those of one run."""

    def __init__(self) -> None:
        self._drafts: dict[Hashable, Draft] = {}
        self.last_checks: list[Callable[[], object]] = []
        self.once_published: list[Callable[[], object]] = []

    def of(self, target: Hashable, make: Callable[[], SomeDraft]) -> SomeDraft:
        """Outputs with the same target share a draft, and so a transaction."""
        if target not in self._drafts:
            self._drafts[target] = make()
        return cast(SomeDraft, self._drafts[target])

    @contextmanager
    def publishing(self, progress: Progress) -> Iterator[None]:
        """Publish the drafts made inside the block, unless it fails."""
        try:
            yield
            self._publish(progress)
            for announce in self.once_published:
                announce()
        finally:
            self.last_checks.clear()
            self.once_published.clear()
            self._discard()

    def _publish(self, progress: Progress) -> None:
        with ExitStack() as locks, ExitStack() as undo:
            outputs = {d.folder: d.output for d in self._drafts.values() if d.folder}
            for folder, output in sorted(outputs.items()):  # in one order, against deadlock
                with failing_as(output):
                    locks.callback(Lock(folder / ".movesig-swap.lock").wait(progress).release)
            locks.callback(self._discard)  # so that no transaction outlasts the locks
            self._each(lambda draft: draft.prepare(progress))
            progress(1)
            for check in self.last_checks:
                check()
            self._each(lambda draft: draft.swap(undo))
            self._each(lambda draft: draft.commit())
            undo.pop_all()

    def _each(self, step: Callable[[Draft], None]) -> None:
        for draft in self._drafts.values():
            with failing_as(draft.output):
                step(draft)

    def _discard(self) -> None:
        with ExitStack() as each:
            while self._drafts:
                each.callback(self._drafts.popitem()[1].discard)


@contextmanager
def failing_as(output: str) -> Iterator[None]:
    """Turn the system's and GDAL's failures into a message for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(
            "{output} could not be written: {why}. Check that the disk has room, and that the "
            "file is neither read-only nor open in QGIS or another program.",
            output=output,
            why=(error.strerror or str(error)).rstrip("."),
        ) from None
