"""The parameters that decide which objects are paired, and how they are labelled."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from qgis.core import QgsProcessingParameterExpression

from ...core.gaps import lost_share
from ...core.language import tr
from ...core.pairs.rule import EncounterRule
from ...core.pairs.search import Pairs
from ...core.qtc.relations import Calculus
from ...core.qtc.rule import PairRule
from ..reading.track_layer import TrackLayer
from ..run import Run
from .base import Group, Total
from .tracks import TRACKS
from .values import Choice, FieldName, Number, Seconds, Text


class Expression(Text):
    def definition(self) -> QgsProcessingParameterExpression:
        return QgsProcessingParameterExpression(
            self.name, self.label, parentLayerParameterName="INPUT", optional=True
        )


class EncounterInput(Group):
    """The tracks, and which of their objects meet. Unset, the range may be `automatic`."""

    SCENE_FIELD = FieldName(
        "SCENE_FIELD",
        tr("Scene field"),
        advanced=True,
        help=tr("Only objects of the same scene, such as a play, trial or site, are paired."),
    )
    FOCUS = Expression(
        "FOCUS",
        tr("Focus on objects that match"),
        help=tr(
            "An expression such as \"species\" = 'wolf'. Objects with a matching point come first "
            "in their pairs, as k, and are paired only with the other objects."
        ),
    )
    STILL_SPEED = Number(
        "STILL_SPEED",
        tr("Standing up to this speed (metres a second; not set = automatic)"),
        EncounterRule.still_speed_m_s,
        advanced=True,
        help=tr(
            "Slower movement counts as none, which absorbs GPS jitter. Automatic goes by "
            "each object's own pace, and on the Earth also takes the slow steps of a stay as "
            "standing. Setting it labels whole steps, from fix to fix; 0 is the strict calculus."
        ),
    )
    MAX_GAP = Seconds(
        "MAX_GAP",
        tr("Longest time between fixes (0 = automatic)"),
        EncounterRule.max_gap_s,
        advanced=True,
        help=tr(
            "Nothing is interpolated across more seconds than this; such a gap ends an encounter. "
            "Automatic is ten times the object's usual interval at that time."
        ),
    )
    MAX_DISTANCE_USED = Total("MAX_DISTANCE_USED", tr("Range used (0 = any)"))
    STILL_SPEED_USED = Total("STILL_SPEED_USED", tr("Still speed of the median object"))

    def __init__(self, automatic: bool) -> None:
        label = tr("Range (metres; 0 = any)")
        help = tr(
            "Two objects meet while they are this close. Set it to the distance at which they "
            "react to each other. Without a CRS it is in the layer's unit."
        )
        if automatic:
            label = tr("Range (metres; not set = automatic, 0 = any)")
            help += tr(
                " Automatic is three times the usual distance from an object to its nearest "
                "neighbour. With a focus or in scenes of two it is any distance, except in "
                "association."
            )
        self.MAX_DISTANCE = Number("MAX_DISTANCE", label, None if automatic else 0, help=help)
        self.MEMBERS = (
            *(TRACKS, self.MAX_DISTANCE, self.SCENE_FIELD, self.FOCUS, self.STILL_SPEED),
            *(self.MAX_GAP, self.MAX_DISTANCE_USED, self.STILL_SPEED_USED),
        )

    def rule(self, run: Run) -> PairRule:
        distance_m = self.MAX_DISTANCE.read_if_set(run)
        return PairRule(
            max_distance_m=self.MAX_DISTANCE.default if distance_m is None else distance_m,
            still_speed_m_s=self.STILL_SPEED.read_if_set(run),
            max_gap_s=self.MAX_GAP.read(run),
        )

    def read(self, run: Run) -> TrackLayer:
        return TRACKS.read(run, scene_field=self.SCENE_FIELD.read(run), focus=self.FOCUS.read(run))

    def write(self, run: Run, pairs: Pairs) -> None:
        """Say which automatic values were taken, and what the gaps cost."""
        distance_m, still = pairs.rule.max_distance_m or 0, pairs.motion.own_still_m_s
        if self.rule(run).max_distance_m is None:
            used = f"{distance_m:,g}" if distance_m else tr("any distance")
            run.log("Automatic MAX_DISTANCE: {used}.", used=used)
        if pairs.rule.still_speed_m_s is None:
            run.log(
                "Automatic STILL_SPEED: each object's own, from {low:.3g} to {high:.3g} a second.",
                low=still.min(),
                high=still.max(),
            )
        lost = lost_share(pairs.tracks, pairs.rule.max_gap_s)
        run.log("Time lost to gaps between fixes: {share:.1%}.", share=lost)
        self.MAX_DISTANCE_USED.write(run, distance_m)
        self.STILL_SPEED_USED.write(run, np.median(still))


class PairInput(EncounterInput):
    """As `EncounterInput`, for algorithms that label the pairs."""

    CALCULUS = Choice(
        "CALCULUS",
        tr("Movements to tell apart"),
        PairRule.calculus,
        labels={
            Calculus.B: tr("Toward or away (B)"),
            Calculus.C: tr("Also left or right (C)"),
        },
        advanced=True,
        help=tr(
            "The calculus. QTC_B has 9 relations. QTC_C has 81, and tells walking side by side "
            "from standing, or passing on the left from on the right."
        ),
    )
    MIN_DURATION = Seconds(
        "MIN_DURATION",
        tr("Shortest encounter"),
        PairRule.min_duration_s,
        advanced=True,
        help=tr("Encounters of fewer seconds are left out."),
    )
    STEP = Seconds(
        "STEP",
        tr("Compare every (0 = throughout)"),
        PairRule.step_s,
        advanced=True,
        help=tr(
            "Labels every so many seconds from the scene's first time. A coarser step smooths "
            "dense, noisy tracks and is faster."
        ),
    )
    REFERENCE = Text(
        "REFERENCE",
        tr("Id of the reference object"),
        advanced=True,
        help=tr(
            "Its position is subtracted from all objects of its scene, so that only movement "
            "relative to it counts, as for limbs around a dancer's hip."
        ),
    )
    FACING = Text(
        "FACING",
        tr("Id of the object that the reference faces"),
        advanced=True,
        help=tr("Its direction from the reference is held fixed, which also removes turning."),
    )

    def __init__(self, automatic: bool) -> None:
        super().__init__(automatic)
        more = self.CALCULUS, self.MIN_DURATION, self.STEP, self.REFERENCE, self.FACING
        self.MEMBERS = (*self.MEMBERS, *more)

    def rule(self, run: Run) -> PairRule:
        return replace(
            super().rule(run),
            calculus=self.CALCULUS.read(run),
            min_duration_s=self.MIN_DURATION.read(run),
            step_s=self.STEP.read(run),
            reference=self.REFERENCE.read(run),
            facing=self.FACING.read(run),
        )


PAIRS = PairInput(automatic=False)
NEAR_PAIRS = PairInput(automatic=True)
ENCOUNTERS = EncounterInput(automatic=True)
