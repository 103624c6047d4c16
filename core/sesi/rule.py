"""The settings that decide what a signature holds and how two are compared."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class Measure(str, Enum):
    FREQUENCY = "frequency"
    DURATION = "duration"


class Metric(str, Enum):
    PROFILE = "profile"
    """Squared Hellinger distance between the shares of the patterns of all lengths."""
    PAPER = "paper"
    """Eq. 6 of the paper, on the longest patterns only."""


class Roles(str, Enum):
    INTERCHANGEABLE = "interchangeable"
    ORDERED = "ordered"


@dataclass(frozen=True)
class SignatureRule:
    length: int = 3
    """Episodes in the longest pattern."""
    measure: Measure = Measure.FREQUENCY
    window_s: float = 0
    """0 gives each encounter one signature."""
