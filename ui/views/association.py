"""Who keeps whose company, as a matrix."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.association.network import SIGNIFICANT
from ...core.clustering.linkage import average_linkage
from ...core.language import tr
from ..model.panel_model import PanelModel
from ..model.result import Result
from ..plots.matrix import Matrix, MatrixPlot
from ..plots.scale import Scale, number
from ..widgets import Choices, Readout, column
from .view import View

_INDICES = {
    "prox": tr("Share of time together"),
    "ca": tr("Coefficient of association"),
    "cr": tr("Correlation of steps"),
    "di": tr("Moving alike (DI)"),
}
_MOST_OBJECTS = 20
"""That many names fit beside the matrix in a narrow panel."""


class Network(NamedTuple):
    result: Result
    names: np.ndarray
    ends: np.ndarray
    """(2, rows): indices into `names`."""
    prox: np.ndarray
    strength: np.ndarray
    """Each object's summed `prox`."""

    @classmethod
    def of(cls, result: Result) -> Network:
        ids = np.array([result.column("id_k"), result.column("id_l")])
        if len(set(result.texts.get("scene", []))) > 1:
            ids = result.texts["scene"] + " · " + ids
        names, ends = np.unique(ids.ravel().astype(str), return_inverse=True)
        prox = np.nan_to_num(result.numbers("prox"))
        return cls(result, names, ends.reshape(2, -1), prox, np.bincount(ends, np.tile(prox, 2)))

    def around(self, rows: np.ndarray) -> np.ndarray:
        """The objects of these rows, then their partners, then the most sociable."""
        own = np.isin(np.arange(len(self.names)), self.ends[:, rows])
        tie = np.bincount(self.ends.ravel(), (own[self.ends[::-1]] * self.prox).ravel())
        return np.lexsort((-self.strength, -tie, ~own))[:_MOST_OBJECTS]

    def rows_between(self, objects: np.ndarray) -> np.ndarray:
        """A square matrix, -1 where two never met."""
        place = np.full(len(self.names), -1, np.int64)
        place[objects] = np.arange(len(objects))
        inside = np.flatnonzero((place[self.ends] >= 0).all(axis=0))
        k, l = place[self.ends[:, inside]]
        rows = np.full((len(objects), len(objects)), -1, np.int64)
        rows[k, l] = rows[l, k] = inside
        return rows

    def in_blocks(self, objects: np.ndarray) -> np.ndarray:
        """In an order that puts companions side by side."""
        apart = 1 - np.append(self.prox, 0)[self.rows_between(objects)]
        return objects[average_linkage(apart, np.ones(len(objects)))[0]]


class AssociationView(View):
    def __init__(self, model: PanelModel) -> None:
        super().__init__(model)
        self.index = Choices(tr("Which index to show"))
        self.plot, self.readout = MatrixPlot(tr("Association")), Readout(3)
        self.lay_out(column(self.index, self.plot, self.readout))
        self._network: Network | None = None
        self._objects = np.empty(0, np.int64)
        self.rows = np.empty((0, 0), np.int64)
        self.plot.describe = self._describe
        self.plot.pointed.connect(self.readout.say)
        self.plot.picked.connect(self._pick)
        self.index.activated.connect(self.refresh)
        model.selection_changed.connect(self.refresh)

    def present(self) -> None:
        result, selection = self.model.result, self.model.selection
        if result is None:
            return
        if self._network is None or self._network.result is not result:
            self._network, self._objects = Network.of(result), np.empty(0, np.int64)
        network = self._network
        if not len(self._objects) or not np.isin(network.ends[:, selection], self._objects).all():
            self._objects = network.in_blocks(network.around(selection))
            self.rows = network.rows_between(self._objects)
        self.index.fill((title, name) for name, title in _INDICES.items() if name in result.texts)
        values = self._values(result, self.index.currentData())
        most = float(np.nan_to_num(abs(values)).max()) or 1
        matrix = Matrix(
            network.names[self._objects].tolist(),
            values,
            self._values(result, "p_value") < SIGNIFICANT,
            np.isin(self.rows, selection),
            Scale(self.index.currentText(), most, bool(np.any(values < 0))),
        )
        self.explain("")
        self.plot.show_matrix(matrix)
        self.readout.rest(self._pair(selection[0]) if len(selection) == 1 else self._hint(network))

    def _values(self, result: Result, name: str) -> np.ndarray:
        texts = [result.text(name, row) if row >= 0 else "" for row in self.rows.ravel().tolist()]
        known = name in result.numeric
        return np.reshape([float(t) if t and known else np.nan for t in texts], self.rows.shape)

    def _hint(self, network: Network) -> str:
        hint = tr("Marked pairs meet more than by chance (p < 0.05). Click a pair or a name.")
        if len(self._objects) == len(network.names):
            return hint
        part = tr(
            "{some} of {all:,} objects; select on the map for others.",
            some=len(self._objects),
            all=len(network.names),
        )
        return f"{hint} {part}"

    def _describe(self, row: int, column: int) -> str:
        found = min(row, column) >= 0 and self.rows[row, column] >= 0
        return self._pair(self.rows[row, column]) if found else ""

    def _pair(self, row: int) -> str:
        if self._network is None:
            return ""
        result = self._network.result
        together = tr("Together {share:.0%} of the time", share=self._network.prox[row])
        if {"prox_chance", "p_value"} <= result.numeric and result.text("p_value", row):
            chance, p = (float(result.text(name, row)) for name in ("prox_chance", "p_value"))
            together += tr("; by chance {share:.0%} (p = {p:.2g})", share=chance, p=p)
        lines = [result.name(row), together]
        if "lag" in result.numeric and (leader := result.text("leader", row)):
            lag = number(abs(float(result.text("lag", row) or "nan")))
            lines.append(tr("{leader} turns first, by {lag} s", leader=leader, lag=lag))
        return "\n".join(lines)

    def _pick(self, row: int, column: int, extend: bool) -> None:
        if self._network is None or max(row, column) < 0:
            return
        involved = np.ones(len(self._network.prox), bool)
        for at in {row, column} - {-1}:
            involved &= (self._network.ends == self._objects[at]).any(axis=0)
        self.model.select(np.flatnonzero(involved), extend)
