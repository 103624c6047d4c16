"""A CSV file by its plain path, where every field is text."""

from zipfile import ZipFile

import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.test.support import headless


def saved(folder, extra=lambda name, step: "", header="id,t,lon,lat,v", encoding="utf-8"):
    lines = [
        f"{name},2024-05-02 11:{step:02}:00,{10 + step / 1000},{50 + index / 1000},"
        f"{extra(name, step)}"
        for index, name in enumerate("abc")
        for step in range(20)
    ]
    (folder / "fixes.csv").write_text("\n".join([header, *lines]), encoding)
    return str(folder / "fixes.csv")


def inspect(path, **given):
    return headless.run("inspecttracks", INPUT=path, ID_FIELD="id", TIME_FIELD="t", **given)


def per_object(*values):
    return lambda name, step: values["abc".index(name)]


@pytest.mark.parametrize(
    ("texts", "kept"),
    [
        (["70", "-8", ""], [70, -8, None]),
        (["11.5", "2", "NA"], [11.5, 2.0, None]),
        (['"11,5"', '"0,250"', "1e-05"], [11.5, 0.25, 1e-5]),
        (["007", "8", "9"], None),
        (["400e12", "8", "9"], None),
        (["NA", "EP", "9"], None),
        (["12345678901234567890", "8", "9"], None),
        (['"1,234"', "8", "9"], ["1,234", "8", "9"]),
    ],
)
def test_kept_numbers_are_numbers_and_codes_stay_text(texts, kept, tmp_path):
    rows = inspect(saved(tmp_path, per_object(*texts)), KEEP_FIELDS=["v"]).rows()
    assert [repr(row["v"]) for row in rows] == [*map(repr, kept or texts)]


@pytest.mark.parametrize("through_features", ["", " AND $y > 0"])
@pytest.mark.parametrize(
    ("texts", "condition"),
    [
        (["11.5", "NA", "1"], '"v" > 2'),
        (['"11,5"', '"1,5"', ""], '"v" > 2'),
        (["10", "9", ""], '"v" + "v" = 20'),
        (["", "9", "10"], '"v" IS NULL'),
        (["7", "70", "8"], "\"v\" = '7'"),
        (["NA", "EP", "EP"], "\"v\" = 'NA'"),
        (["007", "7", "07"], "\"v\" = '007'"),
    ],
)
def test_expressions_see_numbers(texts, condition, through_features, tmp_path):
    given = {"INPUT": saved(tmp_path, per_object(*texts)), "ID_FIELD": "id", "TIME_FIELD": "t"}
    rows = headless.run("qtclabel", FOCUS=condition + through_features, **given).rows()
    assert {(row["id_k"], row["id_l"]) for row in rows} == {("a", "b"), ("a", "c")}


@pytest.mark.parametrize("address", ["{}", "delimitedtext://file://{}?xField=lon&yField=lat"])
def test_a_quotation_mark_cannot_hide_rows(address, tmp_path):
    path = saved(tmp_path, lambda name, step: '"BIG' * ((name, step) == ("b", 5)))
    with pytest.raises(QgsProcessingException, match=r"quotation mark.*line 27"):
        inspect(address.format(path))


def test_a_value_may_span_lines(tmp_path):
    path = saved(tmp_path, lambda name, step: '"seen,\nthen lost"')
    assert inspect(path)["POINTS"] == 60


def test_another_encoding_matters_only_in_fields_that_are_used(tmp_path):
    path = saved(tmp_path, lambda *_: "Bär,9", "id,t,lon,lat,v,°C", "cp1252")
    assert inspect(path)["POINTS"] == 60
    with pytest.raises(QgsProcessingException, match="not in UTF-8"):
        inspect(path, KEEP_FIELDS=["v"])


def test_degrees_named_x_and_y_are_not_taken_for_a_plane(tmp_path):
    path = saved(tmp_path, header="id,t,X,Y,v")
    with pytest.raises(QgsProcessingException, match="set CRS to EPSG:4326"):
        inspect(path)
    assert inspect(path, LOCAL=True).rows()[0]["length"] == pytest.approx(0.019)


def test_a_pitch_is_a_plane(tmp_path):
    (tmp_path / "pitch.csv").write_text("id,t,x,y\na,0,50,30\na,1,53,34\na,2,56,38\n")
    assert inspect(str(tmp_path / "pitch.csv")).rows()[0]["length"] == 10


def test_a_file_that_is_read_through_its_folder_is_not_overwritten(tmp_path):
    path = saved(tmp_path)
    with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
        inspect(f"{tmp_path}|layername=fixes", OUTPUT=path)
    assert inspect(path)["POINTS"] == 60


@pytest.mark.parametrize("heights", ["", "v"])
@pytest.mark.parametrize("suffix", ["gpkg", "sqlite", "fgb"])
def test_its_lines_can_be_read_again(suffix, heights, tmp_path):
    path = saved(tmp_path, lambda name, step: step)
    lines = inspect(path, Z_FIELD=heights, OUTPUT=str(tmp_path / f"lines.{suffix}"))
    again = headless.run("inspecttracks", INPUT=lines["OUTPUT"])
    assert again.layer().wkbType() == inspect(path, Z_FIELD=heights).layer().wkbType()
    assert [(row["id"], row["duration"]) for row in again.rows()] == [(n, 1140) for n in "abc"]


def test_its_lines_keep_their_scenes_trips_and_fields(tmp_path):
    path = saved(tmp_path, lambda name, step: f"{name == 'c'},{step // 10}", "id,t,lon,lat,v,w")
    given = {"SCENE_FIELD": "v", "SPLIT_BY": '"w"', "KEEP_FIELDS": ["w"]}
    lines = inspect(path, **given, OUTPUT=str(tmp_path / "lines.gpkg"))
    again = headless.run("inspecttracks", INPUT=lines["OUTPUT"])
    assert [(row["scene"], row["id"], row["part"], row["w"]) for row in again.rows()] == [
        (str(name == "c"), name, w + 1, w) for name in "abc" for w in (0, 1)
    ]
    pairs = headless.run("qtclabel", INPUT=lines["OUTPUT"]).rows()
    assert {(row["id_k"], row["id_l"]) for row in pairs} == {("a", "b")}
    assert headless.run("cdtw", INPUT=lines["OUTPUT"])["TRAJECTORY_COUNT"] == 6


def test_letters_for_the_hemispheres_count(tmp_path):
    path = saved(tmp_path, per_object("S,W", "N,W", "N,E"), "id,t,lon,lat,N/S,E/W")
    result = inspect(path)
    starts = [line.geometry().vertexAt(0) for line in result.layer().getFeatures()]
    assert [(round(at.x()), round(at.y())) for at in starts] == [(-10, -50), (-10, 50), (10, 50)]


def test_a_workbook_that_counts_from_1904_is_refused(tmp_path):
    usual, old = tmp_path / "usual.xlsx", tmp_path / "old.xlsx"
    with gdal_failures():
        typed = gdal.OpenEx(saved(tmp_path), open_options=["AUTODETECT_TYPE=YES"])
        gdal.VectorTranslate(str(usual), typed, format="XLSX")
    with ZipFile(usual) as source, ZipFile(old, "w") as copy:
        for name in source.namelist():
            text = source.read(name)
            copy.writestr(name, text.replace(b"<sheets", b'<workbookPr date1904="1"/><sheets'))
    assert inspect(str(usual))["POINTS"] == 60
    with pytest.raises(QgsProcessingException, match="1904 date system"):
        inspect(str(old))
