import pytest
from qgis.core import QgsProcessingException, QgsProject, QgsVectorLayer

from movesig.core.errors import InputError
from movesig.test.support import postgis
from movesig.test.support.layer_files import machine_zone
from movesig.test.support.writing import (
    IDS,
    OUTPUT,
    REPORT,
    TABLE,
    TIMES,
    lines_of,
    never,
    table,
    write,
)

NAME = "Zoë's $$ lines"


@pytest.fixture
def server(qgis):
    server = postgis.start()
    server.sql(
        "DROP SCHEMA IF EXISTS work CASCADE; CREATE SCHEMA work;"
        "CREATE TABLE work.earlier (n serial PRIMARY KEY, geom geometry(Point, 4326));"
        "INSERT INTO work.earlier VALUES (7, 'SRID=4326;POINT(1 2)')"
    )
    return server


def at(server, name):
    return server.address(name, schema="work")


def tables(server):
    rows = server.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'work'")
    return {name for (name,) in rows}


def assert_untouched(server):
    assert tables(server) == {"earlier"}
    assert server.sql("SELECT n FROM work.earlier") == [["7"]]


@pytest.mark.parametrize("zoned", [False, True])
@pytest.mark.parametrize("name", ["earlier", NAME])
def test_values_come_back_unchanged(name, zoned, server):
    with machine_zone("Europe/Berlin"):
        outcome = write(lines_of(table(zoned=zoned)), OUTPUT=at(server, name))
    assert [row["id"] for row in outcome.rows()] == IDS
    assert outcome.layer().crs().authid() == "EPSG:32633"
    assert next(outcome.layer().getFeatures()).geometry().asWkt() == "LineString (0 1, 2 3)"
    spelled = "to_char(t_start, 'YYYY-MM-DD\"T\"HH24:MI:SS.MS')"
    times = server.sql(f'SELECT {spelled} FROM work."{name}" ORDER BY a_long_field_name')
    assert [time for (time,) in times] == [t + ":00.000" * (len(t) == 16) for t in TIMES]
    assert tables(server) == {"earlier", name}


def test_two_tables_are_replaced_again_and_again(server):
    for rows in (2, 3):
        outcome = write(
            lambda run, rows=rows: [output.write(run, table(rows)) for output in (OUTPUT, TABLE)],
            OUTPUT=at(server, "lines"),
            TABLE=at(server, "table"),
        )
        assert len(outcome.rows()) == len(outcome.rows("TABLE")) == rows
    assert tables(server) == {"earlier", "lines", "table"}


@pytest.mark.parametrize("ending", ["midway", "afterwards", "cancel"])
def test_a_run_that_does_not_finish_keeps_the_table(ending, server):
    def parts():
        yield table()
        if ending == "midway":
            raise InputError("Something is wrong.")

    def work(run):
        OUTPUT.write_parts(run, parts(), 4)
        if ending == "afterwards":
            raise InputError("Something is wrong.")
        run.feedback.cancel()

    with pytest.raises(QgsProcessingException, match=r"Something is wrong|Cancelled"):
        write(work, OUTPUT=at(server, "earlier"))
    assert_untouched(server)


def test_a_table_that_cannot_be_replaced_keeps_all_outputs_back(server, tmp_path):
    def work(run):
        REPORT.write(run, "<p>")
        OUTPUT.write(run, table())
        server.sql("CREATE VIEW work.seen AS SELECT * FROM work.earlier")

    for attempt in (work, never):
        with pytest.raises(QgsProcessingException, match="depend") as refusal:
            write(attempt, OUTPUT=at(server, "earlier"), REPORT=tmp_path / "a.html")
        assert server.password not in str(refusal.value)
        assert_untouched(server)
        assert not list(tmp_path.iterdir())


def test_refused_before_the_work(server):
    with pytest.raises(QgsProcessingException, match='"absent" does not exist'):
        write(never, OUTPUT=server.address("a", schema="absent"))
    with pytest.raises(QgsProcessingException, match="at most 63"):
        write(never, OUTPUT=at(server, "a" * 64))
    query = f"{server.connection} key='n' table=\"(SELECT * FROM work.earlier)\" (geom)"
    for source in (at(server, "earlier"), f"postgres://{query}"):
        with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
            write(never, INPUT=source, OUTPUT=at(server, "earlier"))


def test_a_table_in_edit_mode_is_not_replaced(server):
    layer = QgsVectorLayer(server.source("earlier", schema="work"), "earlier", "postgres")
    QgsProject.instance().addMapLayer(layer).startEditing()
    try:
        with pytest.raises(QgsProcessingException, match="being edited"):
            write(never, OUTPUT=at(server, "earlier"))
    finally:
        QgsProject.instance().removeAllMapLayers()
