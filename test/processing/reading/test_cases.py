"""Files with one fault each give the clean file's encounters, or an error with the remedy."""

import pytest
from qgis.core import QgsProcessingException

from movesig.test.support.data import ROOT, csv_uri
from movesig.test.support.headless import run

CASES = ROOT / "test" / "cases"


@pytest.fixture(params=["path", "delimited text"])
def label(request):
    def labelled(name, **given):
        path = CASES / f"{name}.csv"
        as_path = request.param == "path" or name in ("semicolons", "hex-ids", "title-row")
        source = str(path) if as_path else csv_uri(path, "lon", "lat", "EPSG:4326")
        fields = {"ID_FIELD": "id", "TIME_FIELD": "time", "ENCOUNTERS": "TEMPORARY_OUTPUT"}
        return run("qtclabel", INPUT=source, **fields, **given)

    return labelled


def figures(outcome):
    rows = outcome.rows("ENCOUNTERS")
    farthest = max(row["distance"] for row in outcome.rows())
    return [*sorted(row[name] for row in rows for name in ("duration", "min_dist")), farthest]


@pytest.mark.parametrize(
    ("name", "given", "counted"),
    [
        ("spike", {}, {"SKIPPED_SPIKES": 1}),
        ("spike", {"MAX_SPEED": 20}, {"SKIPPED_SPIKES": 1}),
        ("zero-zero", {}, {"SKIPPED_SPIKES": 3}),
        ("no-data", {}, {"SKIPPED_NO_POSITION": 1}),
        ("latitude-91", {}, {"SKIPPED_NO_POSITION": 1}),
        ("copies", {}, {"MERGED_DUPLICATES": 240}),
        ("two-solutions", {}, {"SKIPPED_SECOND_POSITIONS": 2}),
        ("nanoseconds", {}, {}),
        ("epoch-nanoseconds", {"TIME_UNIT": 1e-9}, {}),
        ("match-clock", {"TIME_FORMAT": "%M:%S"}, {}),
        ("elapsed", {}, {}),
        ("date-and-time", {"DATE_FIELD": "date"}, {}),
        ("year-zero", {}, {"SKIPPED_NO_TIME": 1}),
        ("semicolons", {}, {}),
        ("hex-ids", {}, {}),
    ],
)
def test_as_clean(label, name, given, counted):
    found, clean = label(name, **given), label("clean")
    assert len(figures(clean)) == 7
    assert figures(found) == pytest.approx(figures(clean), abs=1e-3)
    totals = found.results.items()
    assert {key: n for key, n in totals if key.startswith(("SKIPPED", "MERGED")) and n} == counted


@pytest.mark.parametrize(
    ("name", "given", "remedy"),
    [
        ("clock-restarts", {}, '"A".* 0 on.*SCENE_FIELD'),
        ("spreadsheet-days", {}, "TIME_UNIT to 86400"),
        ("clock-digits", {}, "TIME_FORMAT to %H%M%S"),
        ("past-midnight", {"TIME_FORMAT": "%H:%M:%S"}, "DATE_FIELD"),
        ("date-and-time", {}, "DATE_FIELD"),
        ("match-clock", {}, "%M:%S"),
        ("title-row", {}, "no header"),
    ],
)
def test_refused(label, name, given, remedy):
    with pytest.raises(QgsProcessingException, match=remedy):
        label(name, **given)


def test_the_remedies_work(label):
    clean = figures(label("clean"))
    assert figures(label("clock-digits", TIME_FORMAT="%H%M%S")) == clean
    assert label("spreadsheet-days", TIME_UNIT=86400)["OBJECTS"] == 3
    assert label("clock-restarts", SCENE_FIELD="period")["OBJECTS"] == 6
    assert figures(label("spike", MAX_SPEED=0)) != clean
