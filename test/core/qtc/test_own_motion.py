"""An answer about two objects follows from the motion of those two."""

from functools import cache

import numpy as np
import pytest

from movesig.core import api
from movesig.core.qtc.presets import PRESETS
from movesig.test.support.changes import (
    PASSES,
    TYPED,
    agreement,
    answers,
    denser,
    disguised,
    rebuilt,
    rows_of,
    with_strangers,
)
from movesig.test.support.data import DATASETS

RANGES = {"town 0": 8, "town 1": 8, "ais": 300, "eth": 2, "us101": 15}


@cache
def scene(name):
    """A real file, or unsynchronised walkers who turn smoothly and pause."""
    if name in DATASETS:
        return DATASETS[name].tracks()
    rng, shape = np.random.default_rng(int(name[-1])), (24, 120)
    heading = rng.choice([0, np.pi], (24, 1)) + rng.normal(0, 0.08, shape).cumsum(axis=1)
    walking = np.repeat(rng.random((24, 6)) > 0.3, 20, axis=1)
    places = (rng.uniform(0.5, 2, (24, 1)) * walking * np.exp(1j * heading)).cumsum(axis=1)
    places += rng.uniform(0, 15, (24, 1)) * 1j - places[:, 60:61] + rng.uniform(0, 40, (24, 1))
    seconds = np.arange(120) + rng.random((24, 1)).round(2)
    rows = np.repeat(np.arange(24), 120), seconds.ravel(), places.real.ravel(), places.imag.ravel()
    return api.build_tracks(*rows)


QUESTIONS = ["encounters", *PRESETS, TYPED]


def test_the_made_up_scenes_hold_every_kind_of_event():
    assert all(answers(scene("town 0"), question, 8) for question in QUESTIONS)


@pytest.mark.parametrize("name", RANGES)
@pytest.mark.parametrize("change", ["strangers", "denser", "disguised"])
def test_answers_outlast_what_should_not_matter(name, change):
    tracks, names, least = scene(name), None, 1
    if change == "strangers":
        changed = with_strangers(tracks, 0)
    elif change == "denser":
        changed, least = denser(tracks), 0.9 if name in DATASETS else 1
    else:
        (changed, names), least = disguised(tracks, 0), 0.98 if name in DATASETS else 1
    for question in QUESTIONS:
        ours = answers(tracks, question, RANGES[name])
        assert agreement(ours, answers(changed, question, RANGES[name], names)) >= least, question


@pytest.mark.parametrize("name", RANGES)
@pytest.mark.parametrize("preset", PASSES)
def test_a_narrow_search_finds_the_near_passes_of_a_wide_one(name, preset):
    reach = RANGES[name] / 2
    narrow = answers(scene(name), preset, reach)
    assert agreement(narrow, answers(scene(name), preset, 10 * reach, within=reach)) >= 0.98


def test_another_scene_changes_nothing():
    tracks = scene("town 0")
    ids, seconds, x, y = rows_of(tracks)
    rows = [np.append(ids, "zz" + ids), np.tile(seconds, 2), np.append(x, 50 * x), np.tile(y, 2)]
    both = rebuilt(tracks, rows, scenes=np.repeat([1, 2], len(x)))
    for question in QUESTIONS:
        assert agreement(answers(tracks, question, 8), answers(both, question, 8)) == 1


@pytest.mark.parametrize("alone", [False, True])
def test_moored_ships_have_next_to_no_events(alone):
    tracks = scene("ais")
    places = np.split(tracks.ground, tracks.offsets[1:-1])
    moored = np.array([np.linalg.norm(p - p.mean(axis=0), axis=1).max() < 50 for p in places])
    names = set(map(str, tracks.ids[moored]))
    if alone:
        kept = np.repeat(moored, np.diff(tracks.offsets))
        tracks = rebuilt(tracks, [column[kept] for column in rows_of(tracks)])
    found = [answers(tracks, preset, 0) for preset in PRESETS]
    assert len(names) > 150
    assert sum(len(rows) for by in found for pair, rows in by.items() if {*pair} <= names) <= 5


def test_buffalo_follow_only_at_close_range():
    distances = [row[0] for rows in answers(scene("buffalo"), "follow", 0).values() for row in rows]
    assert len(distances) > 100
    assert max(distances) < 1000
