import numpy as np
import pytest
from scipy.spatial.distance import cdist

from movesig.core import api
from movesig.core.clustering import routes
from movesig.core.clustering.cuts import cut
from movesig.test.support import kinds


def clustered(points, **options):
    distances = cdist(points, points)
    unlike = distances / (distances + 30)
    return routes.cluster_routes(len(points), lambda to: lambda of: unlike[of][:, to], **options)


def bundles(count, size=300, seed=0):
    """Of very different widths."""
    rng = np.random.default_rng(seed)
    truth, width = rng.integers(count, size=size), rng.uniform(0.2, 3, count)
    points = rng.uniform(0, 60, (count, 8))[truth]
    points[:, :2] += rng.normal(0, width[truth, None], (size, 2))
    return points, truth


@pytest.mark.parametrize("count", [2, 3, 8, 20])
def test_the_automatic_cut_finds_as_many_routes_as_there_are(count):
    points, truth = bundles(count)
    found = clustered(points)
    assert found.count == count
    assert kinds.matched_share(truth, found.labels) == 1
    for number, typical in enumerate(found.typical, 1):
        within = cdist(points, points[found.labels == number])
        within = (within / (within + 30)).sum(axis=1)
        assert within[typical] == pytest.approx(within[found.labels == number].min())


def test_any_number_of_clusters_is_a_cut_of_the_same_tree():
    points, _ = bundles(5)
    automatic, more = clustered(points), clustered(points, clusters=8)
    assert more.count == 8
    again = cut(automatic.joins, more.height, automatic.outlier_share)[automatic.leaf]
    assert (again == more.labels).all()


def test_a_stray_trip_is_an_outlier():
    points, _ = bundles(3)
    assert np.flatnonzero(clustered(np.vstack([points, [200] * 8])).labels == 0).tolist() == [300]


@pytest.mark.parametrize(
    "points, labels",
    [
        ([1], [1]),
        ([1, 9], [1, 1]),
        ([3] * 9, [1] * 9),
        ([3] * 9 + [40] * 8, [1] * 9 + [2] * 8),
        ([0, 1, 2, 50, 51], [1, 1, 1, 2, 2]),
    ],
)
def test_few_trips_and_copies(points, labels):
    assert clustered(np.array(points, float)[:, None]).labels.tolist() == labels


def test_trips_outside_the_sample_join_their_nearest_leaf(monkeypatch):
    monkeypatch.setattr(routes, "TREE_TRIPS", 60)
    points, truth = bundles(4)
    found = clustered(points)
    nearest = cdist(points, points[found.sampled]).argmin(axis=1)
    assert found.sampled.sum() == 60
    assert (found.leaf == found.leaf[found.sampled][nearest]).all()
    assert kinds.matched_share(truth, found.labels) == 1


def test_routes_are_named_by_their_heading_and_by_how_namesakes_differ():
    shapes = {
        "Heading east, further south": [(0, 0), (50, 0), (100, 0)],
        "Heading east, further north": [(0, 40), (50, 40), (100, 40)],
        "Heading north, then west": [(150, 0), (150, 90), (60, 90)],
        "Round trips": [(0, 200), (80, 200), (0, 201)],
    }
    points = np.repeat(list(shapes.values()), 8, axis=0).reshape(-1, 2)
    points = points + np.random.default_rng(0).normal(0, 0.5, points.shape)
    tracks = api.build_tracks(np.repeat(range(32), 3), [0, 60, 120] * 32, *points.T)
    found = api.cluster_trajectories(
        api.compare_trajectories(tracks, api.Context(api.Dimensions.S))
    )
    assert found.columns()["cluster_name"].tolist() == np.repeat(list(shapes), 8).tolist()
    assert all(" units in 2 min. Most typical: " in text for text in found.descriptions)


def test_the_routes_over_a_junction():
    truth, unlike = kinds.labelled_trips("junction", "route")
    assert kinds.matched_share(truth, kinds.clusters_of(unlike, 15).labels) >= 0.92
    assert 12 <= kinds.clusters_of(unlike).count <= 18
