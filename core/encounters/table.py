"""Every encounter as a row, at its closest approach."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..clock import SECOND_US
from ..pairs.approach import approach_columns
from ..pairs.search import Pairs
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..tables import Columns, Tabular, pair_columns, period_columns, row_numbers, with_kept_of_pairs
from ..threads import map_blocks
from ..tracks import Tracks
from .approaches import find_approaches
from .kinds import describe
from .outline import outlines

_BLOCK = 8_000


@dataclass(frozen=True)
class EncounterTable(Tabular):
    """By scene, k, l and time."""

    tracks: Tracks
    k: np.ndarray
    """Objects, as indices into the tracks."""
    l: np.ndarray
    start_us: np.ndarray
    end_us: np.ndarray
    closest_us: np.ndarray
    closest_m: np.ndarray
    manner: Columns
    """The fields that say how the two meet, from `speed_k` to `relations`."""
    longest_s: float
    """The greatest duration, also of the encounters left out as too brief. NaN without any."""

    def __len__(self) -> int:
        return len(self.k)

    def columns(self, rows: slice = slice(None)) -> Columns:
        tracks, k, l, closest_us = self.tracks, self.k[rows], self.l[rows], self.closest_us[rows]
        columns = {
            **pair_columns(tracks, k, l),
            "encounter": row_numbers(rows, len(self)) + 1,
            **period_columns(tracks, self.start_us[rows], self.end_us[rows]),
            **approach_columns(tracks, k, l, self.closest_m[rows], closest_us),
            **{name: values[rows] for name, values in self.manner.items()},
        }
        return with_kept_of_pairs(columns, tracks, k, l, closest_us)

    def places(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Halfway between the two at their closest, laid out like `Tracks.ground`."""
        whole, time_us = Paths.on_ground(self.tracks), self.closest_us[rows]
        return (whole.at(self.k[rows], time_us) + whole.at(self.l[rows], time_us)).T / 2


def find_encounters(pairs: Pairs, progress: Progress = silent) -> EncounterTable:
    """Find each time that two objects come within range, and say how they meet.

    The closest approach is found between fixes. Its kind is `standing`, `passing`, `together`,
    `overtaking`, `head-on` or `crossing`, and `gives_way` follows COLREG rules 13 to 15 by
    geometry alone. `docs/encounters.md` defines every field.

    Args:
        pairs: From `pair_up`. Its rule's `max_distance_m` is the range (None is automatic), and
            `min_duration_s` asks for pairs that stay within it for so long.
        progress: Called with the fraction done.

    Returns:
        A row for each encounter, or no rows; see `columns()` or `to_frame()`. Lengths are ground
        metres or the plane's unit, speeds those a second, and angles degrees.

    >>> from ..api import PairRule, build_tracks, pair_up
    >>> ships = build_tracks(list("aabb"), [0, 100] * 2, x=[0, 0, 530, -470], y=[-500, 500, 0, 0])
    >>> found = find_encounters(pair_up(ships, PairRule(max_distance_m=100))).columns()
    >>> [found[name].tolist() for name in ("t_closest", "bearing", "kind", "gives_way")]
    [[51.5], [45.0], ['crossing'], ['k']]
    """
    found = find_approaches(pairs, portion(progress, 0, 0.8))
    longest_s = found.duration_us.max() / SECOND_US if len(found) else np.nan
    found = found[found.duration_us >= round(pairs.rule.min_duration_s * SECOND_US)]

    def manner(start: int) -> Columns:
        some = found[start : start + _BLOCK]
        return {**describe(pairs, some), "relations": outlines(pairs.motion, some)}

    starts = range(0, max(len(found), 1), _BLOCK)
    parts = list(map_blocks(manner, starts, portion(progress, 0.8, 1)))
    owner = pairs.motion.paths.owner
    return EncounterTable(
        pairs.tracks,
        *(owner[found.k], owner[found.l], found.start_us, found.end_us, found.closest_us),
        pairs.tracks.space.ground_distance(found.closest),
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0]},
        longest_s,
    )
