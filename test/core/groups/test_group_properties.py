"""Groups against their naive twin, and under changes that must leave them as they are."""

from dataclasses import replace

import numpy as np
import pytest

from movesig.core import api
from movesig.core.groups import links
from movesig.core.groups.membership import connect
from movesig.test.naive import groups as naive
from movesig.test.support.changes import denser, disguised, with_strangers
from movesig.test.support.groups import fickle_walkers, groups_of


@pytest.mark.parametrize(("seed", "reach"), [(0, 2), (1, 3), (2, 8), (3, 3)])
def test_links_equal_the_naive_twin(seed, reach, monkeypatch):
    monkeypatch.setattr(links, "aligned", lambda objects, found, tolerance_us: found)
    tracks = fickle_walkers(seed, objects=7, fixes=90)
    pairs = api.pair_up(tracks, api.PairRule(max_distance_m=reach, still_speed_m_s=0.2))
    found = links.find_links(pairs)
    plain = [
        (tracks.time_us[first:stop] / 1e6, tracks.ground[first:stop] @ [1, 1j])
        for first, stop in zip(tracks.offsets, tracks.offsets[1:])
    ]
    expected = naive.links(plain, pairs.motion.pace_m_s, 0.2, reach)
    assert len(expected) > 3
    ours = np.column_stack([found.k, found.l, found.start_us / 1e6, found.end_us / 1e6])
    np.testing.assert_allclose(ours, expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_membership_equals_the_naive_twin(seed):
    random, made = np.random.default_rng(seed), []
    for k, l in zip(*np.triu_indices(9, 1)):
        times = np.sort(random.choice(25, 4, replace=False)).tolist()
        made += [(k, l, *times[at : at + 2]) for at in (0, 2) if random.random() < seed / 25 + 0.1]
    found = connect(*np.array(made, np.int64).T)
    rows = [(group.start_us, group.end_us, sorted(group.members)) for group in found]
    assert sorted(rows) == naive.groups(made)
    for party in {group.party for group in found}:
        own = [group for group in found if group.party == party]
        for earlier, later in zip(own, own[1:]):
            assert earlier.end_us == later.start_us
            assert len(earlier.members & later.members) > 1


def answer(tracks, reach, names=None, later_s=0):
    groups = groups_of(tracks, reach)
    ids = [(names or {}).get(str(name), str(name)) for name in tracks.ids]
    members = [sorted(ids[each] for each in groups.members_of(row)) for row in range(len(groups))]
    times = np.array([groups.start_us, groups.end_us]).T / 1e6 - later_s
    return sorted((own, *period) for own, period in zip(members, times.tolist()))


def assert_same(ours, theirs):
    assert len(ours) > 5
    assert [row[0] for row in ours] == [row[0] for row in theirs]
    np.testing.assert_allclose([row[1:] for row in ours], [row[1:] for row in theirs], atol=0.01)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("reach", [2.5, 10])
class TestAnAnswerStays:
    def test_with_unrelated_objects(self, seed, reach):
        tracks = fickle_walkers(seed)
        assert_same(answer(tracks, reach), answer(with_strangers(tracks, seed), reach))

    def test_with_the_same_objects_again_in_another_scene(self, seed, reach):
        tracks = fickle_walkers(seed)
        twice = replace(
            tracks,
            ids=np.tile(tracks.ids, 2),
            offsets=np.append(tracks.offsets, tracks.offsets[1:] + tracks.offsets[-1]),
            time_us=np.tile(tracks.time_us, 2),
            ground=np.tile(tracks.ground, (2, 1)),
            scene=np.repeat([0, 1], len(tracks)),
            scene_ids=np.array([1, 2], object),
        )
        assert_same(sorted(2 * answer(tracks, reach)), answer(twice, reach))

    def test_at_ten_times_the_fixes(self, seed, reach):
        tracks = fickle_walkers(seed)
        assert_same(answer(tracks, reach), answer(denser(tracks), reach))

    @pytest.mark.parametrize("on_earth", [False, True])
    def test_renamed_shuffled_and_moved(self, seed, reach, on_earth):
        tracks = fickle_walkers(seed, on_earth=on_earth)
        other, names = disguised(tracks, seed)
        assert_same(answer(tracks, reach), answer(other, reach, names, later_s=86_400))


def test_independent_wanderers_seldom_seem_to_travel_together():
    random = np.random.default_rng(0)
    heading = random.normal(0, 0.5, (40, 500)).cumsum(axis=1) + random.uniform(0, 7, (40, 1))
    places = (random.exponential(200, heading.shape) * np.exp(1j * heading)).cumsum(axis=1)
    ids, hours = np.divmod(np.arange(places.size), 500)
    tracks = api.build_tracks(ids, 3600 * hours, places.real.ravel(), places.imag.ravel())
    assert (
        sum(groups_of(tracks, None).by_member().columns()["duration"]) < 0.02 * 3600 * places.size
    )
