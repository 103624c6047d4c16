import numpy as np
import pytest

from movesig.core.errors import InputError
from movesig.core.fixes import build_tracks
from movesig.test.support.data import DATASETS
from movesig.test.support.walks import as_tracks, random_walks

ON_BOTH = pytest.mark.parametrize("earth", [False, True], ids=["plane", "earth"])


def in_degrees(metres):
    return metres / [71_700, 111_200] + [10, 50]


def dropped(xy, interval_s, earth, **options):
    """The indexes of the fixes that go. With `earth`, metres are laid out near 10° E, 50° N."""
    x, y = (in_degrees(xy) if earth else xy).T
    index = np.arange(len(x))
    time = np.cumsum(np.broadcast_to(interval_s, len(x)))
    tracks = build_tracks(0 * index, time, x, y, geographic=earth, keep={"i": index}, **options)
    return np.setdiff1d(index, tracks.kept["i"]).tolist()


def voyage(count=60, seed=0, step=200):
    heading = np.random.default_rng(seed).normal(0, 0.2, count).cumsum()
    return step * np.column_stack([np.cos(heading), np.sin(heading)]).cumsum(axis=0)


def standing(count, x=100, noise=3):
    return np.random.default_rng(count).normal([x, 100], noise, (count, 2))


@ON_BOTH
@pytest.mark.parametrize("scattered", [False, True])
@pytest.mark.parametrize(
    "wrong",
    [
        [30],
        [0],
        [1],
        [59],
        [58],
        [0, 1, 2],
        [57, 58, 59],
        [3, 4, 5],
        [*range(20, 28)],
        [20, 22, 40],
    ],
    ids=str,
)
def test_spikes_go_and_nothing_else(wrong, scattered, earth):
    for seed in range(5):
        xy = voyage(seed=seed)
        angle = np.random.default_rng(seed).uniform(0, 7, len(wrong) if scattered else 1)
        xy[wrong] += 60_000 * np.column_stack([np.cos(angle), np.sin(angle)])
        assert dropped(xy, 60, earth) == wrong


@ON_BOTH
def test_spikes_of_standing_and_of_briefly_seen_objects_go(earth):
    moored, brief = standing(40), voyage(6)
    moored[17] += 5000
    brief[2] += 30_000
    assert (dropped(moored, 180, earth), dropped(brief, 60, earth)) == ([17], [2])


def kick(*steps):
    xy = standing(80, noise=0.005)
    xy[40:, 0] += np.cumsum(np.pad(steps, (0, 40 - len(steps))))
    return xy


@ON_BOTH
@pytest.mark.parametrize(
    ("xy", "interval_s"),
    [
        pytest.param(kick(25, 20, 15), 1, id="kick"),
        pytest.param(kick(25, 22, -18, -15, -12), 1, id="kick against a wall"),
        pytest.param(kick(25, 24, 23)[:43], 1, id="kick at the end"),
        pytest.param(np.r_[standing(50), [[900, 100]]], 180, id="a moored ship starts"),
        pytest.param(np.r_[[[900, 100]], standing(50)], 180, id="a ship moors"),
        pytest.param(np.r_[standing(50), standing(50, 40_000)], 3600, id="flight"),
        pytest.param(np.r_[standing(50), standing(4, 40_000)], 3600, id="flight at the end"),
        pytest.param(np.r_[standing(50), standing(4, 40_000), standing(30)], 3600, id="visit"),
        pytest.param(
            np.r_[standing(50), standing(5, 900_000)],
            [*[60] * 50, 5000, *[60] * 4],
            id="a phone that flies",
        ),
    ],
)
def test_real_motion_stays(xy, interval_s, earth):
    assert dropped(xy, interval_s, earth) == []


def test_erratic_walks_stay_whole():
    assert not any(as_tracks(random_walks(seed, objects=20)).skipped for seed in range(10))


@pytest.mark.parametrize("name", ["football", "nfl", "salsa1", "salsa2", "eth", "zara01"])
def test_nothing_is_dropped_from_sport_dance_or_crowds(name):
    assert DATASETS[name].tracks().skipped == {}


@pytest.mark.parametrize(
    ("name", "spikes"), [("ais", 1), ("gotrack", 2), ("buffalo", 0), ("deer", 0), ("storms", 0)]
)
def test_the_spikes_that_real_files_show_on_a_map(name, spikes):
    assert DATASETS[name].tracks().skipped.get("spike", 0) == spikes


def test_max_speed_sets_the_limit_outright():
    xy = voyage()
    xy[30] += [0, 600]
    found = [dropped(xy, 60, True, max_speed_m_s=limit) for limit in (None, 7, 20, 1)]
    assert found == [[], [30], [], []]
    xy[30] += 1e5
    assert dropped(xy, 60, True, max_speed_m_s=0) == []


def test_other_objects_change_nothing():
    slow, fast = voyage(step=20), voyage(step=20_000)
    slow[30] += 5000
    x, y = np.r_[slow, fast].T
    tracks = build_tracks(np.repeat([1, 2], 60), np.tile(np.arange(60), 2), x, y)
    assert np.diff(tracks.offsets).tolist() == [59, 60]


@pytest.mark.parametrize("geographic", [False, True])
@pytest.mark.parametrize("lost", [slice(0, 40), slice(10, 50), slice(1, None, 2)], ids=str)
def test_any_number_of_fixes_at_zero_go(lost, geographic):
    xy = in_degrees(voyage())
    xy[lost] = 0
    tracks = build_tracks([1] * 60, np.arange(60) * 60, *xy.T, geographic=geographic)
    assert tracks.skipped == {"spike": len(xy[lost])}


@pytest.mark.parametrize("geographic", [False, True])
def test_a_track_may_pass_through_zero(geographic):
    x = np.array([-2, -1, 0, 0, 0, 1, 2]) / 1000
    assert build_tracks([1] * 7, np.arange(7) * 60, x, 0 * x, geographic=geographic).skipped == {}


@pytest.mark.parametrize("seed", range(3))
def test_two_ships_with_one_id_are_refused(seed):
    xy = voyage()
    xy[np.random.default_rng(seed).random(60) < 0.5 if seed else slice(None, None, 2)] += 50_000
    with pytest.raises(InputError, match=r'"0" keeps jumping.*`ids`'):
        dropped(xy, 30, True)


@pytest.mark.parametrize(
    ("seconds", "km"), [([0, 200, 300, 500], [0, 40, 40, 80]), ([0, 100, 300], [21, 1, 1])]
)
def test_the_ends_of_a_briefly_seen_aircraft_stay(seconds, km):
    lat = 50 + np.array(km) / 111
    assert not build_tracks([1] * len(km), seconds, [8] * len(km), lat, geographic=True).skipped
