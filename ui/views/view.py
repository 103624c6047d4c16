"""The base of every view."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from ...core.errors import InputError
from ...processing.setting_names import with_labels
from ..model.panel_model import PanelModel
from ..widgets import Text, column


class View(QWidget):
    """Shows its content, or else a sentence that says what it lacks. Hidden, it does no work."""

    def __init__(self, model: PanelModel) -> None:
        super().__init__()
        self.model = model
        self.notice = Text(centred=True)
        self._pages = QStackedWidget()
        model.result_changed.connect(self.refresh)

    def lay_out(self, content: QWidget, above: QWidget | None = None) -> None:
        """What is `above` stays while the notice shows."""
        self._pages.addWidget(content)
        self._pages.addWidget(column(None, self.notice, None, margin=12))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(3, 3, 3, 3)
        layout.setSpacing(4)
        if above is not None:
            layout.addWidget(above)
        layout.addWidget(self._pages, 1)

    def present(self) -> None:
        """Bring the content up to date, or raise `InputError` with the reason why not."""
        raise NotImplementedError

    def refresh(self) -> None:
        if not self.isVisible():
            return
        try:
            self.present()
        except InputError as error:
            self.explain(with_labels(error))

    def abandon(self) -> None:
        """Give up any work in the background, as the panel is about to go."""

    def explain(self, why: str) -> None:
        """Show this in place of the content; empty text shows the content."""
        self.notice.setText(why)
        self._pages.setCurrentIndex(bool(why))

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self.refresh()
