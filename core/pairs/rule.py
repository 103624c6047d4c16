"""The settings that decide which objects meet, and when."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class EncounterRule:
    """Lengths are ground metres, or the plane's unit."""

    max_distance_m: float = 0
    """A step whose closest approach is larger ends an encounter; 0 allows any."""
    min_duration_s: float = 0
    """Shorter encounters are left out."""
    still_speed_m_s: float | None = None
    """Slower movement is standing; None takes 2% of the 90th percentile of speeds."""
    max_gap_s: float = 0
    """See `Tracks.continues`."""
    step_s: float = 0
    """Compare on a regular grid from the scene's first time; 0 compares at the fixes."""
    reference: str = ""
    """The id of the object whose position is subtracted from all in its scene."""
    facing: str = ""
    """The id of the object whose direction from the reference is held fixed."""
