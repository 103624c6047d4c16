"""Progress and cancellation, as one plain callback."""

from __future__ import annotations

from typing import Callable

Progress = Callable[[float], None]
"""Takes the fraction done, from any thread, and raises `Cancelled` to stop the work.

Long work calls it several times a second.
"""


def silent(fraction: float) -> None:
    """Report to nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a part of the work that covers `start` to `end` of the whole."""
    return lambda fraction: progress(start + fraction * (end - start))
