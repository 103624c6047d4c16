"""Tracks made ready for pairing: cut at gaps, in the right frame, at the right times."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..gaps import continues
from ..language import tr
from ..limits import refuse_over
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..space import Space
from ..threads import cancellable, map_blocks
from ..tracks import Tracks
from .frames import in_moving_frame
from .rule import EncounterRule
from .standing import SLOW_M_S, pace_and_rest

MAX_GRID_SAMPLES = 50_000_000
_BLOCK_FIXES = 250_000


@dataclass(frozen=True)
class Motion:
    paths: Paths
    """Gap-free. Some may be a single instant."""
    vertical: Space
    """The space that says which way is up; a moving frame is flat, also on the Earth."""
    pace_m_s: np.ndarray
    """For each object, a speed at which it travels; see `pace_and_rest`."""
    own_still_m_s: np.ndarray
    """For each object, the speed up to which it stands."""
    still_m_s: np.ndarray | float
    """The same for the step from each fix, and higher for one at rest; or one for all."""
    rounding_m: float
    """Lengths up to this are rounding error."""

    def still_speed(self, fixes: np.ndarray) -> np.ndarray | float:
        still = self.still_m_s
        return still[fixes] if isinstance(still, np.ndarray) else still

    def only(self, objects: list[int]) -> Motion:
        """Without the paths of all others."""
        paths = self.paths
        kept = np.flatnonzero(np.isin(paths.owner, objects))
        counts = np.diff(paths.offsets)[kept]
        fixes, offsets = ragged.ranges(paths.offsets[kept], counts), ragged.offsets_of(counts)
        paths = Paths(paths.owner[kept], offsets, paths.time_us[fixes], paths.points[:, fixes])
        return replace(self, paths=paths, still_m_s=self.still_speed(fixes))


def prepare_motion(tracks: Tracks, rule: EncounterRule, progress: Progress = silent) -> Motion:
    linked = cancellable(lambda: continues(tracks, rule.max_gap_s), portion(progress, 0, 0))
    offsets = np.append(0, np.flatnonzero(~linked) + 1)
    owner = np.searchsorted(tracks.offsets, offsets[:-1], "right") - 1
    paths = Paths(owner, offsets, tracks.time_us, _points(tracks, portion(progress, 0, 0.3)))
    largest = max(paths.points.max(), -paths.points.min())
    rounding = 1e-6 if tracks.space is Space.EARTH else 1e-12 * max(float(largest), 1e-100)

    if rule.reference or rule.facing:
        paths = in_moving_frame(tracks, paths, rule, portion(progress, 0.3, 0.55))
    if rule.step_s:
        origin_us = scene_spans_us(tracks)[0][tracks.scene[paths.owner]]
        paths = _on_grid(paths, origin_us, whole_us(rule.step_s), portion(progress, 0.55, 0.8))
    space = Space.PLANE if rule.reference else tracks.space

    pace, resting = pace_and_rest(paths, len(tracks), space, portion(progress, 0.8, 1))
    if rule.still_speed_m_s is not None:
        still = rule.still_speed_m_s
        return Motion(paths, space, pace, np.full(len(tracks), float(still)), still, rounding)
    own = rule.still_share * pace
    by_fix = np.repeat(own[paths.owner], np.diff(paths.offsets))
    by_fix[resting] = np.maximum(by_fix[resting], SLOW_M_S)
    return Motion(paths, space, pace, own, by_fix, rounding)


def whole_us(seconds: float) -> int:
    """A positive duration in microseconds."""
    return max(1, round(seconds * SECOND_US))


def scene_spans_us(tracks: Tracks) -> tuple[np.ndarray, np.ndarray]:
    """Each scene's first and last time."""
    whole = Paths.on_ground(tracks)
    first = np.full(len(tracks.scene_ids), whole.end_us.max())
    last = np.full(len(tracks.scene_ids), whole.start_us.min())
    np.minimum.at(first, tracks.scene, whole.start_us)
    np.maximum.at(last, tracks.scene, whole.end_us)
    return first, last


def _blocks(count: int) -> list[slice]:
    return [slice(at, min(at + _BLOCK_FIXES, count)) for at in range(0, count, _BLOCK_FIXES)]


def _points(tracks: Tracks, progress: Progress) -> np.ndarray:
    heights = tracks.heights
    if heights is None:
        return np.ascontiguousarray(tracks.ground.T)

    def lift(fixes: slice) -> np.ndarray:
        return np.ascontiguousarray(tracks.space.lift(tracks.ground[fixes], heights[fixes]).T)

    return np.hstack(list(map_blocks(lift, _blocks(len(heights)), progress)))


def _on_grid(paths: Paths, origin_us: np.ndarray, step_us: int, progress: Progress) -> Paths:
    first, counts = paths.grid(origin_us, step_us)
    kept = np.flatnonzero(counts > 1)
    refuse_over(
        MAX_GRID_SAMPLES,
        counts[kept].sum(dtype=float),
        tr("resampled positions"),
        tr("Raise `step_s`, or set it to 0 to label at the fixes."),
    )
    offsets = ragged.offsets_of(counts[kept])
    time_us = np.empty(offsets[-1], np.int64)
    points = np.empty((len(paths.points), offsets[-1]))

    def resample(samples: slice) -> None:
        sample = np.arange(samples.start, samples.stop)
        run = np.searchsorted(offsets, sample, "right") - 1
        path = kept[run]
        time_us[samples] = origin_us[path] + (first[path] + sample - offsets[run]) * step_us
        points[:, samples] = paths.at(path, time_us[samples])

    list(map_blocks(resample, _blocks(offsets[-1]), progress))
    return Paths(paths.owner[kept], offsets, time_us, points)
