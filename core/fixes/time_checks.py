"""Times that can be read, but do not mean what they seem to."""

from __future__ import annotations

import numpy as np

from ..clock import DAY_US, SECOND_US
from ..errors import InputError
from ..kinematics import steps
from ..paths import Paths
from ..space import Space
from ..tracks import Tracks
from .time_formats import Dates
from .timestamps import NO_TIME

_SPREADSHEET_DAYS = 20_000, 60_000
"""From 1954 to 2064."""
_SPEED_OF_SOUND_M_S, _FASTEST_JET_M_S = 340, 1000
_SAMPLE = 1000
_STAMPS = (("%y%m%d%H%M", 1e8, 9912312359), ("%Y%j%H%M", 1.9e10, 2.1e10))
_YEAR_US = 365 * DAY_US
_CLOCK_STARTS = np.array(
    ["0001", "1601", "1899-12-31", "1904", "1970", "1980-01-06", "1989-12-31", "2000", "2001"],
    "datetime64[us]",
).view(np.int64)
"""Of .NET, Windows, spreadsheets, Macs, Unix, GPS, sports watches, loggers and iPhones."""
_CLOCK_ENDS = np.array(
    ["9999-12-31", "2106-02-07", "2080-01-06", "2038-01-19"], "datetime64[us]"
).view(np.int64)
"""Of databases and of 32 bits, and the start of GPS with its year 80 read as 2080."""


def refuse_other_than_seconds(values: np.ndarray, field: str) -> None:
    """For finite numbers that were given no unit."""
    lowest, highest = values.min(), values.max()
    sample = np.unique(values[:: len(values) // _SAMPLE + 1])
    if 19000101 <= lowest <= highest <= 20991231 and _are_dates(sample):
        raise _digits(field, sample[0], "%Y%m%d")
    for text_format, first, last in _STAMPS:
        if first <= lowest <= highest <= last and _are_stamps(sample):
            raise _digits(field, sample[0], text_format)
    is_clock = lowest >= 0 and 600 <= highest < 240000 and _fit_a_clock(sample)
    if is_clock and _are_clock_digits(np.unique(values)):
        raise _digits(field, highest, "%H%M" if highest < 2400 else "%H%M%S")
    if _SPREADSHEET_DAYS[0] <= lowest <= highest <= _SPREADSHEET_DAYS[1] and _are_days(sample):
        raise InputError(
            "The numbers in the field {field}, such as {value:.15g}, look like a "
            "spreadsheet's days rather than seconds. Set `time_unit_s` to 86400.",
            field=field,
            value=sample[len(sample) // 2],
        )


def refuse_days_by_speed(tracks: Tracks) -> None:
    """Days, hours and years look like seconds, until one sees how fast things move."""
    clock, seconds = tracks.clock, tracks.time_us[tracks.offsets[:-1]] / SECOND_US
    in_range = _SPREADSHEET_DAYS[0] <= seconds.min() <= seconds.max() <= _SPREADSHEET_DAYS[1]
    if not (clock.numeric and clock.unit_s == 1 and tracks.space is Space.EARTH):
        return
    has_fractions = np.any(tracks.time_us[:_SAMPLE] % SECOND_US)
    limit = _SPEED_OF_SOUND_M_S if in_range else _FASTEST_JET_M_S if has_fractions else np.inf
    if (speed := usual_speed(tracks)) > limit:
        raise InputError(
            "If times such as {value:.15g} are seconds, the objects move at {speed:,.0f} m/s. "
            "If they are days, as a spreadsheet's are, set `time_unit_s` to 86400, and for hours "
            "to 3600. For a pitch or another plane, set `local`. If the speed is real, set "
            "`max_speed_m_s`.",
            value=seconds[0],
            speed=speed,
        )


def usual_speed(tracks: Tracks) -> float:
    """The median of a sample of steps; enough to tell a wrong unit."""
    fixes = np.linspace(0, len(tracks.time_us) - 1, _SAMPLE, dtype=np.int64)
    fixes = fixes[~np.isin(fixes + 1, tracks.offsets)]
    speeds = steps(Paths.on_ground(tracks), tracks.space, fixes).speed_m_s
    return float(np.median(speeds[speeds > 0])) if speeds.any() else 0


def refuse_past_midnight(time_us: np.ndarray, ids: np.ndarray) -> None:
    """For times of day without a date, in the order of the rows."""
    known = np.flatnonzero(time_us != NO_TIME)
    known = known[np.argsort(ids[known], kind="stable")]
    clock_us = time_us[known] % DAY_US
    times = np.unique(clock_us)
    if len(times) < 2 or np.ptp(time_us[known]) >= DAY_US:
        return
    pauses, over_midnight = np.diff(times), times[0] + DAY_US - times[-1]
    usual = max(10 * np.median(pauses) * (len(times) > 2), 600 * SECOND_US)
    # One day's record may begin and end at midnight too, but then has no long pause by day.
    straddles = over_midnight <= min(usual, 6 * 3600 * SECOND_US) and pauses.max() > DAY_US / 4
    waits = np.diff(time_us[known])[np.diff(ids[known]) == 0]
    restarts = np.any(waits < -DAY_US / 2) and np.mean(waits >= 0) > 0.8
    if restarts or (straddles and pauses.max() > 2 * over_midnight):
        raise InputError(
            "The times of day run past midnight, so their order is unknown. Choose the field "
            "with the date as `dates`, or join date and time in one field."
        )


def forget_unset_clocks(time_us: np.ndarray) -> None:
    """A time at the start or end of a clock, years outside the record, becomes `NO_TIME`."""
    _forget_before_record(time_us, _CLOCK_STARTS)
    if time_us.max() > _CLOCK_ENDS[-1] - 2 * DAY_US:
        backwards_us = -time_us  # `NO_TIME` is its own negative
        _forget_before_record(backwards_us, -_CLOCK_ENDS)
        time_us[backwards_us == NO_TIME] = NO_TIME


def _forget_before_record(time_us: np.ndarray, starts: np.ndarray) -> None:
    earliest = time_us.min(initial=np.iinfo(np.int64).max, where=time_us != NO_TIME)
    for start in starts[earliest <= starts + 2 * DAY_US].tolist():
        if time_us.max() < start + _YEAR_US:
            return
        later = time_us[time_us > start + 2 * DAY_US]
        interval, lead = np.ptp(later) / max(len(later) - 1, 1), later.min() - start
        if len(later) > 1 and lead > max(_YEAR_US, 100 * interval):
            time_us[(time_us >= start - 2 * DAY_US) & (time_us <= start + 2 * DAY_US)] = NO_TIME
            earliest = later.min()
        elif earliest < start - 2 * DAY_US or lead < _YEAR_US:
            return


def _are_dates(values: np.ndarray) -> bool:
    dates = Dates(("%Y%m%d",))
    return all(dates.code(f"{value:.15g}") is not None for value in values)


def _are_stamps(values: np.ndarray) -> bool:
    """Whether they end in hours and minutes, with the leap from 1159 to 1200."""
    hours, minutes = np.divmod(values % 10_000, 100)
    fit = np.all((hours < 24) & (minutes < 60) & (minutes % 1 == 0))
    return bool(fit and len(values) > 20 and _are_clock_digits(np.unique(values % 10_000)))


def _fit_a_clock(values: np.ndarray) -> bool:
    return bool(np.all(values % 100 < 60) and np.all(values % 10_000 < 6000))


def _are_clock_digits(values: np.ndarray) -> bool:
    """From 115959 to 120000 is a leap, where the clock takes a step like any other."""
    if len(values) < 4 or not _fit_a_clock(values):
        return False
    leaps = np.diff(values)
    ticks = np.diff(values // 10_000 * 3600 + values // 100 % 100 * 60 + values % 100)
    usual_leap, usual_tick = np.quantile(leaps, 0.25), np.median(ticks)
    return bool(np.any((leaps > 2 * usual_leap) & (leaps > 2 * ticks) & (ticks < 1.5 * usual_tick)))


def _are_days(values: np.ndarray) -> bool:
    """Days are whole 86,400ths, and seconds whole 600ths or 1,000ths at any usual frame rate."""

    def are_whole(parts: int, rounding: float = 0.05) -> bool:
        return bool(np.all(abs(values * parts - np.round(values * parts)) < rounding))

    if are_whole(1000, 1e-4):
        return False
    if are_whole(24, 0.002):
        return not are_whole(60)
    return not are_whole(600) and (are_whole(86_400) or (len(values) > 5 and are_whole(1440, 0.08)))


def _digits(field: str, value: float, text_format: str) -> InputError:
    return InputError(
        "The numbers in the field {field}, such as {value:.0f}, look like the digits of a date or "
        "a clock rather than seconds. Set `time_format` to {format}.",
        field=field,
        value=value,
        format=text_format,
    )
