"""Reads what users type for scales and weights: `name: value; name: value`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping

from ..errors import InputError
from .categories import category_key
from .variables import Scale, ScaleType

_SCALES_EXAMPLE = "difficulty: easy < moderate < hard; type: nominal; heading: angle"
_WEIGHTS_EXAMPLE = "speed: 2; slope: 0"
_LARGEST_WEIGHT = 1e6


def parse_scales(text: str) -> dict[str, Scale]:
    """Scales by field name.

    >>> parse_scales("grade: low < high")["grade"].levels
    ('low', 'high')
    """
    entries = _entries(text, "`scales`", _SCALES_EXAMPLE)
    return {name: _scale(name, value) for name, value in entries}


def scales_text(scales: Mapping[str, Scale]) -> str:
    """What `parse_scales` reads as these."""
    return "; ".join(
        f"{field}: {' < '.join(scale.levels) if scale.levels[1:] else scale.kind.value}"
        for field, scale in scales.items()
    )


def parse_weights(text: str) -> dict[str, float]:
    """Weights by variable name.

    >>> parse_weights("speed: 2; slope: 0")
    {'speed': 2.0, 'slope': 0.0}
    """
    entries = _entries(text, "`weights`", _WEIGHTS_EXAMPLE)
    return {name: _weight(name, value) for name, value in entries}


def resolve(name: str, known: Iterable[str]) -> str | None:
    """The known name that is spelt like this one or, failing that, differs only in case."""
    alike = [other for other in known if other.casefold() == name.casefold()]
    return name if name in alike else next(iter(alike), None)


def _entries(text: str, parameter: str, example: str) -> Iterator[tuple[str, str]]:
    seen = set()
    for entry in filter(None, map(str.strip, re.split(r"[;\n]", text))):
        # Field names may hold a colon (sac:scale), so one with a space after it counts first.
        name, _, value = map(str.strip, entry.partition(": " if ": " in entry else ":"))
        if not (name and value) or ": " in value:
            raise InputError(
                "{parameter} cannot read '{entry}'. Write a name, a colon and a value, with "
                "semicolons between entries, such as: {example}",
                parameter=parameter,
                entry=entry,
                example=example,
            )
        if name in seen:
            raise InputError("{parameter} names {name} twice.", parameter=parameter, name=name)
        seen.add(name)
        yield name, value


def _scale(name: str, text: str) -> Scale:
    if text.lower() in [kind.value for kind in ScaleType]:
        return Scale(ScaleType(text.lower()))
    levels = tuple(level.strip() for level in text.split("<"))
    if len(levels) < 2 or not all(levels):
        raise InputError(
            "`scales` cannot read '{text}' for {name}. Write numeric, angle, nominal, ordinal, or "
            "the values from low to high, such as: easy < moderate < hard",
            text=text,
            name=name,
        )
    if len({category_key(level) for level in levels}) < len(levels):
        raise InputError("`scales` lists a value of {name} twice: {text}", name=name, text=text)
    return Scale(ScaleType.ORDINAL, levels)


def _weight(name: str, text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 <= weight <= _LARGEST_WEIGHT:
        raise InputError(
            "`weights` gives {name} the weight '{text}'. Write a number from 0 to a million, with "
            "a decimal point, such as: {example}",
            name=name,
            text=text,
            example=_WEIGHTS_EXAMPLE,
        )
    return weight
