"""Opens Processing's dialogs."""

from __future__ import annotations

from typing import Any

from qgis import utils
from qgis.core import QgsApplication, QgsProcessingAlgorithm, QgsVectorLayer

from ..core.language import tr
from ..processing.samples import SAMPLES

FOR_THE_PANEL = "sesicluster", "findpattern", "qtclabel", "hypersesi", "cdtw", "fuzzysimilarity"
"""The algorithms whose layers the panel shows."""


def algorithm(name: str) -> QgsProcessingAlgorithm:
    return QgsApplication.processingRegistry().algorithmById(f"movesig:{name}")


def open_dialog(iface: Any, name: str, points: QgsVectorLayer | None = None) -> None:
    """With `points` as the input and, if they are a sample, the parameters that suit it."""
    if not utils.isPluginLoaded("processing"):
        why = tr("Enable Processing under Plugins ▸ Manage and Install Plugins.")
        iface.messageBar().pushWarning("Movement Signatures", why)
        return
    from processing import createAlgorithmDialog  # QGIS's own package

    dialog = createAlgorithmDialog(f"movesig:{name}")
    if points is not None:
        samples = (each for each in SAMPLES.values() if each.uri == points.source())
        suited = next((sample.parameters for sample in samples), {})
        # One after the other, since a new input resets the fields.
        dialog.setParameters({"INPUT": points.id()})
        dialog.setParameters(suited)
    dialog.show()
