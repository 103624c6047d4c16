"""The kinds of the results on pairs and on trajectories."""

from __future__ import annotations
