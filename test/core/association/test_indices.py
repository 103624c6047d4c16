import numpy as np
import pytest

from movesig.core import api
from movesig.core.association import network
from movesig.test.naive import association as naive
from movesig.test.support.animals import at_home, collared, herd
from movesig.test.support.changes import disguised, with_strangers
from movesig.test.support.data import DATASETS
from movesig.test.support.walks import as_tracks, random_walks, straight, through

NUMBERS = "fixes", "prox", "ca", "cr", "di", "di_theta", "di_dist", "prox_chance", "p_value", "lag"


def by_pair(tracks, *rule, focus=None):
    columns = api.associate(tracks, api.AssociationRule(*rule), focus).columns()
    rows = (dict(zip(columns, row)) for row in zip(*columns.values()))
    return {(row["id_k"], row["id_l"]): row for row in rows}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("tolerance", [None, 0, 0.25, 20])
def test_equals_the_naive_twin(seed, tolerance):
    walks = random_walks(seed, objects=7, synchronised=seed % 4 == 0, spread=12)
    walks[0] = walks[0][::5]
    reach = 1 + seed % 3
    ours = by_pair(as_tracks(walks), reach, tolerance)
    theirs = naive.network(walks, reach, tolerance)
    assert theirs or tolerance == 0
    assert list(ours) == list(theirs)
    for pair, row in theirs.items():
        assert {name: ours[pair][name] for name in row} == pytest.approx(row, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "pair", "rule", "expected"),
    [
        ("deer", ("37", "38"), (50, 450), [546, 0.4139, 0.4043, 0.3706, 0.1510, 0.1735, 0.5910]),
        ("buffalo", ("Cilla", "Gabs"), (200, 1800), [1635, 0.5492, 0.2495, 0.6543, 0.2706]),
    ],
)
def test_gives_the_values_of_wildlifedi(name, pair, rule, expected):
    found = by_pair(DATASETS[name].tracks(), *rule)
    row = {tuple(map(str, key)): row for key, row in found.items()}[pair]
    assert [row[field] for field in NUMBERS[: len(expected)]] == pytest.approx(expected, abs=6e-5)
    assert row["p_value"] == 0.01


def test_fixes_meet_although_the_paths_never_do():
    fast = straight((0, 0), (1000, 0), 40)
    walks = {"a": fast, "b": [(time + 0.4, place) for time, place in fast]}
    assert by_pair(as_tracks(walks), 1)["a", "b"]["prox"] == 1


@pytest.mark.parametrize("reach", [1, None])
def test_fixes_meet_across_a_gap(reach):
    times = {"a": [*range(10), *range(1000, 1010)], "b": np.arange(10) + 9.25}
    walks = {name: [(time, np.zeros(2)) for time in own] for name, own in times.items()}
    assert by_pair(as_tracks(walks), reach)["a", "b"]["fixes"] == 1


def test_fixes_meet_just_outside_the_others_record():
    late = [(time + 10.25, place) for time, place in straight((10, 0), (1, 0))]
    walks = {"a": straight((0, 0), (1, 0)), "b": late, "c": straight((0, 99), (1, 0))}
    ((pair, row),) = by_pair(as_tracks(walks), 1).items()
    assert (pair, row["fixes"], row["ca"]) == (("a", "b"), 1, 2 / 22)
    assert np.isnan([row[name] for name in ("cr", "di", "p_value", "lag")]).all()


def test_standing_objects():
    still = through(*[(0, 0)] * 4)
    walks = {"a": still, "b": still, "c": through((0, 0), (0, 0), (1, 0), (1, 0))}
    found = by_pair(as_tracks(walks), 1)
    assert (found["a", "b"]["di"], found["a", "c"]["di"]) == (1, pytest.approx(2 / 3))
    assert found["a", "c"]["prox"] == 0.5, "exactly the range is not closer than it"
    assert np.isnan(found["a", "b"]["cr"])


def test_a_focus_comes_first_and_keeps_its_values():
    tracks = herd(seed=0, animals=4, days=5)
    all_pairs, some = by_pair(tracks, 60), by_pair(tracks, 60, focus=np.arange(4) == 1)
    assert list(some) == [(1, 0), (1, 2), (1, 3)]
    for name in *NUMBERS, "leader":
        assert some[1, 0][name] == pytest.approx(all_pairs[0, 1][name])


def test_nodes_sum_their_pairs():
    tracks = with_strangers(herd(seed=0, animals=3, days=20), seed=0)
    found = api.associate(tracks, api.AssociationRule(20))
    nodes, pairs = found.nodes.to_frame().set_index("id"), found.to_frame()
    assert len(nodes) == 9
    assert nodes.loc["zz0", ["partners", "associates", "prox"]].tolist() == [0, 0, 0]
    own = pairs[(pairs.id_k == "1") | (pairs.id_l == "1")]
    assert nodes.loc["1", ["partners", "associates", "prox"]].tolist() == pytest.approx(
        [2, (own.p_value < 0.05).sum(), own.prox.sum()]
    )


def answers(tracks, names=None):
    def original(name):
        return (names or {}).get(str(name), str(name))

    return {
        frozenset(map(original, pair)): [*map(row.get, NUMBERS), original(row["leader"])]
        for pair, row in by_pair(tracks, 60).items()
        if not any(str(name).startswith("zz") for name in pair)
    }


@pytest.mark.parametrize("days", [1, 4, 12, 40, 110])
def test_a_pair_depends_on_nothing_but_its_own_motion(days):
    tracks = herd(seed=days, animals=6, days=days)
    plain = answers(tracks)
    assert len(plain) > 3
    for changed in answers(with_strangers(tracks, days)), answers(*disguised(tracks, days)):
        assert changed.keys() == plain.keys()
        for pair, row in plain.items():
            assert changed[pair] == pytest.approx(row, abs=1e-5, nan_ok=True)


def test_the_earth_gives_the_values_of_the_plane():
    rng = np.random.default_rng(0)
    metres = at_home(rng, 4, 200)
    degrees = (metres.real / 111_319.49 + 360) % 360 - 180 + 1j * metres.imag / 110_574.27
    flat, round_ = answers(collared(rng, metres)), answers(collared(rng, degrees, geographic=True))
    assert len(flat) == 6
    for pair, row in flat.items():
        assert round_[pair] == pytest.approx(row, abs=1e-4, nan_ok=True)


def test_only_neighbours_are_measured(monkeypatch):
    rng, measured = np.random.default_rng(0), []
    monkeypatch.setattr(network.Company, "row", lambda _, *pair: measured.append(pair))
    walks = at_home(rng, 2000, 20) + 10_000 * (np.arange(2000) // 2)[:, None]
    found = api.associate(collared(rng, walks), api.AssociationRule(300))
    assert found.possible_pairs == 2000 * 1999 // 2
    assert 900 < len(measured) <= 1000


def test_oversized_jobs_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(api.MovesigError, match="1,124,250 pairs"):
        by_pair(collared(rng, at_home(rng, 1500, 3)), 0)
    with pytest.raises(api.MovesigError, match=r"comparisons of fixes.*Lower `shifts`"):
        by_pair(collared(rng, at_home(rng, 400, 300)), 0, None, 9999)


@pytest.mark.parametrize(
    "rule", [(-1,), (np.nan,), (1, -1), (1, 1, -1), (1, 1, 10_000), (1, 1, 9, -1)]
)
def test_bad_settings_are_refused(rule):
    with pytest.raises(api.MovesigError, match="must be"):
        by_pair(as_tracks(random_walks(0)), *rule)


def test_the_automatic_range_is_a_real_one_also_where_the_pairs_are_given():
    lanes = {n: straight((0, 4 * n), (1, 0)) for n in range(4)}
    for tracks, focus in (
        (as_tracks(lanes), np.arange(4) == 0),
        (as_tracks(lanes, scenes=np.repeat(list("aabb"), 11)), None),
    ):
        assert api.associate(tracks, focus=focus).company.rule.max_distance_m == 12


def test_the_earths_curve_is_no_correlation():
    along = np.linspace(-0.01, 0.01, 61)
    crossing = api.build_tracks(
        np.repeat([1, 2], 61),
        np.tile(np.arange(61) * 10, 2),
        np.append(along, 0 * along),
        np.append(0 * along, along),
        geographic=True,
    )
    assert np.isnan(api.associate(crossing).columns()["cr"]).tolist() == [True]
