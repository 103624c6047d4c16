"""Types into every widget of every algorithm, in its dialog, the batch dialog and the designer.

Users reach those dialogs through menus; here QGIS's private classes open them.
"""

from unittest.mock import patch

import processing
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from processing.modeler.ModelerParametersDialog import ModelerParametersDialog
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProject,
)
from qgis.PyQt import sip
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAbstractSpinBox, QCheckBox, QComboBox, QLineEdit, QStackedWidget

from movesig.processing.algorithm import MovementAlgorithm
from movesig.processing.parameters import values
from movesig.processing.run import Run
from movesig.processing.samples import SAMPLES

PLAIN = values.Number, values.Choice, values.Flag, values.Text, values.FieldName


def observe(desktop):
    """By algorithm, dialog and parameter: the value meant, and the one that the run read."""
    layer = QgsProject.instance().addMapLayer(SAMPLES["ships"].layer())
    desktop.iface.setActiveLayer(layer)
    offered = QgsApplication.processingRegistry().providerById("movesig").algorithms()
    seen = {}
    for algorithm in offered:
        if isinstance(algorithm, MovementAlgorithm) and plain_parameters(algorithm):
            for kind in Dialog, Batch, Designer:
                dialog = kind(algorithm.create(), layer, desktop)
                dialog.window.show()
                dialog.window.activateWindow()
                desktop.wait_until(dialog.window.isActiveWindow, 10)
                for step, pairs in sweep(algorithm, dialog):
                    seen[f"{algorithm.name()}, {kind.__name__}, {step}"] = pairs
                sip.delete(dialog.window)
    return seen


def sweep(algorithm, dialog):
    parameters = plain_parameters(algorithm)
    time_field = [each for each in parameters if each.name == "TIME_FIELD"]
    numbers = [each for each in parameters if isinstance(each, values.Number)]
    unset = [each for each in numbers if each.default is None]

    def compared(meant):
        read = settings(algorithm, dialog)
        return {name: [value, read[name]] for name, value in meant.items()}

    for each in time_field:
        enter(each, dialog.widget(each.name), 0)
    yield "untouched", compared({each.name: each.default for each in numbers})
    choices = [each for each in parameters if isinstance(each, values.Choice)]
    yield "labels", {each.name: labels(each, dialog.widget(each.name)) for each in choices}
    typed = {p.name: enter(p, dialog.widget(p.name), n) for n, p in enumerate(parameters)}
    yield "typed", compared(typed)
    for each in unset:
        inner(dialog.widget(each.name), QAbstractSpinBox).clear()
    least = {
        each.name: write(dialog.widget(each.name), repr(each.minimum), each.minimum)
        for each in numbers
        if each not in unset
    }
    yield "least or cleared", compared({**least, **{each.name: None for each in unset}})


def plain_parameters(algorithm):
    return [part for part in algorithm.parts() if isinstance(part, PLAIN)]


def labels(choice, widget):
    box = inner(widget, QComboBox)
    meant = [choice.labels.get(option, option.value) for option in type(choice.default)]
    return [meant, [box.itemText(index) for index in range(box.count())]]


def settings(algorithm, dialog):
    """What the parameters read, in a run that does nothing else."""
    read = {}

    def record(self, parameters, context, feedback):
        run = Run(self, parameters, context, feedback)
        for each in plain_parameters(self):
            if isinstance(each, values.Number):
                read[each.name] = each.read_if_set(run)
            elif isinstance(each, values.Choice):
                read[each.name] = each.read(run).value
            elif isinstance(each, values.Text):  # some kinds of text are parsed further
                read[each.name] = values.Text.read(each, run)
            else:
                read[each.name] = each.read(run)
        return {}

    context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
    context.setProject(QgsProject.instance())
    runnable, parameters = dialog.job(context)
    with patch.object(type(algorithm), "processAlgorithm", record):
        assert runnable.run(parameters, context, feedback)[1], feedback.textLog()
    return read


def enter(parameter, widget, number):
    """Gives the widget a value that is not its default, and returns what the run should read."""
    if isinstance(parameter, values.Count):
        value = int(min(parameter.minimum + 11 + number, parameter.maximum))
        return write(widget, str(value), value)
    if isinstance(parameter, values.Number):
        if parameter.name == "TIME_UNIT":
            return write(widget, "1/30", 1 / 30)
        span = min(parameter.maximum - parameter.minimum, 100)
        value = round(parameter.minimum + span * (number + 1) / 97, 5)
        return write(widget, str(value), value)
    if isinstance(parameter, values.Choice):
        options = list(type(parameter.default))
        index = (options.index(parameter.default) + 1) % len(options)
        inner(widget, QComboBox).setCurrentIndex(index)
        return options[index].value
    if isinstance(parameter, values.Flag):
        if box := inner(widget, QCheckBox):
            box.setChecked(True)
        else:
            box = inner(widget, QComboBox)
            box.setCurrentIndex(box.findText("Yes"))
        return True
    if isinstance(parameter, values.FieldName):
        field = ("SOG", "MMSI", "VesselName")[number % 3]
        if box := inner(widget, QComboBox):
            box.setCurrentIndex(box.findText(field))
            return field
        return write(widget, field, field)
    return write(widget, f"text{number}", f"text{number}")


def write(widget, text, meant):
    line = inner(widget, QLineEdit)
    line.selectAll()
    QTest.keyClicks(line, text)
    if spin := inner(widget, QAbstractSpinBox):
        spin.interpretText()
        spin.interpretText()  # reads back the rounded text, as on leaving the box a second time
    line.editingFinished.emit()
    return meant


def inner(widget, kind):
    return widget if isinstance(widget, kind) else widget.findChild(kind)


class Dialog:
    def __init__(self, algorithm, layer, desktop):
        self.algorithm = algorithm
        self.window = processing.createAlgorithmDialog(algorithm)

    def widget(self, name):
        return self.window.mainWidget().wrappers[name].wrappedWidget()

    def job(self, context):
        wrappers = self.window.mainWidget().wrappers
        return self.algorithm, {name: each.parameterValue() for name, each in wrappers.items()}


class Batch:
    def __init__(self, algorithm, layer, desktop):
        self.algorithm = algorithm
        self.window = BatchAlgorithmDialog(algorithm, parent=desktop.window)
        self.window.show()
        self.window.activateWindow()
        desktop.wait_until(self.window.isActiveWindow, 10)
        self.window.mainWidget().addRow()
        desktop.pause(0)
        row = filter(None, self.window.mainWidget().wrappers[1])
        self.wrappers = {each.parameterDefinition().name(): each for each in row}
        context = QgsProcessingContext()
        context.setProject(QgsProject.instance())
        self.wrappers["INPUT"].setParameterValue(layer.id(), context)

    def widget(self, name):
        return self.wrappers[name].wrappedWidget()

    def job(self, context):
        return self.algorithm, {name: w.parameterValue() for name, w in self.wrappers.items()}


class Designer:
    def __init__(self, algorithm, layer, desktop):
        self.algorithm, self.layer, self.model = algorithm, layer, QgsProcessingModelAlgorithm()
        self.window = ModelerParametersDialog(algorithm, self.model)

    def widget(self, name):
        """The box for a plain value, not those for an expression or another step's output."""
        row = self.window.widget.widget.wrappers[name]
        return row.findChild(QStackedWidget).currentWidget()

    def job(self, context):
        """A model of this one step, as it is after saving and opening."""
        step = self.window.createAlgorithm()
        points = QgsProcessingModelChildParameterSource.fromStaticValue(self.layer.id())
        step.addParameterSources("INPUT", [points])
        model, opened = QgsProcessingModelAlgorithm(), QgsProcessingModelAlgorithm()
        model.addChildAlgorithm(step)
        assert model.toFile("step.model3")
        assert opened.fromFile("step.model3")
        return opened, {}
