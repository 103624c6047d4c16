"""The times of a stored result."""

from __future__ import annotations

from typing import Any

from ...core.clock import Clock
from ...core.fixes.columns import objects
from ...core.fixes.times import Times
from .batches import plain


def stored_clock(source: dict[str, Any]) -> Clock:
    """From `Header.source`."""
    return Clock(bool(source["numeric_time"]), float(source["time_unit"]), bool(source.get("utc")))


def stored_time_us(clock: Clock, stored: Any) -> int:
    """The inverse of `Clock.values`, for one attribute value, in whichever format it was saved."""
    times = Times("t_start", clock.unit_s, checked=False)
    times.add(objects([plain(stored)]))
    return int(times.finish()[0])
