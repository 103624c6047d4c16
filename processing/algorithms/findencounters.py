from __future__ import annotations

from collections import Counter

import numpy as np

from ...core.encounters.table import EncounterTable, find_encounters
from ...core.language import tr
from ...core.pairs.rule import EncounterRule
from ...core.pairs.search import Pairs
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.base import Total
from ..parameters.outputs import MULTI_LINES, POINTS, LayerOutput, ReportOutput
from ..parameters.pairs import ENCOUNTERS
from ..parameters.values import Seconds
from ..reports.encounters import encounter_report
from ..results.encounters import path_tables, point_tables
from ..run import Run
from .pairing import read_pairs


class FindEncounters(MovementAlgorithm):
    ID = "findencounters"
    TITLE = tr("Find close encounters")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Finds where two objects came close, how they met, and who had to give way.")
    HELP = tr(
        "Gives a point for each time that two objects come within range, at their closest "
        "approach, which is found between fixes. A pair that parts and comes together again has "
        "two encounters, however wide the range.\n\n"
        "The kind is the first that fits: standing (both), passing (one stands), together (they "
        "keep their distance while travelling), overtaking (one comes from more than 112.5° off "
        "the other's heading), head-on (each comes from within 6° of the other's heading), or "
        "crossing. Speeds and angles are means over the last of the approach.\n\n"
        "gives_way follows rules 13 to 15 of the collision regulations (COLREG): the overtaker, "
        "both if head-on, and in a crossing the one that has the other to starboard. It is "
        "geometry, and knows no vessel type, channel or visibility.\n\n"
        "To find rendezvous, set a range and a shortest encounter, such as 500 m and 7200 s, and "
        "look at the kinds standing and together.\n\n"
        "No encounter spans a gap. fix_gap is the time between fixes around the closest approach: "
        "where it is long, that approach is interpolated and not observed. Distances are ground "
        "metres, or the layer's unit if it has no CRS."
    )
    NEEDS = ("shapely", "scipy")

    MIN_DURATION = Seconds(
        "MIN_DURATION",
        tr("Shortest encounter"),
        EncounterRule.min_duration_s,
        help=tr(
            "Finds the pairs that stay within range for this long without a break. Each such "
            "stay is then one encounter."
        ),
    )
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Close encounters"),
        POINTS,
        help=tr("A point for each encounter, halfway between the two at their closest."),
    )
    PATHS = LayerOutput(
        "PATHS",
        tr("Paths during encounters"),
        MULTI_LINES,
        by_default=False,
        help=tr("The paths of k and of l during each encounter, with the same fields."),
    )
    REPORT = ReportOutput(
        help=tr("A map, how close and when the encounters were, and a list of the closest."),
    )
    ENCOUNTER_COUNT = Total("ENCOUNTER_COUNT", tr("Encounters"))
    PARAMETERS = (ENCOUNTERS, MIN_DURATION, OUTPUT, PATHS, REPORT, ENCOUNTER_COUNT)

    def compute(self, run: Run) -> None:
        lasting_s = self.MIN_DURATION.read(run)
        paired, pairs = read_pairs(run.stage(0, 45), ENCOUNTERS, min_duration_s=lasting_s)
        found = find_encounters(pairs, run.stage(45, 80).progress)
        _log(run.stage(80, 80), pairs, found)
        self.ENCOUNTER_COUNT.write(run, len(found))
        self.OUTPUT.write_parts(run.stage(80, 88), point_tables(paired, found), len(found))
        if self.PATHS.is_set(run):
            self.PATHS.write_parts(run.stage(88, 100), path_tables(paired, found), len(found))
        if self.REPORT.is_set(run):
            self.REPORT.write(run, encounter_report(run, paired, found))


def _log(run: Run, pairs: Pairs, found: EncounterTable) -> None:
    if len(found):
        kinds = Counter(found.manner["kind"].tolist()).most_common()
        listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds)
        run.log("Encounters: {count:,} ({kinds}).", count=len(found), kinds=listed)
    elif np.isnan(found.longest_s):
        run.log(
            "No two objects come within MAX_DISTANCE, {wanted:g}, of each other. "
            "The nearest pass at {nearest:,.6g}.",
            wanted=pairs.rule.max_distance_m,
            nearest=pairs.nearest_m(run.progress),
        )
    else:
        run.log(
            "No encounter lasts MIN_DURATION, {wanted:g} s. The longest lasts {longest:g} s.",
            wanted=pairs.rule.min_duration_s,
            longest=found.longest_s,
        )
