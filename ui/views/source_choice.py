"""Asks which layer a result was made from, if that is not clear."""

from __future__ import annotations

from ...core.language import tr
from ..model.panel_model import PanelModel
from ..widgets import Choices


class SourceChoice(Choices):
    def __init__(self, model: PanelModel) -> None:
        super().__init__(tr("The layer that this result was made from"))
        self._source = model.source
        self.hide()
        self.activated.connect(lambda: model.source.choose(self.currentData()))
        for signal in model.source.changed, model.result_changed:
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        source = self._source
        layers = [(tr("Points: {layer}", layer=a.name()), a.id()) for a in source.candidates()]
        if source.layer is None:
            self.fill([(tr("Choose the point layer…"), ""), *layers], "")
        else:
            self.fill(layers, source.layer.id())
        certain = source.layer is not None and source.layer.id() == source.stored.get("layer_id")
        self.setVisible(self.count() > 1 and not certain)
