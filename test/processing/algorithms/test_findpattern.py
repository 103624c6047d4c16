import pytest

from movesig.test.support.events import highway_overtakes, moored_overtakes
from movesig.test.support.headless import qgis_process, rows, run
from movesig.test.support.points import sample


def test_overtakes_on_a_real_highway(qgis):
    scores = highway_overtakes(PATTERN="overtake")
    assert scores["recall"] >= 0.9
    assert scores["precision"] >= 0.85
    assert scores["roles"] == 1


def test_moored_ships_do_not_overtake(qgis):
    encounters, matching = moored_overtakes(PATTERN="overtake")
    assert matching < 0.01 * encounters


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
