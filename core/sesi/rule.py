"""The settings that decide what a signature holds and how two are compared."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ..qtc.relations import Calculus
from .cells import Cells


class Measure(str, Enum):
    """What a signature holds.

    >>> Measure("duration") is Measure.DURATION
    True
    """

    FREQUENCY = "frequency"
    """How often each pattern occurs."""
    DURATION = "duration"
    """For how many seconds each pattern lasts."""
    COMBINED = "combined"
    """The frequencies, and also the seconds in each relation and on each course."""


class Metric(str, Enum):
    """The distance between two signatures, from 0 to 1.

    >>> [metric.value for metric in Metric]
    ['profile', 'paper']
    """

    PROFILE = "profile"
    """Squared Hellinger distance between the shares of all that the signatures hold."""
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
        measure: Counts, seconds, or counts combined with times and courses.
        window_s: Each encounter's part in each window of so many seconds gets a signature. 0 gives
            the whole encounter one.

    >>> SignatureRule(length=2, window_s=60).window_s
    60
    """

    length: int = 3
    measure: Measure = Measure.COMBINED
    window_s: float = 0

    def cells(self, calculus: Calculus) -> Cells:
        """The cells of such a signature. Refuses a length too long for the calculus."""
        return Cells(calculus, self.length, self.measure is Measure.COMBINED)
