"""Tells the user what was read."""

from __future__ import annotations

import numpy as np

from ...core.clock import SECOND_US
from ...core.language import tr
from ...core.space import Space
from ...core.tracks import Tracks
from ..run import Run
from .track_layer import TrackLayer

_ORBITAL_SPEED_M_S = 8000
_SAMPLED_STEPS = 1000


def log_summary(run: Run, layer: TrackLayer) -> None:
    tracks, tally = layer.tracks, layer.tally
    run.log(
        "Read {rows:,} rows: {fixes:,} fixes of {objects:,} objects, from {first} to {last}.",
        rows=tally.rows,
        fixes=len(tracks.time_us),
        objects=len(tracks),
        first=tracks.clock.text(tracks.time_us[tracks.offsets[:-1]].min()),
        last=tracks.clock.text(tracks.time_us[tracks.offsets[1:] - 1].max()),
    )
    for count, what in (
        (tally.no_position, tr("Rows skipped for having no position")),
        (tally.no_id, tr("Rows skipped for having no id")),
        (tally.no_time, tr("Rows skipped for having no time")),
        (tally.no_scene, tr("Rows skipped for having no scene")),
        (tally.outliers, tr("Rows skipped as Movebank's outliers (visible is false)")),
        (tally.merged, tr("Rows merged with another of the same id and time")),
        (tally.single_fix, tr("Objects skipped for having only one fix")),
        (tally.no_height, tr("Missing heights interpolated, or 0 for objects without any")),
    ):
        if count:
            run.warn("{what}: {count:,}.", what=what, count=count)
    if layer.id_field is None:
        run.log("There is no ID_FIELD, so all points are one object.")
    if tracks.space is Space.PLANE:
        run.log(
            "The layer has no CRS on the Earth, so lengths are in the unit of its coordinates. "
            "If those are degrees, set the CRS."
        )
    elif _median_speed(tracks) > _ORBITAL_SPEED_M_S:
        run.warn(
            "The objects move faster than satellites. Check TIME_UNIT and the layer's CRS: a "
            "pitch, a stage or another local plane should have none."
        )


def _median_speed(tracks: Tracks) -> float:
    steps = np.linspace(0, len(tracks.time_us) - 2, _SAMPLED_STEPS, dtype=np.int64)
    steps = steps[~np.isin(steps + 1, tracks.offsets)]
    lengths = np.linalg.norm(tracks.ground[steps + 1] - tracks.ground[steps], axis=1)
    return (
        float(np.median(lengths / (tracks.time_us[steps + 1] - tracks.time_us[steps]))) * SECOND_US
    )
