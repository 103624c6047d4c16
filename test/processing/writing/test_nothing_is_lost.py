import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.parse import quote

import pytest
from osgeo import gdal
from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt import sip

from movesig.core.errors import InputError
from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.test.support import headless
from movesig.test.support.layer_files import layer_of, machine_zone
from movesig.test.support.writing import (
    OUTPUT,
    TABLE,
    contents,
    in_package,
    layers_in,
    lines_of,
    never,
    table,
    write,
)

ROWS = [[name, t, t * speed, 0] for name, speed in (("a", 1), ("b", 2)) for t in range(1, 9)]


@pytest.fixture
def project(qgis):
    yield QgsProject.instance()
    QgsProject.instance().removeAllMapLayers()


@pytest.fixture
def points(qgis, tmp_path):
    return layer_of("gpkg", tmp_path, "id,t,x,y", ROWS, crs="EPSG:3857")


def sql(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def counts(path):
    return {name: len(rows) for name, rows in layers_in(path).items()}


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_workbook_keeps_its_sheets(suffix, qgis, tmp_path):
    book = tmp_path / f"book.{suffix}"
    write(lines_of(table()), OUTPUT=f"{book}|layername=budget")
    before = contents(tmp_path)
    for address in (f"{book}|layername=x", in_package(book, "x")):
        with pytest.raises(QgsProcessingException, match="cannot add a sheet"):
            write(lines_of(table()), OUTPUT=address)
    assert contents(tmp_path) == before
    assert counts(book) == {"budget": 4}


def test_a_workbook_that_appears_during_the_run_stays(qgis, tmp_path):
    def work(run):
        (tmp_path / "book.xlsx").write_text("saved meanwhile")
        OUTPUT.write(run, table())

    with pytest.raises(QgsProcessingException, match="exists"):
        write(work, OUTPUT=tmp_path / "book.xlsx|layername=x")
    assert (tmp_path / "book.xlsx").read_text() == "saved meanwhile"


@pytest.mark.parametrize("option", ["layerName", "LAYERNAME"])
def test_layername_in_any_letter_case(option, points, tmp_path):
    write(lines_of(table()), OUTPUT=tmp_path / f"fixes.gpkg|{option}=lines")
    assert counts(tmp_path / "fixes.gpkg") == {"fixes": 16, "lines": 4}


@pytest.mark.parametrize("options", ["layername=", "layerid=1", "layername=a|subset=b"])
def test_other_options_are_refused(options, points, tmp_path):
    with pytest.raises(QgsProcessingException, match="only layername"):
        write(never, OUTPUT=tmp_path / f"fixes.gpkg|{options}")


def vrt(path, source, layer="fixes", union=False):
    inner = (
        f'<OGRVRTLayer name="all"><SrcDataSource relativeToVRT="1">{source}</SrcDataSource>'
        f"<SrcLayer>{layer}</SrcLayer></OGRVRTLayer>"
    )
    inner = f'<OGRVRTUnionLayer name="all">{inner}</OGRVRTUnionLayer>' if union else inner
    path.write_text(f'<?xml version="1.0"?><OGRVRTDataSource>{inner}</OGRVRTDataSource>')
    return path


def through(way, points, project, folder):
    package = folder / "fixes.gpkg"
    if way == "nested VRT":
        vrt(folder / "inner.vrt", "fixes.gpkg")
        return QgsVectorLayer(str(vrt(folder / "a.vrt", "inner.vrt", "all")))
    if way.endswith("VRT"):
        return QgsVectorLayer(str(vrt(folder / "a.vrt", "fixes.gpkg", union=way != "VRT")))
    if way == "query":
        return QgsVectorLayer(f"{package}|subset=SELECT * FROM fixes")
    if way == "view":
        sip.delete(points)  # QGIS 3.22 would go on with the open file's list of layers
        with gdal_failures():
            dataset = gdal.OpenEx(str(package), gdal.OF_UPDATE)
            for statement in (
                "CREATE VIEW seen AS SELECT * FROM fixes",
                "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('seen', 'features')",
                "INSERT INTO gpkg_geometry_columns VALUES ('seen', 'geom', 'POINT', 3857, 0, 0)",
            ):
                dataset.ExecuteSQL(statement)
            del dataset
        return QgsVectorLayer(f"{package}|layername=seen")
    project.addMapLayer(points)
    if way == "join":
        layer, join = points.materialize(QgsFeatureRequest()), QgsVectorLayerJoinInfo()
        join.setJoinLayer(points)
        join.setJoinFieldName("fid")
        join.setTargetFieldName("fid")
        assert layer.addJoin(join)
        return layer
    address = {
        "virtual, by name": f"?query={quote('SELECT * FROM fixes')}",
        "virtual, by id": f"?layer_ref={points.id()}:a",
        "virtual, embedded": f"?layer=ogr:{quote(str(package), safe='')}:a:UTF-8",
    }[way]
    return QgsVectorLayer(address, "seen", "virtual")


WAYS = ["VRT", "nested VRT", "union VRT", "query", "view", "join"]
WAYS += ["virtual, by name", "virtual, by id", "virtual, embedded"]


@pytest.mark.parametrize("way", WAYS)
def test_what_an_input_reads_is_not_overwritten(way, points, project, tmp_path):
    layer = through(way, points, project, tmp_path)
    assert len(headless.rows(layer)) == 16
    for ending in ("|layername=fixes", ""):
        with pytest.raises(QgsProcessingException, match="OUTPUT would overwrite INPUT"):
            write(lines_of(table()), INPUT=layer, OUTPUT=tmp_path / f"fixes.gpkg{ending}")
    write(lines_of(table()), INPUT=layer, OUTPUT=tmp_path / "fixes.gpkg|layername=lines")


def test_a_spatialite_address_does_not_overwrite_its_input(points, tmp_path):
    with gdal_failures():
        gdal.VectorTranslate(
            str(tmp_path / "a.db"),
            points.source(),
            format="SQLite",
            datasetCreationOptions=["SPATIALITE=YES"],
        )

    def address(name):
        return f"spatialite://dbname='{tmp_path / 'a.db'}' table=\"{name}\" (geom)"

    layer = QgsVectorLayer(address("fixes").partition("//")[2], "fixes", "spatialite")
    assert layer.isValid()
    with pytest.raises(QgsProcessingException, match="OUTPUT would overwrite INPUT"):
        write(lines_of(table()), INPUT=layer, OUTPUT=address("fixes"))
    assert len(write(lines_of(table()), OUTPUT=address("lines")).rows()) == 4
    assert counts(tmp_path / "a.db") == {"fixes": 16, "lines": 4}


def test_two_runs_add_layers_to_one_new_package(qgis, tmp_path):
    path = tmp_path / "a.gpkg"

    def parts():
        yield table()
        write(lines_of(table(3)), OUTPUT=in_package(path, "quick"))
        yield table()

    write(lambda run: OUTPUT.write_parts(run, parts(), 8), OUTPUT=in_package(path, "slow"))
    assert counts(path) == {"quick": 3, "slow": 8}
    assert list(contents(tmp_path)) == ["a.gpkg"]


def test_a_failed_run_does_not_take_another_s_layer_with_it(qgis, tmp_path):
    path = tmp_path / "a.gpkg"

    def work(run):
        OUTPUT.write(run, table())
        write(lines_of(table(3)), OUTPUT=in_package(path, "quick"))
        raise InputError("Something is wrong.")

    with pytest.raises(QgsProcessingException, match="Something is wrong"):
        write(work, OUTPUT=in_package(path, "slow"))
    assert counts(path) == {"quick": 3}


@pytest.mark.parametrize("suffix", ["gpkg", "sqlite"])
@pytest.mark.parametrize("existing", [False, True])
def test_two_outputs_share_a_package(existing, suffix, qgis, tmp_path):
    path = tmp_path / f"a.{suffix}"
    for name in ("lines", "table") * existing:
        write(lines_of(table(1)), OUTPUT=in_package(path, name))

    def work(run):
        OUTPUT.write(run, table(2, crs=""))
        TABLE.write(run, table(3))

    outcome = write(work, OUTPUT=in_package(path, "lines"), TABLE=in_package(path, "table"))
    assert (len(outcome.rows()), len(outcome.rows("TABLE"))) == (2, 3)
    assert not outcome.layer().crs().isGeographic()


@pytest.mark.parametrize("zoned", [False, True])
def test_times_in_a_package_stay_as_they_were_written(zoned, qgis, tmp_path):
    path = tmp_path / "a.gpkg"

    def fail(run):
        OUTPUT.write(run, table())
        raise InputError("Something is wrong.")

    with machine_zone("Europe/Berlin"):
        for name in ("moved", "copied"):
            write(lines_of(table(zoned=zoned)), OUTPUT=in_package(path, name))
        assert sql(path, "SELECT * FROM copied") == sql(path, "SELECT * FROM moved")
        with gdal_failures():
            dataset = gdal.OpenEx(str(path), gdal.OF_UPDATE)
            dataset.ExecuteSQL("UPDATE moved SET t_start = '2021-03-28T01:30:00.25+05:45'")
            del dataset
        before = sql(path, "SELECT * FROM moved"), contents(tmp_path)
        with pytest.raises(QgsProcessingException, match="Something is wrong"):
            write(fail, OUTPUT=in_package(path, "moved"))
    assert (sql(path, "SELECT * FROM moved"), contents(tmp_path)) == before


@pytest.mark.parametrize("suffix", ["gpkg", "sqlite"])
def test_a_replacement_that_is_stopped_at_the_last_moment(suffix, qgis, tmp_path):
    path = tmp_path / f"a.{suffix}"
    write(lines_of(table(2)), OUTPUT=in_package(path, "lines"))
    before = layers_in(path)

    def work(run):
        OUTPUT.write(run, table())
        run.drafts.last_checks.append(lambda: run.feedback.cancel() or run.progress(1))

    with pytest.raises(QgsProcessingException, match="Cancelled"):
        write(work, OUTPUT=in_package(path, "lines"))
    assert layers_in(path) == before
    assert list(contents(tmp_path)) == [path.name]


def test_a_file_that_is_no_package_is_refused_before_the_work(qgis, tmp_path):
    (tmp_path / "a.gpkg").write_text("something else")
    with pytest.raises(QgsProcessingException, match="OUTPUT could not be written"):
        write(never, OUTPUT=tmp_path / "a.gpkg|layername=x")


@pytest.mark.parametrize("ending", ["", "|layername=fixes"])
@pytest.mark.parametrize("begun", ["before", "meanwhile"])
def test_a_layer_in_edit_mode_is_not_replaced(begun, ending, points, project, tmp_path):
    def work(run):
        assert points.startEditing() == (begun == "meanwhile")
        OUTPUT.write(run, table())

    project.addMapLayer(points)
    if begun == "before":
        points.startEditing()
    with pytest.raises(QgsProcessingException, match="fixes, which is being edited"):
        write(work if begun == "meanwhile" else never, OUTPUT=tmp_path / f"fixes.gpkg{ending}")
    write(lines_of(table()), OUTPUT=tmp_path / "fixes.gpkg|layername=lines")
    assert counts(tmp_path / "fixes.gpkg") == {"fixes": 16, "lines": 4}


def test_a_killed_run_leaves_nothing_for_good(qgis, tmp_path):
    script = (
        f"import os, sys; sys.path[:] = {sys.path!r}; "
        "from movesig.test.support import headless, writing as w; headless.start(); "
        f"w.write(lambda run: (w.OUTPUT.write(run, w.table()), os._exit(9)), OUTPUT='a.gpkg')"
    )
    write(lines_of(table(2)), OUTPUT=tmp_path / "a.gpkg")
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    write(lines_of(table()), OUTPUT=tmp_path / "b.gpkg")
    assert sorted(contents(tmp_path)) == ["a.gpkg", "b.gpkg"]
    assert counts(tmp_path / "a.gpkg") == {"a": 2}


def test_the_batch_dialog_s_empty_outputs_are_not_set(points):
    empty = {n: QgsProcessingOutputLayerDefinition("") for n in ("DISTANCES", "RASTER", "REPORT")}
    outcome = headless.run("sesicluster", INPUT=points, ID_FIELD="id", TIME_FIELD="t", **empty)
    assert outcome.rows()
    assert not set(empty) & set(outcome.results)
