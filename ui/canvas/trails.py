"""The objects that are being played, each with a short trail."""

from __future__ import annotations

from itertools import cycle

from ...processing import palette
from ..model.cast import Cast
from ..model.movement import Movement
from .marks import Dot, Line, Marks

_TRAIL_SHARE = 0.25
"""Of the time that is played."""
_VEIL = 0.8
_MOST_NAMES = 12


def mark_trails(marks: Marks, movement: Movement, cast: Cast, time_us: int, caption: str) -> None:
    present, (start_us, end_us) = cast.present(movement, time_us), cast.period_us
    since_us = time_us - int(_TRAIL_SHARE * (end_us - start_us))
    everyone = dict.fromkeys(cast.objects.tolist())
    colours = dict(zip(everyone, cycle(palette.ROLES if len(everyone) == 2 else palette.SERIES)))
    trails = movement.paths(cast.objects[present], since_us, time_us) if len(present) else []
    dots, lines = [], []
    for entry, trail in zip(present.tolist(), trails):
        colour = colours[cast.objects[entry]]
        name = cast.names[entry] if len(present) <= _MOST_NAMES else ""
        lines.append(Line(trail, colour, 3))
        dots.append(Dot(trail.asPolyline()[-1], name, colour))
    marks.draw(movement.layer.crs, dots, lines, _VEIL, caption)
