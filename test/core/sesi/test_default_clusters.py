import numpy as np
import pytest

from movesig.core import api
from movesig.test.naive import courses as naive_courses
from movesig.test.naive import qtc as naive_qtc
from movesig.test.naive import sesi as naive
from movesig.test.support import kinds
from movesig.test.support.changes import denser, disguised
from movesig.test.support.kinds import adjusted_rand, default_clusters
from movesig.test.support.walks import as_tracks, random_walks

SCENES = {
    "Overtake": ((-4, 0.8), (2, 0), (0, 0), (1.2, 0)),
    "Follow": ((-2, 0), (1.3, 0), (0, 0), (1.3, 0)),
    "Meet and pass": ((-6, 1), (1.3, 0), (6, 0), (-1.3, 0)),
    "On crossing courses": ((-6, 0), (1.3, 0), (0, -5), (0, 1.3)),
    "Pass a standing object": ((-6, 1), (1.3, 0), (0, 0), (0, 0)),
    "Both stay in place": ((0, 1), (0, 0), (0, 0), (0, 0)),
}


def staged(names, noise, copies=8):
    """Scenes of two, each turned and scaled at random, with either object as k."""
    rng, time, rows = np.random.default_rng(0), np.arange(21) / 2, []
    for scene, name in enumerate(names * copies):
        turn = np.exp(2j * np.pi * rng.random()) * rng.uniform(0.8, 1.2)
        walkers = np.reshape([complex(*each) for each in SCENES[name]], (2, 2))
        for who, (start, velocity) in enumerate(rng.permutation(walkers)):
            path = turn * (start + velocity * time) + rng.normal(0, noise, (21, 2)) @ [1, 1j]
            rows += zip([who] * 21, time, path.real, path.imag, [scene] * 21)
    *columns, scenes = map(np.array, zip(*rows))
    return api.build_tracks(*columns, scenes=scenes), names * copies


@pytest.mark.parametrize("noise", [0, 0.03])
@pytest.mark.parametrize("names", [list(SCENES), list(SCENES)[:2], list(SCENES)[:3]])
def test_default_clusters_are_the_kinds_that_a_person_would_name(names, noise):
    tracks, expected = staged(names, noise)
    assert default_clusters(tracks).columns()["cluster_name"].tolist() == expected


@pytest.mark.parametrize("measure", api.Measure)
def test_names_differ_however_fine_the_cut(measure):
    found = api.sign(api.pair_up(staged(list(SCENES), 0.1)[0]), api.SignatureRule(measure=measure))
    clustered = api.cluster_signatures(found, api.compare_signatures(found.cells, found.values), 12)
    assert len({each.name for each in clustered.profiles}) == clustered.clustering.count > 6


@pytest.mark.parametrize("seed", range(4))
def test_combined_distances_equal_the_naive_ones(seed):
    walks = random_walks(seed, objects=6, fixes=40, spread=4)
    pairing = api.pair_up(as_tracks(walks), api.PairRule(max_distance_m=6, still_speed_m_s=0.3))
    expected = [
        (
            naive_courses.courses(
                *(walks[k], walks[l], episodes[0][1], episodes[-1][2]),
                *(pairing.motion.pace_m_s[[k, l]].max(), 0.3),
            ),
            naive.signature(episodes, 1, "duration"),
            naive.signature(episodes, 3),
        )
        for k, l, episodes in naive_qtc.all_encounters(walks, still_speed=0.3, max_distance=6)
    ]
    found = api.sign(pairing)
    np.testing.assert_allclose(
        api.compare_signatures(found.cells, found.values).matrix(),
        [[naive_courses.combined(a, b) for b in expected] for a in expected],
        atol=1e-6,
    )


def test_the_papers_distance_reads_only_the_frequencies():
    pairing = api.pair_up(as_tracks(random_walks(1, objects=5)))
    plain, combined = (
        api.compare_signatures(found.cells, found.values, api.Metric.PAPER).matrix()
        for found in (
            api.sign(pairing, api.SignatureRule(measure=api.Measure.FREQUENCY)),
            api.sign(pairing),
        )
    )
    np.testing.assert_allclose(plain, combined, atol=1e-14)


@pytest.mark.parametrize("place", [kinds.tracks_of, kinds.on_the_earth])
@pytest.mark.parametrize("crowd", ["zara01", "eth"])
def test_default_clusters_of_a_crowd_are_its_kinds(crowd, place):
    clustered = default_clusters(place(crowd), 3)
    assert adjusted_rand(kinds.crowd_kinds(clustered.items), clustered.clustering.labels) > 0.85


@pytest.mark.parametrize("clusters_of", [default_clusters, kinds.default_phases])
@pytest.mark.parametrize("name", ["buffalo", "football", "nfl", "us101"])
def test_no_default_cluster_swallows_the_rest(name, clusters_of):
    labels = clusters_of(kinds.tracks_of(name)).clustering.labels
    shares = np.bincount(labels) / len(labels)
    assert shares[0] <= 0.15
    assert shares.max() <= 0.7


def test_a_kind_that_really_is_the_rule_stays_whole():
    found = api.sign(api.pair_up(kinds.tracks_of("zara01"), api.PairRule(max_distance_m=3)))
    truth = kinds.crowd_kinds(found)
    rows = np.flatnonzero((truth == 2) | (np.arange(len(found)) % 4 == 0))
    compared = api.compare_signatures(found.cells, found.values[rows])
    assert np.mean(truth[rows] == 2) > 0.8
    assert adjusted_rand(truth[rows], api.cluster(len(rows), compared.distances).labels) > 0.9


def test_passers_by_are_no_group():
    with pytest.raises(api.MovesigError, match="lasting group"):
        kinds.default_phases(kinds.tracks_of("students03"))


def names_by_encounter(tracks, old_ids=None):
    found, named = default_clusters(tracks, 3).columns(), {}
    for k, l, name in zip(found["id_k"], found["id_l"], found["cluster_name"]):
        pair = frozenset((old_ids or {}).get(str(each), str(each)) for each in (k, l))
        named.setdefault(pair, []).append(name)
    return named


@pytest.mark.parametrize("place", [kinds.tracks_of, kinds.on_the_earth])
def test_default_clusters_follow_from_the_motion_alone(place):
    tracks = place("zara01")
    expected = names_by_encounter(tracks)
    assert names_by_encounter(denser(tracks)) == expected
    assert names_by_encounter(*disguised(tracks, 0)) == expected
