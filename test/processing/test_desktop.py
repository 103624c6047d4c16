import pytest

from movesig.test.support.desktop import run_in_desktop


@pytest.fixture(scope="module")
def seen():
    # A zone far from UTC shows any mix-up of local time and wall-clock time.
    environment = {"TZ": "America/Los_Angeles"}
    return run_in_desktop("movesig.test.processing.in_desktop:observe", environment=environment)


def test_results_arrive_with_legends_and_aliases(seen):
    assert seen["legends"]["qtclabel"][2] == "(- +) k follows l"
    assert seen["legends"]["findpattern"] == ["Object k", "Object l"]
    assert seen["legends"]["sesicluster"][1] == "2: Meet and pass"
    assert seen["legends"]["cdtw"][0] == "1: Heading north-west"
    assert seen["alias"] == "Closest approach"


@pytest.mark.parametrize("sample", ["ships", "traffic"])
def test_the_temporal_controller_plays_results(seen, sample):
    frames, features = seen["played"][sample]
    assert len(set().union(*frames)) == features
    assert all(frames)
    assert len(frames[0]) < features / 2


def test_dialogs_suggest_the_fields_of_a_new_layer_and_keep_the_users_choice(seen):
    likely = [["MMSI", "BaseDateTime"], ["track_id", "time"]]
    chosen = [["VesselName", "BaseDateTime"]] * 2
    assert seen["suggested"] == [likely + chosen] * 2


def test_a_dialog_for_the_points_of_a_result_reads_them_as_before(seen):
    unit = pytest.approx(1 / 30, rel=1e-13)
    assert seen["reopened"] == {"ID_FIELD": "car", "SCENE_FIELD": "situation", "TIME_UNIT": unit}


def test_a_dialogs_run_speaks_in_labels_and_names_its_layers_after_the_input(seen):
    names, log, label = seen["named"]
    assert names
    assert all(name.endswith(" – Five traffic situations") for name in names)
    assert f"“{label.partition(' (')[0]}”" in log


def test_every_algorithm_runs_with_what_its_dialog_passes(seen):
    assert len(seen["run_from_dialogs"]) >= 8
    assert set(seen["run_from_dialogs"].values()) == {27}


def test_batch_mode_runs_each_row(seen):
    assert seen["batch"] == [3, 2]


def test_two_runs_at_once_give_the_results_of_one_after_the_other(seen):
    assert seen["together"] == seen["in_turn"]
    assert all(seen["together"])
