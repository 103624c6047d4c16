import pytest

from movesig.core import api
from movesig.test.support.scenes import STANDING, recorded


def kinds(a, b, interval, noise, seed):
    tracks = recorded({"a": a, "b": b}, interval, noise, seed)
    found = api.find_encounters(api.pair_up(tracks, api.PairRule(max_distance_m=5)))
    return found.columns()["kind"].tolist()


@pytest.mark.parametrize("seed", range(8))
def test_one_that_only_jitters_is_passed(seed):
    assert kinds(STANDING, [(0, 40, 1), (80, -40, 1)], 1, 0.1, seed) == ["passing"]


def test_one_that_travels_slowly_is_not():
    slow = [(0, 0, -6), (80, 0, 6)]
    assert kinds(slow, [(0, 41, 0), (80, -39, 0)], 1, 0.01, 0) == ["crossing"]


@pytest.mark.parametrize("seed", range(8))
def test_a_slow_overtake_shows_through_noise(seed):
    ahead, behind = [(0, 0, 0), (200, 200, 0)], [(0, -10, 1), (200, 210, 1)]
    assert kinds(ahead, behind, 0.5, 0.03, seed) == ["overtaking"]


@pytest.mark.parametrize("seed", range(8))
def test_a_collision_on_video_is_head_on(seed):
    east, west = [(0, -10, 0), (20, 10, 0)], [(0, 10, 0), (20, -10, 0)]
    assert kinds(east, west, 0.04, 0.005, seed) == ["head-on"]
