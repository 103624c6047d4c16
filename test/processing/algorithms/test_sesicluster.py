import random

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from movesig.processing.results.header import read_header
from movesig.test.naive import qtc as naive_qtc
from movesig.test.naive import sesi as naive
from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.points import sample, walks_file
from movesig.test.support.walks import random_walks


def outputs(folder):
    return {"OUTPUT": folder / "signatures.gpkg", "DISTANCES": folder / "distances.gpkg"}


@pytest.mark.parametrize(
    "metric, length, between",
    [("paper", 2, 0.1), ("paper", 3, 0.01), ("profile", 3, 8 / 9)],
)
def test_the_traffic_case_has_two_clusters(qgis, tmp_path, metric, length, between):
    options = {"METRIC": metric, "LENGTH": length, **outputs(tmp_path)}
    if metric == "profile":
        options["MEASURE"] = "frequency"
    results = qgis_process("sesicluster", **sample("traffic"), **options)
    assert [(row["scene"], row["cluster"]) for row in rows(results["OUTPUT"])] == list(
        zip([1, 2, 3, 4, 5], [1, 1, 1, 2, 2])
    )
    distances = rows(results["DISTANCES"])
    assert len(distances) == 10
    for row in distances:
        same = (row["sig_a"] <= 3) == (row["sig_b"] <= 3)
        assert row["distance"] == (0 if same else pytest.approx(between, abs=1e-12))


def test_distances_equal_the_naive_ones_whatever_the_names_and_row_order(qgis, tmp_path):
    walks = random_walks(2, objects=6, synchronised=True)
    encounters = naive_qtc.all_encounters(walks, still_speed=0.2)
    signatures = [naive.signature(episodes, 3) for *_, episodes in encounters]
    expected = naive.distances(signatures, "profile", True, 2, 3)
    place = {frozenset((k, l)): index for index, (k, l, _) in enumerate(encounters)}

    names = "fbdaec"
    renamed = {names[n]: random.Random(n).sample(walk, len(walk)) for n, walk in walks.items()}
    points = walks_file(tmp_path / "points.csv", renamed)
    results = qgis_process(
        "sesicluster",
        **points,
        MEASURE="frequency",
        STILL_SPEED=0.2,
        MAX_DISTANCE=0,
        **outputs(tmp_path),
    )
    index = {
        row["sig_id"]: place[frozenset(map(names.index, (row["id_k"], row["id_l"])))]
        for row in rows(results["OUTPUT"])
    }
    distances = rows(results["DISTANCES"])
    assert len(distances) == 15 * 14 / 2
    for row in distances:
        wanted = expected[index[row["sig_a"]]][index[row["sig_b"]]]
        assert row["distance"] == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("algorithm", ["sesicluster", "hypersesi"])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_traffic_case_has_its_two_clusters_by_default(qgis, algorithm, length):
    found = run(algorithm, **sample("traffic"), LENGTH=length).rows()
    assert [row["cluster"] for row in found] == [1, 1, 1, 2, 2]
    assert [row["cluster_name"] for row in found] == ["Overtake"] * 3 + ["Meet and pass"] * 2


def test_a_focus_keeps_roles_apart(qgis, tmp_path):
    walks = {name: [(t, (3 * t + x, 0)) for t in range(5)] for name, x in zip("abc", (0, 5, 9))}
    points = {**walks_file(tmp_path / "points.csv", walks), "DISTANCES": "TEMPORARY_OUTPUT"}
    assert {row["distance"] for row in run("sesicluster", **points).rows("DISTANCES")} == {0}
    focused = run("sesicluster", **points, FOCUS="id = 'b'")
    assert [row["distance"] for row in focused.rows("DISTANCES")] == [pytest.approx(0.4)]


def test_the_raster_has_a_band_per_cluster_and_no_data_where_infeasible(qgis, tmp_path):
    outcome = run("sesicluster", **sample("traffic"), RASTER=str(tmp_path / "means.tif"))
    raster = gdal.Open(outcome["RASTER"])
    bands = raster.ReadAsArray()
    assert bands.shape == (2, 27, 27)
    assert (bands == raster.GetRasterBand(1).GetNoDataValue()).sum() == 2 * 529
    assert np.argwhere(bands > 0).tolist() == [[0, 21, 5], [1, 5, 5]]


def test_the_report_is_offline_and_keeps_users_text_as_text(qgis, tmp_path):
    names = ["<b>x</b>", "</script><img src=x>", "%{y}", "=1+1"]
    walks = dict(zip(names, random_walks(0, objects=4, synchronised=True).values()))
    points = walks_file(tmp_path / "points.csv", walks)
    for algorithm in "sesicluster", "hypersesi":
        outcome = run(algorithm, **points, WINDOW=5, REPORT=str(tmp_path / "report.html"))
        body = (tmp_path / "report.html").read_text(encoding="utf-8").partition("\n<body>")[2]
        assert body.count("<script>draw(") >= 2 + outcome["CLUSTER_COUNT"]
        assert "lt;b" in body
        for unwanted in *names[:2], "http", str(tmp_path):
            assert unwanted not in body


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({"LENGTH": 4, "CALCULUS": "C"}, "LENGTH must be from 1 to 3 with QTC_C"),
        ({"LENGTH": 0}, "LENGTH must be a number from 1 to 6"),
        ({"WINDOW": -1}, "WINDOW must be a number from 0"),
        ({"MAX_DISTANCE": float("nan")}, "MAX_DISTANCE must be a number"),
        ({"STILL_SPEED": "fast"}, "STILL_SPEED must be a number"),
        ({"METRIC": "euclid"}, "METRIC must be profile or paper, not euclid"),
        ({"STEP": 1e-7}, "Raise STEP"),
        ({"WINDOW": 0.001, "DISTANCES": "TEMPORARY_OUTPUT"}, "Leave DISTANCES out"),
    ],
)
def test_senseless_parameters_get_a_clear_error(qgis, parameters, message):
    with pytest.raises(QgsProcessingException, match=message) as error:
        run("sesicluster", **sample("traffic"), **parameters)
    assert "Traceback" not in str(error.value)


def test_a_result_keeps_its_inputs_name_and_lack_of_a_crs(qgis):
    outcome = run("sesicluster", **sample("traffic"))
    assert not outcome.layer().crs().isValid()
    assert read_header(outcome.layer()).source["layer_name"] == "traffic"
