"""Offers, in the desktop, to install the packages that are missing."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import Any, Callable

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
)
from qgis.PyQt import sip
from qgis.PyQt.QtWidgets import QPushButton

from ..core.language import tr
from ..processing import packages

_TITLE = "Movement Signatures"
_PROMPT = "MovesigInstallPrompt"


def ensure_packages(iface: Any, modules: Sequence[str], then: Callable[[], object]) -> None:
    """Call `then` once the modules can be imported. Nothing is installed without a click."""
    bar = iface.messageBar()
    if not packages.missing(modules):
        then()
    elif not any(item.objectName() == _PROMPT for item in bar.items()):
        _Prompt(bar, then)


class _Prompt(QgsProcessingFeedback):
    """A message with an Install button; it also hears how the installation goes."""

    def __init__(self, bar: Any, then: Callable[[], object]) -> None:
        super().__init__()
        self._bar, self._then, self._error = bar, then, ""
        self._context = QgsProcessingContext()
        self._names = ", ".join(package.name for package in packages.missing())
        question = tr("Download {names} into your profile?", names=self._names)
        self._message = bar.createMessage(tr("Packages needed"), question)
        self._message.setObjectName(_PROMPT)
        self._button = QPushButton(tr("Install"))
        # Unlike a bound method, a lambda keeps this object alive as long as the button.
        self._button.clicked.connect(lambda: self._install())
        self._message.layout().addWidget(self._button)
        bar.pushWidget(self._message, Qgis.MessageLevel.Warning, 0)

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self._error = error

    def _install(self) -> None:
        self._button.setEnabled(False)
        self._message.setText(tr("Installing {names}…", names=self._names))
        algorithm = QgsApplication.processingRegistry().algorithmById("movesig:installpackages")
        self._task = QgsProcessingAlgRunnerTask(algorithm, {}, self._context, self)
        self._task.executed.connect(lambda succeeded, _: self._finish(succeeded))
        QgsApplication.taskManager().addTask(self._task)

    def _finish(self, succeeded: bool) -> None:
        if not sip.isdeleted(self._message):
            self._bar.popWidget(self._message)
        if not succeeded:
            summary, _, said = html.escape(self._error).partition("\n")
            self._bar.pushMessage(_TITLE, summary, said, Qgis.MessageLevel.Critical, 0)
        else:
            self._bar.pushSuccess(_TITLE, tr("The packages are installed."))
            self._then()
