"""Tracks with known groups, and the score of found groups against them."""

import csv
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np

from movesig.core import api

CROWD = Path(__file__).parents[2] / "resources" / "samples" / "crowd.csv"


def read_crowd(path, id_field, time_field):
    """The tracks, and the file's rows."""
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    ids, *numbers = ([row[name] for row in rows] for name in (id_field, time_field, "x", "y"))
    return api.build_tracks(ids, *np.array(numbers, float)), rows


def simulated_crowd():
    return read_crowd(CROWD, "person", "t")[0]


def groups_of(tracks, reach, min_size=2, focus=None, **rule):
    pairs = api.pair_up(tracks, api.PairRule(max_distance_m=reach, **rule), focus)
    return api.find_groups(pairs, min_size)


def shared_seconds(groups):
    """For each two objects, the time that they spend in one group."""
    shared = Counter()
    for group, duration_us in enumerate((groups.end_us - groups.start_us).tolist()):
        shared.update(dict.fromkeys(combinations(groups.members_of(group), 2), duration_us / 1e6))
    return shared


def pairwise_score(path, reach):
    """Precision, recall and F1 against `group_id`. Found are two who share half their time."""
    tracks, rows = read_crowd(path, "id", "time")
    label = {row["id"]: row["group_id"] for row in rows}
    label = [label[str(name)] for name in tracks.ids]
    true = {(a, b) for a, b in combinations(range(len(tracks)), 2) if label[a] == label[b] != ""}
    first, last = tracks.time_us[np.array([tracks.offsets[:-1], tracks.offsets[1:] - 1])] / 1e6
    found = {
        (a, b)
        for (a, b), seconds in shared_seconds(groups_of(tracks, reach)).items()
        if 2 * seconds >= min(last[a], last[b]) - max(first[a], first[b])
    }
    right = len(found & true)
    return right / len(found), right / len(true), 2 * right / (len(found) + len(true))


def fickle_walkers(seed, objects=12, fixes=150, on_earth=False):
    """Each follows one of three wandering guides, and now and then goes over to another.

    The guides halt at times. Fixes are a second apart on average, and share no clock.
    """
    random, seconds = np.random.default_rng(seed), np.arange(fixes + 1)
    heading = random.normal(0, 0.08, (3, fixes + 1)).cumsum(axis=1)
    walking = np.repeat(random.random((3, fixes // 10 + 1)) > 0.15, 10, axis=1)[:, : fixes + 1]
    guides = (1.3 * walking * np.exp(1j * heading)).cumsum(axis=1) + np.array([[0], [6j], [-6j]])
    rows = []
    for name in range(objects):
        times = np.sort(seconds[:-1] + random.uniform(0, 0.8, fixes)).round(3)
        guide, aside = random.integers(3), random.normal(0, 0.7, 2) @ [1, 1j]
        place = guides[guide, 0] + aside
        for time, elapsed in zip(times, np.diff(times, prepend=0)):
            guide = random.integers(3) if random.random() < 0.02 else guide
            way = np.interp(time, seconds, guides[guide]) + aside - place
            place += way * min(1, 2.5 * elapsed / (abs(way) + 1e-9))
            rows.append((name, time, place + random.normal(0, 0.04, 2) @ [1, 1j]))
    ids, times, places = map(np.array, zip(*rows))
    places = places / 111_195 + (30 + 1j) if on_earth else places
    return api.build_tracks(ids, times, places.real, places.imag, geographic=on_earth)


def herd(objects, fixes):
    """Animals that mill within about 100 m of a centre that moves 200 m an hour."""
    random, (ids, hours) = np.random.default_rng(0), np.divmod(np.arange(objects * fixes), fixes)
    centre = (200 * np.exp(1j * random.normal(0, 0.4, fixes).cumsum())).cumsum()
    phase = random.uniform(0, 7, (objects, 2, 1)) + random.normal(
        0, 0.2, (objects, 2, fixes)
    ).cumsum(2)
    places = (centre + 100 * ([1, 1j] @ np.sin(phase))).ravel()
    return ids, 3600 * hours, places.real, places.imag
