import numpy as np
import pytest
from qgis.core import QgsProcessing

from movesig.processing.parameters import outputs
from movesig.processing.writing import shapes
from movesig.processing.writing.table import Table, integers, typed
from movesig.test.support.layer_files import layer_of, read
from movesig.test.support.writing import write

DESTINATIONS = ["gpkg", "sqlite", "fgb", "memory"]


@pytest.fixture
def layer(qgis, tmp_path):
    rows = [["a", t, 10 + t / 1000, 50] for t in range(4)]
    return read(layer_of("gpkg", tmp_path, "id,t,x,y", rows))


def written(geometry, table, suffix, folder):
    output = outputs.LayerOutput("OUTPUT", "Result", geometry, help="")
    destination = "memory:" if suffix == "memory" else folder / f"result.{suffix}"
    return write(lambda run: output.write(run, table), OUTPUT=destination)


def wkts(outcome):
    return [f.geometry().asWkt(3).replace(" M", "M") for f in outcome.layer().getFeatures()]


@pytest.mark.parametrize("suffix", ["gpkg", "sqlite", "geojson", "memory"])
def test_booleans_and_missing_values(suffix, layer, tmp_path):
    columns = {
        "leads": np.array([True, False, False]),
        "known": np.ma.array([True, True, False], mask=[0, 1, 0]),
        "lag": np.ma.array([2**60 + 1, 0, 0], np.int64, mask=[0, 1, 0]),
        "when": np.array(["2020-01-01", "NaT", "2020-01-01"], "datetime64[us]"),
    }
    table = Table(typed(layer, columns))
    rows = written(outputs.NO_GEOMETRY, table, suffix, tmp_path).rows()
    assert [repr(row["leads"]) for row in rows] == ["True", "False", "False"]
    assert [row["known"] for row in rows] == [True, None, False]
    assert [row["lag"] for row in rows] == [2**60 + 1, None, 0]
    assert [bool(row["when"]) for row in rows] == [True, False, True]


@pytest.mark.parametrize("suffix", DESTINATIONS)
def test_points(suffix, layer, tmp_path):
    table = Table([integers("n", [1, 2])], shapes.points(layer, layer.tracks.ground[:2]))
    outcome = written(outputs.POINTS, table, suffix, tmp_path)
    assert wkts(outcome) == ["Point (10 50)", "Point (10.001 50)"]
    definition = outputs.LayerOutput("OUTPUT", "", outputs.POINTS, help="").definition()
    assert definition.dataType() == QgsProcessing.SourceType.TypeVectorPoint


@pytest.mark.parametrize("suffix", DESTINATIONS)
def test_lines_with_m(suffix, layer, tmp_path):
    lines = shapes.lines_m(layer, layer.tracks.ground, np.array([1, 3, 4]), np.arange(5.0, 9))
    outcome = written(outputs.LINES_M, Table([integers("n", [1, 2])], lines), suffix, tmp_path)
    assert wkts(outcome) == [
        "LineStringM (10.001 50 6, 10.002 50 7)",
        "LineStringM (10.003 50 8, 10.003 50 8)",
    ]
