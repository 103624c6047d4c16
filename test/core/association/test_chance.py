from functools import partial

import numpy as np
import pytest

from movesig.core import api
from movesig.test.naive import association as naive
from movesig.test.support.animals import at_home, collared, fenced, free, in_twos, thirsty, trailing
from movesig.test.support.changes import disguised
from movesig.test.support.walks import as_tracks

DAY_S = 86_400


def two_walks(rng, times):
    paths = at_home(rng, 2, len(times), memory=2)
    return [[(t, np.array([p.real, p.imag])) for t, p in zip(times, path)] for path in paths]


def chance_of(a, b, *rule):
    (row,) = api.associate(as_tracks({"a": a, "b": b}), api.AssociationRule(*rule)).rows
    return row["prox_chance"], row["p_value"]


@pytest.mark.parametrize("seed", range(4))
def test_a_short_record_is_shifted_in_every_way(seed):
    a, b = two_walks(np.random.default_rng(seed), range(0, 400, 10))
    assert chance_of(a, b, 150) == pytest.approx(naive.chance(a, b, 150, 400, 10, 0))


@pytest.mark.parametrize("seed", range(4))
def test_a_long_record_is_shifted_by_whole_days(seed):
    rng = np.random.default_rng(seed)
    times = [time for time in range(0, 15 * DAY_S, DAY_S // 6) if rng.random() > 0.1]
    a, b = two_walks(rng, times)
    assert chance_of(a, b, 150, None, 14) == pytest.approx(
        naive.chance(a, b, 150, 15 * DAY_S, DAY_S, 0)
    )


@pytest.mark.parametrize(
    ("walk", "fixes", "collars"),
    [
        (free, 300, {"interval_s": 10}),
        (partial(free, field=0), 300, {"interval_s": 10}),
        (fenced, 300, {}),
        (at_home, 240, {}),
        (thirsty, 7 * 24, {}),
        (thirsty, 30 * 24, {"jitter": 0.2, "offset": 1, "missed": 0.1}),
        (thirsty, 105 * 24, {}),
    ],
)
def test_few_independent_walkers_seem_to_keep_company(walk, fixes, collars):
    rng = np.random.default_rng(1)
    tracks = in_twos(collared(rng, walk(rng, 800, fixes), **collars))
    found = api.associate(tracks, api.AssociationRule(50))
    assert 0.02 <= found.significant.sum() / found.possible_pairs <= 0.08
    assert found.significant.mean() <= 0.08, "also of those that are listed"
    assert np.mean(~np.isnan(found.rows["delay_s"])) < 0.02


@pytest.mark.parametrize("walk", [free, at_home, thirsty])
@pytest.mark.parametrize("days", [8, 30, 105])
def test_companions_for_a_third_of_the_time_are_found(walk, days):
    rng, fixes = np.random.default_rng(2), 24 * days
    walks = walk(rng, 60, fixes)
    parted = walks[::2, fixes // 3, None] - walks[1::2, fixes // 3, None]
    walks[1::2] += parted if walk is free else 0
    walks[1::2, : fixes // 3] = walks[::2, : fixes // 3]
    found = api.associate(in_twos(collared(rng, walks, missed=0.05)), api.AssociationRule(10))
    assert found.significant.sum() >= 27


def test_a_dispersing_pair_may_be_renamed():
    rng = np.random.default_rng(3)
    tracks = collared(rng, free(rng, 8, 300, field=0), 10)
    found = (
        api.associate(each, api.AssociationRule(30)) for each in (tracks, disguised(tracks, 0)[0])
    )
    assert np.array_equal(*(np.sort(each.rows["p_value"]) for each in found))


def test_bursts_of_fixes_are_tested_too():
    rng, burst = np.random.default_rng(0), np.arange(3000)
    a, _ = two_walks(rng, burst // 5 * 15_013 + burst % 5)
    assert chance_of(a, a, 20)[1] == 0.01


def test_the_seed_and_the_number_of_shifts_count():
    a, b = two_walks(np.random.default_rng(0), range(500))
    assert chance_of(a, b, 99, None, 99, 1) == chance_of(a, b, 99, None, 99, 1)
    assert chance_of(a, b, 99, None, 99, 1) != chance_of(a, b, 99, None, 99, 2)
    assert [chance_of(a, a, 9, None, shifts)[1] for shifts in (1, 4, 19)] == [0.5, 0.2, 0.05]
    assert np.isnan(chance_of(a, a, 9, None, 0)).all()


def test_a_small_range_holds_on_a_long_journey():
    rng = np.random.default_rng(0)
    walks = trailing(rng, 1e5 * free(rng, 1, 300), 0) + np.array([[0], [0.09]])
    (row,) = api.associate(collared(rng, walks, 10), api.AssociationRule(0.1)).rows
    assert (row["prox"], row["prox_chance"], row["p_value"]) == (1, 0, 0.01)
