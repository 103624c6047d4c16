"""The parameters that decide which pairs are labelled, and how."""

from __future__ import annotations

from qgis.core import QgsProcessingParameterExpression

from ...core.language import tr
from ...core.pairs.search import Pairs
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


class PairInput(Group):
    CALCULUS = Choice(
        "CALCULUS",
        tr("Calculus (B: toward or away, C: also left or right)"),
        PairRule.calculus,
        help=tr(
            "QTC_B has 9 relations. QTC_C has 81, and tells walking side by side from standing, "
            "or passing on the left from on the right."
        ),
    )
    MAX_DISTANCE = Number(
        "MAX_DISTANCE",
        tr("Greatest distance in metres (0 = any)"),
        PairRule.max_distance_m,
        help=tr(
            "Objects are a pair only during steps in which they come this close. Set it to the "
            "range at which they react to each other. Without a CRS it is in the layer's unit."
        ),
    )
    SCENE_FIELD = FieldName(
        "SCENE_FIELD",
        tr("Scene field"),
        help=tr("Only objects of the same scene, such as a play, trial or site, are paired."),
    )
    FOCUS = Expression(
        "FOCUS",
        tr("Focus on objects that match"),
        help=tr(
            "An expression such as \"species\" = 'wolf'. Objects with a matching point take "
            "role k, and are paired only with the other objects."
        ),
    )
    MIN_DURATION = Seconds(
        "MIN_DURATION",
        tr("Shortest encounter"),
        PairRule.min_duration_s,
        advanced=True,
        help=tr("Encounters of fewer seconds are left out."),
    )
    STILL_SPEED = Number(
        "STILL_SPEED",
        tr("Still speed in metres per second (not set = automatic)"),
        PairRule.still_speed_m_s,
        advanced=True,
        help=tr(
            "Slower movement gives the symbol 0, which absorbs GPS jitter. Automatic is 2% of "
            "the 90th percentile of the layer's speeds; 0 is the strict calculus."
        ),
    )
    MAX_GAP = Seconds(
        "MAX_GAP",
        tr("Longest time between fixes (0 = automatic)"),
        PairRule.max_gap_s,
        advanced=True,
        help=tr(
            "Nothing is interpolated across more seconds than this; such a gap ends an encounter. "
            "Automatic is ten times each object's median interval."
        ),
    )
    STEP = Seconds(
        "STEP",
        tr("Step (0 = at the fixes)"),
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
    STILL_SPEED_USED = Total("STILL_SPEED_USED", tr("Still speed used"))
    MEMBERS = (
        TRACKS,
        CALCULUS,
        MAX_DISTANCE,
        SCENE_FIELD,
        FOCUS,
        MIN_DURATION,
        STILL_SPEED,
        MAX_GAP,
        STEP,
        REFERENCE,
        FACING,
        STILL_SPEED_USED,
    )

    def read(self, run: Run) -> tuple[TrackLayer, PairRule]:
        rule = PairRule(
            calculus=self.CALCULUS.read(run),
            max_distance_m=self.MAX_DISTANCE.read(run),
            min_duration_s=self.MIN_DURATION.read(run),
            still_speed_m_s=self.STILL_SPEED.read_if_set(run),
            max_gap_s=self.MAX_GAP.read(run),
            step_s=self.STEP.read(run),
            reference=self.REFERENCE.read(run),
            facing=self.FACING.read(run),
        )
        scene_field, focus = self.SCENE_FIELD.read(run), self.FOCUS.read(run)
        return TRACKS.read(run, scene_field=scene_field, focus=focus), rule

    def write(self, run: Run, pairs: Pairs) -> None:
        """Say which automatic values were taken."""
        still_speed = pairs.motion.still_speed_m_s
        if not self.STILL_SPEED.is_set(run):
            run.log("Automatic STILL_SPEED: {speed:.4g} per second.", speed=still_speed)
        self.STILL_SPEED_USED.write(run, still_speed)


PAIRS = PairInput()
