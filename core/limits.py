"""Refuses jobs that are too large. `docs/limits.md` lists the limits for users."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable, NamedTuple, TypeVar

from .errors import LimitError

MAX_ROWS_WRITTEN = 50_000_000

Part = TypeVar("Part")


class Limit(NamedTuple):
    """On something that is known only as a job's parts are made."""

    most: float
    what: str
    remedy: str
    size: Callable[[Any], int]
    """Of one part."""


def within_limits(
    parts: Iterable[Part], limits: Sequence[Limit], scale: float = 1
) -> Iterator[Part]:
    """The parts, until their running total passes a limit. Each counts `scale` times."""
    totals = [0.0] * len(limits)
    for part in parts:
        totals = [total + scale * limit.size(part) for total, limit in zip(totals, limits)]
        for total, limit in zip(totals, limits):
            if total > limit.most:
                raise LimitError(
                    "This job needs more than {most:,.0f} {what}, which is the limit. {remedy}",
                    most=limit.most,
                    what=limit.what,
                    remedy=limit.remedy,
                )
        yield part


def refuse_over(limit: float, needed: float, what: str, remedy: str) -> None:
    """Refuse a job that needs more of `what` (a plural noun) than the limit."""
    if needed > limit:
        raise LimitError(
            "This job needs about {needed:,.0f} {what}, and the limit is {limit:,.0f}. {remedy}",
            needed=needed,
            what=what,
            limit=limit,
            remedy=remedy,
        )
