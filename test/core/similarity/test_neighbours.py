import threading
import time

import numpy as np
import pytest

from movesig.core.errors import Cancelled
from movesig.core.fixes import build_tracks
from movesig.core.similarity import comparison as comparing
from movesig.core.similarity import neighbours, pairwise
from movesig.core.similarity.comparison import compare, sample_pairs
from movesig.core.similarity.neighbours import EveryPair, find_neighbours
from movesig.core.similarity.query import Query
from movesig.core.similarity.scoring import calibrate, similarity_matrix
from movesig.core.similarity.variables import Context
from movesig.test.support.journeys import journeys, tracks_of

CONTEXT = Context(internal_fields=["load", "grade"], external_fields=["wind", "cover"])


@pytest.fixture(params=["table", "streamed"])
def layer(request, monkeypatch):
    """A comparison, kept as small layers are or streamed as large ones, and the true matrix."""
    tracks = tracks_of(journeys(70))
    matrix = similarity_matrix(compare(tracks, CONTEXT))
    if request.param == "streamed":
        monkeypatch.setattr(comparing, "TABLE_TRAJECTORIES", 0)
        monkeypatch.setattr(pairwise, "_GROUP_POINTS", 200)
        monkeypatch.setattr(pairwise, "_PAIRED_JOB_CELLS", (300_000, 300_000))
        monkeypatch.setattr(neighbours, "_PAIRS_AT_ONCE", 300)
    return compare(tracks, CONTEXT), matrix


def test_neighbours_and_predictions_are_those_of_the_matrix(layer):
    comparison, matrix = layer
    classes = np.where(np.arange(70) % 7, -1, np.arange(70) % 4)
    found = find_neighbours(comparison, count=5, classes=classes)
    others = matrix - 2 * np.eye(70)
    nearest = found.nearest
    assert (nearest.b.reshape(70, 5) == np.argsort(-others, axis=1)[:, :5]).all()
    assert nearest.rank.tolist() == [1, 2, 3, 4, 5] * 70
    np.testing.assert_allclose(nearest.similarity, matrix[nearest.a, nearest.b], atol=1e-5)
    assert (found.predicted == classes[np.where(classes < 0, -1, others).argmax(axis=1)]).all()


def test_every_pair_comes_once_with_its_rank(layer):
    comparison, matrix = layer
    parts = EveryPair(comparison, calibrate(comparison)).parts()
    a, b, rank = np.hstack([(part.a, part.b, part.rank) for part in parts])
    assert sorted(zip(a, b)) == list(zip(*np.triu_indices(70, 1)))
    assert (rank == (matrix[a] > matrix[a, b, None]).sum(axis=1)).all()


@pytest.mark.parametrize("for_tree", [False, True])
@pytest.mark.parametrize("either", [False, True])
def test_clustering_gets_its_distances_whether_they_were_kept_or_not(layer, for_tree, either):
    (comparison, matrix), some = layer, np.arange(0, 70, 3)
    found = find_neighbours(
        comparison, count=69, query=Query(either_direction=either), for_tree=for_tree
    )
    expected = np.eye(70)
    expected[found.nearest.a, found.nearest.b] = found.nearest.similarity
    np.testing.assert_allclose(
        found.unlikeness(some)(np.arange(70)), 1 - expected[:, some], atol=1e-5
    )
    assert (expected > matrix + 1e-3).any() == either


def test_copies_score_one_and_ties_go_to_the_earlier():
    rows = journeys(30)
    copies = [{**row, "id": 100 + k} for k in range(5) for row in rows if row["id"] == 1]
    nearest = find_neighbours(compare(tracks_of(rows + copies), CONTEXT), count=3).nearest
    assert nearest.b[nearest.a == 34].tolist() == [1, 30, 31]
    assert nearest.similarity[nearest.a == 34].tolist() == [1, 1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_similarities_are_symmetric_bounded_and_invariant(seed):
    rows, random = journeys(20, seed), np.random.default_rng(seed)
    matrix = similarity_matrix(compare(tracks_of(rows), CONTEXT))
    assert (matrix == matrix.T).all() and (matrix.diagonal() == 1).all()
    assert matrix.min() >= 0 and matrix.max() <= 1
    turn, shift = np.exp(1j * random.uniform(0, 7)), complex(*random.uniform(-5e6, 5e6, 2))
    moved = []
    for row in random.permutation(rows):
        place = complex(row["x"], row["y"]) * turn + shift
        moved.append(
            {**row, "id": -row["id"], "x": place.real, "y": place.imag, "t": row["t"] + 1e9}
        )
    other = similarity_matrix(compare(tracks_of(moved), CONTEXT))
    np.testing.assert_allclose(other[::-1, ::-1], matrix, atol=1e-5)


def test_sampled_pairs_are_distinct_and_ordered():
    a, b = sample_pairs(np.arange(100_000), 50_000, np.random.default_rng(0))
    assert len(set(zip(a, b))) == 50_000 and (a >= 0).all() and (a < b).all()


def test_cancel_stops_the_threads_within_one_very_long_pair():
    steps = np.arange(400_000)
    tracks = build_tracks(steps // 200_000, steps, np.sin(steps), np.cos(steps))
    before, calls = set(threading.enumerate()), []

    def progress(fraction):
        calls.append(fraction)
        if len(calls) > 12:
            raise Cancelled("Cancelled.")

    with pytest.raises(Cancelled):
        compare(tracks, progress=progress)
    deadline = time.monotonic() + 10  # the pair itself takes minutes
    for thread in set(threading.enumerate()) - before:
        thread.join(deadline - time.monotonic())
        assert not thread.is_alive()
