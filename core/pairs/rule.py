"""The settings that decide which objects meet, and when."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class EncounterRule:
    """Lengths are ground metres, or the plane's unit."""

    max_distance_m: float | None = 0
    """Two objects meet while they are this close. 0 allows any distance; None is automatic."""
    min_duration_s: float = 0
    """Shorter encounters are left out."""
    still_speed_m_s: float | None = None
    """Slower movement is standing; None takes each object's own."""
    max_gap_s: float = 0
    """Nothing is interpolated across a longer interval; 0 is automatic."""
    step_s: float = 0
    """Compare on a regular grid from the scene's first time; 0 compares at the fixes."""
    reference: str = ""
    """The id of the object whose position is subtracted from all in its scene."""
    facing: str = ""
    """The id of the object whose direction from the reference is held fixed."""
    still_share: float = 0.03
    """An object's own still speed, as a share of its pace."""
