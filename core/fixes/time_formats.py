"""How dates are spelled. Month names are English under every locale."""

from __future__ import annotations

import re
from datetime import date, datetime

from ..errors import InputError

NO_DATE = "?"
"""Stands for the date of a bare time of day."""


# `_plain_date` writes a month's name as "m" and its number.
_USUAL = (
    *("%Y-%m-%d", "%Y%m%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d"),
    *("%d-m%m-%Y", "m%m-%d-%Y", "%Y-m%m-%d", "%d-m%m-%y", "m%m-%d-%y", "%y-m%m-%d"),
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_MONTH = re.compile(
    rf"({'|'.join(_MONTH_NUMBERS)})(?:r?uary|ch|il|e|y|ust|t?ember|t(?![0-9])|o?ber)?", re.I | re.A
)
_LOCALE_CODES = {"%c": "%a %b %d %X %Y", "%x": "%m/%d/%y", "%X": "%H:%M:%S", "%B": "%b", "%A": "%a"}
_NAMES = {"%a": "(mon|tue|wed|thu|fri|sat|sun)([a-z]*day)?", "%p": "[ap]m", "%Z": "UTC|GMT"}
_DATE_THEN_CLOCK = re.compile(
    r"(?P<date>(%[YymdbBj]|[-/., ])*?)"
    r"([ T,_]*%[HI]:%M(:%S([.,]%f)?)? ?(%p)? ?(%[zZ]|Z|UTC|GMT)?)?"
)
_FROM_QT = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dddd": "%A", "ddd": "%a", "dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%H"},
    **{"h": "%H", "mm": "%M", "m": "%M", "ss": "%S", "s": "%S", "zzz": "%f", "z": "%f"},
    **{"AP": "%p", "ap": "%p", "t": "%z", "YYYY": "%Y", "YY": "%y", "DD": "%d", "'": ""},
}
_EPOCH = date(1970, 1, 1).toordinal()


def strptime_format(text_format: str) -> str:
    """`time_format` in strptime's notation; it may also come in that of QGIS expressions."""
    if text_format and "%" not in text_format:
        text_format = re.sub("|".join(_FROM_QT), lambda code: _FROM_QT[code[0]], text_format)
    return text_format.replace("%H", "%I") if "%p" in text_format else text_format


def has_date(text_format: str) -> bool:
    return bool(re.search("%[YymdbBjcx]", text_format))


def split_format(text_format: str) -> tuple[str, str]:
    """Its date and its time of day; either may be empty."""
    date_format, *clock = re.split("(?=%[HIMX])", text_format, maxsplit=1)
    return date_format.rstrip(" T,_"), "".join(clock)


def digit_count(text_format: str) -> int:
    """How many digits a format such as %H%M%S has; 0 if it has anything else."""
    only_digits = re.fullmatch("(%[YymdHMS])+", text_format)
    return len(text_format) + 2 * text_format.count("%Y") if only_digits else 0


def english_strptime(text: str, text_format: str) -> datetime:
    """`strptime` would take the names of months, days and zones from the machine's locale."""
    for code, spelled in _LOCALE_CODES.items():
        text_format = text_format.replace(code, spelled)
    afternoon = "%p" in text_format and re.search("pm", text, re.I)
    for code, names in _NAMES.items():
        text = re.sub(names, "", text, flags=re.I) if code in text_format else text
    text = _MONTH.sub(lambda name: f"m{_MONTH_NUMBERS[name[1].lower()]}m", text)
    text = re.sub(r"(?<=[.,][0-9]{6})[0-9]+", "", text) if "%f" in text_format else text
    when = datetime.strptime(text, re.sub("%[apZ]", "", text_format).replace("%b", "m%mm"))
    return when.replace(hour=when.hour % 12 + 12) if afternoon else when


class Dates:
    """The dates of one column, and the formats that fit all of them so far."""

    def __init__(self, formats: tuple[str, ...] = _USUAL) -> None:
        self._texts: dict[str, int] = {}
        self._days: dict[str, list[int]] = {spelling: [] for spelling in formats}

    @classmethod
    def for_format(cls, text_format: str) -> Dates | None:
        """None unless the strptime format is a date followed by an ordinary time of day."""
        if not text_format:
            return cls()
        parts = _DATE_THEN_CLOCK.fullmatch(text_format)
        if not parts:
            return None
        return cls((_separated(re.sub("%[bB]", "-m%m-", parts["date"])) or NO_DATE,))

    def code(self, text: str) -> int | None:
        """The index of this date in `days`; None if no format fits it and the earlier ones."""
        if text not in self._texts:
            plain, fitting = _plain_date(text), {}
            for spelling, days in self._days.items():
                day = _day(plain, spelling)
                if day is not None:
                    days.append(day)
                    fitting[spelling] = days
            if not fitting:
                return None
            self._days = fitting
            self._texts[text] = len(self._texts)
        return self._texts[text]

    def days(self, field: str) -> list[int]:
        """Days since 1970. It is an error if two formats fit and give different days."""
        (first, days), *others = self._days.items()
        for second, other_days in others:
            for text, day, other_day in zip(self._texts, days, other_days):
                if day != other_day:
                    raise InputError(
                        'The date "{text}" in the field {field} may be {one} or {other}. Set '
                        "`time_format` to {first} for the first or to {second} for the second.",
                        text=text,
                        field=field,
                        one=_in_words(day),
                        other=_in_words(other_day),
                        first=_like(text, first),
                        second=_like(text, second),
                    )
        return days


def _separated(text: str) -> str:
    return re.sub(r"[-/.,\s]+", "-", text).strip("-")


def _plain_date(text: str) -> str:
    text = re.sub(_NAMES["%a"], "", text, flags=re.I)
    return _separated(_MONTH.sub(lambda name: f"-m{_MONTH_NUMBERS[name[1].lower()]}-", text))


def _day(plain: str, spelling: str) -> int | None:
    if NO_DATE in (plain, spelling):
        return 0 if plain == spelling else None
    if spelling == "%Y%m%d" and len(plain) != 8:  # strptime would take 2024111 too
        return None
    try:
        return datetime.strptime(plain, spelling).toordinal() - _EPOCH
    except (ValueError, re.error):
        return None


def _in_words(day: int) -> str:
    when = date.fromordinal(day + _EPOCH)
    return f"{when.day} {_MONTHS[when.month - 1].title()} {when.year}"


def _like(text: str, spelling: str) -> str:
    separator = re.search(r"[-/. ]", text)
    return spelling.replace("m%m", "%b").replace("-", separator[0] if separator else "")
