"""Opens Processing's dialogs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qgis import utils
from qgis.core import QgsApplication, QgsProcessingAlgorithm, QgsVectorLayer

from ..core.language import tr
from ..processing.samples import SAMPLES
from ..processing.setting_names import parameter_name


def algorithm(name: str) -> QgsProcessingAlgorithm:
    return QgsApplication.processingRegistry().algorithmById(f"movesig:{name}")


def open_dialog(
    iface: Any,
    name: str,
    points: QgsVectorLayer | None = None,
    source: Mapping[str, Any] | None = None,
) -> None:
    """With `points` as the input and, if they are a sample, the parameters that suit it.

    `source`, from the header of a result of those points, has them read in the same way again.
    """
    if not utils.isPluginLoaded("processing"):
        why = tr("Enable Processing under Plugins ▸ Manage and Install Plugins.")
        iface.messageBar().pushWarning("Movement Signatures", why)
        return
    from processing import createAlgorithmDialog  # QGIS's own package

    parameters = {}
    if points is not None:
        samples = (each for each in SAMPLES.values() if each.uri == points.source())
        suited = next((sample.parameters for sample in samples), {})
        read_with = {parameter_name(setting): value for setting, value in (source or {}).items()}
        parameters = {"INPUT": points.id(), **suited, **read_with}
    createAlgorithmDialog(f"movesig:{name}", parameters).show()
