from __future__ import annotations

from ...core.inspection import inspect_tracks
from ...core.language import tr
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.base import Total
from ..parameters.outputs import LINES_M, LINES_ZM, POINTS, LayerOutput
from ..parameters.tracks import TRACKS
from ..parameters.trips import TRIPS
from ..parameters.values import FieldName
from ..results.tracks import skipped_table, track_table
from ..run import Run


class InspectTracks(MovementAlgorithm):
    ID = "inspecttracks"
    TITLE = tr("Inspect tracks")
    GROUP = Toolbox.SETUP
    SUMMARY = tr("Shows a file's tracks as they were understood, and each row that was left out.")
    HELP = tr(
        "Run this first on a new file. It reads the fixes as every other algorithm does, and "
        "draws a line for each object, or for each trip if tracks are cut. Check that the "
        "lengths, intervals and speeds are what you expect: if not, a unit, the CRS or the id "
        "field is wrong.\n\n"
        "The second layer has each row that was left out, with the reason: a spike, a second "
        "position for one time, a duplicate, or a missing value.\n\n"
        "The lines hold their times as M, so they can be the input of any other algorithm. "
        "Lengths are ground metres, or the layer's unit if it has no CRS; times are seconds."
    )
    NEEDS = ("shapely",)

    SCENE_FIELD = FieldName(
        "SCENE_FIELD",
        tr("Scene field"),
        advanced=True,
        help=tr("A play, trial or period. An id that recurs in another scene is another track."),
    )
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Tracks"),
        LINES_M,
        help=tr(
            "A line for each track or trip, with its length, its median interval and speed, its "
            "top speed, and the time that it spends in gaps."
        ),
    )
    SKIPPED = LayerOutput(
        "SKIPPED",
        tr("Rows left out"),
        POINTS,
        help=tr("A point for each row that made no fix of its own, with its number and reason."),
    )
    TRACK_COUNT = Total("TRACK_COUNT", tr("Tracks or trips"))
    PARAMETERS = (TRACKS, SCENE_FIELD, TRIPS, OUTPUT, SKIPPED, TRACK_COUNT)

    def compute(self, run: Run) -> None:
        layer = TRACKS.read(
            run.stage(0, 60),
            self.SCENE_FIELD.read(run),
            labels=TRIPS.labels(run),
            list_skipped=self.SKIPPED.is_set(run),
        )
        summaries = inspect_tracks(layer.tracks, TRIPS.read(run), run.stage(60, 70).progress)
        if summaries.splitting.cuts:
            run.log(
                "Trips: {count:,}. Fixes in no trip, as they stay or stand alone: {left:,}.",
                count=len(summaries.trips),
                left=len(layer.tracks.time_us) - len(summaries.trips.fixes),
            )
        self.TRACK_COUNT.write(run, len(summaries.trips))
        output = self.OUTPUT if layer.tracks.heights is None else self.OUTPUT.of(LINES_ZM)
        output.write(run.stage(70, 90), track_table(layer, summaries))
        if layer.skipped_rows:
            self.SKIPPED.write(run.stage(90, 100), skipped_table(layer, layer.skipped_rows))
