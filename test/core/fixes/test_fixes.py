import math
import time
from collections import defaultdict

import numpy as np
import pytest

from movesig.core.errors import Cancelled, InputError
from movesig.core.fixes import assembly, build_tracks
from movesig.core.fixes.columns import Coded, Coder, Measurements, objects
from movesig.core.space import Space, geographic


def context_of(values):
    steps = range(len(values))
    return build_tracks([1] * len(values), steps, steps, steps, context={"c": values}).context["c"]


def ids_of(ids):
    twice = [name for name in ids for _ in range(2)]
    steps = range(len(twice))
    return build_tracks(twice, steps, steps, steps).ids.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_any_rows_give_what_grouping_by_hand_gives(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(50, 400))
    scenes, ids = random.integers(0, 3, count), random.integers(0, 5 + 20 * (seed % 4), count)
    times, x, y, speed = random.integers(0, 40, count) * 1.0, *random.normal(size=(3, count))
    x, y = 100 * times + x / 10, y / 10  # duplicates then lie much closer than a step
    for column in (times, x, speed):
        column[random.random(count) < 0.1] = np.nan
    groups = defaultdict(lambda: defaultdict(list))
    for row in range(count):
        if not math.isnan(times[row] + x[row]):
            groups[scenes[row], ids[row]][times[row]].append(row)
    kept = sorted(key for key, fixes in groups.items() if len(fixes) > 1)
    fixes = [rows for key in kept for _, rows in sorted(groups[key].items())]

    tracks = build_tracks(ids, times, x, y, scenes=scenes, context={"speed": speed})

    assert list(zip(tracks.scene_ids[tracks.scene], tracks.ids)) == kept
    assert np.diff(tracks.offsets).tolist() == [len(groups[key]) for key in kept]
    assert tracks.time_us.tolist() == [times[rows[0]] * 1e6 for rows in fixes]
    np.testing.assert_allclose(tracks.ground, [(x[rows].mean(), y[rows].mean()) for rows in fixes])
    np.testing.assert_array_equal(
        tracks.context["speed"], [np.fmax.reduce(speed[rows]) for rows in fixes]
    )


@pytest.mark.parametrize("count", [255, 256, 257, 65536])
def test_every_object_survives_at_the_edges_of_narrow_keys(count):
    ids = np.tile(np.arange(count), 2)
    tracks = build_tracks(ids, np.arange(2 * count), ids, ids)
    assert tracks.ids.tolist() == list(range(count))


def test_duplicates_across_the_antimeridian_meet_on_it():
    tracks = build_tracks([1] * 3, [0, 0, 1], [179.999, -179.999, 170], [0, 0, 0], geographic=True)
    assert abs(geographic(tracks.ground)[0][0]) == pytest.approx(180)
    assert np.linalg.norm(tracks.ground[0]) == pytest.approx(6378137)


def test_ids_sort_as_numbers_and_keep_their_spelling():
    assert ids_of(["10", "b", "7", "007", "=1+1", "9"]) == ["007", "7", "9", "10", "=1+1", "b"]
    assert ids_of([2**53 + 1, 2**53]) == [2**53, 2**53 + 1]


def test_na_is_missing_among_numbers_and_a_value_among_text():
    assert ids_of(["2", "NA", "1", " "]) == ["1", "2"]
    assert ids_of(["WP", "NA"]) == ["NA", "WP"]
    np.testing.assert_array_equal(context_of(["1.5", "NA", "", None]), [1.5, *[np.nan] * 3])
    assert context_of(["NA", "EP", ""]).labels == ["EP", "NA"]
    assert context_of(["NA", "NA"]).labels == ["NA"]


def test_bytes_are_numbers_unless_a_later_batch_has_words():
    def parsed(*batches):
        column = Measurements("c")
        for batch in batches:
            column.add(np.array(batch, "S"))
        return column.finish()

    np.testing.assert_array_equal(parsed(["1.5", ""], ["NA", "2"]), [1.5, np.nan, np.nan, 2])
    assert parsed(["1"], ["2,5"], ["3"]).tolist() == [1, 2.5, 3]
    assert parsed(["007", "NA"], ["WP"]).labels == ["007", "NA", "WP"]
    assert parsed(["NA"], ["NA"]).labels == ["NA"]


def test_spellings_of_a_category_are_one():
    levels = context_of(["High", "high ", "HIGH", "High", "low", None])
    assert (levels.labels, levels.codes.tolist()) == (["High", "low"], [0, 0, 0, 0, 1, -1])
    assert context_of(["très dur", "tre\u0300s\u00a0dur"]).labels == ["très dur"]


@pytest.mark.parametrize(
    "texts",
    [["1234.5", "-2"], ["1234,5", "-2"], ["1,234.5", "−2"], ["1.234,5", "-2"], ["1 234,5", " -2 "]],
)
def test_numbers_as_people_write_them(texts):
    assert context_of(texts).tolist() == [1234.5, -2]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1,234", "12"], "decimal mark or may separate thousands"),
        ([*map(str, range(30)), "#DIV/0!"], "#DIV/0!"),
        (["1.5", "2,5"], "2,5"),
    ],
)
def test_doubtful_numbers_are_refused(texts, message):
    with pytest.raises(InputError, match=message):
        context_of(texts)


def test_missing_heights_are_interpolated_or_on_the_ground():
    ids, times = [1, 1, 1, 1, 2, 2], [0, 1, 4, 5, 0, 1]
    tracks = build_tracks(ids, times, times, times, heights=[0, None, 8, None, None, None])
    assert tracks.heights.tolist() == [0, 2, 8, 8, 0, 0]


@pytest.mark.parametrize(
    ("ids", "times", "message"),
    [
        ([], [], "no points"),
        ([1, 2, 3], [0, 1, 2], "only one fix"),
        ([1] * 5, [0, 0, 0, 1, 1], "`ids`.*too coarse"),
        ([None, 1], [0, None], "1 no id, 1 no time"),
        ([1, 1], [0], "same length"),
    ],
)
def test_nothing_to_work_on_says_why(ids, times, message):
    with pytest.raises(InputError, match=message):
        build_tracks(ids, times, range(len(ids)), range(len(ids)))


def test_what_lies_under_a_mask_is_no_value():
    coder = Coder()
    coder.add(np.ma.masked_array([5, 0, 7], [False, True, False]))
    coded = coder.finish()
    assert (coded.values.tolist(), coded.codes.tolist()) == ([5, 7], [0, -1, 1])


def test_cancelling_does_not_wait_for_the_sort(monkeypatch):
    events = []

    def slow_sort(key, time_us):
        time.sleep(0.5)
        events.append("sorted")
        return np.arange(2)

    def cancel(fraction):
        raise Cancelled("Cancelled.")

    monkeypatch.setattr(assembly, "_sorted_rows", slow_sort)
    steps = np.arange(2)
    rows = assembly.Rows(Coded(0 * steps, objects([1])), steps, steps, steps, Space.PLANE)
    with pytest.raises(Cancelled):
        assembly.assemble(rows, cancel)
    assert not events
