"""The fuzzy hierarchy and its inference.

Each input has triangular sets whose feet stand on the neighbouring peaks. A value therefore
belongs to just two sets, with memberships u and 1 - u, and four rules of a subsystem can fire.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

MOST_SETS = 7
_PAIRS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Subsystem:
    """Rules that join the similarity so far with that of one more variable."""

    variable: int
    so_far_peaks: np.ndarray
    """Rising from 0 to 1; empty in the single subsystem of a system with one variable."""
    peaks: np.ndarray
    consequents: np.ndarray
    """A row for each set of the similarity so far (one if it has none), a column for each set."""

    def infer(self, so_far: np.ndarray, sim: np.ndarray) -> np.ndarray:
        if not len(self.so_far_peaks):
            return np.interp(sim, self.peaks, self.consequents[0])
        arguments = so_far, sim, self.so_far_peaks, self.peaks, self.consequents
        return infer(*(values[None] for values in arguments))[0]


@dataclass(frozen=True)
class System:
    """A chain of subsystems. Variables are rows of the similarities that it is given."""

    first: int
    """The variable that starts the chain."""
    subsystems: Sequence[Subsystem]

    @property
    def rules(self) -> int:
        return sum(subsystem.consequents.size for subsystem in self.subsystems)

    @property
    def variables(self) -> list[int]:
        return list(dict.fromkeys([self.first, *(s.variable for s in self.subsystems)]))

    def renumbered(self, numbers: Sequence[int]) -> System:
        """With variable k called `numbers[k]`."""
        subsystems = [replace(s, variable=numbers[s.variable]) for s in self.subsystems]
        return System(numbers[self.first], subsystems)

    def infer(self, sims: np.ndarray) -> np.ndarray:
        """Similarities from (variables, ...) ones. NaN only where all inputs are missing."""
        flat = sims.reshape(len(sims), -1)
        result = np.empty(flat.shape[1])
        for start in range(0, len(result), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            *_, result[part] = self.stages(flat[:, part])
        return result.reshape(sims.shape[1:])

    def stages(self, sims: np.ndarray) -> Iterator[np.ndarray]:
        """The similarity so far of (variables, pairs): at the start, and after each subsystem."""
        so_far = sims[self.first]
        yield so_far
        for subsystem in self.subsystems:
            so_far = subsystem.infer(so_far, sims[subsystem.variable])
            yield so_far


def infer(
    x: np.ndarray, y: np.ndarray, x_peaks: np.ndarray, y_peaks: np.ndarray, consequents: np.ndarray
) -> np.ndarray:
    """Σwc / Σw of one subsystem in many systems at once; a missing input passes the other on.

    Inputs are (systems, pairs), peaks (systems, sets), and consequents (systems, sets, sets).
    Peaks past a system's last set must be above 1.
    """
    (row, u), (column, v) = _locate(x, x_peaks), _locate(y, y_peaks)
    systems, rows, columns = consequents.shape
    rule = (
        row * np.uint8(columns)
        + column
        + np.arange(systems, dtype=np.int64)[:, None] * (rows * columns)
    )
    flat, not_u, not_v = consequents.ravel(), 1 - u, 1 - v
    total, strength = np.zeros_like(u), np.zeros_like(u)
    corners = (0, not_u, not_v), (1, not_u, v), (columns, u, not_v), (columns + 1, u, v)
    for step, one, other in corners:
        weight = np.minimum(one, other)
        strength += weight
        weight *= flat[step:].take(rule, mode="clip")
        total += weight
    total /= strength
    missing = np.isnan(total)
    return np.where(missing, np.fmax(x, y), total) if missing.any() else total


def _locate(values: np.ndarray, peaks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower of each value's two sets, and its membership of the upper."""
    systems, sets = peaks.shape
    lower = np.zeros(values.shape, np.uint8)
    for inner in range(1, sets - 1):
        lower += (values > peaks[:, inner, None]).view(np.uint8)
    place, flat = lower + np.arange(systems, dtype=np.int64)[:, None] * sets, peaks.ravel()
    upper = values - flat.take(place, mode="clip")
    upper /= np.diff(flat).take(place, mode="clip")
    return lower, upper
