import _strptime
import calendar
import random
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from movesig.core.errors import InputError
from movesig.core.fixes import build_tracks
from movesig.core.fixes.columns import objects
from movesig.core.fixes.times import Times


def read(*batches, unit_s=1, text_format=""):
    times = Times("t", unit_s, text_format)
    for batch in batches:
        times.add(objects(batch) if isinstance(batch, list) else batch)
    return times.finish()


def instants(*texts):
    return np.array(texts, "datetime64[us]").view(np.int64).tolist()


@pytest.mark.parametrize(
    "text",
    [
        *("2021-03-20T13:05:00", "2021-03-20 13:05", " 2021-03-20 13:05:00.000000000 "),
        *("2021-03-20T13:05:00Z", "2021-03-20 13:05:00+00", "2021-03-20 13:05:00 UTC"),
        *("2021-03-20T15:05:00+02:00", "2021-03-20 07:35:00-0530", "2021-03-21 00:05 GMT+11"),
        *("2021/03/20 13:05:00.000", "20/03/2021 13:05", "20.3.2021, 13:05:00,0"),
        *("3/20/2021 1:05 PM", "3/20/21 1:05:00\u202fpm", "20-Mar-2021 13:05"),
        *("March 20, 2021 1:05 p.m.", "20210320 13:05", "2021-03-20 13:04:60"),
        *("2021-03-20 14:05:00.000000123 +0100 CET", "2021-03-20T14:05+01:00[Europe/Paris]"),
        *("20210320T130500Z", "20210320T1405+0100", "20210320T13:05:00"),
        *("Sat Mar 20 2021 14:05:00 GMT+0100 (Central European Time)", "2021-03-20T13:05Z[UTC]"),
    ],
)
def test_spellings_of_one_instant(text):
    assert read([text]).tolist() == instants("2021-03-20T13:05")


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%dT%H:%M:%S.%f%z", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M %z"],
)
def test_agrees_with_strptime(spelling):
    draw = random.Random(spelling)
    texts = [
        (datetime(1950, 1, 1) + timedelta(seconds=draw.uniform(0, 3e9)))
        .replace(tzinfo=timezone(timedelta(minutes=15 * draw.randint(-48, 56))))
        .strftime(spelling)
        for _ in range(500)
    ]
    parsed = [datetime.strptime(text, spelling) for text in texts]
    in_utc = [when.replace(tzinfo=None) - (when.utcoffset() or timedelta()) for when in parsed]
    assert read(texts[:7], np.array(texts[7:], "S")).tolist() == instants(*in_utc)


def test_a_late_row_settles_day_and_month_for_the_whole_column():
    found = read([None, "NA"], ["01/06/2024 10:00", ""], ["13/06/2024"])
    assert found.tolist() == instants("NaT", "NaT", "2024-06-01T10:00", "NaT", "2024-06-13")


@pytest.mark.parametrize(
    ("values", "text_format", "expected"),
    [
        (["01/06/2024 10:00"], "%d/%m/%Y %H:%M", "2024-06-01T10:00"),
        (["01/06/2024 10:00"], "%m/%d/%Y", "2024-01-06T10:00"),
        (["01/06/24 1:00 PM"], "dd/MM/yy h:mm AP", "2024-06-01T13:00"),
        (["20240601T100000+0200"], "%Y%m%dT%H%M%S%z", "2024-06-01T08:00"),
        (np.array([20240601100000]), "%Y%m%d%H%M%S", "2024-06-01T10:00"),
        (np.array([20240601.0]), "%Y%m%d", "2024-06-01"),
        (["10:00:01.5"], "%H:%M:%S", "1970-01-01T10:00:01.5"),
    ],
)
def test_time_format(values, text_format, expected):
    assert read(values, text_format=text_format).tolist() == instants(expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/06/2024 10:00", "02/06/2024 10:00"], "1 June 2024 or 6 January 2024.*%d/%m/%Y"),
        (["20/03/21"], "`time_format`"),
        (["20/03/2021", "03/21/2021"], "not spelled like the others"),
        (["2021-02-30 10:00"], "2021-02-30"),
        (["2021-03-20 25:00"], "25:00"),
        (["2021-03-20 10:00 CET"], "CET"),
        (["10:00:01"], "no date"),
        (np.array([44012.000694, 44012.001505]), "`time_unit_s` to 86400"),
        (["1.5", "soon"], "soon"),
        (np.array([1717236000000]), "`time_unit_s` to 0.001"),
        (np.array([20240601, 20240602]), "`time_format` to %Y%m%d"),
    ],
)
def test_never_guesses(values, message):
    with pytest.raises(InputError, match=message):
        read(values)


@pytest.mark.parametrize(
    ("text", "text_format"),
    [
        ("20-Oct-2021 13:05", ""),
        ("13:05 20 October 2021", "%H:%M %d %B %Y"),
        ("Wed Oct 20 13:05:00 UTC 2021", "%a %b %d %H:%M:%S %Z %Y"),
        ("Wednesday, 1.05 PM, 20oct21", "%A, %H.%M %p, %d%b%y"),
        ("Wed Oct 20 13:05:00 2021", "%c"),
    ],
)
def test_names_are_english_in_any_locale(text, text_format, monkeypatch):
    """Few machines have a second locale, so this renames what strptime takes from one."""
    for names, count in (("month_abbr", 13), ("month_name", 13), ("day_abbr", 7), ("day_name", 7)):
        monkeypatch.setattr(calendar, names, [f"{names}{n}" for n in range(count)])
    monkeypatch.setattr(_strptime, "_TimeRE_cache", _strptime.TimeRE())
    monkeypatch.setattr(_strptime, "_regex_cache", {})
    assert read([text], text_format=text_format).tolist() == instants("2021-10-20T13:05")


def test_numbers_are_in_the_given_unit():
    assert read(["0,5", "2"], np.array([3]), unit_s=0.04).tolist() == [20000, 80000, 120000]


@pytest.mark.parametrize("rate", [1, 10, 25, 30, 1000])
def test_seconds_since_midnight_are_no_spreadsheet_days(rate):
    assert read(44012 + np.arange(50) / rate)[-1] == round((44012 + 49 / rate) * 1e6)


def test_any_text_gives_times_or_a_message():
    draw = random.Random(0)
    pieces = [*"0123456789-/:. TZ+,%é\n", "PM", "Jun", "2024", "12", "%d", "%H:%M", "%Y", "yy"]
    outcomes = set()
    for _ in range(3000):
        text, text_format = ("".join(draw.choices(pieces, k=draw.randint(0, 9))) for _ in "ab")
        try:
            outcomes.add(len(read([text], text_format=draw.choice(["", text_format]))))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {1, "refused"}


@pytest.mark.parametrize(
    ("values", "text_format", "seconds"),
    [
        (["93:20", "5:00.5", "1:02:03", "105:00"], "%M:%S", [5600, 300.5, 3723, 6300]),
        (["0 days 00:01:30", "1 day, 0:00:01", "-1 days +23:59:00"], "", [90, 86401, -60]),
        (["23:50:00", "25:10:00"], "%H:%M:%S", [85800, 90600]),
    ],
)
def test_elapsed_times(values, text_format, seconds):
    assert (read(values, text_format=text_format) / 1e6).tolist() == seconds


def test_digits_of_a_clock_may_have_lost_their_zeros():
    found = read(np.array([11500, 500]), text_format="%H%M%S")
    assert found.tolist() == instants("1900-01-01T01:15", "1900-01-01T00:05")


def test_nanoseconds_round_to_the_right_microsecond():
    microseconds = 1_716_291_600_000_000 + np.arange(0, 10**9, 999_983, dtype=np.int64)
    assert read(1000 * microseconds, unit_s=1e-9).tolist() == microseconds.tolist()


@pytest.mark.parametrize("step_s", [1, 7, 30, 60, 300])
@pytest.mark.parametrize("start_s", [9 * 3600 + 3500, 13 * 3600 + 3590])
def test_digits_of_a_clock_are_no_seconds_but_seconds_like_them_are(start_s, step_s):
    seconds = start_s + step_s * np.arange(200 if step_s < 60 else 20)
    digits = seconds // 3600 * 10_000 + seconds // 60 % 60 * 100 + seconds % 60
    with pytest.raises(InputError, match="%H%M%S"):
        read(digits)
    assert len(read(digits[0] + seconds - start_s)) == len(seconds)


@pytest.mark.parametrize("step_s", [600, 900, 3600, 4 * 3600, 6 * 3600, 86_400, 4321])
@pytest.mark.parametrize("decimals", [5, 10])
def test_a_spreadsheet_s_days_are_no_seconds(step_s, decimals):
    steps = np.arange(30)
    days = np.round(45433 + steps * step_s / 86_400, decimals)
    track = [1] * 30, days, 10 + steps * step_s / 1e6, [50] * 30
    with pytest.raises(InputError, match="`time_unit_s` to 86400"):
        build_tracks(*track, geographic=True)
    assert len(build_tracks(*track, geographic=True, time_unit_s=86_400)) == 1


@pytest.mark.parametrize(
    "unset",
    [
        *("0000-00-00 00:00:00", "0000-01-01 00:00:07", "2000-00-00 00:00:00", "0001-01-01 00:00"),
        *("1970-01-01 00:00:12", "1969-12-31 19:00:00", "1980-01-06 00:00:03", "1899-12-30 00:00"),
    ],
)
def test_a_time_from_before_the_clock_was_set_is_missing(unset):
    good = ["2024-05-21 11:40", "2024-05-21 11:41"]
    assert read([unset, *good]).tolist() == instants("NaT", *good)


def test_a_record_may_really_begin_in_1970():
    assert read(np.array([0, 1716291600, 1716291660]))[0] == instants("NaT")[0]
    for days in (["1970-01-01", "1970-01-09", "2024-01-01"], ["1970-01-01", "1975-01-01", "1980"]):
        assert read(np.array(days, "datetime64[D]")).tolist() == instants(*days)


@pytest.mark.parametrize(
    ("dates", "times", "text_format"),
    [
        (["21/05/2024", "22/05/2024"], ["23:40:00", "00:19:00"], ""),
        (["05/21/24", "05/22/24"], ["11:40 PM", "12:19 AM"], "%m/%d/%y %I:%M %p"),
        (["2024-05-21T00:00:00+02:00", "2024-05-22"], ["1899-12-30 23:40", "0:19"], ""),
        ([20240521, 20240522], [234000, 1900], "%Y%m%d %H%M%S"),
        (["2024-05-21", "2024-05-22"], [85200, 1140], ""),
    ],
)
def test_date_and_time_in_two_columns(dates, times, text_format):
    tracks = build_tracks([1, 1], times, [1, 2], [1, 2], dates=dates, time_format=text_format)
    assert tracks.time_us.tolist() == instants("2024-05-21T23:40", "2024-05-22T00:19")


@pytest.mark.parametrize(("start_h", "hours"), [(23, 2), (18, 14), (10, 23), (10, 60), (0, 23.9)])
def test_times_of_day_must_not_pass_midnight(start_h, hours):
    seconds = (3600 * np.arange(start_h, start_h + hours, 0.0713)).astype(np.int64)
    texts = [f"{s // 3600 % 24}:{s // 60 % 60:02}:{s % 60:02}" for s in seconds]
    track = [1] * len(texts), texts, seconds, seconds
    if start_h + hours < 24:
        assert len(build_tracks(*track, time_format="%H:%M:%S")) == 1
    else:
        with pytest.raises(InputError, match=r"midnight.*`dates`"):
            build_tracks(*track, time_format="%H:%M:%S")


@pytest.mark.parametrize("unset", ["9999-12-31 23:59", "2080-01-06", "2106-02-07", "1989-12-31"])
def test_a_time_at_either_end_of_a_clock_is_none(unset):
    good = ["2023-07-14 22:30", "2023-07-14 22:31", "2023-07-14 22:32"]
    assert read([*good, unset]).tolist() == instants(*good, "NaT")


def test_a_record_may_run_up_to_the_end_of_a_clock():
    days = np.datetime64("2038-01-20") - np.arange(800)
    assert read(days).tolist() == instants(*days)


@pytest.mark.parametrize("text_format", ["%y%m%d%H%M", "%Y%j%H%M"])
def test_date_and_clock_digits_as_large_as_seconds_since_1970(text_format):
    times = [datetime(2023, 7, 14, 22, 30) + timedelta(minutes=step) for step in range(120)]
    digits = np.array([int(time.strftime(text_format)) for time in times], np.int64)
    with pytest.raises(InputError, match=text_format):
        read(digits)
    assert read(digits, text_format=text_format).tolist() == instants(*times)
    for step in (1, 10, 60, 100, 3600, 86400):
        assert len(read(1_689_370_000 + step * np.arange(50, dtype=np.int64))) == 50
