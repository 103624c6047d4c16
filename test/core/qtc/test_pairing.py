from dataclasses import replace

import numpy as np
import pytest

from movesig.core.errors import InputError, LimitError
from movesig.core.pairs import candidates, search
from movesig.core.qtc import labelling, pairing
from movesig.core.qtc.pairing import pair_up
from movesig.core.qtc.relations import Calculus, labels, mirrors, transitions
from movesig.core.qtc.rule import PairRule
from movesig.test.naive import qtc as naive
from movesig.test.support.walks import as_tracks, random_walks, straight, through


def label(walks, focus=None, geographic=False, **rule):
    tracks = as_tracks(walks, geographic=geographic)
    return pair_up(tracks, PairRule(**{"still_speed_m_s": 0, **rule}), focus).encounters()


def written(encounters):
    return " ".join(labels(encounters.calculus)[encounters.episodes.relation])


def assert_equal_to_naive(encounters, expected):
    assert list(zip(encounters.k, encounters.l)) == [(k, l) for k, l, _ in expected]
    assert np.diff(encounters.offsets).tolist() == [len(episodes) for *_, episodes in expected]
    symbols, starts, ends, closest = zip(*(e for *_, episodes in expected for e in episodes))
    assert written(encounters) == " ".join(f"({' '.join(s)})" for s in symbols)
    assert (encounters.episodes.start_us / 1e6).tolist() == list(starts)
    assert (encounters.episodes.end_us / 1e6).tolist() == list(ends)
    np.testing.assert_allclose(encounters.episodes.closest_m, closest, atol=1e-9)


@pytest.mark.parametrize("seed", range(24))
def test_episodes_equal_the_naive_ones(seed, monkeypatch):
    if seed % 2:  # so that long spans are split, and short ones batched
        monkeypatch.setattr(labelling, "_CHUNK_STEPS", 7)
        monkeypatch.setattr(search, "_BATCH_STEPS", 50)
        monkeypatch.setattr(candidates, "_BLOCK_BOXES", 6)
    rng = np.random.default_rng(seed)
    walks = random_walks(seed, dimensions=rng.integers(2, 4), synchronised=seed % 5 == 0)
    calculus = list(Calculus)[rng.integers(2)]
    still, reach, gap = rng.choice([0, 0.7]), rng.choice([0, 4, 7]), rng.choice([0, 0.5])
    step = rng.choice([0, 0, 0.75]) if not gap else 0
    first = min(walk[0][0] for walk in walks.values())
    expected = naive.all_encounters(
        walks,
        width=calculus.width,
        still_speed=still,
        max_distance=reach,
        max_gap=gap,
        times=list(first + step * np.arange(200)) if step else None,
    )
    rule = {"still_speed_m_s": still, "max_distance_m": reach, "max_gap_s": gap, "step_s": step}
    assert_equal_to_naive(label(walks, calculus=calculus, **rule), expected)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("reach", [0, 6])
def test_focus_takes_role_k_and_mirrors_the_relations(seed, reach):
    walks = random_walks(seed, objects=4, spread=3)
    rule = {"calculus": Calculus.C, "max_distance_m": reach}
    every = label(walks, **rule)
    with_last = every[every.l == 3]
    focused = label(walks, np.arange(4) == 3, **rule)
    assert (focused.k == 3).all()
    assert focused.l.tolist() == with_last.k.tolist()
    assert (focused.episodes.relation == mirrors(Calculus.C)[with_last.episodes.relation]).all()


@pytest.mark.parametrize("seed", range(6))
def test_episodes_tile_encounters_feasibly_wherever_and_whenever(seed):
    walks = random_walks(seed)
    rule = {"calculus": Calculus.C, "max_distance_m": 6, "still_speed_m_s": None}
    encounters = label(walks, **rule)
    episodes = encounters.episodes
    inner = np.setdiff1d(np.arange(len(episodes)), encounters.offsets)
    assert (episodes.start_us[inner] == episodes.end_us[inner - 1]).all()
    assert transitions(Calculus.C)[episodes.relation[inner - 1], episodes.relation[inner]].all()

    turn = np.array([[np.cos(seed), -np.sin(seed)], [np.sin(seed), np.cos(seed)]])
    moved = {n: [(t - 1e9, turn @ p + 5e5) for t, p in walk[::-1]] for n, walk in walks.items()}
    assert written(label(moved, **rule)) == written(encounters)


def test_a_sideways_move_is_zero_and_coinciding_objects_are_all_zero():
    assert written(label({0: through((0, 0), (0, 1)), 1: through((5, 0), (5, 0))})) == "(0 0)"
    together = {0: through((0, 0), (3, 1)), 1: through((0, 0), (-2, 4))}
    assert written(label(together, calculus=Calculus.C)) == "(0 0 0 0)"


@pytest.mark.parametrize("longitude, latitude", [(10, 50), (179.9995, -30), (-60, 89.9)])
def test_the_earth_labels_like_a_plane(longitude, latitude):
    from pyproj import Proj

    local = Proj(proj="aeqd", lon_0=longitude, lat_0=latitude, ellps="WGS84")
    walks = {n: [(t, 20 * p) for t, p in walk] for n, walk in random_walks(3).items()}
    degrees = {n: [(t, local(*p, inverse=True)) for t, p in walk] for n, walk in walks.items()}
    rule = {"calculus": Calculus.C, "max_distance_m": 120, "still_speed_m_s": 1}
    plane, earth = label(walks, **rule), label(degrees, geographic=True, **rule)
    assert written(earth) == written(plane)
    np.testing.assert_allclose(earth.episodes.distance_m, plane.episodes.distance_m, rtol=1e-6)


def test_long_distances_are_arcs():
    walks = {0: through((10, 0), (10, 0)), 1: through((100, 0), (100, 0))}
    assert label(walks, geographic=True).episodes.distance_m[0] == pytest.approx(10_018_754, 1e-3)
    with pytest.raises(InputError, match="nearest pass"):
        label(walks, geographic=True, max_distance_m=9_500_000)


def test_scenes_are_kept_apart():
    tracks = as_tracks(random_walks(1, 4, synchronised=True), scenes=np.repeat(list("abab"), 30))
    for reach in 0, 100:
        encounters = pair_up(tracks, PairRule(max_distance_m=reach)).encounters()
        assert list(zip(tracks.ids[encounters.k], tracks.ids[encounters.l])) == [(0, 2), (1, 3)]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_moving_frame_undoes_the_bodys_travel_and_spin(dimensions):
    body = random_walks(5, 3, dimensions=dimensions, synchronised=True)
    body[3] = [(t, np.zeros(dimensions)) for t, _ in body[0]]
    body[4] = [(t, np.eye(dimensions)[0]) for t, _ in body[0]]

    def carried(spin):
        def move(t, p):
            turned = complex(*p[:2]) * np.exp(1j * spin * t)
            return np.array([turned.real, turned.imag, *p[2:]]) + np.sin(t) * 9

        return {name: [(t, move(t, p)) for t, p in walk] for name, walk in body.items()}

    expected = written(label(body, calculus=Calculus.C))
    assert written(label(carried(0), calculus=Calculus.C, reference="3")) == expected
    assert written(label(carried(1), calculus=Calculus.C, reference="3", facing="4")) == expected
    assert written(label(carried(1), calculus=Calculus.C, reference="3")) != expected


def test_a_moving_frame_on_the_earth_and_across_a_gap_of_the_reference():
    convoy = {n: straight((179.99, 40 + n / 1000), (0.001, 0), 40) for n in range(3)}
    convoy[2] = convoy[2][:10] + convoy[2][30:]
    encounters = label(
        convoy, geographic=True, calculus=Calculus.C, reference="2", still_speed_m_s=0.01
    )
    assert written(encounters) == " ".join(["(0 0 0 0)"] * 6)
    assert (encounters.end_us - encounters.start_us).tolist() == [9e6, 10e6] * 3


@pytest.mark.parametrize("seed", range(8))
def test_continuous_labels_are_those_of_ever_finer_steps(seed):
    tracks = as_tracks(random_walks(seed, objects=3, fixes=12, dimensions=2 + seed % 2, spread=4))
    rule = PairRule(list(Calculus)[seed // 2 % 2], seed % 3 * 4, still_speed_m_s=0.7)
    exact = replace(pair_up(tracks, rule), continuous=True).encounters()
    fine = pair_up(tracks, replace(rule, step_s=0.0005)).encounters()
    assert (exact.k.tolist(), exact.l.tolist()) == (fine.k.tolist(), fine.l.tolist())
    np.testing.assert_allclose(exact.start_us, fine.start_us, atol=1000)
    np.testing.assert_allclose(exact.end_us, fine.end_us, atol=1000)
    np.testing.assert_allclose(exact.seconds_per_relation(), fine.seconds_per_relation(), atol=0.02)
    np.testing.assert_allclose(exact.columns()["min_dist"], fine.columns()["min_dist"], atol=1e-6)


@pytest.mark.parametrize("side", [0, 4])
def test_a_pass_within_one_step_shows_approach_and_parting(side):
    walks = {0: through((0, 0), (100, 0)), 1: through((90, side), (-30, side))}
    assert written(label(walks, still_speed_m_s=None, max_distance_m=10)) == "(- -) (0 0) (+ +)"


APART = {"a": straight((0, 0), (1, 0)), "b": straight((0, 250), (1, 0))}


@pytest.mark.parametrize(
    "walks, rule, message",
    [
        ({"a": APART["a"]}, {}, "`ids`"),
        (APART, {"max_distance_m": 0.001}, "nearest pass at 250"),
        (APART, {"min_duration_s": 11}, "longest lasts 10 s"),
        (APART, {"step_s": 60}, "lower `step_s`"),
        (APART, {"max_gap_s": 0.5, "max_distance_m": 5}, "Raise `max_gap_s`"),
        (APART, {"reference": "c"}, "no object has that id"),
        (APART, {"facing": "a"}, "needs a `reference`"),
        (APART, {"focus": np.zeros(2, bool)}, "`focus` matches 0 of the 2"),
        ({**APART, "b": [(t + 10, p) for t, p in APART["b"]]}, {}, "'a' 0 – 10; 'b' 10"),
    ],
)
def test_errors_say_why_there_is_nothing_to_label(walks, rule, message):
    with pytest.raises(InputError, match=message):
        label(walks, **rule)


def test_a_job_with_far_too_many_episodes_is_refused_on_a_sample(monkeypatch):
    monkeypatch.setattr(search, "_BATCH_STEPS", 10)
    monkeypatch.setattr(search, "_PILOT_EVERY", 8)
    paired, fractions = pair_up(as_tracks(random_walks(0, 30, synchronised=True))), []
    episodes = len(paired.encounters().episodes)

    monkeypatch.setattr(pairing, "MAX_ROWS_WRITTEN", episodes)
    assert len(paired.encounters().episodes) == episodes
    monkeypatch.setattr(pairing, "MAX_ROWS_WRITTEN", episodes - 1)
    with pytest.raises(LimitError, match="episodes"):
        paired.encounters()
    monkeypatch.setattr(pairing, "MAX_ROWS_WRITTEN", episodes // 3)
    with pytest.raises(LimitError, match="`max_distance_m`"):
        paired.encounters(fractions.append)
    assert max(fractions) < 0.22


def test_oversized_jobs_are_refused():
    days = {name: [(0, (0, name)), (86400, (1, name))] for name in range(7000)}
    with pytest.raises(LimitError, match="`step_s`"):
        label(days, step_s=0.001)
    with pytest.raises(LimitError, match="`max_distance_m`"):
        label(days)
    assert len(label(days, max_distance_m=1)) == 6999
