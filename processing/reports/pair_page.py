"""What the reports on encounters, groups and association share."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.clock import Clock
from ...core.language import tr
from ...core.space import Space
from ...core.tracks import Tracks
from ..results.pairs import PairedLayer
from ..run import Run
from .page import render

LEGEND_ABOVE = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "traceorder": "normal"}


def render_pairs(template: str, run: Run, paired: PairedLayer, **content: Any) -> str:
    """The template also gets the `layer`, the unit `metres` and the `range_text`."""
    range_m, unit = paired.pairs.rule.max_distance_m, metres(paired.layer.tracks)
    content["range_text"] = f"{range_m:,g}{unit}" if range_m else tr("any")
    resolved: dict[str, object] = {"MAX_DISTANCE": f"{range_m:g}"}
    return render(template, run, resolved, layer=paired.layer, metres=unit, **content)


def metres(tracks: Tracks) -> str:
    """What follows a length. A plane's unit is unknown."""
    return " m" if tracks.space is Space.EARTH else ""


def object_name(tracks: Tracks, at: int) -> str:
    scene, name = tracks.scene_ids[tracks.scene[at]], tracks.ids[at]
    return f"{name}" if len(tracks.scene_ids) == 1 else f"{scene} · {name}"


def time_text(clock: Clock, time_us: int) -> str:
    return clock.text(round(int(time_us), -5 if clock.numeric else -6))


def time_axis(clock: Clock) -> dict[str, Any]:
    title = tr("Time (UTC)") if clock.zoned else tr("Time")
    return {"title": {"text": title}, "automargin": True, "zeroline": False}


def on_time_axis(clock: Clock, time_us: np.ndarray) -> np.ndarray:
    values = clock.values(time_us)
    return values if clock.numeric else np.datetime_as_string(values, "ms")
