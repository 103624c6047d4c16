"""Lock files. The system frees a lock when its process dies, so none outlives a killed run."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from ...core.progress import Progress, silent

_POLL_S = 0.05
_MOST_DENIALS = 10


class Lock:
    """Excludes other processes, and other `Lock`s in this one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def take(self) -> bool:
        """False if another holds it. Raises `LockingUnsupported` on a drive that has no locks."""
        self._file = self.path.open("ab")
        try:
            _lock(self._file.fileno())
            # Its last holder may have removed the file between the two steps.
            if os.path.samestat(os.fstat(self._file.fileno()), self.path.stat()):
                return True
        except (BlockingIOError, PermissionError, FileNotFoundError):
            pass
        except OSError as error:
            self._file.close()
            raise LockingUnsupported(*error.args) from None
        self._file.close()
        return False

    def wait(self, progress: Progress = silent) -> Lock:
        """Take the lock, or go without on a drive that has none."""
        denials = 0
        while True:
            try:
                if self.take():
                    return self
            except LockingUnsupported:
                return self
            except PermissionError:  # a read-only folder, or on Windows a file being removed
                denials += 1
                if denials == _MOST_DENIALS:
                    raise
            progress(1)
            time.sleep(_POLL_S)

    def release(self, remove: bool = True) -> None:
        """Windows removes only a file that nobody has open; elsewhere only its holder may."""
        if sys.platform == "win32":
            self._file.close()
        if remove:
            with suppress(OSError):
                self.path.unlink()
        self._file.close()


class LockingUnsupported(OSError):
    """As on some network drives."""


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
