from __future__ import annotations

import numpy as np

from ...core.groups.table import Groups, find_groups
from ...core.language import tr
from ...core.pairs.rule import EncounterRule
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.base import Total
from ..parameters.outputs import LINES, NO_GEOMETRY, LayerOutput, ReportOutput
from ..parameters.pairs import ENCOUNTERS
from ..parameters.values import Count, Seconds
from ..reports.groups import group_report
from ..results.groups import group_tables, member_tables
from ..run import Run
from .pairing import read_pairs


class FindGroups(MovementAlgorithm):
    ID = "findgroups"
    TITLE = tr("Find groups that travel together")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Finds who travels with whom, and when they join and leave.")
    HELP = tr(
        "Two objects are linked while they stay in range and keep nearly one velocity, over a "
        "path several times as long as their distance. Whoever is linked to a member is a member, "
        "so a herd or a convoy may be longer than the range. All else is judged at each pair's own "
        "scale, and serves walkers, ships, cars and animals alike.\n\n"
        "Each stretch of unchanged membership is one group, drawn along its centre. Groups that "
        "follow each other as members join and leave share a party number.\n\n"
        "A brief lapse or a halt on the way does not end a group. Objects that only stand or lie "
        "moored side by side are not one: Find close encounters lists those.\n\n"
        "Distances are ground metres, or the layer's unit if it has no CRS."
    )
    NEEDS = ("shapely", "scipy")

    MIN_DURATION = Seconds(
        "MIN_DURATION",
        tr("Shortest time together"),
        EncounterRule.min_duration_s,
        help=tr(
            "Two who travel together for less are not linked, and a group whose members stay the "
            "same for less is left out."
        ),
    )
    MIN_SIZE = Count(
        "MIN_SIZE",
        tr("Smallest group"),
        2,
        minimum=2,
        help=tr("Groups of fewer objects are left out."),
    )
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Groups"),
        LINES,
        help=tr("A line for each group, with its members, and who has just joined or left."),
    )
    MEMBERS = LayerOutput(
        "MEMBERS",
        tr("Members of groups"),
        NO_GEOMETRY,
        by_default=False,
        help=tr("A table with a row for each member of each group."),
    )
    REPORT = ReportOutput(
        help=tr("A map, who was with whom when, the sizes of groups, and the longest parties."),
    )
    GROUP_COUNT = Total("GROUP_COUNT", tr("Groups"))
    PARTY_COUNT = Total("PARTY_COUNT", tr("Parties"))
    PARAMETERS = (
        *(ENCOUNTERS, MIN_DURATION, MIN_SIZE),
        *(OUTPUT, MEMBERS, REPORT, GROUP_COUNT, PARTY_COUNT),
    )

    def compute(self, run: Run) -> None:
        lasting_s = self.MIN_DURATION.read(run)
        paired, pairs = read_pairs(run.stage(0, 45), ENCOUNTERS, min_duration_s=lasting_s)
        groups = find_groups(pairs, self.MIN_SIZE.read(run), run.stage(45, 85).progress)
        _log(run, groups)
        self.GROUP_COUNT.write(run, len(groups))
        self.PARTY_COUNT.write(run, groups.party.max(initial=0))
        self.OUTPUT.write_parts(run.stage(85, 93), group_tables(paired, groups), len(groups))
        if self.MEMBERS.is_set(run):
            tables = member_tables(paired, groups)
            self.MEMBERS.write_parts(run.stage(93, 100), tables, len(groups.members))
        if self.REPORT.is_set(run):
            self.REPORT.write(run, group_report(run, paired, groups))


def _log(run: Run, groups: Groups) -> None:
    if not len(groups):
        run.log(
            "No group was found: no objects travel together within MAX_DISTANCE, for "
            "MIN_DURATION, and as many as MIN_SIZE."
        )
        return
    run.log(
        "Groups: {count:,}. Parties: {parties:,}. The largest has {size:,} members. "
        "{members:,} of the {objects:,} objects are ever in one.",
        count=len(groups),
        parties=groups.party.max(),
        size=groups.size.max(),
        members=len(np.unique(groups.members)),
        objects=len(groups.tracks),
    )
