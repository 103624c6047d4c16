"""How result layers look when they are loaded."""

from __future__ import annotations

from qgis.core import QgsProcessingContext


def style_on_load(context: QgsProcessingContext, destination: str) -> None:
    """Style the layer if QGIS is going to load it."""
