import numpy as np
import pytest

from movesig.core import api
from movesig.test.naive import courses as naive_courses
from movesig.test.naive import qtc as naive_qtc
from movesig.test.naive import sesi as naive
from movesig.test.support import kinds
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


def denser(ids, time, x, y):
    order = np.lexsort((time, ids))
    ids, numbers = ids[order], np.array([time, x, y])[:, order]
    steps = np.flatnonzero(ids[1:] == ids[:-1])
    between = [numbers[:, steps] + n / 10 * np.diff(numbers)[:, steps] for n in range(1, 10)]
    return np.concatenate([ids, *[ids[steps]] * 9]), *np.hstack([numbers, *between])


def renamed_shuffled_and_turned(ids, time, x, y):
    order, turned = np.random.default_rng(0).permutation(len(x)), (x + 1j * y) * np.exp(2j) + 900
    return -ids[order], time[order], turned.real[order], turned.imag[order]


@pytest.mark.parametrize("change", [denser, renamed_shuffled_and_turned])
def test_default_clusters_follow_from_the_motion_alone(change):
    ids, time, x, y = kinds.fixes("zara01")
    fixes, results = (ids.astype(np.int64), time.astype(float), x, y), []
    for columns in fixes, change(*fixes):
        found = default_clusters(api.build_tracks(*columns), 3).columns()
        pairs = np.sort(abs(np.array([found["id_k"], found["id_l"]], np.int64)), axis=0)
        results.append(found["cluster_name"][np.lexsort((found["t_start"], *pairs))].tolist())
    assert results[0] == results[1]
