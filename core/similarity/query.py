"""What a search asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..clock import Clock
from ..errors import InputError
from ..fixes.times import Times
from ..fixes.timestamps import NO_TIME
from ..language import tr
from ..limits import refuse_over
from ..tracks import Tracks
from .comparison import MAX_TRAJECTORIES, TrajectoryComparison
from .trajectories import Trajectories, split
from .variables import Match


@dataclass(frozen=True)
class Query:
    """Whose neighbours to find, and how to match them. By default, every trajectory's.

    Attributes:
        tracks: other tracks to search for, with the same context. Unset, the queries are among the
            compared trajectories, and none is its own neighbour.
        only: indices of the trajectories that are queries, or a mask over them.
        start, end: only the queries' fixes from and up to these times are searched for. They are
            numbers or text, like the tracks' own.
        match: "whole", or "part" for the stretch of each trajectory that fits the query best.
        either_direction: also try each trajectory backwards, and keep the better.

    >>> from movesig.core import api
    >>> trip, t = np.divmod(np.arange(8), 4)
    >>> tracks = api.build_tracks(trip, t, x=t, y=9 * trip)
    >>> other = api.build_tracks(["q", "q"], [0, 1], x=[2, 1], y=[8, 8])
    >>> query = Query(other, match="part", either_direction=True)
    >>> found = api.find_neighbours(api.compare_trajectories(tracks), count=1, query=query)
    >>> [found.columns()[name].item() for name in ("id_b", "t_start_b", "t_end_b", "reversed")]
    [1, 1.0, 2.0, 1]
    """

    tracks: Tracks | None = None
    only: Sequence[int] | np.ndarray | None = None
    start: float | str | None = None
    end: float | str | None = None
    match: Match | str = Match.WHOLE
    either_direction: bool = False

    @property
    def is_everyone(self) -> bool:
        """Whether all whole trajectories are compared with each other."""
        chosen = self.tracks, self.only, self.start, self.end
        return all(choice is None for choice in chosen) and Match(self.match) is Match.WHOLE

    def resolve(self, comparison: TrajectoryComparison) -> tuple[Trajectories, np.ndarray]:
        """Trajectories, and the rising indices of the queries among them."""
        found = comparison.trajectories
        if self.tracks is not None:
            if self.tracks.space is not found.tracks.space:
                raise InputError(
                    "Either `query` or the layer to search has no CRS, so their places cannot be "
                    "compared. Assign one."
                )
            found = split(self.tracks, comparison.sampling.splitting)
            refuse_over(MAX_TRAJECTORIES, len(found), tr("queries"), tr("Filter `query`."))
        rows = np.arange(len(found), dtype=np.int64)
        rows = rows if self.only is None else np.unique(rows[np.asarray(self.only)])
        if self.start is not None or self.end is not None:
            limits, clock = np.iinfo(np.int64), found.tracks.clock
            start_us = limits.min if self.start is None else _time_us(self.start, clock)
            end_us = limits.max if self.end is None else _time_us(self.end, clock)
            found, inside = found.during(start_us, end_us)
            rows = rows[inside[rows]]
        if not len(rows):
            raise InputError(
                "There is nothing to search for: no query has two or more fixes. Check `query`, "
                "`query_filter`, `query_start` and `query_end`."
            )
        return found, rows


def _time_us(value: float | str, clock: Clock) -> int:
    times = Times(tr("The query's period"), clock.unit_s, checked=False)
    times.add(np.array([str(value)], object))
    (time_us,) = times.finish().tolist()
    if time_us == NO_TIME or times.clock.numeric != clock.numeric:
        raise InputError(
            "`query_start` and `query_end` take a time such as {example}, not '{value}'.",
            example=clock.text(0),
            value=value,
        )
    return time_us
