import numpy as np
import pytest

from movesig.core.clustering.clusters import cluster
from movesig.core.errors import InputError, LimitError
from movesig.core.qtc.pairing import pair_up
from movesig.core.qtc.relations import Calculus
from movesig.core.qtc.rule import PairRule
from movesig.core.sesi.cluster_profiles import profile_clusters
from movesig.core.sesi.comparison import compare
from movesig.core.sesi.hyper import group
from movesig.core.sesi.rule import Measure, Metric, Roles, SignatureRule
from movesig.core.sesi.signatures import sign
from movesig.test.naive import qtc as naive_qtc
from movesig.test.naive import sesi as naive
from movesig.test.support.walks import as_tracks, random_walks, straight


def signed(tracks, calculus=Calculus.B, reach=0, **rule):
    pairing = pair_up(tracks, PairRule(calculus, reach, still_speed_m_s=0.3))
    return sign(pairing, SignatureRule(**rule))


def naive_windows(walks, length):
    times = [time for walk in walks.values() for time, _ in walk]
    return naive.windows(min(times), max(times), length) if length else [(-np.inf, np.inf)]


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("roles", Roles)
@pytest.mark.parametrize("seed", range(8))
def test_distances_equal_the_naive_ones(seed, roles, metric):
    calculus, measure = list(Calculus)[seed % 2], list(Measure)[seed // 2 % 2]
    length, window = [3, 2, 5, 3, 1, 1, 3, 2][seed], [0, 4][seed // 4]
    walks = random_walks(seed, objects=6, fixes=20, synchronised=seed == 6)
    encounters = naive_qtc.all_encounters(
        walks, width=calculus.width, still_speed=0.3, max_distance=7
    )
    expected = [
        naive.signature(part, length, measure)
        for *_, episodes in encounters
        for window_span in naive_windows(walks, window)
        if (part := naive.within(episodes, *window_span))
    ]
    expected = naive.distances(
        expected, metric, roles is Roles.INTERCHANGEABLE, calculus.width, length
    )

    found = signed(as_tracks(walks), calculus, 7, length=length, measure=measure, window_s=window)
    distances = compare(found.cells, found.values, metric, roles).matrix()
    np.testing.assert_allclose(distances, expected, rtol=0, atol=1e-12)
    assert distances.min() == 0 == distances.diagonal().max()
    assert distances.max() <= 1


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("measure", [Measure.FREQUENCY, Measure.DURATION])
@pytest.mark.parametrize("seed", range(3))
def test_hyper_distances_equal_the_naive_ones(seed, measure, metric):
    walks = random_walks(seed, objects=4, fixes=40, synchronised=True, spread=3)
    encounters = naive_qtc.all_encounters(walks, still_speed=0.3, max_distance=7)
    expected = naive.hyper_distances(encounters, naive_windows(walks, 3), measure, 2, 2, metric)
    tracks = as_tracks(walks)
    hyper = group(tracks, signed(tracks, reach=7, length=2, measure=measure, window_s=3), metric)
    np.testing.assert_allclose(hyper.comparison.matrix(), expected, rtol=0, atol=1e-12)


def test_hyper_signatures_need_shared_pairs():
    walks = {n: [(t + n // 2 * 20, p) for t, p in straight((0, n), (n, 1))] for n in range(8)}
    tracks = as_tracks(walks)
    with pytest.raises(InputError, match="share no pair"):
        group(tracks, signed(tracks, window_s=10))


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("calculus", Calculus)
def test_renaming_objects_changes_no_distance_and_no_cluster(calculus, metric):
    walks = random_walks(4, objects=14, fixes=8, synchronised=True)
    names = np.random.default_rng(0).permutation(14)
    results = []
    for renamed in np.arange(14), names:
        found = signed(as_tracks({renamed[n]: walk for n, walk in walks.items()}), calculus)
        comparison = compare(found.cells, found.values, metric)
        labels = cluster(len(found), comparison.distances, kinds=comparison.kinds()).labels
        original = np.argsort(renamed)[np.array([found.k, found.l])]
        order = np.lexsort(np.sort(original, axis=0))
        results.append((comparison.matrix()[order][:, order], labels[order]))
    np.testing.assert_allclose(results[0][0], results[1][0], rtol=0, atol=1e-14)
    assert (results[0][1] == results[1][1]).all()


def test_portraits_align_mirrored_members_and_name_what_sets_them_apart():
    slow, fast, oncoming = (
        straight((9, 0), (1, 0)),
        straight((0, 1), (3, 0)),
        straight((30, 1), (-3, 0)),
    )
    scenes = [(slow, fast), (fast, slow), (slow, fast), (slow, oncoming), (oncoming, slow)]
    walks = {2 * n + side: walk for n, pair in enumerate(scenes) for side, walk in enumerate(pair)}
    tracks = as_tracks(walks, scenes=np.repeat(range(5), 22))
    found = sign(pair_up(tracks, PairRule(still_speed_m_s=0)), SignatureRule(3, Measure.FREQUENCY))
    comparison = compare(found.cells, found.values)
    (overtakes, meetings), telling = profile_clusters(comparison, cluster(5, comparison.distances))

    def written(columns):
        return [found.cells.symbols(cell) for cell in comparison.cell[columns]]

    assert (overtakes.name, meetings.name) == ("Overtake", "Meet and pass")
    assert (overtakes.size, meetings.size) == (3, 2)
    assert set(overtakes.mean) == {0, 1}
    assert written([meetings.traits[0].column]) == ["(- -) (0 0) (+ +)"]
    assert (meetings.traits[0].members_with, meetings.traits[0].others_with) == (1, 0)
    assert written(telling[:2]) == ["(+ -) (0 0) (- +)", "(- +) (0 0) (+ -)"]


def test_short_last_windows_are_dropped_and_counted():
    tracks = as_tracks({0: straight((0, 0), (1, 0)), 1: straight((0, 5), (2, 0))})
    assert [
        (len(s), s.windows.dropped) for s in (signed(tracks, window_s=w) for w in (3, 4, 5))
    ] == [
        (3, 1),
        (3, 0),
        (2, 0),
    ]
    with pytest.raises(InputError, match="`window_s`"):
        signed(tracks, window_s=21)
    with pytest.raises(LimitError, match="Raise `window_s`"):
        signed(tracks, window_s=1e-6)
