"""Files appear whole or not at all, and what they replace comes back if the run fails."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import InputError
from ..run import Run

# These describe the file that is replaced, and would corrupt or mislabel the new one.
_SIDECARS = ("-wal", "-shm", ".aux.xml", ".ovr")


class Scratch:
    """A hidden folder beside an output. It lasts as long as a rollback callback refers to it."""

    def __init__(self, beside: Path) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=".movesig-", dir=beside.parent))
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def keep(self) -> None:
        self.remove.detach()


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


def refuse_unwritable(path: Path, output: str) -> None:
    with failing_as(output):
        if not path.parent.is_dir():
            raise InputError(
                "The folder of {output}, {folder}, does not exist.",
                output=output,
                folder=path.parent,
            )
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(
                "{output} cannot replace {path}, which is read-only or not a file.",
                output=output,
                path=path,
            )
        Scratch(path.resolve()).remove()


@contextmanager
def staged(run: Run, path: Path) -> Iterator[Path]:
    """Where to write the file that then becomes `path`."""
    target = path.resolve()
    scratch = Scratch(target)
    run.rollback.callback(lambda: scratch.remove())
    draft, old = scratch.path / "new" / path.name, scratch.path / "old"
    draft.parent.mkdir()
    old.mkdir()
    yield draft
    for replaced in (target.with_name(target.name + ending) for ending in ("", *_SIDECARS)):
        if replaced.is_file():
            kept = replaced.replace(old / replaced.name)
            run.rollback.callback(_restore, scratch, kept, replaced)
    if (old / target.name).exists():
        shutil.copymode(old / target.name, draft)
    draft.replace(target)
    run.rollback.callback(target.unlink, missing_ok=True)


def _restore(scratch: Scratch, kept: Path, path: Path) -> None:
    try:
        kept.replace(path)
    except OSError:
        scratch.keep()
        raise InputError(
            "The run failed, and the earlier {path} could not be put back. It is at {kept}.",
            path=path,
            kept=kept,
        ) from None
