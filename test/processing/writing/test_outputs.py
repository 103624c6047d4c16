import resource
import signal
from contextlib import ExitStack

import numpy as np
import pytest
from qgis.core import (
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
)

from movesig.core.clock import Clock
from movesig.core.errors import InputError
from movesig.processing.reading.clock import stored_time_us
from movesig.test.support.layer_files import layer_of, machine_zone
from movesig.test.support.writing import (
    IDS,
    OUTPUT,
    RASTER,
    REPORT,
    TABLE,
    TIMES_US,
    contents,
    in_package,
    layers_in,
    lines_of,
    never,
    table,
    write,
)

SUFFIXES = ["gpkg", "sqlite", "fgb", "geojson", "csv", "xlsx", "ods"]


@pytest.fixture(autouse=True)
def in_berlin(qgis):
    with machine_zone("Europe/Berlin"):
        yield


@pytest.mark.parametrize("zoned", [False, True])
@pytest.mark.parametrize("suffix", [*SUFFIXES, "memory", "layer"])
def test_values_come_back_unchanged(suffix, zoned, tmp_path):
    special = {"memory": "TEMPORARY_OUTPUT", "layer": in_package(tmp_path / "a.gpkg", "it's")}
    destination = special.get(suffix, tmp_path / f"a b.{suffix}")
    outcome = write(lines_of(table(zoned=zoned)), OUTPUT=destination)
    rows = outcome.rows()
    assert [row["id"].rstrip() for row in rows] == IDS
    assert [stored_time_us(Clock(False), row["t_start"]) for row in rows] == TIMES_US.tolist()
    assert int(rows[3]["a_long_field_name"]) == 2**40 + 3
    assert [float(row["distance"] or 0) for row in rows] == [0.1, 0, 1e-9, 0.1]
    if suffix not in ("csv", "xlsx", "ods"):
        assert outcome.layer().crs().authid() == "EPSG:32633"
        assert next(outcome.layer().getFeatures()).geometry().asWkt() == "LineString (0 1, 2 3)"
    assert len(contents(tmp_path)) == (suffix != "memory")


@pytest.mark.parametrize("suffix", SUFFIXES[:-1])  # GDAL cannot open an empty ODS sheet
def test_no_rows_make_a_valid_empty_layer(suffix, tmp_path):
    outcome = write(lines_of(table(0)), OUTPUT=tmp_path / f"a.{suffix}")
    assert outcome.layer().isValid()
    assert not outcome.rows()


@pytest.mark.parametrize("suffix", ["gpkg", "fgb", "sqlite"])
def test_a_plane_does_not_become_degrees(suffix, tmp_path):
    outcome = write(lines_of(table(crs="")), OUTPUT=tmp_path / f"a.{suffix}")
    assert not outcome.layer().crs().isGeographic()


@pytest.mark.parametrize("destination", ["b.gpkg", "a.gpkg|layername=more"])
def test_a_geopackage_gets_its_spatial_index(destination, tmp_path):
    write(lines_of(table()), OUTPUT=tmp_path / "a.gpkg")
    outcome = write(lines_of(table()), OUTPUT=tmp_path / destination)
    layer = outcome.layer()
    assert layer.hasSpatialIndex() == layer.SpatialIndexPresence.SpatialIndexPresent


def test_frames_come_back_whole():
    frames = Clock(True, 1 / 30).values(np.round(np.array([7, 7.5]) / 30 * 1e6))
    assert frames[0] == 7
    assert frames[1] == pytest.approx(7.5)


@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize("ending", ["failure", "cancel"])
def test_a_run_that_does_not_finish_changes_nothing(ending, existing, tmp_path):
    names = {"OUTPUT": "a.gpkg", "TABLE": "b.csv", "REPORT": "c.html", "RASTER": "d.tif"}
    for name in names.values() if existing else ():
        (tmp_path / name).write_text("earlier")
    before = contents(tmp_path)

    def work(run):
        REPORT.write(run, "<p>")
        with RASTER.writing(run) as path:
            path.write_bytes(b"II")
        TABLE.write(run, table())
        OUTPUT.write_parts(run, parts(run), 8)

    def parts(run):
        yield table()
        if ending == "failure":
            raise InputError("Something is wrong.")
        run.feedback.cancel()
        yield table()

    with pytest.raises(QgsProcessingException, match=r"Something is wrong|Cancelled"):
        write(work, **{key: tmp_path / name for key, name in names.items()})
    assert contents(tmp_path) == before


@pytest.mark.parametrize("layer", ["first", "new"])
@pytest.mark.parametrize("parts", [1, 2], ids=["afterwards", "midway"])
def test_a_failure_leaves_a_package_s_layers_as_they_were(layer, parts, tmp_path):
    path = tmp_path / "a.gpkg"
    for name in ("first", "second"):
        write(lines_of(table(2)), OUTPUT=in_package(path, name))
    before = layers_in(path)

    def tables():
        yield table()
        if parts == 2:
            raise InputError("Something is wrong.")

    def work(run):
        OUTPUT.write_parts(run, tables(), 4 * parts)
        raise InputError("Something is wrong.")

    with pytest.raises(QgsProcessingException, match="Something is wrong"):
        write(work, OUTPUT=in_package(path, layer))
    assert layers_in(path) == before
    write(lines_of(table(3)), OUTPUT=in_package(path, layer))
    counts = {name: len(rows) for name, rows in layers_in(path).items()}
    assert counts == {"first": 2, "second": 2, layer: 3}
    assert list(contents(tmp_path)) == ["a.gpkg"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("room", [0.5, 0.9999])
def test_a_write_that_fails_is_noticed(suffix, room, tmp_path):
    path = tmp_path / f"a.{suffix}"
    write(lines_of(table(1500)), OUTPUT=path)
    before = contents(tmp_path)
    with ExitStack() as restore:
        restore.callback(
            signal.signal, signal.SIGXFSZ, signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        )
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        restore.callback(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        size = min(int(path.stat().st_size * room), path.stat().st_size - 8)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        with pytest.raises(QgsProcessingException, match="OUTPUT could not be written"):
            write(lines_of(table(1500)), OUTPUT=path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"OUTPUT": "a.shp"}, "cut or drop field names"),
        ({"OUTPUT": "a.tab"}, "cut or drop field names"),
        ({"TABLE": "a.xlsx"}, "spreadsheet"),
        ({"RASTER": "a.png"}, "GeoTIFF"),
        ({"OUTPUT": "absent/a.gpkg"}, "does not exist"),
        ({"REPORT": "."}, "not a file"),
        ({"OUTPUT": "a", "TABLE": "a.gpkg"}, "OUTPUT would overwrite TABLE"),
        ({"OUTPUT": "fixes.gpkg"}, "OUTPUT would overwrite INPUT"),
        ({"OUTPUT": "fixes.gpkg|layername=FIXES"}, "OUTPUT would overwrite INPUT"),
        ({"REPORT": "link.html"}, "REPORT would overwrite INPUT"),
    ],
)
def test_refused_before_the_work(names, message, tmp_path):
    points = layer_of("gpkg", tmp_path, "t,x,y", [[0, 0, 0]])
    (tmp_path / "link.html").symlink_to("fixes.gpkg")
    with pytest.raises(QgsProcessingException, match=message):
        write(never, INPUT=points.source(), **{key: tmp_path / n for key, n in names.items()})


def test_a_text_input_is_not_overwritten(tmp_path):
    address = f"delimitedtext://{layer_of('delimited', tmp_path, 't,x,y', [[0, 0, 0]]).source()}"
    with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
        write(never, INPUT=address, OUTPUT=tmp_path / "fixes.csv")


def test_results_can_join_the_input_in_its_package(tmp_path):
    points = layer_of("gpkg", tmp_path, "t,x,y", [[0, 0, 0]])
    write(lines_of(table()), INPUT=points, OUTPUT=in_package(tmp_path / "fixes.gpkg", "lines"))
    assert set(layers_in(tmp_path / "fixes.gpkg")) == {"fixes", "lines"}


@pytest.mark.parametrize(
    ("suffix", "text"), [("xlsx", "x" * 40_000), ("ods", "of:=1+1")], ids=list("ab")
)
def test_text_that_a_spreadsheet_would_alter(suffix, text, tmp_path):
    with pytest.raises(QgsProcessingException, match="cut or alter"):
        write(lines_of(table(ids=[text])), OUTPUT=tmp_path / f"a.{suffix}")
    assert not contents(tmp_path)


@pytest.mark.parametrize(("suffix", "rows"), [("gpkg", 10**9), ("xlsx", 2**20)])
def test_too_many_rows(suffix, rows, tmp_path):
    with pytest.raises(QgsProcessingException, match=f"{rows:,} rows in OUTPUT"):
        write(lambda run: OUTPUT.write_parts(run, [], rows), OUTPUT=tmp_path / f"a.{suffix}")


def test_the_desktop_loads_the_layer_and_lists_the_report(tmp_path):
    path = tmp_path / "a.gpkg"
    asked = QgsProcessingOutputLayerDefinition(str(path), QgsProject.instance())
    outcome = write(lines_of(table()), OUTPUT=asked)
    assert outcome.context.layerToLoadOnCompletionDetails(str(path)).name == "Lines"
    assert REPORT.definition().toOutputDefinition().type() == "outputHtml"


def test_running_out_of_memory_is_a_message(tmp_path):
    def work(run):
        OUTPUT.write(run, table())
        np.empty(2**50)

    with pytest.raises(QgsProcessingException, match="memory ran out"):
        write(work, OUTPUT=tmp_path / "a.gpkg")
    assert not contents(tmp_path)
