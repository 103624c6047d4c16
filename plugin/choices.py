"""Shows plain words in Processing's lists of choices, which go on passing the stored names."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import QgsProcessingAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtCore import QObject, Qt, pyqtSlot
from qgis.PyQt.QtWidgets import QApplication, QComboBox, QDialog, QTableWidget, QWidget

from ..processing.parameters.values import choice_labels

_WATCHED = "movesigWatched"


def label_choices(dialog: QWidget, algorithms: Iterable[QgsProcessingAlgorithm]) -> None:
    """A list is known by its parameter's tooltip. It passes an item's data, not its text."""
    labels_by_tooltip = {
        definition.toolTip(): labels
        for algorithm in algorithms
        for definition in algorithm.parameterDefinitions()
        if (labels := choice_labels(definition))
    }
    for box in dialog.findChildren(QComboBox):
        for name, label in labels_by_tooltip.get(box.toolTip(), {}).items():
            box.setItemText(box.findData(name), label)


class ChoiceLabeller(QObject):
    """For the batch dialog and the model designer, which open without telling the algorithm."""

    def __init__(self, provider: QgsProcessingProvider) -> None:
        super().__init__()
        self._provider = provider

    @pyqtSlot()
    def label_active_dialog(self) -> None:
        dialog = QApplication.activeWindow()
        if not isinstance(dialog, QDialog):
            return
        label_choices(dialog, self._provider.algorithms())
        for table in dialog.findChildren(QTableWidget):
            if not table.property(_WATCHED):
                table.setProperty(_WATCHED, True)
                # Queued, as a batch adds a row before it fills it.
                table.model().rowsInserted.connect(
                    self.label_active_dialog, Qt.ConnectionType.QueuedConnection
                )
