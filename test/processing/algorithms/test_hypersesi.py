from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from movesig.test.naive import qtc as naive_qtc
from movesig.test.naive import sesi as naive
from movesig.test.support.data import DATASETS
from movesig.test.support.headless import run
from movesig.test.support.points import sample

STILL_SPEED = 0.03


@cache
def naive_salsa(name):
    """Encounters and windows, in whole ten-thousandths of a second so that borders are exact."""
    markers = defaultdict(list)
    for row in DATASETS[name].rows():
        position = np.array([row["x"], row["y"], row["z"]], float)
        markers[row["id"]].append((round(float(row["time"]) * 10_000), position))
    encounters = []
    for k, l in combinations(sorted(markers), 2):
        fixes = list(zip(markers[k], markers[l]))
        steps = [
            (naive_qtc.relation(k0, k1, l0, l1, STILL_SPEED * (t1 - t0) / 1e4, 2), t0, t1, 0, 0)
            for ((t0, k0), (_, l0)), ((t1, k1), (_, l1)) in zip(fixes, fixes[1:])
        ]
        encounters.append((k, l, naive_qtc.episodes_of(steps)))
    return encounters, naive.windows(0, markers[k][-1][0], 8000)


@pytest.mark.parametrize("measure", ["frequency", "duration"])
@pytest.mark.parametrize("name", ["salsa1", "salsa2"])
def test_salsa_in_3d_equals_the_naive_twin(qgis, name, measure):
    expected = naive.hyper_distances(*naive_salsa(name), measure, 2, 3)
    outcome = run(
        "hypersesi",
        **DATASETS[name].parameters,
        Z_FIELD="z",
        WINDOW=0.8,
        METRIC="paper",
        MEASURE=measure,
        STILL_SPEED=STILL_SPEED,
        DISTANCES="TEMPORARY_OUTPUT",
    )
    found = [row["distance"] for row in outcome.rows("DISTANCES")]
    np.testing.assert_allclose(
        found, np.array(expected)[np.triu_indices(len(expected), 1)], atol=1e-9
    )
    assert [row["t_start"] for row in outcome.rows()][:3] == [0, 0.8, 1.6]


def test_pairs_match_across_scenes_by_id(qgis):
    found = run("hypersesi", **sample("traffic")).rows()
    assert [(row["scene"], row["cluster"]) for row in found] == list(
        zip(range(1, 6), [1, 1, 1, 2, 2])
    )
    assert "id_k" not in found[0]


def test_the_raster_is_a_triangle_of_pairs(qgis, tmp_path):
    parameters = {**DATASETS["salsa1"].parameters, "RASTER": str(tmp_path / "means.tif")}
    band = gdal.Open(run("hypersesi", **parameters, WINDOW=2, LENGTH=2)["RASTER"]).ReadAsArray()
    feasible = (band.reshape(-1, 11, 9, 11, 9)[0] >= 0).sum(axis=(1, 3))
    assert (feasible == 40 * np.triu(np.ones((11, 11)))).all()


def test_without_scenes_it_chooses_a_window_and_says_so(qgis):
    outcome = run("hypersesi", **DATASETS["football"].parameters)
    assert outcome.rows()[0]["duration"] == 0.48
    assert "Automatic WINDOW: 0.48 s." in outcome.log


def test_it_needs_windows_or_scenes_that_share_pairs(qgis):
    with pytest.raises(QgsProcessingException, match="share no pair"):
        run("hypersesi", **sample("cyclones"), WINDOW=86400)
