"""Runs algorithms in a real QGIS: in this process, or through `qgis_process`."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache

from qgis.analysis import QgsNativeAlgorithms
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
)

import movesig

# Debian's wrapper script is broken; the program behind it works.
QGIS_PROCESS = shutil.which("qgis_process")
QGIS_PROCESS = shutil.which(f"{QGIS_PROCESS}.bin") or QGIS_PROCESS


@cache
def start():
    application = QgsApplication([], True)
    application.initQgis()
    native = QgsNativeAlgorithms()
    QgsApplication.processingRegistry().addProvider(native)
    plugin = movesig.classFactory(None)
    plugin.initProcessing()
    return application, native, plugin


class Feedback(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.errors = []

    def reportError(self, error, fatalError=False):
        self.errors.append(error)


@dataclass
class Outcome:
    results: dict
    context: QgsProcessingContext
    log: str

    def __getitem__(self, name):
        return self.results[name]

    def layer(self, name="OUTPUT"):
        return QgsProcessingUtils.mapLayerFromString(self.results[name], self.context)

    def rows(self, name="OUTPUT"):
        return rows(self.layer(name))


def rows(layer):
    """The features of a layer or file as dicts, with None for NULL."""
    if not isinstance(layer, QgsVectorLayer):
        layer = QgsVectorLayer(str(layer))
    names = layer.fields().names()
    return [
        {name: None if value == None else value for name, value in zip(names, row.attributes())}  # noqa: E711
        for row in layer.getFeatures()
    ]


def run(algorithm_id, feedback=None, **parameters):
    """Run here, with OUTPUT temporary unless given. A failure raises QgsProcessingException."""
    start()
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"movesig:{algorithm_id}")
    parameters = {"OUTPUT": "TEMPORARY_OUTPUT", **parameters}
    context, feedback = QgsProcessingContext(), feedback or Feedback()
    context.setProject(QgsProject.instance())
    accepted, why = algorithm.checkParameterValues(parameters, context)
    if not accepted:
        raise QgsProcessingException(why)
    results, succeeded = algorithm.run(parameters, context, feedback)
    if not succeeded:
        raise QgsProcessingException("\n".join(feedback.errors))
    return Outcome(results, context, feedback.textLog())


_enabled_profiles = set()


def _enable_plugin(profile, environment):
    if profile not in _enabled_profiles:
        command = [QGIS_PROCESS, "plugins", "enable", "movesig"]
        subprocess.run(command, capture_output=True, cwd="/", env=environment)
        _enabled_profiles.add(profile)


def qgis_process(algorithm_id, environment=None, **parameters):
    """Run through the command line and return the results. A failure raises RuntimeError."""
    _enable_plugin((environment or os.environ)["QGIS_CUSTOM_CONFIG_PATH"], environment)
    name = algorithm_id if ":" in algorithm_id else f"movesig:{algorithm_id}"
    arguments = [
        f"{key}={value}"
        for key, values in parameters.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    command = [QGIS_PROCESS, "run", name, "--json", "--", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd="/", env=environment)
    if done.returncode:
        raise RuntimeError(done.stderr + done.stdout)
    return json.loads(done.stdout)["results"]
