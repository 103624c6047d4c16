"""Processing's own dialog, with the likely id and time fields filled in."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext, QgsProject

from ..processing.likely_fields import likely_id, likely_time


def make_dialog(algorithm: QgsProcessingAlgorithm, parent: Any) -> Any:
    """None, which gives the plain dialog, where there is nothing to suggest."""
    if algorithm.parameterDefinition("TIME_FIELD") is None:
        return None
    try:
        from processing.gui.AlgorithmDialog import AlgorithmDialog
    except ImportError:  # it is not part of the stable API of QGIS
        return None

    dialog = AlgorithmDialog(algorithm, parent=parent)
    widgets = dialog.mainWidget().wrappers

    def suggest() -> None:
        context = QgsProcessingContext()
        context.setProject(QgsProject.instance())
        chosen = {"INPUT": widgets["INPUT"].parameterValue()}
        source = algorithm.parameterAsSource(chosen, "INPUT", context)
        for name, likely in ("ID_FIELD", likely_id), ("TIME_FIELD", likely_time):
            if source is not None and (field := likely(source.fields())):
                widgets[name].setParameterValue(field, context)

    widgets["INPUT"].widgetValueHasChanged.connect(suggest)
    suggest()
    return dialog
