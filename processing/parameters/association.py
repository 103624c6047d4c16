"""The parameters of association. Nothing is interpolated, so gaps and still speeds play no part."""

from __future__ import annotations

from ...core.association.network import MAX_SHIFTS, AssociationRule
from ...core.language import tr
from ..run import Run
from .base import Group
from .pairs import ENCOUNTERS
from .tracks import TRACKS
from .values import SEED, Count, Seconds


class AssociationInput(Group):
    TIME_TOLERANCE = Seconds(
        "TIME_TOLERANCE",
        tr("Fixes are simultaneous within (not set = automatic)"),
        AssociationRule.time_tolerance_s,
        help=tr(
            "Two fixes are compared if they are each other's nearest in time, and at most this "
            "far apart. Automatic is half the longer of the two objects' median intervals."
        ),
    )
    SHIFTS = Count(
        "SHIFTS",
        tr("Shifts for the test against chance (0 = no test)"),
        AssociationRule.shifts,
        maximum=MAX_SHIFTS,
        advanced=True,
        help=tr("How often one track is shifted in time. With 99, the least p_value is 0.01."),
    )
    MEMBERS = (
        *(TRACKS, ENCOUNTERS.MAX_DISTANCE, TIME_TOLERANCE, ENCOUNTERS.SCENE_FIELD),
        *(ENCOUNTERS.FOCUS, SHIFTS, SEED, ENCOUNTERS.MAX_DISTANCE_USED),
    )

    def rule(self, run: Run) -> AssociationRule:
        return AssociationRule(
            max_distance_m=ENCOUNTERS.MAX_DISTANCE.read_if_set(run),
            time_tolerance_s=self.TIME_TOLERANCE.read_if_set(run),
            shifts=self.SHIFTS.read(run),
            seed=SEED.read(run),
        )


ASSOCIATION = AssociationInput()
