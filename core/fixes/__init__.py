"""From rows, in any order and spelling, to `Tracks`."""

from .arrays import build_tracks

__all__ = ["build_tracks"]
