"""Patterns to search for, and their notation."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from ..errors import InputError
from ..language import tr
from .presets import PRESETS, Preset
from .relations import SYMBOLS, Calculus, digits, mirrors

MAX_PATTERN_CHARACTERS = 1_000

_AS_TYPED = str.maketrans("−–—,", "--- ")
_SYMBOL = re.compile(r"[-0+?]|\[[-0+ ]*[-0+] *\]")
_ELLIPSIS = re.compile(r"\.\.\.|…")
_ARROW = re.compile(r"(?:-|==?)>|→")


@dataclass(frozen=True)
class Element:
    """One episode of a pattern."""

    accepts: np.ndarray
    """For each relation."""
    lasting: bool
    after_others: bool
    """Whether other episodes may come between the element before and this one."""


@dataclass(frozen=True)
class Pattern:
    text: str
    calculus: Calculus
    elements: list[Element]
    preset: Preset | None = None

    def mirrored(self) -> Pattern:
        swap = mirrors(self.calculus)
        return replace(self, elements=[replace(e, accepts=e.accepts[swap]) for e in self.elements])


def parse_pattern(text: str) -> Pattern:
    """Read a preset's name, or relations such as `(- [0+]) ... (0 ?)!`.

    `?` is any symbol and `[0+]` either of two. `...` allows other episodes in between, and `!`
    asks for a lasting episode. Two symbols in a relation search QTC_B, and four QTC_C.

    Args:
        text: A sequence, or one of `PRESETS`. A mistake raises an error that points at it.

    >>> parse_pattern("overtake").text
    '(- +) ... (+ -)'
    """
    if len(text) > MAX_PATTERN_CHARACTERS:
        raise InputError("`pattern` is over {most:,} characters long.", most=MAX_PATTERN_CHARACTERS)
    name = " ".join(re.split(r"[\s_-]+", text.strip().lower()))
    if name not in PRESETS and "(" not in text:
        raise InputError(
            "`pattern` '{text}' is neither a sequence like (- +) ... (+ -) nor a preset: {names}.",
            text=text,
            names=", ".join(PRESETS),
        )
    preset = PRESETS.get(name)
    return replace(_Parser(preset.sequence if preset else text.strip()).pattern(), preset=preset)


class _Parser:
    def __init__(self, text: str) -> None:
        self._typed = text
        self._text = text.translate(_AS_TYPED)
        self._at = 0
        self._calculus: Calculus | None = None

    def pattern(self) -> Pattern:
        elements = [self._element(after_others=False)]
        while self._at < len(self._text):
            self._take(_ARROW)
            elements.append(self._element(after_others=bool(self._take(_ELLIPSIS))))
        return Pattern(self._typed, self._calculus or Calculus.B, elements)

    def _element(self, after_others: bool) -> Element:
        if not self._take(r"\("):
            self._fail(tr("a relation in brackets, such as (- +)"))
        symbols: list[str] = []
        widths = [self._calculus.width] if self._calculus else [2, 4]
        while len(symbols) not in widths or not self._take(r"\)"):
            if len(symbols) == max(widths):
                self._fail(tr("')', as relations here have {count} symbols", count=len(symbols)))
            symbols.append(self._take(_SYMBOL))
            if not symbols[-1]:
                self._fail(tr("one of - 0 + ? (all relations have 2 symbols, or all have 4)"))
        self._calculus = Calculus.B if len(symbols) == Calculus.B.width else Calculus.C
        allowed = np.array([[s in symbol or symbol == "?" for s in SYMBOLS] for symbol in symbols])
        accepts = allowed[np.arange(len(symbols)), digits(self._calculus)].all(axis=1)
        return Element(accepts, bool(self._take("!")), after_others)

    def _take(self, token: str | re.Pattern[str]) -> str:
        """The token and the spaces after it, if it is next; else nothing."""
        found = re.compile(token).match(self._text, self._at)
        if not found:
            return ""
        self._at = len(self._text) - len(self._text[found.end() :].lstrip())
        return found[0]

    def _fail(self, expected: str) -> NoReturn:
        raise InputError(
            "`pattern` goes wrong at character {place}, marked ▶: {before}▶{after} . "
            "Expected {expected}.",
            place=self._at + 1,
            before=self._typed[: self._at],
            after=self._typed[self._at :],
            expected=expected,
        )
