"""The draft of a file waits in a hidden folder beside it, from where a rename publishes it."""

from __future__ import annotations

import os
import secrets
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

from ...core.errors import InputError
from ...core.progress import Progress
from .drafts import Draft, failing_as
from .locks import Lock

# These describe the file that is replaced, and would corrupt or mislabel the new one.
_SIDECARS = ("-wal", "-shm", "-journal", ".aux.xml", ".ovr")
# Windows would pass "owner only" on to the results, and `tempfile.mkdtemp` asks for it.
_FOLDER_MODE = 0o777 if os.name == "nt" else 0o700


class FileDraft(Draft):
    """Write to `path`. A lock beside its folder tells other runs that this one is alive."""

    def __init__(self, output: str, target: Path) -> None:
        super().__init__(output)
        self.target = target.resolve()
        self.folder = self.target.parent
        _remove_stale_drafts(self.folder)
        self._lock = Lock(self.folder / f".movesig-{secrets.token_hex(4)}.lock").wait()
        self._home = self._lock.path.with_suffix("")
        self.path = self._home / "new" / target.name
        self._replaced: Path | None = None
        try:
            self._home.mkdir(_FOLDER_MODE)
            self.path.parent.mkdir()
        except OSError:
            self.discard()
            raise

    def prepare(self, progress: Progress) -> None:
        if self.target.exists():  # a power cut must not leave an empty file in its place
            with self.path.open("r+b") as file:
                os.fsync(file.fileno())

    def swap(self, undo: ExitStack) -> None:
        old = self._home / "old"
        old.mkdir()
        self._replaced = old
        undo.callback(setattr, self, "_replaced", None)
        if self.target.exists():
            with suppress(OSError):  # some drives have no modes
                shutil.copymode(self.target, self.path)
        for ending in ("", *_SIDECARS):
            replaced = self.target.with_name(self.target.name + ending)
            if replaced.is_file():
                undo.callback(_put_back, replaced.replace(old / replaced.name), replaced)
        self.path.replace(self.target)
        undo.callback(self._withdraw)

    def _withdraw(self) -> None:
        with failing_as(self.output):
            self.target.replace(self.path)

    def discard(self) -> None:
        if self._replaced:
            shutil.rmtree(self._replaced, ignore_errors=True)
        _remove(self._lock)


def refuse_unwritable(path: Path, output: str, *, whole: bool = True) -> None:
    """Find out before the work what would stop `path` being replaced, or if not `whole` changed."""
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
        FileDraft(output, path).discard()
    if whole and _is_held_open(path.resolve()):
        raise InputError(
            "{output} cannot replace {path}, which is open in QGIS or another program. Close it "
            "there, or choose another name.",
            output=output,
            path=path,
        )


def _is_held_open(path: Path) -> bool:
    """Windows does not rename an open file, even to its own name. Other systems do not mind."""
    try:
        path.rename(path)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _put_back(kept: Path, path: Path) -> None:
    try:
        kept.replace(path)
    except OSError:
        raise InputError(
            "The run failed, and the earlier {path} could not be put back. It is at {kept}.",
            path=path,
            kept=kept,
        ) from None


def _remove_stale_drafts(folder: Path) -> None:
    for path in folder.glob(".movesig-*.lock"):
        lock = Lock(path)
        with suppress(OSError):
            if lock.take():
                _remove(lock)


def _remove(lock: Lock) -> None:
    """The lock's folder goes, unless a swap stopped halfway and left the earlier file in it."""
    home = lock.path.with_suffix("")
    if not any(home.glob("old/*")):
        shutil.rmtree(home, ignore_errors=True)
    lock.release(remove=not home.exists())
