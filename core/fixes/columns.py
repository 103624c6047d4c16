"""Columns as they are read, a batch at a time, and what their values mean.

A batch is a NumPy array of numbers, of UTF-8 bytes or of Python values. Missing values are
masked, NaN, None or blank text.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import ragged
from ..errors import InputError
from ..tracks import Categories
from .growing_array import GrowingArray
from .numerals import (
    Numerals,
    floats,
    is_placeholder,
    number,
    numbers,
    plain_floats,
    quantities,
    stray,
    text_of,
)

MISSING = -1
_NUMBERS_PER_STRAY_TEXT = 20
"""With this many distinct numbers for each text, a column is measurements with typing errors."""


@dataclass(frozen=True)
class Coded:
    """A column as indexes into its distinct values."""

    codes: np.ndarray
    """`MISSING` where a row has no value."""
    values: np.ndarray
    """Python values in an object array, in order: numbers as numbers, also when they are text."""

    def translated(self, table: np.ndarray, missing: float | None) -> np.ndarray:
        """For each row, its value's entry in `table`."""
        return np.append(table, np.array(missing, table.dtype))[self.codes]

    def decoded(self) -> np.ndarray:
        """Each row's value. Integers and booleans are masked where missing, text is None."""
        kinds = set(map(type, self.values))
        if kinds in ({float}, {int, float}):
            return self.translated(self.values.astype(float), np.nan)
        if kinds in ({int}, {bool}):
            values = self.translated(self.values.astype(np.int64 if int in kinds else bool), 0)
            return np.ma.masked_array(values, self.codes == MISSING)
        return self.translated(self.values, None)

    def unified(self) -> Coded:
        """With one code for `7`, `7.0` and `7 `, which keep the shortest of their spellings."""
        spellings = [_spelling(value) for value in self.values]
        if len(set(spellings)) == len(spellings):
            return self
        shortest: dict[str, int] = {}
        for code in sorted(range(len(spellings)), key=lambda code: len(str(self.values[code]))):
            shortest.setdefault(spellings[code], code)
        used, table = np.unique([*map(shortest.get, spellings)], return_inverse=True)
        return Coded(self.translated(table.astype(np.int32), MISSING), self.values[used])


class Coder:
    """Parses batches into a `Coded` column. Among numbers, `NA` and its like are missing."""

    def __init__(self) -> None:
        self._code_of: dict[Any, int] = {}
        self._rows = GrowingArray(np.int32)

    def add(self, batch: np.ndarray) -> None:
        if batch.dtype.kind in "iufS":
            values, inverse = distinct(np.ma.compressed(batch))
            codes = np.full(len(batch), MISSING, np.int32)
            codes[~np.ma.getmaskarray(batch)] = self._codes([*map(text_of, values)])[inverse]
        else:
            codes = self._codes(batch.tolist())
        self._rows.add(codes)

    def finish(self) -> Coded:
        codes = self._rows.take()
        found = [value for value, code in self._code_of.items() if code != MISSING]
        keys = {value: _natural_order(value) for value in found}
        values = sorted(keys, key=keys.__getitem__)
        texts = [value for value in values if keys[value][0] == math.inf]
        if len(texts) < len(values) and all(map(is_placeholder, texts)):
            values = values[: len(values) - len(texts)]
        ranks = np.full(len(self._code_of) + 1, MISSING, np.int32)
        ranks[[self._code_of[value] for value in values]] = np.arange(len(values))
        return Coded(ranks[codes], objects(values))

    def _codes(self, values: list[Any]) -> np.ndarray:
        code_of = self._code_of
        for value in set(values).difference(code_of):
            code_of[value] = MISSING if _is_blank(value) else len(code_of)
        return np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))


class Numbers:
    """Parses batches that must spell numbers into floats, NaN where missing."""

    def __init__(self, field: str) -> None:
        self._numerals = Numerals(field)
        self._rows = GrowingArray(float)

    def add(self, batch: np.ndarray) -> None:
        self._rows.add(self._numerals.read(batch))

    def finish(self) -> np.ndarray:
        return self._rows.take()


class Measurements:
    """Parses batches into floats if they spell numbers, else or `as_text` into `Categories`."""

    def __init__(self, field: str, as_text: bool = False) -> None:
        self._field = field
        self._as_text = as_text
        self._numbers = GrowingArray(float)
        self._texts: list[np.ndarray] = []
        self._coder: Coder | None = None

    def add(self, batch: np.ndarray) -> None:
        if batch.dtype.kind in "iuf" and not self._as_text:
            self._numbers.add(floats(batch))
        elif batch.dtype.kind == "S" and not self._as_text and self._coder is None:
            self._texts.append(batch)
            try:
                self._numbers.add(plain_floats(batch))
            except ValueError:
                self._code_texts()
        else:
            self._code_texts().add(batch)

    def _code_texts(self) -> Coder:
        """Coding many distinct numbers is slow, so plain ones wait until other text turns up."""
        self._coder = self._coder or Coder()
        while self._texts:
            self._coder.add(self._texts.pop(0))
        return self._coder

    def finish(self) -> np.ndarray | Categories:
        sizes = self._numbers.take()
        if self._coder is None and not (self._texts and np.isnan(sizes).all()):
            return sizes
        coded = self._code_texts().finish()
        values = coded.values.tolist()
        if not (self._as_text or (values and all(map(is_placeholder, values)))):
            parsed = numbers(values, self._field)
            if parsed is not None:
                return coded.translated(parsed, np.nan)
            self._refuse_stray_text(values)
        return _categories(coded)

    def _refuse_stray_text(self, values: list[Any]) -> None:
        texts = sum(number(value) is None for value in values)
        if len(values) - texts >= _NUMBERS_PER_STRAY_TEXT * texts:
            raise InputError(
                'The field {field} holds numbers, but also "{value}". Correct that value or, if '
                'the field holds codes, put "{field}: nominal" in `scales`.',
                field=self._field,
                value=stray(values),
            )


class Verbatim:
    """Parses batches without interpreting them: floats stay floats, and all else is coded."""

    def __init__(self, untyped: bool = False) -> None:
        """If the file is `untyped`, a column that spells numbers becomes numbers."""
        self._untyped = untyped
        self._parser: Numbers | Coder | None = None

    def add(self, batch: np.ndarray) -> None:
        self._parser = self._parser or (Numbers("") if batch.dtype.kind == "f" else Coder())
        self._parser.add(batch)

    def finish(self) -> np.ndarray | Coded:
        column = (self._parser or Coder()).finish()
        if self._untyped and isinstance(column, Coded):
            sizes = quantities(column.values.tolist())
            if sizes and None not in sizes:
                return Coded(column.codes, objects(sizes))
        return column


def objects(values: Any) -> np.ndarray:
    """A flat object array of these values."""
    array = np.empty(len(values), object)
    array[:] = values
    return array


def distinct(batch: np.ndarray) -> tuple[list[Any], np.ndarray]:
    """The distinct values, and each row's index into them. Fastest where rows repeat the last."""
    runs = ragged.run_offsets(batch)
    values, inverse = np.unique(batch[runs[:-1]], return_inverse=True)
    return values.tolist(), np.repeat(inverse, np.diff(runs))


def _is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def _natural_order(value: Any) -> tuple[float, str]:
    """Numbers first. Long integers that round to one float are told apart by their digits."""
    size = number(value)
    return math.inf if size is None or math.isnan(size) else size, str(value)


def _spelling(value: Any) -> str:
    """60, 60.0 and "60.0" are all the code "60"; "007" keeps its zeros."""
    if isinstance(value, bool):
        return str(value).lower()
    text = unicodedata.normalize("NFC", str(value)).replace("\u00a0", " ").strip()
    return re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", text)


def _categories(coded: Coded) -> Categories:
    """Each category is labelled with its most common spelling."""
    spellings = [_spelling(value) for value in coded.values]
    rows = np.bincount(coded.codes + 1, minlength=len(spellings) + 1)[1:].tolist()
    votes: dict[str, Counter[str]] = {}
    for spelling, count in zip(spellings, rows):
        votes.setdefault(spelling.casefold(), Counter())[spelling] += count
    code_of = {key: code for code, key in enumerate(sorted(votes, key=_natural_order))}
    table = np.array([code_of[spelling.casefold()] for spelling in spellings], np.int32)
    labels = [votes[key].most_common(1)[0][0] for key in code_of]
    return Categories(coded.translated(table, MISSING), labels)
