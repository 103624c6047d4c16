import numpy as np
import pytest

from movesig.core.clock import Clock
from movesig.processing.results.header import Header
from movesig.ui.model.breakdown import TIME, classify, offered
from movesig.ui.model.result import Result


def result_of(times=None, numeric=(), **texts):
    texts = {name: np.array(values, object) for name, values in texts.items()}
    periods = None if times is None else np.array([times] * 2, "datetime64[us]").view(np.int64)
    header, titles = Header("signatures", {}, {}), {name: name for name in texts}
    return Result(header, np.empty(0), texts, titles, frozenset(numeric), periods_us=periods)


def classes(result, key):
    titles, of_row = classify(result, key, Clock(numeric=False))
    return [titles[at] for at in of_row]


def test_a_field_of_both_objects_makes_pairs_in_either_order():
    result = result_of(
        team_k=["a", "b", "a"], team_l=["b", "a", ""], cluster=["1"] * 3, scene=[""] * 3
    )
    assert [key for _, key in offered(result)] == ["team_*", "team_k", "team_l"]
    assert classes(result, "team_*") == ["a – b", "a – b", "(empty) – a"]


def test_many_numbers_fall_into_round_ranges_and_few_stay():
    many = result_of(numeric=["x"], x=[*map(str, range(-5, 50)), ""])
    assert [classes(many, "x")[at] for at in (0, 14, 15, -1)] == [
        *("-5 – 0", "5 – 10", "10 – 15", "(empty)"),
    ]
    assert classes(result_of(numeric=["x"], x=["60.0", "31.0"]), "x") == ["60", "31"]


def test_rare_values_come_together():
    found = classes(result_of(x=[*"abcdefghijklmnopqrst", "t"]), "x")
    assert found[-1] == "t" and found.count("8 others") == 8


@pytest.mark.parametrize(
    "first, last, titles",
    [
        ("2020-06-30T00:01", "2020-06-30T00:58", ["00:00", "00:55"]),
        ("2020-06-30T22:10", "2020-07-01T03:00", ["2020-06-30 22:00", "2020-07-01 03:00"]),
        ("2020-04-25T06:00", "2021-11-05T00:00", ["2020-04", "2021-10"]),
        ("1960-04-25T06:00", "2021-11-05T00:00", ["1960", "2020"]),
        ("2020-06-30T00:00:07", "2020-06-30T00:00:07", ["00:00:07"] * 2),
    ],
)
def test_times_fall_into_round_steps(first, last, titles):
    assert classes(result_of([first, last]), TIME) == titles
