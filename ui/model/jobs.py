"""Work in the background. A job gets snapshots only, and a newer one supersedes it."""

from __future__ import annotations

from typing import Any, Callable

from qgis.core import QgsApplication, QgsTask

from ...core.errors import Cancelled, MovesigError
from ...core.progress import Progress, silent
from ...processing.setting_names import with_labels

Work = Callable[[Progress], Any]


class Job:
    """One piece of work at a time, reported on the main thread."""

    def __init__(
        self, title: str, done: Callable[[Any], None], failed: Callable[[str], None]
    ) -> None:
        self._title, self._done, self._failed = title, done, failed
        self._task: _Task | None = None
        self._unfinished: set[_Task] = set()
        """QGIS owns each, but forgets its Python methods unless Python holds it too."""

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self, work: Work, quick: bool = False) -> None:
        """`quick` work is done on the spot, which spares the wait for a free thread."""
        self.cancel()
        if quick:
            self._report(_outcome(work, silent))
        else:
            self._task = _Task(self._title, work, self._finish)
            self._unfinished.add(self._task)
            QgsApplication.taskManager().addTask(self._task)

    def cancel(self) -> None:
        task, self._task = self._task, None
        if task is not None:
            task.cancel()

    def _finish(self, task: _Task) -> None:
        self._unfinished.discard(task)
        if task is self._task:
            self._task = None
            self._report(task.outcome)

    def _report(self, outcome: Any) -> None:
        if not isinstance(outcome, Exception):
            self._done(outcome)
            return
        self._failed(with_labels(outcome) if isinstance(outcome, MovesigError) else str(outcome))
        if not isinstance(outcome, MovesigError):
            raise outcome


def _outcome(work: Work, progress: Progress) -> Any:
    try:
        return work(progress)
    except Exception as error:  # raised again on the main thread
        return error


class _Task(QgsTask):
    def __init__(self, title: str, work: Work, finish: Callable[[_Task], None]) -> None:
        super().__init__(title, QgsTask.Flag.CanCancel | QgsTask.Flag.CancelWithoutPrompt)
        self._work, self._finish = work, finish
        self.outcome: Any = Cancelled("Cancelled.")

    def run(self) -> bool:
        self.outcome = _outcome(self._work, self._progress)
        return True

    def finished(self, result: bool) -> None:
        self._finish(self)

    def _progress(self, fraction: float) -> None:
        if self.isCanceled():
            raise Cancelled("Cancelled.")
        self.setProgress(100 * fraction)
