"""The settings that decide what a signature holds and how two are compared."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class Measure(str, Enum):
    """What a signature holds for each pattern: how often it occurs, or for how many seconds.

    >>> Measure("duration") is Measure.DURATION
    True
    """

    FREQUENCY = "frequency"
    DURATION = "duration"


class Metric(str, Enum):
    """The distance between two signatures, from 0 to 1.

    >>> [metric.value for metric in Metric]
    ['profile', 'paper']
    """

    PROFILE = "profile"
    """Squared Hellinger distance between the shares of the patterns of all lengths."""
    PAPER = "paper"
    """Eq. 6 of the paper, on the longest patterns only."""


class Roles(str, Enum):
    """Whether A overtaking B is alike to B overtaking A, or told apart from it.

    >>> [roles.value for roles in Roles]
    ['interchangeable', 'ordered']
    """

    INTERCHANGEABLE = "interchangeable"
    ORDERED = "ordered"


@dataclass(frozen=True)
class SignatureRule:
    """What a signature holds.

    Args:
        length: Episodes in the longest pattern: up to 6 in QTC_B, and 3 in QTC_C.
        measure: Counts or seconds.
        window_s: Each encounter's part in each window of so many seconds gets a signature. 0 gives
            the whole encounter one.

    >>> SignatureRule(length=2, window_s=60).window_s
    60
    """

    length: int = 3
    measure: Measure = Measure.FREQUENCY
    window_s: float = 0
