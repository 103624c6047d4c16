"""Columns as they are read, a batch at a time, and what their values mean.

A batch is a NumPy array. Missing values are masked, NaN, None or blank text.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from .tracks import Categories

MISSING = -1
_NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.ASCII)


@dataclass(frozen=True)
class Coded:
    """A column as indexes into its distinct values."""

    codes: np.ndarray
    """`MISSING` where a row has no value."""
    values: np.ndarray
    """Python values in an object array, in order: numbers as numbers, also when they are text."""

    def translated(self, table: Any, missing: float) -> np.ndarray:
        """For each row, its value's entry in `table`."""
        return np.append(table, np.array(missing, np.asarray(table).dtype))[self.codes]


class Coder:
    """Gathers batches into a `Coded` column."""

    def __init__(self) -> None:
        self._code_of: dict[Any, int] = {}
        self._batches = [np.empty(0, np.int32)]

    def add(self, batch: np.ndarray) -> None:
        if batch.dtype.kind in "iuf":
            distinct, inverse = np.unique(np.ma.getdata(batch), return_inverse=True)
            codes = self._codes(distinct.tolist())[inverse]
            codes[np.ma.getmaskarray(batch)] = MISSING
        else:
            codes = self._codes(batch.tolist())
        self._batches.append(codes)

    def finish(self) -> Coded:
        codes = np.concatenate(self._batches)
        self._batches.clear()
        found = [value for value, code in self._code_of.items() if code != MISSING]
        values = sorted(found, key=_natural_order)
        ranks = np.full(len(self._code_of) + 1, MISSING, np.int32)
        ranks[[self._code_of[value] for value in values]] = np.arange(len(values))
        return Coded(ranks[codes], objects(values))

    def _codes(self, values: list[Any]) -> np.ndarray:
        code_of = self._code_of
        for value in set(values).difference(code_of):
            code_of[value] = MISSING if _is_blank(value) else len(code_of)
        return np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))


class Measurements:
    """Gathers batches into floats, NaN where missing, or else into `Categories`."""

    def __init__(self, as_text: bool = False) -> None:
        self._as_text = as_text
        self._numbers = [np.empty(0)]
        self._coder: Coder | None = None

    def add(self, batch: np.ndarray) -> None:
        if batch.dtype.kind in "iuf" and not self._as_text:
            self._numbers.append(floats(batch))
        else:
            self._coder = self._coder or Coder()
            self._coder.add(batch)

    def finish(self) -> np.ndarray | Categories:
        if self._coder is None:
            numbers = np.concatenate(self._numbers)
            self._numbers.clear()
            return numbers
        coded = self._coder.finish()
        parsed = [number(value) for value in coded.values]
        if None in parsed:
            return _categories(coded, [str(value) for value in coded.values])
        if self._as_text:
            return _categories(coded, [_code_label(value) for value in coded.values])
        return coded.translated(np.array(parsed, float), np.nan)


def objects(values: Any) -> np.ndarray:
    """A flat object array of these values."""
    return np.fromiter(values, object, len(values))


def floats(batch: np.ndarray) -> np.ndarray:
    """A copy of a numeric batch with NaN for all that is masked or not finite."""
    values = np.array(np.ma.getdata(batch), float)
    values[np.ma.getmaskarray(batch) | np.isinf(values)] = np.nan
    return values


def number(value: Any) -> float | None:
    """The number that a value spells: NaN for `NA` and its like, None for other text."""
    if isinstance(value, (int, float)):
        return float(value) if math.isfinite(value) else math.nan
    text = str(value).strip().lower()
    if text in _NO_NUMBER:
        return math.nan
    return number(float(text.replace(",", "."))) if _NUMBER.fullmatch(text) else None


def _is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def _natural_order(value: Any) -> tuple[float, Any, str]:
    """Numbers first. Long integers that round to one float are told apart by their digits."""
    size = number(value)
    if size is None or math.isnan(size):
        return math.inf, 0, str(value)
    return size, 0 if isinstance(value, str) else value, str(value)


def _code_label(value: Any) -> str:
    """60, 60.0 and "60.0" are the code "60"; "007" keeps its zeros; "NA" is no code."""
    if math.isnan(number(value) or 0):
        return ""
    return re.sub(r"[.,]0*$", "", str(value).strip())


def _categories(coded: Coded, spellings: list[str]) -> Categories:
    """Each category is labelled with its most common spelling."""
    rows = np.bincount(coded.codes + 1, minlength=len(spellings) + 1)[1:].tolist()
    keys = [spelling.strip().casefold() for spelling in spellings]
    votes: dict[str, Counter[str]] = {}
    for key, spelling, count in zip(keys, spellings, rows):
        if key and count:
            votes.setdefault(key, Counter())[spelling.strip()] += count
    code_of = {key: code for code, key in enumerate(sorted(votes, key=_natural_order))}
    table = np.array([code_of.get(key, MISSING) for key in keys], np.int32)
    labels = [votes[key].most_common(1)[0][0] for key in code_of]
    return Categories(coded.translated(table, MISSING), labels)
