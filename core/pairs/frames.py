"""Positions as seen from a moving object, such as a dancer's body or a mother ship."""

from __future__ import annotations

import numpy as np

from .. import ragged
from ..errors import InputError
from ..kinematics import east_north_up
from ..language import tr
from ..limits import refuse_over
from ..paths import Paths
from ..progress import Progress
from ..space import Space
from ..tracks import Tracks
from .rule import EncounterRule

MAX_FRAME_POSITIONS = 50_000_000


def in_moving_frame(tracks: Tracks, paths: Paths, rule: EncounterRule, progress: Progress) -> Paths:
    """The paths with the reference at the origin, for as long as the frame is known.

    The x axis points at the facing object, or else east. Each path gains a fix wherever the
    reference or the facing object has one.
    """
    if not rule.reference or rule.facing == rule.reference:
        raise InputError("`facing` needs a `reference`, and must name another object.")
    anchors = [_object_in_each_scene(tracks, "`reference`", rule.reference)]
    if rule.facing:
        anchors.append(_object_in_each_scene(tracks, "`facing`", rule.facing))
    path_offsets = np.searchsorted(paths.owner, np.arange(len(tracks) + 1))

    owners, counts, times, points = [], [], [], []
    positions = 0
    for owner, scene in enumerate(tracks.scene):
        progress(owner / len(tracks))
        objects = [owner, *(anchor[scene] for anchor in anchors)]
        time_us = _fix_times(tracks, objects)
        covering = [
            _covering(paths, path_offsets[o], path_offsets[o + 1], time_us) for o in objects
        ]
        known = np.min(covering, axis=0) >= 0
        time_us, covering = time_us[known], [path[known] for path in covering]
        positions += len(time_us)
        refuse_over(
            MAX_FRAME_POSITIONS,
            positions,
            tr("positions in the moving frame"),
            tr("Use a `reference` with fewer fixes, or fewer objects."),
        )
        counts.append(np.diff(ragged.run_offsets(*covering)))
        owners.append(np.full(len(counts[-1]), owner, np.int64))
        times.append(time_us)
        points.append(_relative(tracks.space, *(paths.at(path, time_us) for path in covering)))
    return Paths(
        owner=np.concatenate(owners),
        offsets=ragged.offsets_of(np.concatenate(counts)),
        time_us=np.concatenate(times),
        points=np.hstack(points),
    )


def _object_in_each_scene(tracks: Tracks, setting: str, name: str) -> dict[int, int]:
    found = {
        int(tracks.scene[index]): index
        for index, value in enumerate(tracks.ids)
        if str(value).strip() == name or (isinstance(value, float) and str(value) == f"{name}.0")
    }
    for index, scene in enumerate(tracks.scene):
        if scene not in found:
            scene_id = tracks.scene_ids[scene]
            raise InputError(
                "{setting} is '{name}', but no object{where} has that id. One id is '{example}'.",
                setting=setting,
                name=name,
                where="" if scene_id is None else tr(" in scene '{scene}'", scene=scene_id),
                example=tracks.ids[index],
            )
    return found


def _fix_times(tracks: Tracks, objects: list[int]) -> np.ndarray:
    """When any of the objects has a fix, within the life of the first."""
    times = [tracks.time_us[tracks.offsets[o] : tracks.offsets[o + 1]] for o in objects]
    life = times[0][0], times[0][-1] + 1
    merged = np.concatenate([own[slice(*np.searchsorted(own, life))] for own in times])
    merged.sort(kind="stable")
    return merged[ragged.changes(merged)]


def _covering(paths: Paths, first: int, stop: int, time_us: np.ndarray) -> np.ndarray:
    """Which of one object's paths covers each time; -1 for none."""
    path = first - 1 + np.searchsorted(paths.start_us[first:stop], time_us, "right")
    return np.where((path >= first) & (time_us <= paths.end_us[path]), path, -1)


def _relative(
    space: Space, positions: np.ndarray, origin: np.ndarray, facing: np.ndarray | None = None
) -> np.ndarray:
    relative = east_north_up(space, positions - origin, origin)
    if facing is not None:
        east, north = east_north_up(space, facing - origin, origin)[:2]
        turned = (relative[0] + 1j * relative[1]) * np.exp(-1j * np.arctan2(north, east))
        relative[:2] = turned.real, turned.imag
    return relative
