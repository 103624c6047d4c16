"""Tells the user what was read."""

from __future__ import annotations

from ...core.fixes.skipped import Reason
from ...core.fixes.time_checks import usual_speed
from ...core.language import tr
from ...core.space import Space
from ..run import Run
from .track_layer import TrackLayer

_ORBITAL_SPEED_M_S = 8000
SKIPPED = {
    Reason.NO_POSITION: tr("Rows skipped for having no position"),
    Reason.NO_ID: tr("Rows skipped for having no id"),
    Reason.NO_TIME: tr("Rows skipped for having no time"),
    Reason.NO_SCENE: tr("Rows skipped for having no scene"),
    Reason.OUTLIER: tr("Rows skipped as Movebank's outliers"),
    Reason.SECOND_POSITION: tr("Rows skipped as a second position for one id and time"),
    Reason.DUPLICATE: tr("Rows merged with another of the same id and time"),
    Reason.SPIKE: tr("Fixes skipped as spikes"),
    Reason.SINGLE_FIX: tr("Objects skipped for having only one fix"),
}


def log_summary(run: Run, layer: TrackLayer) -> None:
    tracks, source = layer.tracks, layer.source
    run.log(
        "Read {rows:,} rows: {fixes:,} fixes of {objects:,} objects, from {first} to {last}.",
        rows=layer.rows,
        fixes=len(tracks.time_us),
        objects=len(tracks),
        first=tracks.clock.text(tracks.time_us[tracks.offsets[:-1]].min()),
        last=tracks.clock.text(tracks.time_us[tracks.offsets[1:] - 1].max()),
    )
    if source["x_field"]:
        run.log(
            "The coordinates are the fields {x} and {y}, in {crs}.",
            x=source["x_field"],
            y=source["y_field"],
            crs=layer.projection.name or tr("no CRS"),
        )
    if not source["time_field"]:
        run.log("The times are the geometry's M values.")
    for count, what in (
        *[(tracks.skipped.get(reason.words), what) for reason, what in SKIPPED.items()],
        (layer.filled_heights, tr("Missing heights interpolated, or 0 for objects without any")),
        (layer.without_offset, tr("Times taken as UTC, as they lack the offset that others have")),
    ):
        if count:
            run.warn("{what}: {count:,}.", what=what, count=count)
    if Reason.SPIKE.words in tracks.skipped:
        run.log("Inspect tracks shows the spikes on the map. To keep them, set MAX_SPEED to 0.")
    if layer.id_field is None:
        run.log("There is no ID_FIELD, so all points are one object.")
    if tracks.space is Space.PLANE and not source["local"]:
        run.log(
            "The layer has no CRS on the Earth, so lengths are in the unit of its coordinates. "
            "If those are degrees, set `crs`."
        )
    elif tracks.space is Space.EARTH and usual_speed(tracks) > _ORBITAL_SPEED_M_S:
        run.warn(
            "The objects move faster than satellites. Check TIME_UNIT and the layer's CRS: for a "
            "pitch, a stage or another plane, set LOCAL."
        )
