"""What `test_desktop.py` observes inside the real desktop."""

import tempfile
from pathlib import Path

import processing
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from qgis.core import (
    QgsApplication,
    QgsDateTimeRange,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProject,
    QgsTemporalUtils,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtWidgets import QApplication, QTextEdit

from movesig.processing.results.header import read_header
from movesig.processing.samples import SAMPLES, load_samples
from movesig.test.support.headless import rows
from movesig.test.support.points import sample
from movesig.ui.launch import open_dialog

TEMPORARY = "TEMPORARY_OUTPUT"


def observe(desktop):
    with tempfile.TemporaryDirectory() as folder:
        return {
            "legends": {
                "qtclabel": legend(loaded("qtclabel", "traffic")),
                "findpattern": legend(loaded("findpattern", "traffic")),
                "sesicluster": legend(loaded("sesicluster", "traffic")),
                "cdtw": legend(loaded("cdtw", "cyclones", "TRAJECTORIES")),
            },
            "alias": loaded("findpattern", "traffic").fields().field("min_dist").alias(),
            "played": {name: played(desktop, name) for name in ("ships", "traffic")},
            "suggested": [suggested(name) for name in ("sesicluster", "exampleextract")],
            "named": named(desktop),
            "reopened": reopened(desktop),
            "run_from_dialogs": run_from_dialogs(desktop),
            "batch": batch(desktop, Path(folder)),
            "in_turn": [in_tasks(desktop, Path(folder), [job])[0] for job in JOBS],
            "together": in_tasks(desktop, Path(folder), JOBS),
        }


def algorithm(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"movesig:{name}")


def project_context():
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def loaded(name, data, output="OUTPUT"):
    QgsProject.instance().clear()
    parameters = {**sample(data), "OUTPUT": TEMPORARY, output: TEMPORARY}
    return QgsProject.instance().mapLayer(
        processing.runAndLoadResults(f"movesig:{name}", parameters)[output]
    )


def legend(layer):
    return [item.label() for item in layer.renderer().legendSymbolItems()]


def played(desktop, data):
    """The features in each of four frames, as the controller's own widget divides the time."""
    layer = loaded("qtclabel", data)
    whole = QgsTemporalUtils.calculateTemporalRangeForProject(QgsProject.instance())
    controller = desktop.iface.mapCanvas().temporalController()
    controller.setTemporalExtents(whole)
    begin = controller.temporalExtents().begin()
    quarter = whole.begin().msecsTo(whole.end()) // 4
    context = QgsVectorLayerTemporalContext()
    context.setLayer(layer)
    frames = []
    for n in range(4):
        frame = QgsDateTimeRange(begin.addMSecs(n * quarter), begin.addMSecs((n + 1) * quarter))
        visible = layer.temporalProperties().createFilterString(context, frame)
        frames.append([feature.id() for feature in layer.getFeatures(visible)])
    return frames, layer.featureCount()


def suggested(name):
    """The id and time fields after each change to the dialog."""
    ships, *_, cyclones = (layer.id() for layer in load_samples(QgsProject.instance()))
    dialog, seen = processing.createAlgorithmDialog(f"movesig:{name}"), []
    for change in (
        {"INPUT": ships},
        {"INPUT": cyclones},
        {"INPUT": ships, "ID_FIELD": "VesselName"},
        {"INPUT": QgsProcessingFeatureSourceDefinition(ships, featureLimit=100)},
    ):
        dialog.setParameters(change)
        passed = dialog.createProcessingParameters()
        seen.append([passed["ID_FIELD"], passed["TIME_FIELD"]])
    return seen


def named(desktop):
    """The layers that a dialog's run adds, its log, and a label that belongs in the log."""
    project = QgsProject.instance()
    project.clear()
    points = project.addMapLayer(SAMPLES["traffic"].layer())
    parameters = {"INPUT": points.id(), **SAMPLES["traffic"].parameters}
    dialog = processing.createAlgorithmDialog("movesig:qtclabel", parameters)
    dialog.show()
    dialog.runButton().click()
    desktop.wait_until(dialog.wasExecuted)
    log = "".join(each.toPlainText() for each in dialog.findChildren(QTextEdit))
    names = [layer.name() for layer in project.mapLayers().values() if layer is not points]
    return names, log, dialog.algorithm().parameterDefinition("STILL_SPEED").description()


def reopened(desktop):
    """What the dialog passes when the panel opens it for the points of a result."""
    points = QgsProject.instance().addMapLayer(SAMPLES["traffic"].layer())
    given = {"INPUT": points, "ID_FIELD": "car", "TIME_FIELD": "t", "TIME_UNIT": 1 / 30}
    given |= {"SCENE_FIELD": "situation", "OUTPUT": TEMPORARY}
    header = read_header(processing.run("movesig:qtclabel", given)["OUTPUT"])
    before = set(QApplication.topLevelWidgets())
    open_dialog(desktop.iface, "findpattern", points, header.source)
    (dialog,) = (each for each in set(QApplication.topLevelWidgets()) - before if each.isVisible())
    passed = dialog.createProcessingParameters()
    dialog.close()
    return {name: passed[name] for name in ("ID_FIELD", "SCENE_FIELD", "TIME_UNIT")}


def run_from_dialogs(desktop):
    """The objects that each algorithm reads with what its dialog passes for the ships."""
    desktop.iface.setActiveLayer(load_samples(QgsProject.instance())[0])
    objects = {}
    for each in QgsApplication.processingRegistry().providerById("movesig").algorithms():
        if each.parameterDefinition("TIME_UNIT"):
            parameters = processing.createAlgorithmDialog(each.id()).createProcessingParameters()
            parameters |= {"GENERATIONS": 2, "WINDOW": 900}
            objects[each.name()] = processing.run(each.id(), parameters)["OBJECTS"]
    return objects


def batch(desktop, folder):
    layer = QgsProject.instance().addMapLayer(SAMPLES["traffic"].layer())
    dialog = BatchAlgorithmDialog(algorithm("findpattern"), parent=desktop.window)
    panel, context = dialog.mainWidget(), project_context()
    panel.addRow()
    for row, pattern in enumerate(["overtake", "meet and pass"]):
        values = {**SAMPLES["traffic"].parameters, "PATTERN": pattern}
        for name, value in {"INPUT": layer.id(), **values}.items():
            wrapper = next(w for w in panel.wrappers[row] if w.parameterDefinition().name() == name)
            wrapper.setParameterValue(value, context)
        cell = panel.tblParameters.cellWidget(row + 1, panel.parameter_to_column["OUTPUT"])
        cell.setValue(str(folder / f"{row}.gpkg"))
    dialog.show()
    dialog.runAlgorithm()
    desktop.wait_until(lambda: dialog.runButton().isEnabled() and (folder / "1.gpkg").exists())
    return [len(rows(folder / f"{row}.gpkg")) for row in range(2)]


JOBS = [
    ("sesicluster", {**sample("ships"), "MAX_DISTANCE": 0, "WINDOW": 300, "STEP": 1}),
    ("sesicluster", {**sample("cyclones"), "CALCULUS": "C"}),
    ("fuzzysimilarity", {**sample("cyclones"), "GENERATIONS": 20}),
]


def in_tasks(desktop, folder, jobs):
    """The rows of each job's output, from the desktop's worker threads."""
    ended, running = [], []
    for name, parameters in jobs:
        output = str(Path(tempfile.mkdtemp(dir=folder)) / "output.gpkg")
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        parameters = {**parameters, "OUTPUT": output}
        task = QgsProcessingAlgRunnerTask(algorithm(name), parameters, context, feedback)
        task.executed.connect(lambda succeeded, _: ended.append(succeeded))
        running.append((output, task, context, feedback))
    for _, task, *_ in running:
        QgsApplication.taskManager().addTask(task)
    desktop.wait_until(lambda: len(ended) == len(jobs))
    assert all(ended), [feedback.textLog() for *_, feedback in running]
    return [[repr(row) for row in rows(output)] for output, *_ in running]
