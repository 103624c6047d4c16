import random
from contextlib import suppress

import numpy as np
import pytest

from movesig.core.errors import InputError
from movesig.core.qtc.matches import Timing, find_matches
from movesig.core.qtc.pairing import pair_up
from movesig.core.qtc.patterns import parse_pattern
from movesig.core.qtc.presets import PRESETS
from movesig.core.qtc.rule import PairRule
from movesig.test.naive import patterns as naive
from movesig.test.naive.qtc import all_encounters
from movesig.test.support.walks import as_tracks, random_walks, straight, through


def search(walks, pattern, timing=None, **rule):
    found = find_matches(
        pair_up(as_tracks(walks), PairRule(**rule)), parse_pattern(pattern), timing
    )
    return list(zip(found.k, found.l, found.start_us / 1e6, found.end_us / 1e6))


@pytest.mark.parametrize("seed", range(30))
def test_matches_equal_the_naive_ones(seed):
    rng = random.Random(seed)
    elements = [
        (
            rng.choices(["-", "0", "+", "?", "?", "[-0]"], k=2),
            rng.random() < 0.2,
            rng.random() < 0.6,
        )
        for _ in range(rng.randint(1, 3))
    ]
    text = " ".join(
        f"{'... ' * (gap and at > 0)}({' '.join(symbols)}){'!' * lasting}"
        for at, (symbols, lasting, gap) in enumerate(elements)
    )
    regexes = [("".join(s).replace("+", r"\+").replace("?", "."), *rest) for s, *rest in elements]
    walks = random_walks(seed, objects=4)
    expected = [
        event
        for encounter in all_encounters(walks, still_speed=0.3, max_distance=8, max_gap=5)
        for event in naive.events(*encounter, regexes, 1.5, 0.75)
    ]
    rule = {"still_speed_m_s": 0.3, "max_distance_m": 8, "max_gap_s": 5}
    assert search(walks, text, Timing(1.5, 0.75), **rule) == expected


STANDING = straight((12, 0), (0, 0), 16)
ARRIVING = through(*[(min(t, 8), 1) for t in range(17)])
SCENES = {
    "overtake": (straight((9, 0), (1, 0)), straight((0, 1), (3, 0))),
    "meet and pass": (straight((9, 0), (1, 0)), straight((30, 1), (-3, 0))),
    "pass a standing object": (STANDING, straight((0, 1), (2.5, 0))),
    "follow": (straight((9, 0), (1, 0)), straight((0, 0), (1, 0))),
    "approach and stay": (STANDING, ARRIVING),
    "split up": (STANDING, [(16 - t, p) for t, p in ARRIVING]),
}


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_finds_its_event_once_and_no_other(preset):
    for name, walks in SCENES.items():
        found = [match[:2] for match in search(dict(enumerate(walks)), preset)]
        if name == preset:
            assert found == [(0, 1) if name == "meet and pass" else (1, 0)]
        elif (preset, name) != ("follow", "overtake"):
            assert found == []


@pytest.mark.parametrize("preset", ["overtake", "meet and pass", "pass a standing object"])
def test_turning_back_is_not_passing(preset):
    def there_and_back(start, way):
        angles = np.linspace(0, np.pi, 40)
        return through(*zip(start + way * 3 * np.sin(angles), -np.cos(angles) * abs(way)))

    way = {"overtake": 1, "meet and pass": -1, "pass a standing object": 0}[preset]
    walks = {0: there_and_back(0, 1), 1: there_and_back(20, way)}
    assert len(search(walks, PRESETS[preset].sequence)) == 1
    assert search(walks, preset) == []


def test_an_overtake_in_a_bend_is_one():
    def lap(radius, start, pace):
        angles = start + pace * np.arange(200)
        return through(*zip(radius * np.cos(angles), radius * np.sin(angles)))

    found = search({0: lap(50, 0.5, 0.05), 1: lap(53, 0, 0.055)}, "overtake")
    assert [match[:2] for match in found] == [(1, 0)]


def test_four_symbols_tell_the_side():
    walks = dict(enumerate(SCENES["overtake"]))
    assert len(search(walks, "(- + - ?) ... (+ - - ?)")) == 1
    assert search(walks, "(- + + ?) ... (+ - + ?)") == []


@pytest.mark.parametrize(
    "text", ["(-+)...(+-)", " (−, +) … (+, –) ", "Overtake", "(- +) → ... (+ -)"]
)
def test_patterns_as_people_type_them(text):
    elements = parse_pattern(text).elements
    assert [(e.accepts.nonzero()[0].tolist(), e.after_others) for e in elements] == [
        ([2], False),
        ([6], True),
    ]


@pytest.mark.parametrize(
    "text, message",
    [
        ("(- x)", "character 4, marked ▶: (- ▶x)"),
        ("(- +) .. (+ -)", "(- +) ▶.. (+ -)"),
        ("(- +) ...", "(- +) ...▶"),
        ("(- + 0)", "(- + 0▶)"),
        ("(- +) (- + 0 0)", "(- +) (- + ▶0 0)"),
        ("overtak", "nor a preset: overtake, meet and pass"),
        ("", "nor a preset"),
        ("(- +)" * 300, "characters long"),
    ],
)
def test_errors_point_at_the_place(text, message):
    with pytest.raises(InputError) as error:
        parse_pattern(text)
    assert message in str(error.value)


def test_any_text_gives_a_pattern_or_a_clear_error():
    rng, parsed = random.Random(0), []
    pieces = ["(- +)", "(0 ? + -)", "...", *"()[]-0+?!. {}\n\0é"]
    for _ in range(5000):
        with suppress(InputError):
            parsed.append(parse_pattern("".join(rng.choices(pieces, k=rng.randint(0, 6)))))
    assert parsed
    assert all(element.accepts.any() for pattern in parsed for element in pattern.elements)


def jittering(place, seed, seconds=16):
    return through(*np.add(place, np.random.default_rng(seed).normal(0, 0.03, (seconds + 1, 2))))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("preset", ["overtake", "meet and pass", "follow"])
def test_passing_one_who_shuffles_on_the_spot_is_none_of_these(preset, seed):
    assert search({0: jittering((12, 0), seed), 1: straight((0, 1), (1.5, 0), 16)}, preset) == []


@pytest.mark.parametrize(
    "preset, walks",
    [
        ("follow", (straight((500, 0), (1, 0), 60), straight((0, 0), (1, 0), 60))),
        ("follow", (straight((0.3, 1), (1, 0), 60), straight((0, 0), (1, 0), 60))),
        ("overtake", (straight((5, 900), (1, 0), 60), straight((-100, 0), (5, 0), 60))),
        ("approach and stay", (straight((30, 0), (0, 0), 16), ARRIVING)),
        ("split up", (straight((30, 0), (0, 0), 16), SCENES["split up"][1])),
    ],
    ids=["far behind", "alongside", "far abeam", "stops far off", "leaves from far off"],
)
def test_a_preset_needs_more_than_its_sequence(preset, walks):
    assert search(dict(enumerate(walks)), PRESETS[preset].sequence, Timing(min_lasting_s=1))
    assert search(dict(enumerate(walks)), preset) == []


def test_stopping_for_a_chat_is_no_pass():
    def walk(way, pause):
        return through(
            *[(way * (min(t, 10) + max(t - 10 - pause, 0) - 10), way) for t in range(80)]
        )

    assert len(search({0: walk(1, 0), 1: walk(-1, 0)}, "meet and pass")) == 1
    assert search({0: walk(1, 50), 1: walk(-1, 50)}, "meet and pass") == []


@pytest.mark.parametrize("preset, speed", [("overtake", 1), ("meet and pass", -1)])
@pytest.mark.parametrize("reach", [0, 0.5])
def test_objects_may_pass_through_each_other(preset, speed, reach):
    walks = {0: straight((0, 0), (3, 0)), 1: straight((9, 0), (speed, 0))}
    assert [match[:2] for match in search(walks, preset, max_distance_m=reach)] == [(0, 1)]
