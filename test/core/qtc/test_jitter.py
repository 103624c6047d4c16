import pytest

from movesig.core import api
from movesig.test.support.scenes import STANDING, recorded

EVENTS = "overtake", "meet and pass", "pass a standing object", "approach and stay", "split up"
SCENES = {
    "arrival": (STANDING, [(0, 21, 0), (20, 1, 0), (80, 1, 0)], ["approach and stay"]),
    "departure": (STANDING, [(0, 1, 0), (60, 1, 0), (80, 21, 0)], ["split up"]),
    "visit": (
        STANDING,
        [(0, 21, 0), (20, 1, 0), (60, 1, 0), (80, 1, 20)],
        ["approach and stay", "split up"],
    ),
    "leaving a companion": (
        [(0, 0, 0), (80, 80, 0)],
        [(0, 0, 1), (60, 60, 1), (80, 60, 21)],
        ["split up"],
    ),
    "overtake": ([(0, 0, 0), (60, 60, 0)], [(0, -15, 1), (60, 75, 1)], ["overtake"]),
    "passing by": (STANDING, [(0, 40, 1), (80, -40, 1)], ["pass a standing object"]),
    "stopping far off": (STANDING, [(0, 50, 0), (10, 40, 0), (80, 40, 0)], []),
    "turning back": (STANDING, [(0, 41, 0), (40, 1, 0), (80, 41, 0)], []),
    "both standing": (STANDING, [(0, 1, 0), (80, 1, 0)], []),
    "side by side": ([(0, 0, 0), (80, 80, 0)], [(0, 0, 1), (80, 80, 1)], []),
}


@pytest.mark.parametrize("interval, noise", [(0.5, 0), (0.5, 0.03), (0.05, 0.01)])
@pytest.mark.parametrize("scene", SCENES)
def test_noise_changes_no_event(scene, interval, noise):
    a, b, expected = SCENES[scene]
    pairing = api.pair_up(recorded({"a": a, "b": b}, interval, noise))
    found = [name for name in EVENTS for _ in api.find_matches(pairing, api.parse_pattern(name)).k]
    assert found == expected


@pytest.mark.parametrize("interval, noise", [(0.5, 0), (0.5, 0.05), (0.04, 0.02)])
def test_noise_does_not_break_up_following(interval, noise):
    walks = {"a": [(0, 0, 0), (80, 80, 0)], "b": [(0, -2, 0), (80, 78, 0)]}
    pairing = api.pair_up(recorded(walks, interval, noise))
    found = api.find_matches(pairing, api.parse_pattern("follow")).columns()
    assert found["id_k"].tolist() == ["b"]
    assert found["duration"][0] > 78


def test_a_split_is_found_at_a_range_little_over_the_pairs_distance():
    a, b, _ = SCENES["departure"]
    pairing = api.pair_up(recorded({"a": a, "b": b}, 0.5, 0), api.PairRule(max_distance_m=1.3))
    assert api.find_matches(pairing, api.parse_pattern("split up")).columns()["id_k"] == ["b"]
