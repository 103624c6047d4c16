import numpy as np
import pytest

from movesig.core import api
from movesig.core.paths import Paths
from movesig.core.stays import stays
from movesig.test.support.data import DATASETS
from movesig.test.support.walks import as_tracks, straight

DEGREE_M = 111_319.5


def on_the_equator(walks):
    in_degrees = {n: [(t, np.divide(p, DEGREE_M)) for t, p in walk] for n, walk in walks.items()}
    return as_tracks(in_degrees, geographic=True)


def relations(tracks):
    return set(api.pair_up(tracks).encounters().by_episode().columns()["relation"])


def test_each_object_has_its_own_still_speed():
    walks = {0: straight((0, 0), (300, 0)), 1: straight((9000, 0), (-0.5, 0))}
    assert api.pair_up(as_tracks(walks)).motion.pace_m_s.tolist() == [300, 0.5]
    assert relations(as_tracks(walks)) == {"(- -)"}


def test_the_pace_goes_by_time_and_not_by_fixes():
    sprint = [(t / 100, (t / 10, 0)) for t in range(500)]
    stroll = [(5 + t, (50 + t, 0)) for t in range(100)]
    pairing = api.pair_up(as_tracks({0: sprint + stroll, 1: straight((0, 9), (1, 0))}))
    assert pairing.motion.pace_m_s[0] == pytest.approx(1)


@pytest.mark.parametrize("interval", [10, 180])
def test_objects_that_only_jitter_stand(interval):
    rng, times = np.random.default_rng(0), range(0, 3600, interval)
    walks = {n: [(t, rng.uniform(0, 2, 2) + 30 * n) for t in times] for n in range(3)}
    assert relations(on_the_equator(walks)) == {"(0 0)"}


@pytest.mark.parametrize("interval", [60, 3600])
def test_a_journey_at_a_tortoises_pace_is_no_stay(interval):
    times = range(0, 86_400, interval)
    walks = {n: [(t, (0.02 * t + 100 * n, 0)) for t in times] for n in range(2)}
    assert relations(on_the_equator(walks)) == {"(- +)"}


@pytest.mark.parametrize("interval", [1, 20, 300])
@pytest.mark.parametrize("pause, expected", [(300, 0), (900, 900), (3000, 3000)])
def test_a_stay_is_a_long_enough_pause(interval, pause, expected):
    times = np.arange(0, 1800 + pause + 1, interval)
    walk = [(t, (2 * (min(t, 900) + max(t - 900 - pause, 0)), 0)) for t in times]
    staying = stays(Paths.on_ground(as_tracks({0: walk})), 50, 600)
    # The last 50 m of the way there count, and up to a tenth of the time may be missed at each end.
    assert staying.sum() * interval == pytest.approx(expected, abs=120 * bool(expected))


def test_coming_back_in_time_is_no_stay():
    shuttle = [(t, (300 - abs(t % 600 - 300), 0)) for t in range(0, 6000, 10)]
    assert not stays(Paths.on_ground(as_tracks({0: shuttle})), 50, 600).any()


def automatic_range(tracks, focus=None):
    return api.pair_up(tracks, api.PairRule(max_distance_m=None), focus).rule.max_distance_m


@pytest.mark.parametrize(
    "name, nearest", [("ais", 190), ("deer", 220), ("us101", 6), ("zara01", 1)]
)
def test_the_automatic_range_of_real_files(name, nearest):
    assert automatic_range(DATASETS[name].tracks()) == pytest.approx(3 * nearest, rel=0.1)


def test_the_automatic_range_is_any_where_the_pairs_are_given():
    lanes = {n: straight((0, 4 * n), (1, 0)) for n in range(4)}
    assert automatic_range(as_tracks(lanes)) == 12
    assert automatic_range(as_tracks(lanes), np.arange(4) == 0) == 0
    assert automatic_range(as_tracks(lanes, scenes=np.repeat(list("abab"), 11))) == 0
    assert automatic_range(as_tracks(lanes, scenes=np.repeat(list("abaa"), 11))) == 12
