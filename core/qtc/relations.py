"""QTC relations as numbers, symbols and words.

A relation is a number whose base-3 digits are its symbols, the first symbol highest.
"""

from __future__ import annotations

from enum import Enum
from functools import cache
from itertools import product

import numpy as np

from ..language import tr

SYMBOLS = "-0+"
MINUS, ZERO, PLUS = range(3)


class Calculus(str, Enum):
    """Which symbols a relation has.

    The first says whether k moves toward l (-), away from it (+) or neither (0), and the second
    says the same of l. C adds whether each moves to the left (-) or right (+) of the line to the
    other.

    >>> Calculus.B.size, Calculus.C.size
    (9, 81)
    """

    B = "B"
    """Toward or away."""
    C = "C"
    """Also left or right."""

    @property
    def width(self) -> int:
        """Symbols in a relation."""
        return 2 if self is Calculus.B else 4

    @property
    def size(self) -> int:
        """How many relations there are."""
        return int(3**self.width)


@cache
def digits(calculus: Calculus) -> np.ndarray:
    """(relations, symbols): MINUS, ZERO or PLUS."""
    return np.array(list(product(range(3), repeat=calculus.width)), np.int64)


def from_digits(symbols: np.ndarray) -> np.ndarray:
    return symbols @ 3 ** np.arange(symbols.shape[-1], dtype=np.int64)[::-1]


@cache
def mirrors(calculus: Calculus) -> np.ndarray:
    """Each relation with k and l swapped."""
    return from_digits(digits(calculus)[:, np.arange(calculus.width) ^ 1])


@cache
def bridges(calculus: Calculus) -> np.ndarray:
    """[a, b] is the instant between a and b where a symbol jumps between - and +, else -1."""
    before, after = digits(calculus)[:, None], digits(calculus)[None, :]
    jumps = (abs(before - after) == 2).any(axis=2)
    return np.where(jumps, from_digits(np.where(before == after, before, ZERO)), -1).astype(np.int8)


@cache
def transitions(calculus: Calculus) -> np.ndarray:
    """[a, b] is true if episode b can directly follow episode a."""
    return (bridges(calculus) < 0) & ~np.eye(calculus.size, dtype=bool)


@cache
def labels(calculus: Calculus) -> np.ndarray:
    """Each relation as it is written: `calculus.size` texts, to index with `episodes.relation`.

    >>> labels(Calculus.B)[[0, 2]].tolist()
    ['(- -)', '(- +)']
    """
    written = [f"({' '.join(symbols)})" for symbols in product(SYMBOLS, repeat=calculus.width)]
    return np.array(written, object)


def time_fields(calculus: Calculus) -> list[str]:
    """For each relation, a name for the time spent in it: `(- 0)` has `time_mz`."""
    return [f"time_{''.join(letters)}" for letters in product("mzp", repeat=calculus.width)]


def meanings(calculus: Calculus) -> np.ndarray:
    """Each relation in words."""
    words = [
        tr("both approach"),
        tr("k approaches l"),
        tr("k follows l"),
        tr("l approaches k"),
        tr("neither moves toward or away from the other"),
        tr("l leaves k"),
        tr("l follows k"),
        tr("k leaves l"),
        tr("both move apart"),
    ]
    if calculus is Calculus.C:
        k_sides = tr("k bears left"), "", tr("k bears right")
        l_sides = tr("l bears left"), "", tr("l bears right")
        words = [", ".join(filter(None, parts)) for parts in product(words, k_sides, l_sides)]
        words[len(words) // 2] = tr("both stand still")
    return np.array(words, object)
