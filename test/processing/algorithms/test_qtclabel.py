import csv
import json
from itertools import groupby

import pytest

from movesig.test.support.data import shared
from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.points import sample, walks_file
from movesig.test.support.walks import straight


def test_the_traffic_case_gives_table_1(qgis, tmp_path):
    results = qgis_process("qtclabel", **sample("traffic"), OUTPUT=tmp_path / "episodes.gpkg")
    found = {
        scene: " ".join(row["relation"] for row in episodes)
        for scene, episodes in groupby(rows(results["OUTPUT"]), lambda row: row["scene"])
    }
    overtake, meeting = "(+ -) (0 0) (- +)", "(- -) (0 0) (+ +)"
    assert found == {1: overtake, 2: overtake, 3: overtake, 4: meeting, 5: meeting}
    assert (results["EPISODE_COUNT"], results["ENCOUNTER_COUNT"]) == (15, 5)


@pytest.mark.parametrize("calculus", ["B", "C"])
def test_each_step_is_labelled_as_qsrlib_does(qgis, tmp_path, calculus):
    with shared("qsrlib/data1.csv").open() as file:
        steps = list(csv.DictReader(file))
    walks = {
        f"o{n}": [(t, (row[f"x{n}"], row[f"y{n}"])) for t, row in enumerate(steps, 1)]
        for n in (1, 2)
    }
    name = f"qsrlib/data1_qtc{calculus.lower()}s_novalidate_nocollapse.txt"
    expected = {
        float(line.split(",")[0]): line.split("'")[3].replace(",", " ")
        for line in json.loads(shared(name).read_text())
        if ",o1,o2," in line
    }
    results = qgis_process(
        "qtclabel",
        **walks_file(tmp_path / "points.csv", walks),
        CALCULUS=calculus,
        STILL_SPEED=0,
        OUTPUT=tmp_path / "episodes.gpkg",
    )
    found = {
        end: row["relation"].strip("()")
        for row in rows(results["OUTPUT"])
        for end in range(int(row["t_start"]) + 1, int(row["t_end"]) + 1)
    }
    assert len(expected) == 48
    assert found == expected


def test_episodes_and_encounters_describe_an_overtake(qgis, tmp_path):
    walks = {"slow": straight((9, 0), (1, 0)), "fast": straight((0, 4), (3, 0))}
    outcome = run(
        "qtclabel",
        **walks_file(tmp_path / "points.csv", walks),
        TIME_UNIT=2,
        STILL_SPEED=0.03,
        FOCUS="id = 'slow'",
        ENCOUNTERS="TEMPORARY_OUTPUT",
    )
    names = ["id_k", "id_l", "seq", "relation", "meaning", "t_start", "t_end", "duration"]
    assert [[row[name] for name in names] for row in outcome.rows()] == [
        ["slow", "fast", 1, "(+ -)", "l follows k", 0, 5, 10],
        ["slow", "fast", 2, "(0 0)", "neither moves toward or away from the other", 5, 5, 0],
        ["slow", "fast", 3, "(- +)", "k follows l", 5, 10, 10],
    ]
    first = next(outcome.layer().getFeatures())
    assert first.geometry().asWkt() == "LineString (9 0, 0 4)"
    assert first["distance"] == pytest.approx(97**0.5)

    (encounter,) = outcome.layer("ENCOUNTERS").getFeatures()
    figures = ["min_dist", "t_closest", "time_pm", "time_mp", "time_zz", "episodes", "fix_gap"]
    assert [encounter[name] for name in figures] == [4, 4.5, 10, 10, 0, 3, 2]
    assert encounter.geometry().asWkt() == "MultiLineString ((9 0, 19 0),(0 4, 30 4))"
