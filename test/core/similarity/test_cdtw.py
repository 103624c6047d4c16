import numpy as np
import pytest

from movesig.core.similarity import cdtw
from movesig.core.similarity.lanes import Lanes
from movesig.core.similarity.warping import warp_crossed
from movesig.test.naive import similarity as naive
from movesig.test.support.journeys import series_of


def go_on():
    pass


def expected(rows, columns, cost=naive.squared_difference):
    return [[naive.distance(r.tolist(), c.tolist(), cost) for c in columns] for r in rows]


def test_worked_example():
    # The best path pairs 0-0, 1-2 (cost 1), 2-2 and 3-4 (cost 1).
    series = series_of([np.array([[0.0], [1], [2], [3]]), np.array([[0.0], [2], [4]])])
    assert cdtw.crossed(series, None, go_on)[0, 1] == pytest.approx((2 / 4) ** 0.5)


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("lengths", [(0, 2), (0, 14), (8, 11)])
def test_equals_the_definition(axes, lengths):
    random = np.random.default_rng(axes)
    runs = [random.normal(size=(n, axes)).cumsum(0) for n in random.integers(*lengths, 50)]
    truth = np.array(expected(runs, runs))
    rows, columns, both = series_of(runs[:24]), series_of(runs[24:]), series_of(runs)
    a, b = random.integers(0, 50, (2, 300))
    np.testing.assert_allclose(cdtw.crossed(rows, columns, go_on), truth[:24, 24:], 2e-4)
    np.testing.assert_allclose(cdtw.crossed(both, None, go_on), truth, 2e-4)
    np.testing.assert_allclose(cdtw.paired(both, both, a, b, go_on), truth[a, b], 2e-4)


@pytest.mark.parametrize("count", [1, 9, 150])
def test_series_that_share_a_lane_do_not_leak_into_each_other(count):
    random = np.random.default_rng(count)
    lengths = [15, *random.integers(1, 6, count + 11)]
    runs = [random.uniform(-0.5, 0.5, (n, 2)) for n in lengths]
    rows, columns = Lanes.pack(series_of(runs[:count])), Lanes.pack(series_of(runs[count:]))
    found = warp_crossed(rows, columns, np.zeros(2), go_on)
    found /= np.maximum.outer(lengths[:count], lengths[count:])
    np.testing.assert_allclose(found, np.square(expected(runs[:count], runs[count:])), atol=1e-6)


def test_nominal_values_are_equal_or_not():
    random = np.random.default_rng(0)
    runs = [random.choice([0.0, 1, 2, 90_000], (n, 1)) for n in random.integers(0, 12, 25)]
    found = cdtw.crossed(series_of(runs, nominal=True), None, go_on)
    np.testing.assert_allclose(found, expected(runs, runs, naive.unequal), 1e-6)


@pytest.mark.parametrize("noise", [0, 1e-4, 1e-2, 1, 1e3, 1e5])
@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_near_copies_of_a_long_route_far_from_the_centre(noise, unit):
    random = np.random.default_rng(0)
    route = 6e6 + random.normal(0, 1e5, (10, 3)).cumsum(0)
    runs = [route + random.normal(0, noise, route.shape) for _ in range(8)]
    runs = [unit * run for run in [*runs, *random.normal(0, 100, (40, 10, 3))]]
    rows, columns = runs[::2], runs[1::2]
    found = cdtw.crossed(series_of(rows), series_of(columns), go_on)
    np.testing.assert_allclose(found, expected(rows, columns), 2e-4)


@pytest.mark.parametrize("points", [20_000, 60_000])
def test_rounding_does_not_pile_up_along_a_long_path(points):
    series = series_of([np.full((points, 1), 0.1), np.full((3, 1), 0.7777)])
    assert cdtw.crossed(series, None, go_on)[0, 1] == pytest.approx(0.6777, rel=3e-4)
