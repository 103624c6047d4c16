"""Writes what the user types in the panel to the layer."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import QgsField, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.utils import OverrideCursor

from ...core.errors import InputError
from ...processing.field_types import TEXT


def start_editing(layer: QgsVectorLayer) -> None:
    if not layer.isEditable() and not layer.startEditing():
        raise InputError("This layer cannot be edited. Save it as a GeoPackage first.")


def set_text(layer: QgsVectorLayer, fids: Iterable[int], name: str, text: str, title: str) -> None:
    """Adds the field if need be. Saves at once, unless the user is editing the layer anyway."""
    editing = layer.isEditable()
    start_editing(layer)
    with OverrideCursor(Qt.CursorShape.WaitCursor):
        layer.beginEditCommand(title)
        if layer.fields().lookupField(name) < 0:
            layer.addAttribute(QgsField(name, TEXT))
        index = layer.fields().lookupField(name)
        if index >= 0 and all(layer.changeAttributeValue(fid, index, text or None) for fid in fids):
            layer.endEditCommand()
            if editing or layer.commitChanges():
                return
        layer.destroyEditCommand()
        if not editing:
            layer.rollBack()
    raise InputError("The layer refused the new values, and is unchanged.")
