"""One execution of an algorithm."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext, QgsProcessingFeedback

from ..core.errors import Cancelled
from .setting_names import worded
from .writing.drafts import Drafts


@dataclass(frozen=True)
class Run:
    """All that an execution knows, so that algorithms and parameters keep no state."""

    algorithm: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback
    results: dict[str, Any] = field(default_factory=dict)
    """Outputs by name; whatever writes one adds it."""
    drafts: Drafts = field(default_factory=Drafts)
    """The outputs, until `all_or_nothing` publishes them."""
    start_percent: float = 0
    end_percent: float = 100

    def all_or_nothing(self) -> AbstractContextManager[None]:
        """The outputs written inside this block are kept only if all of it succeeds."""
        return self.drafts.publishing(self.stage(100, 100).progress)

    def stage(self, start_percent: float, end_percent: float) -> Run:
        """This run, with `progress` covering only a part of its stretch of the progress bar."""
        return replace(
            self,
            start_percent=self._percent(start_percent / 100),
            end_percent=self._percent(end_percent / 100),
        )

    def progress(self, fraction: float) -> None:
        """The core's `Progress` callback."""
        if self.feedback.isCanceled():
            raise Cancelled("Cancelled. No output was kept.")
        self.feedback.setProgress(self._percent(fraction))

    def log(self, template: str, /, **values: object) -> None:
        self.feedback.pushInfo(worded(self.algorithm, template, values))

    def warn(self, template: str, /, **values: object) -> None:
        self.feedback.pushWarning(worded(self.algorithm, template, values))

    def _percent(self, fraction: float) -> float:
        return self.start_percent + fraction * (self.end_percent - self.start_percent)
