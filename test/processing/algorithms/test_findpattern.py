import pytest

from movesig.test.support.data import ROOT, csv_uri
from movesig.test.support.events import highway_overtakes
from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.points import sample


def test_overtakes_on_a_real_highway(qgis):
    scores = highway_overtakes(PATTERN="overtake")
    assert scores["recall"] >= 0.9
    assert scores["precision"] >= 0.95
    assert scores["roles"] == 1


def test_a_sequence_from_the_command_line(qgis, tmp_path):
    parameters = {**sample("traffic"), "OUTPUT": tmp_path / "matches.gpkg"}
    results = qgis_process("findpattern", **parameters, PATTERN="(- +) ... (+ -)")
    found = [(row["scene"], row["id_k"], row["id_l"]) for row in rows(results["OUTPUT"])]
    assert found == [(1, "l", "k"), (2, "l", "k"), (3, "l", "k")]
    with pytest.raises(RuntimeError, match="character 4") as error:
        qgis_process("findpattern", **parameters, PATTERN="(- x)")
    assert "Traceback" not in str(error.value)


def test_no_match_is_an_empty_layer(qgis):
    outcome = run("findpattern", **sample("traffic"), PATTERN="split up")
    assert (outcome["MATCHES"], outcome["ENCOUNTER_COUNT"], outcome.rows()) == (0, 5, [])
    assert "min_dist" in outcome.layer().fields().names()


def case(name):
    return {
        "INPUT": csv_uri(ROOT / "test" / "cases" / name),
        "ID_FIELD": "id",
        "TIME_FIELD": "time",
    }


def test_a_pass_within_one_step_is_found_and_marked_as_interpolated(qgis):
    asked = {"PATTERN": "meet and pass", "MAX_DISTANCE": 100}
    (found,) = run("findpattern", **case("pass-within-a-step.csv"), **asked).rows()
    assert (found["min_dist"], found["fix_gap"]) == (pytest.approx(40), 60)


@pytest.mark.parametrize("every", [1, 25])
def test_a_slow_overtake_is_one_at_any_rate(qgis, tmp_path, every):
    header, *lines = (ROOT / "test" / "cases" / "slow-overtake.csv").read_text().splitlines()
    kept = [line for line in lines if round(25 * float(line.split(",")[1])) % every == 0]
    (tmp_path / "cars.csv").write_text("\n".join([header, *kept]))
    found = run("findpattern", **case(tmp_path / "cars.csv")).rows()
    assert [(row["id_k"], row["id_l"]) for row in found] == [("A", "B")]


def test_a_ship_at_anchor_is_still_there(qgis):
    outcome = run("findpattern", **case("anchored.csv"), PATTERN="pass a standing object")
    assert [(row["id_k"], row["id_l"]) for row in outcome.rows()] == [("B", "A")]
    assert "lost to gaps between fixes: 0.0%" in outcome.log


def test_bursts_keep_the_travel_between_them(qgis):
    assert run("cdtw", **case("bursts.csv")).rows()[0]["d_length"] == pytest.approx(3154.5)
