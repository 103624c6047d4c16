"""Sets how many clusters there are, and stores that cut or goes back."""

from __future__ import annotations

import numpy as np
from qgis.PyQt.QtWidgets import QHBoxLayout, QLabel, QSpinBox, QWidget

from ...core.clustering.cuts import OUTLIER_SHARE
from ...core.language import tr
from ..model.cutting import Cutting
from ..model.panel_model import PanelModel
from ..widgets import tool_button


class CutControls(QWidget):
    def __init__(self, model: PanelModel, cutting: Cutting) -> None:
        super().__init__()
        self._model = model
        self.count = QSpinBox()
        self.count.setRange(0, round(1 / OUTLIER_SHARE))
        self.count.setKeyboardTracking(False)
        self.count.setToolTip(tr("Moves the cut to leave this many clusters"))
        self.store = tool_button(
            "mActionSaveEdits",
            tr("Write these clusters to the layer, as an edit that can be undone"),
            cutting.store,
            tr("Keep"),
        )
        self.discard = tool_button(
            "mActionUndo", tr("Go back to the layer's clusters"), lambda: model.try_cut(None)
        )
        label, layout = QLabel(tr("Clusters")), QHBoxLayout(self)
        label.setBuddy(self.count)
        layout.setContentsMargins(4, 2, 2, 0)
        for part in label, self.count, self.store, self.discard:
            layout.addWidget(part)
        layout.insertStretch(2)
        self.count.valueChanged.connect(self._cut_into)
        for signal in model.cut_changed, model.result_changed:
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        for button in self.store, self.discard:
            button.setEnabled(self._model.trial_cut is not None)
        self.count.blockSignals(True)
        self.count.setValue(self._clusters())
        self.count.blockSignals(False)

    def _clusters(self) -> int:
        return int(np.count_nonzero(np.unique(self._model.labels)))

    def _cut_into(self, wanted: int) -> None:
        """Where no cut leaves that many clusters, it goes on the same way to one that exists."""
        if self._model.result and (tree := self._model.result.tree):
            self._model.try_cut(tree.height_for(max(wanted, 1), wanted > self._clusters()))
