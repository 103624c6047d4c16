"""Refuses jobs that are too large. `docs/limits.md` lists the limits for users."""

from __future__ import annotations

from .errors import LimitError

MAX_ROWS_WRITTEN = 50_000_000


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
