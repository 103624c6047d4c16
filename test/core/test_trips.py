import numpy as np
import pytest

from movesig.core.api import Splitting, build_tracks, inspect_tracks
from movesig.core.errors import InputError
from movesig.core.trips import find_trips

# A fix a minute: 20 in port, out to 3 km, 20 there, and back.
X = np.r_[[0] * 20, np.arange(1, 10) * 300, [3000] * 20, np.arange(9, -1, -1) * 300] + 500.0
TIME = np.arange(len(X)) * 60


def ferry(**columns):
    noise = np.random.default_rng(0).normal(0, 5, len(X))
    return build_tracks(["a"] * len(X), TIME, X, noise, **columns)


def spans(tracks, **splitting):
    trips = find_trips(tracks, Splitting(**splitting))
    return list(zip(trips.starts.tolist(), (trips.starts + trips.counts - 1).tolist()))


def test_trips_run_from_one_stay_to_the_next():
    assert spans(ferry(), split_stay_s=600) == [(19, 29), (48, 58)]
    assert spans(ferry(), split_stay_s=1500) == [(0, 58)]


@pytest.mark.parametrize("values", [["in", None, "out", "in"], [1, np.nan, 2, 1]])
def test_a_change_of_value_cuts_and_a_lone_fix_is_no_trip(values):
    tracks = ferry(context={"zone": np.repeat(np.array(values), [10, 10, 1, 38])})
    assert spans(tracks, split_by="zone") == [(0, 9), (10, 19), (21, 58)]


def test_cutting_everything_says_so():
    with pytest.raises(InputError, match=r"No trip.*`split_gap_s`"):
        spans(ferry(), split_gap_s=1)


def test_the_figures_of_a_track():
    time, x = [0, 10, 20, 30, 1030], [0, 10, 30, 70, 170]
    keep = {"Length": [7, 8, 8, 8, 8], "team": ["red"] * 5}
    columns = inspect_tracks(build_tracks([4] * 5, time, x, [1] * 5, keep=keep)).columns()
    assert {name: values.item() for name, values in columns.items()} == {
        **{"scene": None, "id": 4, "fixes": 5, "t_start": 0, "t_end": 1030, "duration": 1030},
        **{"length": 170, "interval": 10, "speed": 1.5, "top_speed": 4, "gap_time": 1000},
        **{"input_Length": 7, "team": "red"},
    }
