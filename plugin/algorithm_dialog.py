"""Processing's own dialog, with the likely id and time fields filled in.

Its class and attributes are private, so its widgets are found through Qt, by their tooltips.
"""

from __future__ import annotations

from typing import Any, Callable

from qgis.core import QgsFields, QgsProcessingAlgorithm
from qgis.gui import QgsFieldComboBox
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject
from qgis.PyQt.QtWidgets import QComboBox

from ..processing.likely_fields import LIKELY
from .choices import label_choices


class DialogMaker:
    def __init__(self) -> None:
        self._is_making = False

    def __call__(self, algorithm: QgsProcessingAlgorithm) -> Any:
        if self._is_making:  # Processing asks again, and None makes it build its own
            return None
        from processing import createAlgorithmDialog  # QGIS's own package

        self._is_making = True
        try:
            dialog = createAlgorithmDialog(algorithm)
        finally:
            self._is_making = False
        definitions = {each.toolTip(): each for each in algorithm.parameterDefinitions()}
        for box in dialog.findChildren(QComboBox):
            definition = definitions.get(box.toolTip())
            if definition and definition.name() in LIKELY and box.inherits("QgsFieldComboBox"):
                _Suggestion(dialog, sip.cast(box, QgsFieldComboBox), LIKELY[definition.name()])
        label_choices(dialog, [algorithm])
        return dialog


class _Suggestion(QObject):
    """Picks the likely field of each new input, unless that has the field that the user chose."""

    def __init__(
        self, dialog: QObject, fields: QgsFieldComboBox, likely: Callable[[QgsFields], str]
    ) -> None:
        super().__init__(dialog)
        self._list, self._likely = fields, likely
        self._chosen = self._suggested = ""
        fields.model().modelAboutToBeReset.connect(self._remember)
        fields.model().modelReset.connect(self._suggest)
        self._suggest()

    def _remember(self) -> None:
        if self._list.currentField() not in ("", self._suggested):
            self._chosen = self._list.currentField()

    def _suggest(self) -> None:
        fields = self._list.fields()
        self._suggested = self._likely(fields)
        self._list.setField(self._chosen if self._chosen in fields.names() else self._suggested)
