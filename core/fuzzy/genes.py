"""The three-part chromosome, for a whole population at once, and what it means.

Variable k owns the subsystem that joins it to the chain. Consequents are kept as a 7 × 7 surface
and read off at the peaks, so they keep their meaning when the number of sets changes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .system import MOST_SETS, Subsystem, System, infer

OWN, SO_FAR = 0, 1
MOST_SHIFT = 0.45
"""In spacings. Under half, so that peaks never meet."""
_DECIMALS = 5


@dataclass(frozen=True)
class Genes:
    sets: np.ndarray
    """C_L, (systems, variables, 2): how many sets each input has. `OWN` = 1 removes a variable."""
    shifts: np.ndarray
    """C_T, (systems, variables, 2, 5): how far the inner peaks move."""
    surfaces: np.ndarray
    """C_C, (systems, variables, 7, 7): consequents by similarity so far and own similarity."""

    def __len__(self) -> int:
        return len(self.sets)

    def __getitem__(self, chosen: np.ndarray | slice) -> Genes:
        return Genes(self.sets[chosen], self.shifts[chosen], self.surfaces[chosen])

    def __add__(self, other: Genes) -> Genes:
        return Genes(*map(np.concatenate, zip(vars(self).values(), vars(other).values())))

    def repaired(self) -> Genes:
        """Within bounds, with a variable, and with consequents that rise to 1 and never fall."""
        sets = self.sets.copy()
        sets[(sets[..., OWN] == 1).all(axis=1), 0, OWN] = 2
        sets[..., SO_FAR] = np.maximum(sets[..., SO_FAR], 2)
        # Whole planes at a time: NumPy's accumulate is slow along an axis of seven.
        surfaces = np.ascontiguousarray(self.surfaces.clip(0, 1).transpose(2, 3, 0, 1))
        surfaces[-1, -1] = 1
        raised, lowered = surfaces, surfaces.copy()
        for planes, extreme in ((raised, np.maximum), (lowered[::-1, ::-1], np.minimum)):
            for lines in (planes, planes.swapaxes(0, 1)):
                for k in range(1, MOST_SETS):
                    extreme(lines[k], lines[k - 1], out=lines[k])
        surfaces = np.ascontiguousarray(((raised + lowered) / 2).transpose(2, 3, 0, 1))
        return Genes(sets, self.shifts.clip(-MOST_SHIFT, MOST_SHIFT), surfaces)


@dataclass(frozen=True)
class Population:
    """Systems as arrays, each with room for the longest chain and for seven sets."""

    chain: np.ndarray
    """(systems, 1 + subsystems) variables; -1 past the end. A lone variable is listed twice."""
    sets: np.ndarray
    """(systems, subsystems, 2)"""
    peaks: np.ndarray
    """(systems, subsystems, 2, 7)"""
    consequents: np.ndarray
    """(systems, subsystems, 7, 7)"""

    @classmethod
    def decode(cls, genes: Genes) -> Population:
        kept = genes.sets[..., OWN] > 1
        count, everyone = kept.sum(axis=1), np.arange(len(genes))
        chain = np.argsort(~kept, axis=1, kind="stable")
        chain = np.column_stack([chain, chain]) if chain.shape[1] == 1 else chain
        chain[np.arange(chain.shape[1]) >= count[:, None]] = -1
        chain[count == 1, 1] = chain[count == 1, 0]

        owner = everyone[:, None], chain[:, 1:]
        sets, shifts = genes.sets[owner], genes.shifts[owner]
        sets[:, 0, SO_FAR] = genes.sets[everyone, chain[:, 0], OWN]
        shifts[:, 0, SO_FAR] = genes.shifts[everyone, chain[:, 0], OWN]
        peaks = _peaks(np.maximum(sets, 2), shifts)
        reading = _interpolation(peaks)
        consequents = reading[:, :, SO_FAR] @ genes.surfaces[owner]
        return cls(chain, sets, peaks, consequents @ reading[:, :, OWN].swapaxes(-1, -2))._lone()

    def _lone(self) -> Population:
        """A system of one variable keeps only the rules for a perfect similarity so far."""
        lone = self.chain[:, 0] == self.chain[:, 1]
        self.sets[lone, 0, SO_FAR] = 1
        self.consequents[lone, 0] = self.consequents[lone, 0, -1:]
        return self

    @property
    def rules(self) -> np.ndarray:
        """Eq. 2 of the paper."""
        return (self.sets.prod(axis=2) * (self.chain[:, 1:] >= 0)).sum(axis=1)

    def infer(self, sims: np.ndarray) -> np.ndarray:
        """(systems, pairs) similarities from (variables, pairs) ones."""
        so_far = sims[self.chain[:, 0]]
        lone = self.sets[:, 0, SO_FAR] == 1
        so_far[lone] = so_far[lone] * 0 + 1
        for stage, variable in enumerate(self.chain.T[1:]):
            live = np.flatnonzero(variable >= 0)
            peaks = self.peaks[live, stage]
            so_far[live] = infer(
                so_far[live],
                sims[variable[live]],
                peaks[:, SO_FAR],
                peaks[:, OWN],
                self.consequents[live, stage],
            )
        return so_far

    def system(self, index: int) -> System:
        """One system, rounded to what a model file holds."""
        subsystems = []
        for stage, variable in enumerate(self.chain[index, 1:].tolist()):
            if variable >= 0:
                columns, rows = self.sets[index, stage]
                peaks = self.peaks[index, stage].astype(float).round(_DECIMALS)
                table = self.consequents[index, stage, :rows, :columns].astype(float)
                table = np.maximum.accumulate(np.maximum.accumulate(table, axis=0), axis=1)
                so_far = peaks[SO_FAR, : rows if rows > 1 else 0]
                subsystems.append(
                    Subsystem(variable, so_far, peaks[OWN, :columns], table.round(_DECIMALS))
                )
        return System(int(self.chain[index, 0]), subsystems)


def _peaks(sets: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Evenly spaced peaks, each moved by the shift whose own place among seven is nearest."""
    number, spacings = np.arange(MOST_SETS, dtype=np.int64), sets[..., None] - 1
    nearest = np.rint(number * (MOST_SETS - 1) / spacings).astype(np.int64) - 1
    moved = np.take_along_axis(shifts, nearest.clip(0, MOST_SETS - 3), axis=-1)
    inner = (number > 0) & (number < spacings)
    return ((number + moved * inner) / spacings).astype(np.float32)


def _interpolation(peaks: np.ndarray) -> np.ndarray:
    """(..., peaks, 7) weights that read a surface's seven lines at these peaks."""
    place = np.minimum(peaks, 1)[..., None] * np.float32(MOST_SETS - 1)
    return np.maximum(1 - np.abs(place - np.arange(MOST_SETS, dtype=np.float32)), 0)
