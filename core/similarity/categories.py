"""Qualitative values, however they were stored: `60`, `60.0` and `"60"` are one category."""

from __future__ import annotations

import math

import numpy as np

from ..tracks import Categories


def category_key(label: object) -> str | float:
    """Equal for two spellings of one value."""
    text = str(label).strip().casefold()
    try:
        number = float(text)
    except ValueError:
        return text
    return number if math.isfinite(number) else text


def as_categories(column: np.ndarray | Categories) -> Categories:
    """Numbers become categories in rising order."""
    if isinstance(column, Categories):
        return column
    known = np.isfinite(column)
    numbers, code = np.unique(column[known], return_inverse=True)
    codes = np.full(len(column), -1, np.int64)
    codes[known] = code
    return Categories(codes, [repr(number).removesuffix(".0") for number in numbers.tolist()])


def recoded(column: Categories, like: Categories) -> Categories:
    """With the codes that the same values have in `like`, and further ones for the rest."""
    labels = [*like.labels, *column.labels]
    codes = {category_key(label): code for code, label in reversed(list(enumerate(labels)))}
    table = np.array([*(codes[category_key(label)] for label in column.labels), -1], np.int64)
    return Categories(table[column.codes], labels)


def commonest(codes: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """Each of `count` owners' most frequent code, the lowest on a tie; -1 if it has none."""
    span = int(codes.max(initial=0)) + 1
    keys, tally = np.unique(
        (owners.astype(np.int64) * span + codes)[codes >= 0], return_counts=True
    )
    owner, code = np.divmod(keys[np.argsort(-tally, kind="stable")], span)
    owner, first = np.unique(owner, return_index=True)
    found = np.full(count, -1, np.int64)
    found[owner] = code[first]
    return found
