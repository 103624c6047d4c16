"""The cells of a signature: one for each pattern of 1 to n episodes, and some for times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import ragged
from ..errors import InputError
from ..language import tr
from ..qtc import relations
from ..qtc.relations import Calculus
from .courses import Course

LONGEST = {Calculus.B: 6, Calculus.C: 3}


@dataclass(frozen=True)
class Cells:
    """Numbers the patterns: shorter ones first, then by their relations."""

    calculus: Calculus
    length: int
    timed: bool = False
    """Whether cells follow for the seconds in each relation, and then for those on each course."""

    def __post_init__(self) -> None:
        if not 1 <= self.length <= LONGEST[self.calculus]:
            raise InputError(
                "`length` must be from 1 to {longest} with QTC_{calculus}, not {length}.",
                longest=LONGEST[self.calculus],
                calculus=self.calculus.value,
                length=self.length,
            )

    @cached_property
    def offsets(self) -> np.ndarray:
        """Patterns of n episodes have the cells `offsets[n - 1]:offsets[n]`."""
        return ragged.offsets_of(
            self.calculus.size ** np.arange(1, self.length + 1, dtype=np.int64)
        )

    @property
    def first_time(self) -> int:
        return int(self.offsets[-1])

    @property
    def first_course(self) -> int:
        return self.first_time + self.calculus.size

    def __len__(self) -> int:
        return self.first_course + len(Course) if self.timed else self.first_time

    def length_of(self, cells: np.ndarray) -> np.ndarray:
        """More than `length` for those that are no pattern."""
        return np.searchsorted(self.offsets, cells, "right")

    @cached_property
    def block(self) -> np.ndarray:
        """For each cell: one block for each length from 0, then the times, then the courses."""
        borders = np.append(self.offsets[1:], self.first_course)
        return np.searchsorted(borders, np.arange(len(self)), "right").astype(np.int8)

    @cached_property
    def mirror(self) -> np.ndarray:
        """Each cell with k and l swapped."""
        swapped, codes, mirrors = relations.mirrors(self.calculus), np.zeros(1, np.int64), []
        for start in self.offsets[:-1]:
            codes = np.add.outer(codes * self.calculus.size, swapped).ravel()
            mirrors.append(start + codes)
        if self.timed:
            mirrors.append(self.first_time + swapped)
            mirrors.append(np.array([self.first_course + each.mirror for each in Course], np.int64))
        return np.concatenate(mirrors)

    def feasible(self, length: int) -> np.ndarray:
        """For the cells of this length in order, whether the pattern can occur."""
        follows = relations.transitions(self.calculus)
        feasible = np.ones(self.calculus.size, bool)
        for _ in range(length - 1):
            feasible = (feasible.reshape(-1, self.calculus.size, 1) & follows).ravel()
        return feasible

    def layout(self, length: int) -> np.ndarray:
        """The square raster of the cells of this length.

        k's symbols pick the row and l's the column; each later symbol nests in the earlier ones.
        """
        symbols = length * self.calculus.width
        cells = np.arange(self.offsets[length - 1], self.offsets[length]).reshape([3] * symbols)
        side = 3 ** (symbols // 2)
        return cells.transpose(*range(0, symbols, 2), *range(1, symbols, 2)).reshape(side, side)

    def raster(self, values: np.ndarray, length: int) -> np.ndarray:
        """A value for each cell, laid out; NaN where the pattern is infeasible."""
        layout = self.layout(length)
        feasible = self.feasible(length)[layout - self.offsets[length - 1]]
        return np.where(feasible, values[layout], np.nan)

    def relations_of(self, cell: int) -> list[int]:
        length = int(np.searchsorted(self.offsets, cell, "right"))
        code, size = int(cell - self.offsets[length - 1]), self.calculus.size
        return [code // size**place % size for place in reversed(range(length))]

    def cell_of(self, pattern: Sequence[int]) -> int:
        code = 0
        for relation in pattern:
            code = code * self.calculus.size + relation
        return int(self.offsets[len(pattern) - 1]) + code

    def symbols(self, cell: int) -> str:
        """Such as `(- +) (0 0) (+ -)`, which `parse_pattern` reads. A course has none."""
        if cell >= self.first_course:
            return ""
        pattern = self.relations_of(cell % self.first_time)
        return " ".join(relations.labels(self.calculus)[pattern])

    def words(self, cell: int) -> str:
        if cell >= self.first_course:
            return Course(cell - self.first_course).words
        pattern = self.relations_of(cell % self.first_time)
        words = tr("; then ").join(relations.meanings(self.calculus)[pattern])
        return words if cell < self.first_time else tr("time in which {words}", words=words)
