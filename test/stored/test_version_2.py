"""Files as format version 2 wrote them, from the samples. They are never made again."""

from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProject, QgsVectorLayer

from movesig.core.progress import silent
from movesig.processing.results.on_load import style_result
from movesig.processing.results.trajectories import read_model
from movesig.processing.samples import SAMPLES
from movesig.test.support.headless import rows, run
from movesig.ui.model.result import read_result
from movesig.ui.model.snapshot import Snapshot
from movesig.ui.model.teaching import Rating, read_ratings
from movesig.ui.state import State

FOLDER = Path(__file__).with_name("2")


def layer_of(name):
    return QgsVectorLayer(str(FOLDER / f"{name}.geojson"))


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.geojson")))
def test_every_kind_of_result_opens_whole(qgis, name):
    layer = layer_of(name)
    style_result(layer)
    result = read_result(Snapshot(layer), silent)
    assert result.problems == {}
    assert len(result.fids) == layer.featureCount() > 0


@pytest.mark.parametrize("name", ["signatures", "hyper-signatures", "trajectories"])
def test_a_stored_tree_gives_the_stored_clusters(qgis, name):
    layer = layer_of(name)
    tree = read_result(Snapshot(layer), silent).tree
    assert tree.labels.tolist() == [row["cluster"] for row in rows(layer)]


def test_the_model_scores_as_it_did(qgis):
    assert read_model(layer_of("trajectories")).system.rules > 0
    stored = [row["similarity"] for row in rows(layer_of("neighbours"))]

    points = SAMPLES["cyclones"].layer()
    points.setSubsetString("track_id <= '2020188N28271'")
    parameters = {"ID_FIELD": "track_id", "TIME_FIELD": "time", "NEIGHBOURS": 2}
    scored = run("fuzzysimilarity", INPUT=points, **parameters, MODEL=str(FOLDER / "model.json"))
    assert len(stored) == 20
    np.testing.assert_allclose([row["similarity"] for row in scored.rows()], stored, atol=1e-4)


def test_the_panels_project_entry_and_ratings_open_whole(qgis):
    project = QgsProject()
    stored = (
        '{"format": 2, "open": true, "layer_id": "a", "model_file": "./m.json", "tab": "timeline", '
        '"length": 2, "trial_cut": 0.5, "tree_share": 0.25}'
    )
    project.writeEntry("movesig", "dock", stored)
    assert State.read(project) == State(True, "a", "./m.json", "timeline", 2, 0.5, 0.25)

    layer = layer_of("trajectories")
    layer.setCustomProperty("movesig/ratings", '[["a", 1, "b", 2, 0.75]]')
    assert read_ratings(layer) == [Rating("a", 1, "b", 2, 0.75)]
