from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from movesig.core.errors import InputError, LimitError
from movesig.core.fixes import build_tracks
from movesig.core.similarity import comparison as comparing
from movesig.core.similarity.comparison import compare
from movesig.core.similarity.extraction import outside_circle
from movesig.core.similarity.notation import parse_scales
from movesig.core.similarity.scoring import calibrate, similarity_matrix
from movesig.core.similarity.variables import Context, Dimensions, Sampling
from movesig.core.similarity.weighting import Guidance, weighted_cdtw
from movesig.test.support.journeys import journeys, tracks_of


def distances(comparison, a=0, b=1):
    return {v.name: d for v, d in zip(comparison.variables, comparison.distances.table[:, a, b])}


def twins(values, scale=""):
    """Two trajectories of two fixes each, which differ only in the field `f`."""
    tracks = build_tracks([1, 1, 2, 2], [0, 1] * 2, [0, 1] * 2, [0] * 4, context={"f": values})
    return compare(tracks, Context(internal_fields=["f"], scales=parse_scales(scale)))


@pytest.mark.parametrize(
    ("dimensions", "names"),
    [
        ("S", "position"),
        ("ST", "position duration"),
        ("STIC", "position speed direction duration load"),
        ("STIEC", "position speed direction slope wind duration load length"),
    ],
)
def test_dimensions_add_variables_with_those_per_point_first(dimensions, names):
    context = Context(Dimensions(dimensions), ["load"], ["wind"])
    variables = compare(tracks_of(journeys(4)), context).variables
    assert [variable.name for variable in variables] == names.split()


@pytest.mark.parametrize(
    ("values", "scale", "distance"),
    [
        ([359, 359, 1, 1], "f: angle", 2 * np.sin(np.radians(1))),
        ([-90, -90, 270, 270], "F: angle", 0),
        ([31, 31, 70, 70], "", 39),
        ([31, 31, 70, 70], "f: nominal", 1),
        ([31, 31, 70, 70], "f: 31.0 < 70 < 5", 0.5),
        ([1, 1, 10, None], "f: ordinal", 1),
        (["High", "high ", "LOW", None], "f: low < mid < high", 1),
        (["a", "a", None, None], "", np.nan),
        ([None] * 4, "", np.nan),
        ([None] * 4, "f: ordinal", np.nan),
    ],
)
def test_scales(values, scale, distance):
    comparison = twins(values, scale)
    assert distances(comparison)["f"] == pytest.approx(distance, nan_ok=True)
    assert 0 <= similarity_matrix(comparison)[0, 1] <= 1


@pytest.mark.parametrize(
    ("values", "scale", "message"),
    [
        (["a", "a", "c", "c"], "f: a < b", "holds 'c', which its order"),
        (["a", "a", "c", "c"], "f: ordinal", "must give its order"),
        (["1", "1", "NW", "NW"], "f: angle", "holds 'NW'"),
        ([1, 2, 3, 4], "g: angle", "neither `internal_fields`"),
    ],
)
def test_values_that_do_not_fit_are_named(values, scale, message):
    with pytest.raises(InputError, match=message):
        twins(values, scale)


def test_a_variable_that_never_differs_is_left_out():
    rows = journeys(1)
    shifted = [{**r, "id": k, "x": r["x"] + 1234.567 * k} for k in range(4) for r in rows]
    assert [v.name for v in calibrate(compare(tracks_of(shifted))).variables] == ["position"]


def test_a_gap_gives_no_speed_and_adds_no_length():
    time, x = [0, 1, 2, 3, 100, 101, 0, 1, 2, 3, 4], [0, 1, 2, 3, 9000, 9001, 0, 1, 2, 3, 4]
    found = distances(compare(build_tracks([1] * 6 + [2] * 5, time, x, [0] * 11)))
    assert (found["speed"], found["length"], found["duration"]) == (0, 0, 97)


def test_split_gap_makes_parts_and_drops_lone_fixes():
    time = [0, 1, 50, 100, 110, 111, 0, 1]
    tracks = build_tracks(list("aaaaaabb"), time, time, time)
    trajectories = compare(tracks, Context(sampling=Sampling(split_gap_s=10))).trajectories
    assert trajectories.names == ["a (1)", "a (2)", "b (1)"]
    assert trajectories.start_us.tolist() == [0, 100e6, 0]
    assert trajectories.lone_fixes == 1


def test_the_long_steps_between_bursts_are_no_gaps():
    time = (900 * np.arange(6)[:, None] + np.arange(10)).ravel()
    tracks = build_tracks([1] * 60 + [2] * 60, [*time, *time], [*time, *time / 2], [0] * 120)
    assert distances(compare(tracks))["length"] == pytest.approx(time[-1] / 2)


def test_negative_angles_that_overflowed_are_no_directions():
    assert outside_circle(np.array([-180, -90, 0, 359.9, 360, 511])).tolist() == [0, 0, 0, 0, 1, 1]
    assert outside_circle(np.array([-204.7, -49.6, 200])).tolist() == [1, 1, 0]


def test_max_points_thins_series_but_not_lengths():
    tracks = tracks_of(journeys(2, points=(40, 50)))
    exact, thinned = compare(tracks), compare(tracks, Context(sampling=Sampling(max_points=5)))
    position = thinned.distances.rows.series[0]
    assert position.lengths.tolist() == [5, 5]
    assert (position.values[[0, -1]] == tracks.ground[[0, -1]]).all()
    assert distances(thinned)["length"] == distances(exact)["length"]


def test_on_earth_distances_are_arcs_and_directions_are_bearings():
    # Both head due east along the equator, a quarter of the way round, one over the antimeridian.
    lon = [179.9995, -179.9995, 89.9995, 90.0005]
    found = distances(
        compare(build_tracks([1, 1, 2, 2], [0, 1] * 2, lon, [0] * 4, geographic=True))
    )
    assert found["position"] == pytest.approx(10_018_754, rel=0.005)
    assert found["direction"] < 1e-6


def test_north_is_north_at_every_latitude():
    lat = [0, 0.001, 70, 70.001, -45, -45.001]
    tracks = build_tracks(
        [1, 1, 2, 2, 3, 3], [0, 1] * 3, [0, 0, 100, 100, 7, 7], lat, geographic=True
    )
    assert distances(compare(tracks))["direction"] < 1e-6
    assert distances(compare(tracks), 0, 2)["direction"] == pytest.approx(2)


def test_a_field_named_like_a_derived_variable_keeps_its_own_weight():
    rows = [{**row, "Length": row["id"]} for row in journeys(4)]
    comparison = compare(tracks_of(rows), Context(internal_fields=["Length"]))
    measure = weighted_cdtw(comparison, Guidance({"Length": 0, "SPEED": 0})).measure
    unweighted = [v.name for v, w in zip(measure.variables, measure.weights) if not w]
    assert unweighted == ["speed", "Length_field"]
    with pytest.raises(InputError, match="names sped, which is not compared"):
        weighted_cdtw(comparison, Guidance({"sped": 1}))


@pytest.mark.parametrize(
    ("count", "points", "message"),
    [(100_001, 2, "trajectories"), (2, 200_001, "`max_points`"), (1, 5, "`split_gap_s`")],
)
def test_too_much_or_too_little_is_refused(count, points, message):
    time = np.arange(count * points)
    tracks = build_tracks(time // points, time, time, time)
    with pytest.raises((LimitError, InputError), match=message):
        compare(tracks, Context(Dimensions.S))


def test_days_of_work_are_refused_unless_there_is_a_cluster(monkeypatch):
    monkeypatch.setattr(comparing, "MAX_LOCAL_CELLS", 1000)
    tracks = tracks_of(journeys(10))
    with pytest.raises(LimitError, match="`executor`"):
        compare(tracks)
    with ThreadPoolExecutor(1) as executor:
        assert compare(tracks, executor=executor).distances.table.shape == (6, 10, 10)
