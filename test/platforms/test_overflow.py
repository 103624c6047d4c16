"""Jobs just large enough for their keys to pass 2³¹, where Windows' default integer ends."""

import numpy as np
import pytest

from movesig.core import api, ragged
from movesig.core.similarity.categories import commonest
from movesig.test.support.journeys import journeys, tracks_of
from movesig.test.support.walks import as_tracks, random_walks

MANY = 50_000
"""Its square passes 2³¹."""


def test_neighbours_are_the_most_similar():
    compared = api.compare_trajectories(tracks_of(journeys(300)))  # keys pass from tile to tile
    similarities = api.similarity_matrix(compared)
    np.fill_diagonal(similarities, 0)
    nearest = api.find_neighbours(compared, count=1).nearest
    assert nearest.b.tolist() == similarities.argmax(axis=1).tolist()


def test_long_signatures_begin_with_the_short_ones():
    pairing = api.pair_up(as_tracks(random_walks(0, objects=100, fixes=8, synchronised=True)))
    short, long = (api.sign(pairing, api.SignatureRule(length=length)) for length in (2, 6))
    assert len(long) * len(long.cells) > 2**31
    patterns = short.cells.first_time
    assert (long.values[:, :patterns] != short.values[:, :patterns]).nnz == 0


@pytest.mark.parametrize("reference", ["", "0"])
def test_encounters_of_many_objects_come_in_order(reference):
    walker, time = np.divmod(np.arange(2 * MANY), 2)
    tracks = api.build_tracks(walker, time, x=100.0 * (walker // 2) + time, y=walker % 2)
    rule = api.PairRule(max_distance_m=5, reference=reference)
    encounters = api.pair_up(tracks, rule).encounters()
    assert np.array_equal(encounters.k, np.arange(0, MANY, 2))
    assert np.array_equal(encounters.l, encounters.k + 1)


def test_many_trajectories_keep_their_own_categories():
    codes = np.arange(MANY, dtype=np.int32)
    assert np.array_equal(commonest(codes, ragged.owners(np.arange(MANY + 1)), MANY), codes)


def test_the_rows_of_a_large_matrix_are_cut_evenly():
    batches = ragged.batches(np.full(MANY, MANY), 1000 * MANY)
    assert batches == [slice(start, start + 1000) for start in range(0, MANY, 1000)]


@pytest.mark.parametrize(
    "times",
    [
        np.array([2_100_000_000, 2_140_000_000], np.int32),
        np.array([2_100_000_000, 2_140_000_000], "datetime64[s]"),
        ["2036-07-18 13:20:00", "2037-10-24 12:26:40"],
    ],
)
def test_times_keep_their_microseconds(times):
    tracks = api.build_tracks([1, 1, 2, 2], np.tile(times, 2), x=[0, 1, 9, 8], y=[0, 0, 0, 0])
    encounters = api.pair_up(tracks).encounters()
    assert encounters.start_us.tolist() == [2_100_000_000 * 10**6]
    assert encounters.end_us.tolist() == [2_140_000_000 * 10**6]
