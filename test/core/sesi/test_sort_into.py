import numpy as np
import pytest

from movesig.core import api
from movesig.core.clustering.cuts import cut
from movesig.core.sesi.kinds import Kinds
from movesig.test.support import kinds
from movesig.test.support.walks import as_tracks, random_walks


def signed(seed, **rule):
    tracks = as_tracks(random_walks(seed, objects=12, fixes=30))
    return api.sign(api.pair_up(tracks, api.PairRule(max_distance_m=6)), api.SignatureRule(**rule))


@pytest.mark.parametrize("roles", api.Roles)
@pytest.mark.parametrize("seed", range(3))
def test_each_joins_the_nearest_cluster_unless_it_lies_further_than_the_members(seed, roles):
    from scipy.sparse import vstack

    old, new = signed(seed), signed(seed + 10)
    known = api.cluster_signatures(
        old, api.compare_signatures(old.cells, old.values, roles=roles), 5
    )
    both = api.compare_signatures(old.cells, vstack([old.values, new.values], "csr"), roles=roles)
    members = [known.clustering.labels == number for number in range(1, 6)]
    means = np.array([both.matrix()[: len(old)][rows].mean(axis=0) for rows in members])
    reach = [mean[: len(old)][rows].max() for mean, rows in zip(means, members)]
    expected = [
        (each.argmin() + 1) * (each.min() <= reach[each.argmin()]) for each in means.T[len(old) :]
    ]

    found = api.sort_into(known.kinds({2: "Mine"}), new)
    labels, names = found.clustering.labels, found.columns()["cluster_name"]
    assert labels.tolist() == expected
    assert 0 < np.mean(labels == 0) < 0.7
    assert set(names[labels == 2]) == {"Mine"}
    assert set(names[labels == 1]) == {known.names[1]}
    branches = cut(found.clustering.joins, found.clustering.height, 0)[found.clustering.leaf]
    for number in set(labels) - {0}:
        assert len(set(branches[labels == number])) == 1


def test_the_papers_maxima_come_from_the_known_signatures_alone():
    old, new = signed(0, length=1), signed(1, length=1)
    known = api.cluster_signatures(
        old, api.compare_signatures(old.cells, old.values, api.Metric.PAPER)
    )

    def labels(values):
        compared = api.compare_signatures(old.cells, values, api.Metric.PAPER)
        return known.kinds().labels_of(compared, [], lambda done: None)

    with_a_giant = new.values.copy()
    with_a_giant.data[: with_a_giant.indptr[1]] *= 1000
    assert labels(with_a_giant)[0] == 0
    assert (labels(with_a_giant)[1:] == labels(new.values)[1:]).all()


@pytest.mark.parametrize("clusters_of", [kinds.default_clusters, kinds.default_phases])
def test_a_result_sorted_into_itself_stays_as_it_is(clusters_of):
    known = clusters_of(kinds.tracks_of("buffalo"))
    assert (
        api.sort_into(known.kinds(), known.items).clustering.labels == known.clustering.labels
    ).all()


def test_kinds_that_cannot_be_used_are_refused():
    old = signed(0)
    compared = api.compare_signatures(old.cells, old.values)
    with pytest.raises(api.MovesigError, match="another sort of signature"):
        api.sort_into(api.cluster_signatures(old, compared).kinds(), signed(1, length=2))
    with pytest.raises(api.MovesigError, match="nothing but outliers"):
        api.sort_into(Kinds(compared, [], np.zeros(len(old), np.int64), {}), old)
