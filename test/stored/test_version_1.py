"""Files as format version 1 wrote them, from the samples. They are never made again."""

import json
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProject, QgsVectorLayer

from movesig.core.progress import silent
from movesig.processing.results.header import Header
from movesig.processing.results.on_load import style_result
from movesig.processing.results.stored import first_text
from movesig.processing.results.trajectories import parse_neighbours, read_model, read_variables
from movesig.processing.samples import SAMPLES
from movesig.test.support.headless import rows, run
from movesig.ui.model.result import read_result
from movesig.ui.model.snapshot import Snapshot
from movesig.ui.state import State

FOLDER = Path(__file__).with_name("1")


def opened(name):
    layer = QgsVectorLayer(str(FOLDER / f"{name}.geojson"))
    style_result(layer)
    result = read_result(Snapshot(layer), silent)
    assert result.problems == {}
    assert layer.renderer().type() == "categorizedSymbol"
    return layer, result


@pytest.mark.parametrize("name, between", [("signatures", 8 / 9), ("hyper-signatures", 0.01)])
def test_signatures_open_whole(qgis, name, between):
    _, result = opened(name)
    assert result.tree.labels.tolist() == [1, 1, 1, 2, 2]
    np.testing.assert_allclose(result.signed.comparison.matrix()[0], [0, 0, 0, between, between])


def test_a_header_comes_back_as_version_2_with_every_fix_kept(qgis):
    layer, result = opened("signatures")
    before, after = json.loads(first_text(layer, "movesig")), json.loads(result.header.text())
    assert (before["format"], after["format"]) == (1, 2)
    assert after["source"].items() >= {**before["source"], "max_speed": 0}.items()
    assert Header.parse(result.header.text()).text() == result.header.text()


def test_trajectories_open_whole_and_their_model_scores_as_it_did(qgis):
    layer, result = opened("trajectories")
    assert read_model(layer).system.rules > 0
    variables = len(read_variables(result.header))
    stored = [
        neighbour.similarity
        for row in rows(layer)
        for neighbour in parse_neighbours(row["neighbours"], variables)
    ]

    points = SAMPLES["cyclones"].layer()
    points.setSubsetString("track_id <= '2020188N28271'")
    parameters = {"ID_FIELD": "track_id", "TIME_FIELD": "time", "NEIGHBOURS": 2}
    scored = run("fuzzysimilarity", INPUT=points, **parameters, MODEL=str(FOLDER / "model.json"))
    assert len(stored) == 20
    np.testing.assert_allclose([row["similarity"] for row in scored.rows()], stored, atol=1e-4)


def test_the_panels_project_entry_opens_whole(qgis):
    project = QgsProject()
    stored = (
        '{"format": 1, "open": true, "layer_id": "a", "model_file": "./m.json", "tab": 1, '
        '"length": 2, "trial_cut": 0.5, "tree_share": 0.25}'
    )
    project.writeEntry("movesig", "dock", stored)
    assert State.read(project) == State(True, "a", "./m.json", "timeline", 2, 0.5, 0.25)
