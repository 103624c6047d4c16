import numpy as np
import pytest

from movesig.core import api
from movesig.test.naive import association as naive
from movesig.test.support.animals import at_home, collared, free, in_twos, trailing
from movesig.test.support.walks import as_tracks, straight

ANY_DISTANCE = api.AssociationRule(0)


def leads(tracks):
    columns = api.associate(tracks, ANY_DISTANCE).columns()
    return columns["leader"].tolist(), columns["lag"]


def as_walk(times, path):
    return [(time, np.array([place.real, place.imag])) for time, place in zip(times, path)]


@pytest.mark.parametrize("walk", [free, at_home])
@pytest.mark.parametrize(("fixes", "steps"), [(40, 3), (300, 1), (300, 80)])
def test_a_copy_trails_by_its_delay(walk, fixes, steps):
    rng = np.random.default_rng(steps)
    walks = trailing(rng, walk(rng, 10, fixes + steps), steps)
    for order, leaders in (1, range(0, 20, 2)), (-1, range(1, 20, 2)):
        leader, lag = leads(in_twos(collared(rng, walks[::order], 60)))
        assert (leader, lag.tolist()) == (list(leaders), [60 * steps] * 10)


def test_noise_and_missed_fixes_leave_the_lag():
    rng = np.random.default_rng(0)
    walks = trailing(rng, free(rng, 20, 500), 4, noise=0.3)
    leader, lag = leads(in_twos(collared(rng, walks, 60, jitter=0.1, missed=0.15)))
    assert leader == list(range(0, 40, 2))
    assert lag == pytest.approx(240, abs=15)


@pytest.mark.parametrize("delay", [45, 97, 200])
def test_a_delay_need_not_be_whole_intervals(delay):
    (path,), seconds = free(np.random.default_rng(0), 1, 60_000, 200), np.arange(300, 59_000, 60)
    on_its_own_clock = as_walk(seconds + delay, path[seconds])
    on_the_same_clock = as_walk(seconds, path[seconds - delay])
    for follower, error in (on_its_own_clock, 0), (on_the_same_clock, 10):
        leader, lag = leads(as_tracks({"a": follower, "b": as_walk(seconds, path[seconds])}))
        assert (leader, lag) == (["b"], pytest.approx([delay], abs=error))


@pytest.mark.parametrize("seed", range(5))
def test_the_lag_is_the_naive_twins(seed):
    rng = np.random.default_rng(seed)
    walks = trailing(rng, free(rng, 1, 200), 2 + seed, noise=0.3)
    a, b = (as_walk(range(200), path) for path in walks)
    assert leads(as_tracks({"a": a, "b": b}))[1].round() == naive.best_lag(a, b, 50)


def test_side_by_side_nobody_leads():
    rng = np.random.default_rng(0)
    walks = trailing(rng, free(rng, 30, 1000, turning=30), 0, noise=0.2)
    leader, lag = leads(in_twos(collared(rng, walks, 60)))
    assert set(leader) == {None}
    assert np.mean(lag == 0) > 0.9


def test_no_clear_peak_gives_no_lag():
    laps = 50 * np.exp(2j * np.pi * np.arange(203) / 20)
    for a, b in (
        (straight((0, 0), (1.1, 2.3), 99), straight((-3.3, -6.9), (1.1, 2.3), 99)),
        (straight((0, 0), (0, 0), 99), as_walk(range(99), laps)),
        (as_walk(range(200), laps[3:]), as_walk(range(200), laps)),
        (as_walk(range(8), laps[3:]), as_walk(range(8), laps)),
    ):
        leader, lag = leads(as_tracks({"a": a, "b": b}))
        assert leader == [None]
        assert np.isnan(lag).all()


@pytest.mark.parametrize(("fixes", "steps"), [(12, 1), (15, 3), (30, 12)])
def test_an_exact_copy_needs_few_fixes(fixes, steps):
    rng = np.random.default_rng(steps)
    walks = trailing(rng, free(rng, 10, fixes + steps), steps)
    leader, lag = leads(in_twos(collared(rng, walks, 60)))
    assert (leader, lag) == (list(range(0, 20, 2)), pytest.approx([60 * steps] * 10, abs=12))


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_collars_that_alternate_have_simultaneous_fixes(names):
    (path,), seconds = free(np.random.default_rng(0), 1, 100), np.arange(100) * 60
    tracks = as_tracks({names[0]: as_walk(seconds, path), names[1]: as_walk(seconds + 150, path)})
    found = api.associate(tracks, ANY_DISTANCE).columns()
    assert (found["fixes"][0], found["leader"][0], found["lag"][0]) == (98, names[0], 150)
