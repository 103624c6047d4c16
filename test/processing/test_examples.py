import json

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsApplication, QgsVectorLayer

from movesig.processing.results.header import read_header
from movesig.test.support.headless import qgis_process, rows
from movesig.test.support.points import sample


def tracks(name):
    return {key: sample(name)[key] for key in ("INPUT", "ID_FIELD", "TIME_FIELD")}


@pytest.mark.parametrize("name", ["exampleextract", "examplecontext"])
def test_examples_are_valid_models(qgis, name):
    model = QgsApplication.processingRegistry().createAlgorithmById(f"movesig:{name}")
    assert model.validate() == (True, [])


def test_encounters_are_found_clustered_and_extracted(qgis, tmp_path):
    names = "label:Encounters", "cluster:Signatures", "extract:Extracted"
    outputs = {name: tmp_path / f"{name.partition(':')[0]}.gpkg" for name in names}
    qgis_process("exampleextract", **tracks("ships"), CLUSTER=2, **outputs)
    encounters, signatures, extracted = map(rows, outputs.values())
    assert len(encounters) == len(signatures)
    assert [row["sig_id"] for row in extracted] == [
        row["sig_id"] for row in signatures if row["cluster"] == 2
    ]
    assert read_header(QgsVectorLayer(str(outputs[names[2]]))).kind == "signatures"


def test_context_from_a_raster_and_zones_reaches_the_scores(qgis, tmp_path):
    warmth = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "warmth.tif"), 180, 90)
    warmth.SetGeoTransform((-180, 1, 0, 90, 0, -1))
    warmth.SetProjection("EPSG:4326")
    warmth.GetRasterBand(1).WriteArray(np.indices((90, 180))[0])
    warmth = None
    zones = [
        {
            "type": "Feature",
            "properties": {"sea": sea},
            "geometry": {
                "type": "Polygon",
                "coordinates": [[[w, 0], [e, 0], [e, 80], [w, 80], [w, 0]]],
            },
        }
        for sea, w, e in [("Pacific", -180, -100), ("Gulf", -100, -80), ("Atlantic", -80, -20)]
    ]
    (tmp_path / "seas.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": zones})
    )

    outputs = {"train:Model": tmp_path / "model.json", "score:Neighbours": tmp_path / "near.gpkg"}
    context = {"RASTER": tmp_path / "warmth.tif", "ZONES": tmp_path / "seas.geojson"}
    qgis_process("examplecontext", **tracks("cyclones"), **context, ZONE_FIELD="sea", **outputs)
    neighbours = rows(outputs["score:Neighbours"])
    assert len(neighbours) == 92 * 10
    assert len({row["sim_raster_1"] for row in neighbours}) > 100
    assert len({row["sim_zone_sea"] for row in neighbours}) > 1
