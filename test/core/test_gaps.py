import numpy as np
import pytest

from movesig.core import gaps
from movesig.core.fixes import build_tracks


def track(intervals, speeds=1):
    seconds = np.append(0, np.cumsum(intervals))
    x = np.append(0, np.cumsum(np.multiply(intervals, speeds)))
    return build_tracks(np.zeros(len(x)), seconds, x, 0 * x)


UNDER_WAY, BURST = [10] * 60, [1] * 9


@pytest.mark.parametrize(
    "intervals, expected",
    [
        ([*UNDER_WAY, 100, *UNDER_WAY], []),
        ([*UNDER_WAY, 101, *UNDER_WAY], [101]),
        ([*UNDER_WAY, 9000, *UNDER_WAY], [9000]),
        ([*UNDER_WAY, 180, 178, 183, *UNDER_WAY], []),
        ([*UNDER_WAY, 180, 3, 177, 540, 180, 181, *UNDER_WAY], []),
        ([*UNDER_WAY, 180, 180, 180, 5000, 180, 180, 180, *UNDER_WAY], [5000]),
        ([*UNDER_WAY, 180, 180, 180, *UNDER_WAY, 180, *UNDER_WAY], [180]),
        ([*UNDER_WAY, 500, 2000, 9000, *UNDER_WAY], [500, 2000, 9000]),
        ([*BURST, 891] * 2 + BURST, []),
        ([*BURST, 891] * 5 + [*BURST, 1791, *BURST, 86_400, *BURST], [86_400]),
    ],
)
def test_a_gap_is_an_exception_in_the_schedule(intervals, expected):
    assert np.array(intervals)[~gaps.continues(track(intervals))[:-1]].tolist() == expected


def test_regular_nights_without_travel_are_gaps():
    days = np.array([*UNDER_WAY, 50_000] * 4 + UNDER_WAY)
    tracks = track(days, np.where(days > 10, 0.0001, 1))
    assert gaps.seconds_in_gaps(tracks).tolist() == [200_000]
    assert gaps.lost_share(tracks) == pytest.approx(200 / 203)
    assert gaps.lost_share(tracks, max_gap_s=50_000) == 0


def test_a_neighbours_schedule_plays_no_part():
    seconds = [0, 1, 2, 3, 4, 5, 105, *range(0, 500, 100)]
    tracks = build_tracks(list("aaaaaaabbbbb"), seconds, seconds, np.zeros(12))
    assert np.flatnonzero(~gaps.continues(tracks)).tolist() == [5, 6, 11]


def test_the_fix_gap_is_the_longer_interval_around_the_time():
    seconds = [0, 10, 100, 110, 0, 20, 40, 60, 80, 100, 120]
    tracks = build_tracks(list("aaaabbbbbbb"), seconds, seconds, np.zeros(11))
    time_us = np.array([0, 5, 10, 50, 100, 110]) * 10**6
    k, l = np.zeros(6, np.int64), np.ones(6, np.int64)
    assert gaps.fix_gap_s(tracks, k, l, time_us).tolist() == [20, 20, 20, 90, 20, 20]
