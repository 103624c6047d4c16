"""The settings that decide which pairs are labelled, and how."""

from __future__ import annotations

from dataclasses import dataclass

from ..pairs.rule import EncounterRule
from .relations import Calculus


@dataclass(frozen=True)
class _Labelling:
    calculus: Calculus = Calculus.B


@dataclass(frozen=True)
class PairRule(EncounterRule, _Labelling):
    """Which pairs are labelled, and how. Lengths are ground metres, or the plane's unit.

    Args:
        calculus: B for toward or away, C for left or right as well.
        max_distance_m: Two objects are a pair while they are this close. 0 allows any distance,
            and None is automatic.
        min_duration_s: Shorter encounters are left out.
        still_speed_m_s: Slower movement gives the symbol 0. None takes each object's own, and
            also finds changes of relation between fixes.
        max_gap_s: Nothing is interpolated across a longer interval. 0 is automatic.
        step_s: Label on a regular grid from the scene's first time; 0 labels at the fixes.
        reference: The id of an object whose position is subtracted from all in its scene.
        facing: The id of an object whose direction from the reference is held fixed.
        still_share: An object's own still speed, as a share of its pace.

    >>> PairRule(calculus=Calculus.C, max_distance_m=500).calculus.size
    81
    """
