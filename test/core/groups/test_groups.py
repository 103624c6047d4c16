"""Stories whose groups are known, at the scales of walkers, cars, ships and grazing animals."""

import numpy as np
import pytest

from movesig.core import api
from movesig.core.errors import LimitError, MovesigError
from movesig.core.groups import judging, links, membership
from movesig.test.support.data import DATASETS, shared
from movesig.test.support.groups import (
    CROWD,
    groups_of,
    herd,
    pairwise_score,
    read_crowd,
    shared_seconds,
)

SCALES = {"walkers": (1, 0.75), "cars": (20, 1), "ships": (300, 60), "animals": (80, 3600)}
"""Metres in a story's unit of length, and seconds in its unit of time."""
AHEAD = {0: 0, 300: 300}
METRE_DEG = 1 / 111_195


@pytest.fixture(params=SCALES)
def told(request):
    """The members, start and end of the groups in a story, told at one of the scales.

    Each object goes from waypoint to waypoint, `{time: x + yj}`, with jitter and its own clock.
    """
    metres, seconds = SCALES[request.param]

    def told(reach=2.5, jitter=0.05, dropped=(0, 0), max_gap=0, **objects):
        random, rows = np.random.default_rng(1), []
        for name, waypoints in objects.items():
            times = np.arange(min(waypoints), max(waypoints)) + random.random()
            if name == "b":
                times = times[(times < dropped[0]) | (times > dropped[1])]
            places = np.interp(times, list(waypoints), np.array(list(waypoints.values()), complex))
            places += random.normal(0, jitter, (len(times), 2)) @ [1, 1j]
            rows += [(name, *fix) for fix in zip(times * seconds, places * metres)]
        ids, times, places = map(np.array, zip(*rows))
        on_earth = request.param != "walkers"
        places = places * METRE_DEG + (20 + 0.5j) if on_earth else places
        tracks = api.build_tracks(ids, times, places.real, places.imag, geographic=on_earth)
        found = groups_of(tracks, reach and reach * metres, max_gap_s=max_gap * seconds).columns()
        return list(zip(found["members"], found["t_start"] / seconds, found["t_end"] / seconds))

    return told


def about(members, start, end):
    return members, pytest.approx(start, abs=4), pytest.approx(end, abs=4)


def beside(waypoints, aside=1j):
    return {time: place + aside for time, place in waypoints.items()}


@pytest.mark.parametrize("reach", [2.5, 50, 0, None])
def test_a_third_joins_and_leaves_at_the_right_times_whatever_the_range(told, reach):
    visitor = {0: 60j, 100: 100 + 2j, 200: 200 + 2j, 300: 280 + 70j}
    assert told(reach, a=AHEAD, b=beside(AHEAD), c=visitor) == [
        about("a, b", 0, 100),
        about("a, b, c", 100, 200),
        about("a, b", 200, 300),
    ]


def test_a_long_shallow_approach_is_not_travelling_together(told):
    found = told(0, a=AHEAD, b={0: 60j, 220: 220 + 1j, 300: 300 + 1j})
    assert found == [("a, b", pytest.approx(220, abs=10), pytest.approx(300, abs=4))]


def test_two_parties_merge_and_split_at_once(told):
    others = {0: 60j, 100: 100 + 2j, 200: 200 + 2j, 300: 280 + 70j}
    found = told(a=AHEAD, b=beside(AHEAD), c=others, d=beside(others))
    assert sorted(found, key=lambda row: (round(row[1], -2), row[0])) == [
        *(about("a, b", 0, 100), about("c, d", 0, 100)),
        about("a, b, c, d", 100, 200),
        *(about("a, b", 200, 300), about("c, d", 200, 300)),
    ]


@pytest.mark.parametrize("reach", [2.5, 100])
def test_a_brief_lapse_does_not_end_a_group_and_an_absence_does(told, reach):
    def away(until, far):
        middle = (100 + until) / 2
        return beside({0: 0, 100: 100, middle: middle + far, until: until, 300: 300})

    assert told(reach, a=AHEAD, b=away(112, 4j)) == [about("a, b", 0, 300)]
    assert told(reach, a=AHEAD, b=away(200, 40j)) == [
        about("a, b", 0, 100),
        about("a, b", 200, 300),
    ]


def test_missed_fixes_are_a_lapse_unless_they_are_many_or_a_gap_is_set(told):
    pair = {"a": AHEAD, "b": beside(AHEAD)}
    assert told(dropped=(100, 115), **pair) == [about("a, b", 0, 300)]
    assert len(told(dropped=(100, 115), max_gap=5, **pair)) == 2
    assert told(dropped=(100, 200), **pair) == [about("a, b", 0, 100), about("a, b", 200, 300)]


def test_a_halt_belongs_to_the_journey_and_the_waiting_around_it_does_not(told):
    journey = {0: 0, 400: 0, 500: 100, 560: 100, 660: 200, 1000: 200}
    assert told(a=journey, b=beside(journey)) == [about("a, b", 400, 660)]


@pytest.mark.parametrize("jitter", [0, 0.05, 1])
def test_objects_moored_side_by_side_are_no_group(told, jitter):
    moored = {name: {0: place * 1j, 1000: place * 1j} for place, name in enumerate("abcd")}
    assert told(jitter=jitter, **moored) == []


@pytest.mark.parametrize("reach", [2.5, 0])
@pytest.mark.parametrize(
    "other",
    [
        pytest.param({0: -22 + 1j, 300: 323 + 1j}, id="overtakes a little faster"),
        pytest.param({0: 300 + 1j, 300: 1j}, id="meets"),
        pytest.param({0: -40j, 300: 300 + 40j}, id="crosses at a shallow angle"),
        pytest.param({0: 150 + 1j, 300: 150 + 1j}, id="stands"),
    ],
)
def test_a_passer_by_is_no_companion(told, reach, other):
    assert told(reach, a=AHEAD, b=other) == []


def test_a_column_is_one_group_although_it_is_longer_than_the_range(told):
    column = {name: beside(AHEAD, -2 * place) for place, name in enumerate("abcde")}
    assert told(**column) == [about("a, b, c, d, e", 0, 300)]


def test_a_pair_may_spread_out_and_still_travel_together(told):
    looser = {0: -1, 160: 159, 170: 164, 300: 294}
    assert told(10, a=AHEAD, b=looser) == [about("a, b", 0, 300)]


@pytest.mark.parametrize("laps", [1, 6, 30])
def test_laps_count_as_travel(told, laps):
    ring = {time: 10 * np.exp(2j * np.pi * time / 60) for time in range(60 * laps + 1)}
    outer = {time: 1.08 * place for time, place in ring.items()}
    assert told(a=ring, b=outer) == [about("a, b", 0, 60 * laps)]


def test_two_tags_on_one_object_are_a_group(told):
    assert told(jitter=0, a=AHEAD, b=AHEAD) == [about("a, b", 0, 300)]


def test_the_simulated_crowd_is_grouped_as_it_was_made():
    tracks, rows = read_crowd(CROWD, "person", "t")
    members = groups_of(tracks, 2).by_member().columns()
    person, time = np.array([[row["person"], row["t"]] for row in rows], float).T[:, :, None]
    holds = (person == members["id"].astype(float)) & (members["t_start"] <= time)
    holds &= time <= members["t_end"]
    found = np.where(holds.any(axis=1), members["party"][holds.argmax(axis=1)], 0)
    made = np.array([int(row["walks_with"] or 0) for row in rows])
    assert np.mean((found > 0) == (made > 0)) > 0.99
    matched = {(a, b) for a, b in zip(found, made) if a and b}
    assert len(matched) == found.max() == len(set(made)) - 1 == 12


def test_a_party_goes_on_and_says_who_joined_and_left():
    found = groups_of(read_crowd(CROWD, "person", "t")[0], 2).to_frame()
    changed = found.dropna(subset=["joined", "left"], how="all").fillna("")
    assert changed[["members", "joined", "left"]].to_numpy().tolist() == [
        ["34, 35, 36", "36", ""],
        ["37, 38", "", "39"],
    ]
    assert found.party.duplicated().sum() == 2


def abreast(count, **options):
    ids, times = np.divmod(np.arange(2 * count), 2)
    return api.build_tracks(ids, 99 * times, 99.0 * times, 1.0 * ids, **options)


def test_scenes_and_a_focus_limit_who_is_linked():
    scenes = groups_of(abreast(4, scenes=[7, 7, 7, 7, 8, 8, 8, 8]), 1.5).columns()
    assert list(zip(scenes["scene"], scenes["members"])) == [(7, "0, 1"), (8, "2, 3")]
    focused = groups_of(abreast(5), 1.5, focus=np.arange(5) == 3).columns()
    assert focused["members"].tolist() == ["2, 3, 4"]
    assert focused["spread"] == pytest.approx([2])


def test_a_milling_herd_is_one_group_and_takes_few_rounds(monkeypatch):
    rounds, sift = [], judging._sift
    monkeypatch.setattr(judging, "_sift", lambda company: rounds.append(1) or sift(company))
    groups = groups_of(api.build_tracks(*herd(30, 200)), 100)
    assert groups.size.tolist() == [30]
    assert len(rounds) < 20


def test_oversized_jobs_and_a_group_of_one_are_refused(monkeypatch):
    with pytest.raises(MovesigError, match="min_size"):
        groups_of(abreast(3), 2, min_size=1)
    monkeypatch.setattr(membership, "MAX_MEMBERSHIPS", 5)
    with pytest.raises(LimitError, match=r"5 memberships.*max_distance_m"):
        groups_of(abreast(6), 2)
    monkeypatch.setattr(links, "MAX_ENCOUNTERS", 5)
    with pytest.raises(LimitError, match=r"5 encounters.*max_distance_m"):
        groups_of(abreast(6), 2)


def test_the_published_groups_of_two_crowds_are_found():
    files = shared("pedestrians_zara01.csv"), shared("pedestrians_eth.csv")
    assert np.mean([pairwise_score(file, 2)[2] for file in files]) >= 0.9


def test_the_buffalo_herd_is_found_at_defaults():
    tracks = DATASETS["buffalo"].tracks()
    groups = groups_of(tracks, None)
    days = {
        (tracks.ids[a], tracks.ids[b]): seconds / 86_400
        for (a, b), seconds in shared_seconds(groups).items()
    }
    three = {("Cilla", "Gabs"), ("Cilla", "Mvubu"), ("Gabs", "Mvubu")}
    assert set(days) == {*three, ("Pepper", "Queen")}
    assert min(days[pair] for pair in three) > 30
    assert groups.columns()["spread"].max() < 1000


@pytest.mark.parametrize("reach", [None, 100, 2000])
def test_no_moored_ship_in_the_harbour_is_in_a_group(reach):
    harbour = DATASETS["ais"]
    tracks = harbour.tracks()
    under_way = {row["MMSI"] for row in harbour.rows() if float(row["SOG"]) > 2}
    members = {str(name) for name in tracks.ids[groups_of(tracks, reach).members]}
    assert members <= under_way
    assert len(under_way) < len(tracks) / 3
