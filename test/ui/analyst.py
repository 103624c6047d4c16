"""A new user's way from a file to a result, with the mouse and the keyboard alone.

If MOVESIG_SCREENSHOTS names a folder, each step leaves a picture of the screen there.
"""

import os
from pathlib import Path

from qgis.core import QgsApplication
from qgis.gui import QgsProcessingAlgorithmDialogBase
from qgis.PyQt.QtCore import QPoint
from qgis.PyQt.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QScrollArea,
    QWidget,
)


def open_dialogs():
    windows = QApplication.topLevelWidgets()
    return [w for w in windows if isinstance(w, QgsProcessingAlgorithmDialogBase) and w.isVisible()]


class Analyst:
    def __init__(self, stage, job):
        self.stage, self.desktop = stage, stage.desktop
        self._job, self._steps = job, 0

    def look(self, step):
        if folder := os.environ.get("MOVESIG_SCREENSHOTS"):
            self._steps += 1
            name = f"{QgsApplication.themeName()}-{self._job}-{self._steps}-{step}.png"
            self.desktop.screenshot(Path(folder) / name.replace(" ", "_"), whole_screen=True)

    def open_file(self, path):
        with self.desktop.choosing_file(path):
            self.desktop.click(self.stage.panel.welcome.open_file)
        self.desktop.wait_until(lambda: self.stage.panel.welcome.layer is not None)
        self.look("file")

    def ask(self, algorithm, **answers):
        """Presses the question, gives the answers that are not suggested, and runs it."""
        stage, panel = self.stage, self.stage.panel
        if not panel.welcome.isVisible():
            self.desktop.click(panel.toolbar.widgetForAction(panel.toolbar.ask))
        self.desktop.click(panel.welcome.questions[algorithm])
        (dialog,) = self.desktop.wait_until(open_dialogs)
        dialog.move(0, 0)
        dialog.activateWindow()
        stage.settle()
        for name, value in answers.items():
            self._enter(dialog, dialog.algorithm().parameterDefinition(name), value)
        self.look(f"{algorithm}-dialog")
        before = stage.model.layer
        self.desktop.click(dialog.runButton())
        stage.settle()
        self.look(f"{algorithm}-log")
        log = dialog.findChild(QWidget, "txtLog").toPlainText()
        dialog.close()
        self.desktop.window.activateWindow()
        stage.settle()
        assert stage.model.layer is not before and stage.model.result, log
        self.look(algorithm)
        return stage.model.layer

    def _enter(self, dialog, definition, value):
        kinds = QComboBox if isinstance(value, str) else QAbstractSpinBox
        holders = [w for w in dialog.findChildren(QWidget) if w.toolTip() == definition.toolTip()]
        widget = next(
            w for h in holders for w in [h, *h.findChildren(kinds)] if isinstance(w, kinds)
        )
        dialog.findChild(QScrollArea).ensureWidgetVisible(widget)
        if isinstance(value, str):
            self.stage.choose(widget, value)
        else:
            self.desktop.click(widget, QPoint(12, widget.height() // 2))
            widget.selectAll()
            self.desktop.type(f"{value}\t")

    def click_row(self, line):
        view = self.stage.views.table
        index = view.rows.index(line, 0)
        view.table.scrollTo(index)
        self.desktop.click(view.table.viewport(), view.table.visualRect(index).center())
        self.stage.settle()

    def largest_first(self, field):
        view = self.stage.views.table
        header, at = view.table.horizontalHeader(), view.rows.names.index(field)
        view.table.scrollTo(view.rows.index(0, at))
        for _ in "ascending", "descending":
            self.desktop.pause(QApplication.doubleClickInterval() / 1000)
            self.desktop.click(
                header.viewport(), QPoint(header.sectionViewportPosition(at) + 15, 8)
            )

    def play(self):
        """Pauses halfway, and gives the names on the map."""
        player = self.stage.views.player
        self.desktop.click(player.play)
        self.desktop.wait_until(lambda: player.slider.value() > 0)
        self.desktop.click(player.play)
        self.desktop.click(player.slider, button=2)
        self.look("play")
        names = [dot.label for dot in player.marks.dots]
        self.desktop.click(player.end)
        return names

    def print(self):
        """The titles of the plots on the page."""
        designer = self.stage.print_layout()
        designer.window().setGeometry(self.desktop.window.geometry())
        self.stage.settle()
        self.look("layout")
        items = designer.layout().items()
        titles = sorted(each.id() for each in items if hasattr(each, "picturePath"))
        designer.close()
        return titles
