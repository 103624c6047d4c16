"""Closest approaches, kinds and who gives way."""

from collections import Counter

import numpy as np
import pytest

from movesig.core import api
from movesig.core.encounters import approaches
from movesig.test.naive import encounters as naive
from movesig.test.support import changes
from movesig.test.support.data import DATASETS, Dataset
from movesig.test.support.walks import as_tracks, random_walks, straight, through

DEGREE_M = 111_320


def find(tracks, reach=None, **rule):
    pairs = api.pair_up(tracks, api.PairRule(max_distance_m=reach, **rule))
    columns = api.find_encounters(pairs).columns()
    return [dict(zip(columns, row)) for row in zip(*(c.tolist() for c in columns.values()))]


def at_sea(walks, jitter=0, seed=0):
    """Walks in metres, placed at the equator."""
    rng = np.random.default_rng(seed)
    placed = {
        name: [(time, rng.normal(place, jitter) / DEGREE_M + [-30, 0]) for time, place in walk]
        for name, walk in walks.items()
    }
    return as_tracks(placed, geographic=True)


def route(*waypoints, every=60):
    """Through (time, x, y)."""
    times, x, y = np.transpose(waypoints)
    fixes = np.arange(times[0], times[-1] + 1, every).tolist()
    return [(t, np.array([np.interp(t, times, x), np.interp(t, times, y)])) for t in fixes]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("reach", "duration"), [(0, 0), (1.5, 0), (5, 0), (4, 3)])
def test_approaches_equal_the_naive_twin(seed, reach, duration, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(approaches, "_CHUNK_STEPS", 7)
    walks = random_walks(seed, 4, 50, dimensions=2 + (seed == 5), synchronised=seed < 2, spread=3)
    found = find(as_tracks(walks), reach, min_duration_s=duration, max_gap_s=1000)
    expected = naive.encounters(walks, reach or np.inf, duration)
    fields = "id_k", "id_l", "t_start", "t_end", "t_closest", "min_dist"
    assert expected
    np.testing.assert_allclose([[row[f] for f in fields] for row in found], expected, atol=2e-6)


@pytest.mark.parametrize("miss", [0, 1e-7, 30])
@pytest.mark.parametrize("place", [as_tracks, at_sea])
def test_straight_courses_equal_the_naive_twin(miss, place):
    rng, kinds = np.random.default_rng(1), Counter()
    for turn in [0, 180, 177, *rng.uniform(0, 360, 15)]:
        courses, speeds = rng.uniform(0, 360) + np.array([0, turn]), rng.uniform(3, 12, 2)
        velocities = (speeds * [np.sin(np.radians(courses)), np.cos(np.radians(courses))]).T
        walks = {
            name: [(t, (t - 3000) * velocity + shift) for t in range(first, 6001, 60)]
            for name, velocity, shift, first in zip("kl", velocities, (0, miss), (0, 7))
        }
        (row,) = find(place(walks), 200)
        bearing, kind, gives_way = naive.manner(courses[0], speeds[0], courses[1], speeds[1])
        assert (row["kind"], row["gives_way"]) == (kind, gives_way)
        assert abs((row["bearing"] - bearing + 180) % 360 - 180) < 0.5
        assert row["course_angle"] == pytest.approx(min(turn, 360 - turn), abs=0.5)
        assert [row["speed_k"], row["speed_l"]] == pytest.approx(speeds, 0.01)
        kinds[kind] += 1
    assert set(kinds) == {"overtaking", "head-on", "crossing"}


def test_every_label_of_the_ship_situations():
    rows = Dataset("ship_situations.csv", "id").rows()
    situation, ids, time, x, y = ([row[f] for row in rows] for f in list(rows[0])[:5])
    x, y = np.array([x, y], float)
    tracks = api.build_tracks(ids, time, x, y, geographic=True, scenes=situation)
    found = [row for row in find(tracks) if row["id_k"] == "own"]
    labels = {(row["situation"], row["id"]): row for row in rows if row["own_ship_is"]}
    assert len(found) == len(labels) == 71
    for row in found:
        label = labels[str(row["scene"]), row["id_l"]]
        role = {"k": "-give-way", "l": "-stand-on", "both": ""}[row["gives_way"]]
        assert row["kind"] + role == label["own_ship_is"]
        assert row["t_closest"] == pytest.approx(float(label["meets_at"]), abs=15)


def test_a_pass_within_one_step():
    walks = {"a": through((0, 0), (1000, 0)), "b": through((1000, 40), (0, 40))}
    (row,) = find(as_tracks(walks), 50)
    assert (row["t_start"], row["t_closest"], row["t_end"]) == (0.485, 0.5, 0.515)
    assert (row["kind"], row["min_dist"], row["fix_gap"]) == ("head-on", 40, 1)
    assert row["relations"] == "(- -) (+ +)"


@pytest.mark.filterwarnings("ignore:invalid value encountered in multiply")
@pytest.mark.parametrize(("velocity", "kind"), [((0, 0), "standing"), ((1, 1), "together")])
def test_two_objects_in_one_place(velocity, kind):
    (row,) = find(as_tracks({name: straight((0, 0), velocity) for name in "ab"}), 5)
    assert (row["kind"], row["min_dist"], row["duration"], row["t_closest"]) == (kind, 0, 10, 0)


def test_one_that_stands_has_no_heading():
    (row,) = find(as_tracks({"a": straight((5, 1), (0, 0)), "b": straight((0, 0), (1, 0))}), 3)
    assert (row["kind"], row["gives_way"], row["relations"]) == ("passing", None, "(0 -) (0 +)")
    assert np.isnan([row["bearing"], row["course_angle"]]).all()


def test_a_rare_dash_is_measured_at_its_own_speed():
    dash = route((0, -50, 2), (1000, -50, 2), (1010, 50, 2), (2000, 50, 2), every=1)
    (row,) = find(as_tracks({"a": dash, "b": route((0, 0, 0), (2000, 0, 0), every=1)}), 10)
    assert (row["kind"], row["speed_k"]) == ("passing", pytest.approx(10))


@pytest.mark.parametrize(("speed", "kind"), [(10, "together"), (10.2, "overtaking")])
def test_a_slow_overtake_is_not_company(speed, kind):
    walks = {"a": straight((-20, 3), (speed, 0), 200), "b": straight((0, 0), (10, 0), 200)}
    assert [row["kind"] for row in find(as_tracks(walks), 50)] == [kind]


@pytest.mark.parametrize("jitter", [0, 4])
@pytest.mark.parametrize("duration", [0, 7200])
@pytest.mark.parametrize(("drift", "kind"), [(0, "standing"), (0.8, "together"), (4, "together")])
def test_a_rendezvous_is_one_row(jitter, duration, drift, kind):
    host = route((0, 0, 0), (14_400, 0, 14_400 * drift))
    alongside = [(time, 30, time * drift) for time in (1800, 12_600)]
    guest = route((0, 9000, 0), *alongside, (14_400, 9000, 14_400 * drift))
    passer = route((0, -36_000, 7200 * drift + 200), (14_400, 36_000, 7200 * drift + 200))
    tracks = at_sea({"a": host, "b": guest, "c": passer}, jitter)
    found = find(tracks, 500, min_duration_s=duration)
    assert [row["id_l"] for row in found] == (["b"] if duration else ["b", "c", "c"])
    assert (found[0]["kind"], found[0]["gives_way"]) == (kind, None)
    assert found[0]["duration"] == pytest.approx(10_990, abs=10)


@pytest.mark.parametrize("reach", [100, 1000, 0])
def test_a_pair_that_parts_and_returns_meets_twice_at_any_range(reach):
    ferry = route((0, -600, 40), (240, 600, 40), (480, -600, 20))
    tracks = at_sea({"a": ferry, "b": route((0, 0, 0), (480, 0, 0))})
    assert [round(row["min_dist"]) for row in find(tracks, reach)] == [40, 30]
    assert len(find(tracks, 1000, min_duration_s=400)) == 1


def test_jitter_at_the_edge_of_the_range_is_one_encounter():
    moored = {name: route((0, x, 0), (36_000, x, 0)) for name, x in (("a", 0), ("b", 200))}
    assert [row["kind"] for row in find(at_sea(moored, jitter=3), 200)] == ["standing"]


def test_no_encounter_is_an_empty_table():
    walks = {"a": straight((0, 0), (1, 0)), "b": straight((0, 9), (1, 0))}
    some, none = (
        api.find_encounters(api.pair_up(as_tracks(walks), api.PairRule(max_distance_m=reach)))
        for reach in (10, 1)
    )
    assert (len(some), len(none)) == (1, 0)
    types = [{name: v.dtype for name, v in each.columns().items()} for each in (some, none)]
    assert types[0] == types[1]


@pytest.mark.parametrize(("name", "least"), [("zara01", 0.9), ("eth", 0.8)])
def test_people_of_one_group_are_together(name, least):
    group = {row["id"]: row["group_id"] for row in DATASETS[name].rows()}
    kinds = {True: Counter(), False: Counter()}
    for row in find(DATASETS[name].tracks(), 2):
        k, l = group[str(row["id_k"])], group[str(row["id_l"])]
        kinds[bool(k) and k == l][row["kind"]] += 1
    together = {same: count["together"] / sum(count.values()) for same, count in kinds.items()}
    assert together[True] > least
    assert together[False] < 0.15


def test_moored_ships_stand():
    top_speed = Counter()
    for row in DATASETS["ais"].rows():
        top_speed[row["MMSI"]] = max(top_speed[row["MMSI"]], float(row["SOG"]))
    found = find(DATASETS["ais"].tracks())
    kinds = Counter(
        row["kind"] for row in found if max(top_speed[str(row[f"id_{r}"])] for r in "kl") < 0.5
    )
    assert set(kinds) <= {"standing", "passing"}
    assert kinds["standing"] > 0.9 * sum(kinds.values()) > 200


class TestWhatAnAnswerDependsOn:
    @pytest.fixture(params=["walks", "ais", "us101", "zara01", "deer"])
    def case(self, request):
        """Tracks and a range."""
        if request.param == "walks":
            return as_tracks(random_walks(seed=3, objects=8, fixes=60, synchronised=True)), 7
        reach = {"ais": 200, "us101": 30, "zara01": 3, "deer": 200}[request.param]
        return DATASETS[request.param].tracks(), reach

    @staticmethod
    def answers(tracks, reach, names=None, within=np.inf):
        """The words and the numbers of the encounters, whichever of a pair is k."""
        columns = api.find_encounters(api.pair_up(tracks, api.PairRule(max_distance_m=reach)))
        seconds, columns = columns.closest_us / 1e6 - 86_400 * bool(names), columns.columns()
        found = []
        for at in np.flatnonzero(columns["min_dist"] <= within):
            row = {name: values[at] for name, values in columns.items()}
            ids = {role: str(row[f"id_{role}"]) for role in "kl"}
            ids = {role: names[name] for role, name in ids.items()} if names else ids
            first, second = sorted(ids, key=ids.get)
            words = ids[first], ids[second], row["kind"], ids.get(row["gives_way"], "")
            numbers = [row[f] for f in ("min_dist", f"speed_{first}", f"speed_{second}")]
            numbers += [row["closing_speed"], row["course_angle"]]
            bearing = np.radians(0 if names is not None else row["bearing"])
            if not ids[second].startswith("zz"):
                found.append((words, [seconds[at], *numbers, np.sin(bearing), np.cos(bearing)]))
        return list(zip(*sorted(found, key=lambda each: (each[0][:2], each[1][0]))))

    @staticmethod
    def assert_same(found, expected):
        assert len(expected[0]) > 5
        assert found[0] == expected[0]
        np.testing.assert_allclose(found[1], expected[1], rtol=0, atol=0.01)

    def test_strangers(self, case):
        tracks, reach = case
        with_them = self.answers(changes.with_strangers(tracks, seed=0), reach)
        self.assert_same(with_them, self.answers(tracks, reach))

    def test_denser_fixes(self, case):
        tracks, reach = case
        self.assert_same(self.answers(changes.denser(tracks), reach), self.answers(tracks, reach))

    @pytest.mark.parametrize("times", [3, 0])
    def test_a_wider_range(self, case, times):
        tracks, reach = case
        wide = self.answers(tracks, times * reach, within=reach)
        self.assert_same(wide, self.answers(tracks, reach))

    def test_other_names_order_and_place(self, case):
        tracks, reach = case
        moved, names = changes.disguised(tracks, seed=0)
        self.assert_same(self.answers(moved, reach, names), self.answers(tracks, reach, {}))
