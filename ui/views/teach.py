"""The user labels trajectories or rates pairs, trains again, and sees what that changed."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QPushButton, QToolButton

from ...core.errors import InputError
from ...core.language import tr
from ...processing import palette
from ...processing.results.stored import stored_text
from ...processing.results.trajectories import (
    NEIGHBOURS_FIELD,
    NUMBER_FIELD,
    parse_neighbours,
    read_variables,
)
from ..canvas.marks import VEIL, Line, Marks
from ..model import teaching
from ..model.edits import set_text
from ..model.jobs import Job
from ..model.panel_model import PanelModel
from ..model.rerun import Rerun, parameters_of
from ..model.result import Result
from ..model.snapshot import Snapshot
from ..widgets import Text, column, row, scrolling
from .view import View

_GRADES = {0.0: tr("Not"), 0.25: tr("Little"), 0.5: tr("Fairly"), 0.75: tr("Very"), 1.0: tr("Same")}
_FEWEST_RATINGS = 20
_LABEL = "class"


class TeachView(View):
    offered = pyqtSignal()
    """It has selected a pair to rate."""

    def __init__(self, model: PanelModel, marks: Marks) -> None:
        super().__init__(model)
        self._marks, self._rng = marks, np.random.default_rng(0)
        self._rerun: Rerun | None = None
        self._comparing = Job(tr("Comparing two results"), lambda add: add(), self._say)
        self.lesson, self.labelled, self.rated, self.pair = Text(), Text(), Text(), Text()
        self._lesson_title = Text(tr("What changed"), bold=True)
        self.label = QComboBox()
        self.label.setEditable(True)
        self.label.lineEdit().setPlaceholderText(tr("A label, such as ferry"))
        self.apply = _button(tr("Label the selected"), self._label)
        self.learn_labels = _button(tr("Train on the labels"), self._train_on_labels)
        self.next_pair = _button(tr("Show me a pair"), self._offer_pair)
        self.learn_ratings = _button(tr("Train on the ratings"), self._train_on_ratings)
        self.grades = {grade: QToolButton() for grade in _GRADES}
        for grade, button in self.grades.items():
            button.setText(_GRADES[grade])
            button.setSizePolicy(self.apply.sizePolicy())
            button.clicked.connect(lambda _=False, grade=grade: self._rate(grade))
        labelling = row(self.label, self.apply)
        labelling.layout().setStretch(0, 1)
        content = column(
            *(self._lesson_title, self.lesson),
            *(Text(tr("Label some that you know"), bold=True), labelling),
            *(self.labelled, self.learn_labels),
            *(Text(tr("Or rate how alike pairs are"), bold=True), self.pair),
            *(row(*self.grades.values()), self.rated, row(self.next_pair, self.learn_ratings)),
            None,
            margin=4,
        )
        content.layout().setSpacing(7)
        self.lay_out(scrolling(content))
        model.selection_changed.connect(self.refresh)

    @property
    def running(self) -> bool:
        return (self._rerun is not None and self._rerun.running) or self._comparing.running

    def present(self) -> None:
        layer, result, selection = self.model.layer, self.model.result, self.model.selection
        self._marks.clear()
        if layer is None or result is None:
            return
        self._say(tr("Training…") if self.running else layer.customProperty(teaching.LESSON, ""))
        labels = Counter(filter(None, result.texts.get(_LABEL, [])))
        typed = self.label.currentText()
        self.label.clear()
        self.label.addItems(sorted(labels)[:100])
        self.label.setEditText(typed)
        counts = ", ".join(f"{label} {count:,}" for label, count in labels.most_common(8))
        hint = tr("Give two or more labels to a few trajectories each; the rest are predicted.")
        self.labelled.setText(tr("Labelled: {counts}.", counts=counts) if len(labels) > 1 else hint)
        self.apply.setEnabled(len(selection) > 0)
        self.learn_labels.setEnabled(len(labels) > 1 and not self.running)

        ratings = len(teaching.read_ratings(layer))
        self.rated.setText(
            tr("Rated: {count:,}. Training needs {least}.", count=ratings, least=_FEWEST_RATINGS)
        )
        self.learn_ratings.setEnabled(ratings >= _FEWEST_RATINGS and not self.running)
        for button in self.grades.values():
            button.setEnabled(len(selection) == 2)
        if len(selection) == 2:
            a, b = map(result.tag, selection.tolist())
            self.pair.setText(tr("How alike are {a} (red) and {b} (blue)?", a=a, b=b))
            shapes = self.model.shapes(selection.tolist())
            coloured = zip(selection.tolist(), palette.ROLES)
            lines = [Line(shapes[at], colour, 4) for at, colour in coloured if at in shapes]
            self._marks.draw(layer.crs(), [], lines, VEIL)
        else:
            self.pair.setText(tr("Select two trajectories, or ask for a pair."))

    def _say(self, text: str) -> None:
        self.lesson.setText(text)
        for part in self._lesson_title, self.lesson:
            part.setVisible(bool(text))

    def _label(self) -> None:
        model = self.model
        if model.layer is not None and model.result is not None:
            fids, label = model.result.fids[model.selection].tolist(), self.label.currentText()
            try:
                set_text(model.layer, fids, _LABEL, label.strip(), tr("Label trajectories"))
            except InputError as error:
                self._say(str(error))

    def _rate(self, grade: float) -> None:
        layer, result, selection = self.model.layer, self.model.result, self.model.selection
        if layer is not None and result is not None and len(selection) == 2:
            rating = teaching.Rating.of(result, (selection[0], selection[1]), grade)
            teaching.write_ratings(layer, [*teaching.read_ratings(layer), rating])
            self._offer_pair()

    def _offer_pair(self) -> None:
        """Most pairs are unlike, so every other one is a pair of neighbours."""
        layer, result = self.model.layer, self.model.result
        if layer is None or result is None or len(result) < 2:
            return
        rated = {rating[:4] for rating in teaching.read_ratings(layer)}
        for _ in range(100):
            a, b = self._rng.choice(len(result), 2, replace=False).tolist()
            if len(rated) % 2 == 0:
                b = next(iter(self._rng.permutation(self._neighbours(result, a))), b)
            if teaching.Rating.of(result, (a, b), 0)[:4] not in rated:
                break
        self.model.select(np.array([a, b]))
        self.refresh()
        self.offered.emit()

    def _neighbours(self, result: Result, at: int) -> np.ndarray:
        try:
            stored = stored_text(self.model.value(at, NEIGHBOURS_FIELD))
            found = parse_neighbours(stored, len(read_variables(result.header)))
            numbers = [str(neighbour.number) for neighbour in found]
            return np.flatnonzero(np.isin(result.column(NUMBER_FIELD), numbers))
        except InputError:
            return np.empty(0, np.int64)

    def _train_on_labels(self) -> None:
        if self.model.layer is not None and self.model.result is not None:
            name = "fuzzysimilarity" if self.model.result.header.settings.get("fuzzy") else "cdtw"
            self._train(name, {"LABELS": self.model.layer.id(), "CLASS_FIELD": None})

    def _train_on_ratings(self) -> None:
        table = teaching.ratings_table(teaching.read_ratings(self.model.layer))
        self._train("fuzzysimilarity", {"RATINGS": table.id()}, table)

    def _train(self, name: str, taught: dict[str, Any], *tables: QgsVectorLayer) -> None:
        layer, result = self.model.layer, self.model.result
        if layer is None or result is None:
            return
        try:
            parameters = parameters_of(result.header, self.model.source.layer)
        except InputError as error:
            self._say(str(error))
            return
        suffix = tr(" (taught)")
        title, ratings = layer.name().removesuffix(suffix) + suffix, teaching.read_ratings(layer)
        before, old_id = Snapshot(layer), layer.id()

        def add(new: QgsVectorLayer, lesson: str) -> None:
            new.setName(title)
            new.setCustomProperty(teaching.LESSON, lesson)
            teaching.write_ratings(new, ratings)
            QgsProject.instance().addMapLayer(new)
            if (old := QgsProject.instance().layerTreeRoot().findLayer(old_id)) is not None:
                old.setItemVisibilityChecked(False)

        def compare(new: QgsVectorLayer, warnings: list[str]) -> None:
            after = Snapshot(new)
            self._comparing.start(
                lambda progress: partial(
                    add, new, "\n".join([*warnings, teaching.lesson(before, after, progress)])
                )
            )

        self._rerun = Rerun(compare, self._fail)
        self._rerun.start(name, {**parameters, **taught}, "TRAJECTORIES", *tables)
        self.refresh()

    def _fail(self, why: str) -> None:
        self.refresh()
        self._say(why)

    def abandon(self) -> None:
        self._comparing.cancel()
        if self._rerun is not None:
            self._rerun.abandon()

    def hideEvent(self, event: Any) -> None:
        super().hideEvent(event)
        self._marks.clear()


def _button(text: str, slot: Any) -> QPushButton:
    button = QPushButton(text)
    button.clicked.connect(lambda: slot())
    return button
