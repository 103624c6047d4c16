"""Plain words for clusters of trajectories: where they head, and how namesakes differ."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..clock import SECOND_US
from ..clustering.clusters import Clustering
from ..clustering.names import numbered
from ..kinematics import east_north_up, length
from ..language import tr
from ..space import Space
from .comparison import TrajectoryComparison
from .trajectories import Trajectories

_AGREEMENT = 0.6
"""The length of the mean unit vector from which trips share a heading."""
_TURN = np.radians(50)
_ROUND_TRIP = 0.25
"""A trip that ends within this share of its greatest distance from the start has come back."""
_STAGES = np.linspace(0, 1, 7)


class _Figure(NamedTuple):
    """A number for each trajectory, and the words for having less or more of it."""

    values: np.ndarray
    less: str
    more: str


def describe_routes(
    comparison: TrajectoryComparison, clustering: Clustering
) -> tuple[list[str], list[str]]:
    """For each cluster, a name that no other has, and a sentence."""
    trips = comparison.trajectories
    stages, length_m = _stages(trips)
    seconds = (trips.end_us - trips.start_us) / SECOND_US
    members = [clustering.labels == number for number in range(1, clustering.count + 1)]
    plain = [_heading(trips.tracks.space, stages[..., rows]) for rows in members]
    figures = list(_figures(comparison, stages, length_m, seconds))

    names = []
    for rows, name in zip(members, plain):
        rivals = [other for other, its in zip(members, plain) if its == name and other is not rows]
        words = _differences(figures, rows, rivals)
        options = [", ".join([name, *words[:count]]) for count in (1, 2, 3)]
        names.append(next((option for option in options if option not in names), options[0]))
    descriptions = [
        tr(
            "Usually {length} in {duration}. Most typical: {trip}.",
            length=_length_text(trips.tracks.space, float(np.median(length_m[rows]))),
            duration=_duration_text(float(np.median(seconds[rows]))),
            trip=trip,
        )
        for rows, trip in zip(members, np.array(trips.names, object)[clustering.typical])
    ]
    return numbered(names), descriptions


def _stages(trips: Trajectories) -> tuple[np.ndarray, np.ndarray]:
    """(dimensions, stages, trips) places at even shares of each one's length, and the lengths."""
    points = trips.tracks.ground[trips.fixes].T
    steps_m = trips.tracks.space.ground_distance(length(np.diff(points)))
    steps_m[trips.offsets[1:-1] - 1] = 0
    along_m = np.append(0, np.cumsum(steps_m))
    first, last = trips.offsets[:-1], trips.offsets[1:] - 1
    length_m = along_m[last] - along_m[first]
    fix = np.interp(along_m[first] + np.outer(_STAGES, length_m), along_m, np.arange(len(along_m)))
    fix = fix.clip(first, last)
    return np.array([np.interp(fix, np.arange(len(axis)), axis) for axis in points]), length_m


def _heading(space: Space, stages: np.ndarray) -> str:
    def direction(start: int, end: int) -> complex:
        east, north, *_ = east_north_up(space, stages[:, end] - stages[:, start], stages[:, start])
        move = north + 1j * east
        return complex(np.mean(move / abs(move).clip(1e-300)))

    away = np.linalg.norm(stages - stages[:, :1], axis=0)
    if np.mean(away.max(axis=0) == 0) > 0.5:
        return tr("Stay in place")
    if np.mean(away[-1] < _ROUND_TRIP * away.max(axis=0)) > 0.5:
        return tr("Round trips")
    early, late, whole = direction(0, 2), direction(-3, -1), direction(0, -1)
    if min(abs(early), abs(late)) > _AGREEMENT and abs(np.angle(late / early)) > _TURN:
        return tr("Heading {first}, then {last}", first=_compass(early), last=_compass(late))
    if abs(whole) > _AGREEMENT:
        return tr("Heading {first}", first=_compass(whole))
    return tr("Various headings")


def _compass(direction: complex) -> str:
    points = [
        *(tr("north"), tr("north-east"), tr("east"), tr("south-east")),
        *(tr("south"), tr("south-west"), tr("west"), tr("north-west")),
    ]
    return points[round(float(np.angle(direction)) / (np.pi / 4)) % 8]


def _figures(
    comparison: TrajectoryComparison, stages: np.ndarray, length_m: np.ndarray, seconds: np.ndarray
) -> Iterator[_Figure]:
    trips, centres = comparison.trajectories, stages.mean(axis=1)
    compared = {variable.name for variable in comparison.variables}
    if trips.tracks.space is Space.EARTH:
        x, y, z = centres
        # Longitudes count from the layer's middle, so that few clusters straddle their seam.
        centres = np.array([np.angle((x + 1j * y) * (x - 1j * y).mean()), z])
    yield _Figure(centres[0], tr("further west"), tr("further east"))
    yield _Figure(centres[1], tr("further south"), tr("further north"))
    yield _Figure(length_m, tr("shorter"), tr("longer"))
    if "speed" in compared:
        yield _Figure(length_m / seconds, tr("slower"), tr("faster"))
    for field in dict.fromkeys(variable.field for variable in comparison.variables):
        values = trips.field_values(field) if field else None
        if isinstance(values, np.ndarray):
            sums, counts = (
                np.bincount(trips.owners, each)
                for each in (np.nan_to_num(values), values == values)
            )
            words = tr("lower {field}", field=field), tr("higher {field}", field=field)
            yield _Figure(sums / np.where(counts, counts, np.nan), *words)


def _differences(figures: list[_Figure], rows: np.ndarray, rivals: list[np.ndarray]) -> list[str]:
    """The words for what most often tells one of these trips from one of the rivals', in order."""
    others, leads = np.any(rivals, axis=0), []
    for values, less, more in figures if rivals else ():
        known = ~np.isnan(values)
        own, theirs = values[rows & known], np.sort(values[others & known])
        if len(own) and len(theirs):
            ranks = sum(np.searchsorted(theirs, own, side).mean() for side in ("left", "right"))
            lead = round(ranks / len(theirs) - 1, 6)
            leads.append((abs(lead), more if lead > 0 else less))
    return [words for lead, words in sorted(leads, key=lambda each: -each[0]) if lead > 0.2]


def _length_text(space: Space, length_m: float) -> str:
    if space is Space.PLANE:
        return tr("{number} units", number=_rounded(length_m))
    return f"{_rounded(length_m / 1000)} km" if length_m >= 1000 else f"{_rounded(length_m)} m"


def _duration_text(seconds: float) -> str:
    units = (86_400, tr("days")), (3_600, "h"), (60, "min")
    size, unit = next((each for each in units if seconds >= 2 * each[0]), (1, "s"))
    return f"{_rounded(seconds / size)} {unit}"


def _rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,.10g}"
