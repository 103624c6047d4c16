import pytest
from qgis.core import QgsFeatureRequest, QgsField, QgsProcessingException, QgsVectorLayer
from qgis.PyQt.QtCore import QVariant

from movesig.processing.results.clusters import by_stored_cluster
from movesig.processing.results.header import read_header
from movesig.test.support.data import ROOT, csv_uri
from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.points import sample, walks_file
from movesig.test.support.walks import straight


def renamed(layer, number, name):
    copy = layer.materialize(QgsFeatureRequest())
    if copy.fields().lookupField("cluster_name") < 0:
        copy.dataProvider().addAttributes([QgsField("cluster_name", QVariant.String)])
        copy.updateFields()
    field, members = (
        copy.fields().lookupField("cluster_name"),
        copy.getFeatures(f"cluster = {number}"),
    )
    copy.dataProvider().changeAttributeValues({each.id(): {field: name} for each in members})
    return copy


@pytest.mark.parametrize("algorithm", ["sesicluster", "hypersesi"])
def test_a_file_gives_its_settings_and_its_clusters(qgis, tmp_path, algorithm):
    first, second = tmp_path / "first.gpkg", tmp_path / "second.gpkg"
    settings = {"MAX_DISTANCE": 400, "LENGTH": 2, "WINDOW": 600, "CLUSTERS": 3}
    run(algorithm, **{**sample("ships"), **settings}, OUTPUT=str(first))
    qgis_process(algorithm, **sample("ships"), KINDS=first, OUTPUT=second)
    before, after = (
        [(row["signature"], row["cluster"], row["cluster_name"]) for row in rows(path)]
        for path in (first, second)
    )
    assert after == before


def test_new_encounters_take_the_users_names_and_the_old_numbers(qgis, tmp_path):
    earlier = run("sesicluster", **sample("traffic"))
    known = renamed(earlier.layer(), 2, "<Gegenverkehr>")
    header, *fixes = (ROOT / "resources/samples/traffic.csv").read_text().splitlines()
    (tmp_path / "later.csv").write_text("\n".join([header, *(f for f in fixes if f[0] in "45")]))
    oncoming = csv_uri(tmp_path / "later.csv")
    report = tmp_path / "report.html"
    outcome = run(
        "sesicluster", **{**sample("traffic"), "INPUT": oncoming}, KINDS=known, REPORT=str(report)
    )
    assert [(row["cluster"], row["cluster_name"]) for row in outcome.rows()] == [
        (2, "<Gegenverkehr>")
    ] * 2
    legend = by_stored_cluster(outcome.layer())
    assert [each.label() for each in legend.categories()] == ["2: <Gegenverkehr>"]
    assert "2: &lt;Gegenverkehr&gt;" in report.read_text(encoding="utf-8")


def test_what_fits_no_kind_is_an_outlier(qgis, tmp_path):
    known = run("sesicluster", **sample("traffic"))
    walks = {"a": straight((0, 0), (0, 0)), "b": straight((0, 5), (0, 0))}
    files = {"REPORT": str(tmp_path / "r.html"), "RASTER": str(tmp_path / "r.tif")}
    outcome = run(
        "sesicluster", **walks_file(tmp_path / "p.csv", walks), KINDS=known.layer(), **files
    )
    assert [(row["cluster"], row["cluster_name"]) for row in outcome.rows()] == [(0, "Outliers")]


@pytest.mark.parametrize(
    "algorithm, file", [("sesicluster", "signatures"), ("hypersesi", "hyper-signatures")]
)
def test_a_result_of_version_1_serves_as_kinds(qgis, algorithm, file):
    known = renamed(QgsVectorLayer(str(ROOT / "test/stored/1" / f"{file}.geojson")), 1, "Mine")
    outcome = run(algorithm, **sample("traffic"), KINDS=known)
    assert [row["cluster"] for row in outcome.rows()] == [row["cluster"] for row in rows(known)]
    assert {row["cluster_name"] for row in outcome.rows()} == {"Mine", "Meet and pass"}
    stored, used = (read_header(layer).settings["signatures"] for layer in (known, outcome.layer()))
    assert used == stored


def test_other_layers_are_refused(qgis):
    phases = run("hypersesi", **sample("traffic"))
    for layer in phases.layer(), sample("traffic")["INPUT"]:
        with pytest.raises(QgsProcessingException, match="KINDS must be an earlier OUTPUT"):
            run("sesicluster", **sample("traffic"), KINDS=layer)
    with pytest.raises(QgsProcessingException, match="KINDS shares no pair"):
        run("hypersesi", **sample("ships"), KINDS=phases.layer())
