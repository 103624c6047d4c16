import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist, pdist

from movesig.core.clustering import clusters
from movesig.core.clustering.clusters import cluster
from movesig.core.clustering.cuts import cut
from movesig.test.naive.clustering import best_clusters


def clustered(points, **options):
    points = np.asarray(points, float).reshape(len(points), -1)
    return cluster(len(points), lambda to: lambda of: cdist(points[of], points[to]), **options)


def groups(labels):
    return sorted((set(np.flatnonzero(labels == n)) for n in set(labels) - {0}), key=min)


def blobs(rng, count, centres=4, spread=1.0):
    return rng.uniform(0, 20, (centres, 2))[rng.integers(centres, size=count)] + rng.normal(
        0, spread, (count, 2)
    )


@pytest.mark.parametrize("seed", range(10))
def test_tree_and_cut_equal_the_naive_ones(seed):
    rng = np.random.default_rng(seed)
    kinds = rng.integers(50, size=rng.integers(5, 130))
    points = blobs(rng, 50)[kinds]
    result = clustered(points, kinds=kinds)

    heights = [
        result.joins[min(a, b) : max(a, b)].max()
        for index, a in enumerate(result.leaf)
        for b in result.leaf[index + 1 :]
    ]
    np.testing.assert_allclose(heights, cophenet(linkage(pdist(points), "average")), rtol=1e-5)
    assert groups(result.labels) == best_clusters(cdist(points, points))
    for number, typical in enumerate(result.typical, 1):
        within = cdist(points, points[result.labels == number]).sum(axis=1)
        assert within[typical] == pytest.approx(within[result.labels == number].min())


def test_outliers_do_not_count_as_clusters():
    result = clustered([0, 0.1, 0.2, 5, 5.1, 100], clusters=2)
    assert result.labels.tolist() == [1, 1, 1, 2, 2, 0]


def test_an_impossible_count_gives_the_nearest_one():
    assert clustered([0, 0, 5, 5], clusters=7).count == 2


@pytest.mark.parametrize("points", [[1], [1, 9], [1, 2, 9], [3] * 6])
def test_without_a_cut_there_is_one_cluster(points):
    assert clustered(points).labels.tolist() == [1] * len(points)


def test_unknown_joins_are_cut():
    assert cut(np.array([0.1, np.nan, 0.1, 0.1]), 1).tolist() == [2, 2, 1, 1, 1]


def test_items_outside_the_sample_join_the_cluster_at_least_mean_distance(monkeypatch):
    monkeypatch.setattr(clusters, "EXACT_ITEMS", 40)
    monkeypatch.setattr(clusters, "SAMPLED_ITEMS", 40)
    points = blobs(np.random.default_rng(1), 300, spread=2)
    result = clustered(points, clusters=2)
    assert result.sampled.sum() == 40
    assert result.labels.all()
    means = [cdist(points, points[result.sampled & (result.labels == n)]).mean(1) for n in (1, 2)]
    rest = ~result.sampled
    assert (result.labels[rest] == 1 + np.argmin(means, axis=0)[rest]).all()
