"""The layer that a result was made from, if it is in the project."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject, QgsVectorLayer, QgsWkbTypes
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.language import tr
from ...core.progress import Progress
from ...processing.reading.layers import LayerFile
from ..links import Links
from .jobs import Job
from .result import is_result
from .snapshot import Snapshot

_CHOSEN = "movesig/points"
"""A property of the result layer: the id of the point layer that the user chose for it."""
_FIELD_KEYS = "id_field", "time_field", "scene_field", "z_field"
_QUICK_POINTS = 2_000


class Source(QObject):
    changed = pyqtSignal()
    """It is another layer now, or its features have changed."""
    objects_selected = pyqtSignal(set)
    """The (scene, id) of the objects whose points the user selected, as text."""

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self.layer: QgsVectorLayer | None = None
        self.stored: dict[str, Any] = {}
        """See `Header.source`."""
        self._project = project
        self._result: QgsVectorLayer | None = None
        self._reading = Job(tr("Reading a selection"), self.objects_selected.emit, lambda _: None)
        self._project_links, self._layer_links = Links(), Links()
        self._project_links.add(self._find, project.layersAdded, project.layersRemoved)
        self._project_links.add(self._on_removal, project.layersWillBeRemoved)

    def follow(self, result: QgsVectorLayer | None, stored: dict[str, Any]) -> None:
        if result is not self._result or stored != self.stored:
            self._reading.cancel()
            self._result, self.stored = result, stored
            self._use(self._likely())

    def candidates(self) -> list[QgsVectorLayer]:
        """The layers that have the fields."""
        names = [str(self.stored[key]) for key in _FIELD_KEYS if self.stored.get(key)]
        return [
            layer
            for layer in track_layers(self._project)
            if names and all(layer.fields().lookupField(name) >= 0 for name in names)
        ]

    def choose(self, layer_id: str) -> None:
        if self._result is not None:
            self._result.setCustomProperty(_CHOSEN, layer_id)
            self._project.setDirty()
            self._find()

    def close(self) -> None:
        self.follow(None, {})
        self._project_links.clear()

    def _find(self) -> None:
        layer = self._likely()
        if layer is None or layer is not self.layer:
            self._use(layer)

    def _likely(self) -> QgsVectorLayer | None:
        """The same fields are not enough: two recordings of one kind would be mixed up."""
        if self._result is None:
            return None
        layers = {layer.id(): layer for layer in self.candidates()}
        for key in self._result.customProperty(_CHOSEN), self.stored.get("layer_id"):
            if str(key) in layers:
                return layers[str(key)]
        name = self.stored.get("layer_name")
        namesakes = [layer for layer in layers.values() if name in _names(layer)]
        return namesakes[0] if len(namesakes) == 1 else None

    def _use(self, layer: QgsVectorLayer | None) -> None:
        self._layer_links.clear()
        self.layer = layer
        if layer is not None:
            edits = layer.layerModified, layer.afterRollBack, layer.updatedFields
            sources = layer.dataChanged, layer.subsetStringChanged, layer.crsChanged
            self._layer_links.add(self._on_edit, *edits, *sources, layer.dataSourceChanged)
            self._layer_links.add(self._on_selection, layer.selectionChanged)
        self.changed.emit()

    def _on_edit(self) -> None:
        self._find()
        self.changed.emit()

    def _on_removal(self, layer_ids: list[str]) -> None:
        if self.layer is not None and self.layer.id() in layer_ids:
            self._use(None)

    def _on_selection(self) -> None:
        if self.layer is None:
            return
        snapshot, fids = Snapshot(self.layer), self.layer.selectedFeatureIds()
        names = [str(self.stored.get(key) or "") for key in ("scene_field", "id_field")]

        def read(progress: Progress) -> set[tuple[str, str]]:
            found, texts = snapshot.columns(list(filter(None, names)), progress, fids)
            return set(zip(*(texts.get(name, [""] * len(found)) for name in names)))

        self._reading.start(read, quick=len(fids) <= _QUICK_POINTS)


def _names(layer: QgsVectorLayer) -> set[str]:
    """Its own, and that of its file, by which `qgis_process` knows it."""
    file = LayerFile.of(layer)
    return {layer.name(), file.path.stem} if file else {layer.name()}


def track_layers(project: QgsProject) -> list[QgsVectorLayer]:
    """Points, tables and lines with times as M, in the order of the layer tree."""
    kinds = QgsWkbTypes.GeometryType
    return [
        layer
        for layer in vector_layers(project)
        if (layer.geometryType() == kinds.LineGeometry and QgsWkbTypes.hasM(layer.wkbType()))
        or (
            layer.geometryType() in (kinds.PointGeometry, kinds.NullGeometry)
            and not is_result(layer)
        )
    ]


def vector_layers(project: QgsProject) -> list[QgsVectorLayer]:
    """In the order of the layer tree, and then those that are not in it yet."""
    layers = project.mapLayers()
    ids = dict.fromkeys([*project.layerTreeRoot().findLayerIds(), *layers])
    return [layers[key] for key in ids if isinstance(layers.get(key), QgsVectorLayer)]
