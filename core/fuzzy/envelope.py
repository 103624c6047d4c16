"""A bound on a fuzzy system's output that never falls as an input rises.

The output itself can dip between peaks, so bounds on the inputs would not carry over to it.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .system import Subsystem, System

_STEPS = 512


class Envelope:
    def __init__(self, system: System) -> None:
        self._first = system.first
        self._tables = [(s.variable, _table(s).ravel()) for s in system.subsystems]

    def infer(self, sims: Sequence[np.ndarray]) -> np.ndarray:
        """At least the output for these similarities or lower ones. A 1 covers a missing one."""
        so_far = _step_above(sims[self._first])
        for variable, table in self._tables:
            cell = so_far * np.int32(_STEPS + 1) + _step_above(sims[variable])
            so_far = table.take(cell, mode="clip")
        return so_far * np.float32(1 / _STEPS)


def _step_above(values: np.ndarray) -> np.ndarray:
    return np.ceil(values * _STEPS).astype(np.int32)


def _table(subsystem: Subsystem) -> np.ndarray:
    """In steps, the most that the output can be up to each step of the two inputs."""
    line, rules = np.linspace(0, 1, _STEPS + 1), subsystem.consequents
    if not len(subsystem.so_far_peaks):
        return _step_above(np.tile(subsystem.infer(line, line), (len(line), 1)))
    x, y = _nodes(subsystem.so_far_peaks), _nodes(subsystem.peaks)
    outputs = subsystem.infer(np.repeat(x, len(y)), np.tile(y, len(x))).reshape(len(x), len(y))
    # Between four rules, the output moves by at most twice their range for each unit of
    # membership, and any input is within half a step of a node.
    ranges = rules[1:, 1:] - rules[:-1, :-1]
    steps = _STEPS // np.array(ranges.shape)
    slack = np.repeat(np.repeat(ranges, steps[0], axis=0), steps[1], axis=1) * np.sum(1 / steps)
    corners = outputs[1:, 1:], outputs[1:, :-1], outputs[:-1, 1:], outputs[:-1, :-1]
    most = np.maximum.reduce(corners) + slack
    most = np.maximum.accumulate(np.maximum.accumulate(most, axis=0), axis=1)
    most = most[np.ix_(np.searchsorted(x[1:], line), np.searchsorted(y[1:], line))]
    most[-1], most[:, -1] = np.maximum(most[-1], line), np.maximum(most[:, -1], line)
    return _step_above(np.minimum(most, 1))


def _nodes(peaks: np.ndarray) -> np.ndarray:
    """Equally many steps between each two peaks."""
    spans = len(peaks) - 1
    return np.interp(np.linspace(0, spans, _STEPS // spans * spans + 1), range(len(peaks)), peaks)
