"""How long a phase of a group lasts, from how fast its members change places."""

from __future__ import annotations

import numpy as np

from ..clock import SECOND_US
from ..pairs.automatic_range import automatic_range_m
from ..pairs.motion import scene_spans_us
from ..pairs.search import Pairs

FEWEST_WINDOWS, MOST_WINDOWS = 20, 2_000


def automatic_window_s(pairs: Pairs) -> float:
    """A `window_s` for hyper-signatures, to two digits.

    It is the time in which a usual object covers three times the usual distance to its nearest
    neighbour, as far as that cuts the record into 20 to 2,000 windows.

    Args:
        pairs: From `pair_up`.

    >>> from ..api import build_tracks, pair_up
    >>> tracks = build_tracks(list("aabb"), [0, 900] * 2, x=[0, 900, 2, 902], y=[0, 0, 0, 0])
    >>> automatic_window_s(pair_up(tracks))
    6.0
    """
    first_us, last_us = scene_spans_us(pairs.tracks)
    span_s = (last_us - first_us).max() / SECOND_US
    paces = pairs.motion.pace_m_s[pairs.motion.pace_m_s > 0]
    range_m = automatic_range_m(pairs.tracks, pairs.motion.paths)
    window_s = range_m / np.median(paces) if range_m and len(paces) else np.inf
    return float(f"{np.clip(window_s, span_s / MOST_WINDOWS, span_s / FEWEST_WINDOWS):.2g}")
