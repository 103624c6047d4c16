"""What each track or trip is like, to check that a file was understood."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .gaps import continues
from .kinematics import steps
from .paths import Paths
from .progress import Progress, silent
from .tables import Columns, Tabular, period_columns, scene_column, with_kept
from .tracks import Tracks
from .trips import Splitting, Trips, find_trips


@dataclass(frozen=True)
class TrackSummaries(Tabular):
    """A row for each track or trip. Lengths are metres or the plane's unit, and times seconds."""

    tracks: Tracks
    trips: Trips
    splitting: Splitting
    length_m: np.ndarray
    interval_s: np.ndarray
    """The median."""
    speed_m_s: np.ndarray
    """The median."""
    top_speed_m_s: np.ndarray
    gap_time_s: np.ndarray

    def columns(self) -> Columns:
        tracks, trips = self.tracks, self.trips
        start_us = tracks.time_us[trips.starts]
        columns = {
            **scene_column(tracks, trips.objects),
            "id": tracks.ids[trips.objects],
            **({"part": trips.parts} if self.splitting.cuts else {}),
            "fixes": trips.counts,
            **period_columns(tracks, start_us, tracks.time_us[trips.starts + trips.counts - 1]),
            "length": self.length_m,
            "interval": self.interval_s,
            "speed": self.speed_m_s,
            "top_speed": self.top_speed_m_s,
            "gap_time": self.gap_time_s,
        }
        return with_kept(columns, tracks, trips.objects, start_us)


def inspect_tracks(
    tracks: Tracks, splitting: Splitting | None = None, progress: Progress = silent
) -> TrackSummaries:
    """Describe each track, or each trip that it is cut into.

    Parameters
    ----------
    tracks : Tracks
        From `build_tracks`. Their `skipped` counts the rows that were left out.
    splitting : Splitting, optional
        Where to cut tracks into trips.
    progress : callable, optional
        Takes the fraction done.

    Returns
    -------
    TrackSummaries
        Its `columns` are `fixes`, the period, `length`, the median `interval` and `speed`,
        `top_speed`, and `gap_time`, the seconds spent in gaps.

    Examples
    --------
    >>> from movesig.core.api import build_tracks
    >>> tracks = build_tracks(["a"] * 4, [0, 10, 500, 510], [0, 30, 40, 90], [0] * 4)
    >>> inspect_tracks(tracks, Splitting(split_gap_s=60)).columns()["speed"].tolist()
    [3.0, 5.0]
    """
    splitting = splitting or Splitting()
    trips, whole, in_gap = (
        find_trips(tracks, splitting),
        Paths.on_ground(tracks),
        ~continues(tracks),
    )
    figures = np.empty((len(trips), 5))
    for trip, (start, count) in enumerate(zip(trips.starts.tolist(), trips.counts.tolist())):
        progress(trip / len(trips))
        span, middle = slice(start, start + count - 1), slice((count - 2) // 2, (count + 1) // 2)
        step = steps(whole, tracks.space, span)
        speeds, intervals = np.sort(step.speed_m_s), np.sort(step.seconds)
        usual = intervals[middle].mean(), speeds[middle].mean()
        figures[trip] = step.length_m.sum(), *usual, speeds[-1], step.seconds[in_gap[span]].sum()
    return TrackSummaries(tracks, trips, splitting, *figures.T)
