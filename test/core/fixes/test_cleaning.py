"""No-data codes, copies and second positions."""

import numpy as np
import pytest

from movesig.core.errors import InputError
from movesig.core.fixes import build_tracks

STEPS = np.arange(40.0)
CLEAN = np.column_stack([60 * STEPS, 10 + STEPS / 500, 50 + STEPS / 1000])


def tracks_of(rows, geographic=True, **options):
    return build_tracks([1] * len(rows), *np.transpose(rows), geographic=geographic, **options)


@pytest.mark.parametrize(
    "position",
    [(-3.4e38, -3.4e38), (-9999, -9999), (-9999, 50), (10, 91), (181, 50), (181, 91), (1e308, 50)],
)
def test_no_data_is_skipped_while_it_is_the_exception(position):
    rows = CLEAN.copy()
    rows[5:20, 1:] = position
    assert tracks_of(rows).skipped == {"no position": 15}
    assert len(tracks_of(rows, geographic=False).time_us) == (40 if 0 < position[0] < 200 else 25)


def test_longitudes_may_run_to_360():
    assert tracks_of([[0, 179, 5], [1e4, 181, 5], [2e4, 183, 5]]).skipped == {}


@pytest.mark.parametrize("y", [np.where(STEPS < 25, 91, 50), 65 + STEPS], ids=["most", "a pitch"])
def test_coordinates_beyond_the_earth_are_refused(y):
    with pytest.raises(InputError, match=r"outside the CRS.*`local`"):
        tracks_of(np.c_[CLEAN[:, :2], y])


def test_copies_are_one_fix_however_many():
    tracks = tracks_of(np.tile(CLEAN, (5, 1)))
    assert tracks.skipped == {"duplicate": 160}
    assert tracks.ground.tolist() == tracks_of(CLEAN).ground.tolist()


@pytest.mark.parametrize("geographic", [False, True])
@pytest.mark.parametrize("side", [-0.3, 0.3])
@pytest.mark.parametrize("fixes", [[0], [39], [7], [7, 8, 9, 10], [3, 20, 30]], ids=str)
def test_of_two_far_positions_the_one_that_fits_stays(fixes, side, geographic):
    rows = np.r_[CLEAN[fixes] + [0, side, 0], CLEAN, CLEAN[fixes]]
    values = {"value": [9] * len(fixes) + [1] * (len(rows) - len(fixes))}
    tracks = tracks_of(rows, geographic, context=values, max_speed_m_s=0)
    assert tracks.skipped == {"second position": len(fixes), "duplicate": len(fixes)}
    assert tracks.ground.tolist() == tracks_of(CLEAN, geographic).ground.tolist()
    assert tracks.context["value"].max() == 1


def test_a_repeated_hour_is_refused():
    rows = CLEAN.copy()
    rows[20:, 0] -= 600
    with pytest.raises(InputError, match=r'"1" is in two places.*from 600 on.*offsets'):
        tracks_of(rows)


def test_kept_values_keep_their_type_and_spelling():
    keep = {"code": ["007", "7", None], "size": [1.5, np.nan, 2], "count": [2**60, None, 3]}
    kept = tracks_of(CLEAN[:3], keep=keep).kept
    assert (kept["code"].tolist(), kept["count"].tolist()) == (keep["code"], keep["count"])
    assert kept["count"].dtype == np.int64
    np.testing.assert_array_equal(kept["size"], keep["size"])


@pytest.mark.parametrize(
    ("x", "message"),
    [(["990", "1.000"], "thousands"), (["1,250", "2,500"], "thousands"), (["1", "(2)"], r"\(2\)")],
)
def test_doubtful_coordinates_are_refused(x, message):
    with pytest.raises(InputError, match=message):
        build_tracks([1, 1], [0, 1], x, [0, 1])


def test_an_id_is_one_object_however_it_is_spelled():
    ids = ["7", "7.0", "7 ", "007", "007", "ANNA", "ANNA  "]
    tracks = build_tracks(ids, range(7), range(7), range(7))
    assert tracks.ids.tolist() == ["007", "7", "ANNA"]
    assert np.diff(tracks.offsets).tolist() == [2, 3, 2]


@pytest.mark.parametrize("wrong", [np.r_[30:55], np.r_[30:50:2], np.r_[5:20, 70:90]], ids=len)
@pytest.mark.parametrize("change", [(-1, 1), (1, 0), (1, 1.01)], ids=["sign", "zero", "50 km"])
def test_a_run_that_nothing_could_fly_to_is_dropped_at_any_length(wrong, change):
    steps = np.arange(120)
    clean = np.c_[60 * steps, 10 + steps / 500, 50 + steps / 1000]
    rows = clean.copy()
    rows[wrong, 1:] *= change
    assert tracks_of(rows).ground.tolist() == tracks_of(np.delete(clean, wrong, 0)).ground.tolist()


def test_a_flight_there_and_back_is_kept():
    steps = np.arange(120)
    away = (steps >= 40) & (steps < 60)
    seconds = 60 * steps + 7200 * ((steps >= 40) * 1 + (steps >= 60))
    assert tracks_of(np.c_[seconds, 10 + steps / 5000, 40 + 15 * away]).skipped == {}


@pytest.mark.parametrize("start", [0, 195, 739_081])
def test_days_from_any_start_are_no_seconds(start):
    rows = np.c_[start + STEPS / 1440, CLEAN[:, 1:]]
    with pytest.raises(InputError, match="`time_unit_s` to 86400"):
        tracks_of(rows)
    assert np.ptp(tracks_of(rows, time_unit_s=86400).time_us) == pytest.approx(39 * 60e6)
