import pytest
from qgis.analysis import QgsNativeAlgorithms
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
)

from movesig.test.support import headless
from movesig.test.support.layer_files import layer_of


def step(name, algorithm_id, after=None, **values):
    child = QgsProcessingModelChildAlgorithm(algorithm_id)
    child.setChildId(name)
    sources = QgsProcessingModelChildParameterSource
    for key, value in values.items():
        child.addParameterSources(key, [sources.fromStaticValue(value)])
    if after:
        child.addParameterSources("INPUT", [sources.fromChildOutput(after, "OUTPUT")])
    return child


@pytest.mark.parametrize("between", ["memory:", "episodes.gpkg"])
def test_layers_pass_from_step_to_step(between, qgis, tmp_path):
    registry = QgsApplication.processingRegistry()
    if not registry.providerById("native"):
        registry.addProvider(QgsNativeAlgorithms())
    rows = [[name, t, t * speed, 0] for name, speed in (("a", 1), ("b", 2)) for t in range(1, 5)]
    points = layer_of("gpkg", tmp_path, "id,t,x,y", rows, crs="EPSG:3857")
    last = step("last", "native:extractbyexpression", "label", EXPRESSION="relation = '(- +)'")
    last.setModelOutputs({"kept": output("kept")})
    label = step("label", "movesig:qtclabel", "first", ID_FIELD="id", TIME_FIELD="t")
    label.setModelOutputs({"episodes": output("episodes")})
    model = QgsProcessingModelAlgorithm()
    first = step("first", "native:extractbyexpression", INPUT=points.source(), EXPRESSION="t > 1")
    for child in (first, label, last):
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    episodes, kept = (parameter.name() for parameter in model.destinationParameterDefinitions())
    parameters = {episodes: between.replace("ep", f"{tmp_path}/ep"), kept: "memory:"}
    context, feedback = QgsProcessingContext(), headless.Feedback()
    results, succeeded = model.run(parameters, context, feedback)
    assert succeeded, feedback.errors
    [episode] = headless.Outcome(results, context, "").rows(kept)
    assert (episode["id_k"], episode["t_start"], episode["t_end"]) == ("a", 2, 4)


def output(name):
    made = QgsProcessingModelOutput(name)
    made.setChildOutputName("OUTPUT")
    made.setChildId("last" if name == "kept" else "label")
    return made
