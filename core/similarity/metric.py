"""Queries and trajectories under one scorer, as the neighbour search asks for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from .. import ragged
from ..nearest import Ceilings, Tile
from ..progress import Progress, portion
from . import bounds
from .bounds import Frame, Outlines
from .comparison import TrajectoryComparison, refuse_too_long
from .extraction import observe
from .pairwise import Pairwise
from .query import Query
from .scoring import Ceiling, Scorer
from .stretches import Stretches
from .variables import POSITION, Match, Route

_TIE = 1e-9
_BLOCK_COLUMNS = 1250
_TILED_NS, _PAIRED_NS = (0.5, 60), (1.2, 800)
"""What each cell and each pair cost, in tiles and alone."""


class TrajectoryMetric:
    """The comparison's trajectories are items 0 to n - 1; queries from outside follow them."""

    def __init__(self, comparison: TrajectoryComparison, scorer: Scorer, query: Query) -> None:
        self.scorer, self.part = scorer, Match(query.match) is Match.PART
        self.corpus, (self.queries, rows) = comparison.trajectories, query.resolve(comparison)
        self.first_query = 0 if query.tracks is None else len(self.corpus)
        self.asked = rows + self.first_query
        variables = list(dict.fromkeys([*scorer.variables, *[POSITION] * self.part]))
        forward, rules = comparison.distances.only(variables), (variables, comparison.sampling)
        if self.queries is not self.corpus or self.part:
            own = observe(self.queries, *rules, coded_as=self.corpus)
            forward = replace(forward, rows=own if self.part else own.placed(), table=None)
        if self.part:
            stretches = Stretches(**vars(observe(self.corpus, *rules, with_ticks=True)))
            forward = replace(forward, columns=stretches)
        refuse_too_long(forward, rows)
        self.directions: list[Pairwise] = [forward]
        if query.either_direction:
            self.directions.append(forward.backwards())
        self._outlines: list[list[Outlines | None]] = []

    def distances(
        self, a: np.ndarray, b: np.ndarray, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `Pairwise.pairs` in the better direction, and whether that is backwards."""
        return self._better(
            [way.pairs(a - self.first_query, b, progress) for way in self.directions]
        )

    def all_distances(self, a: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """As `distances`, from each of `a` to the whole corpus."""
        sides = a - self.first_query, np.arange(len(self.corpus))
        return self._better([way.between(*sides, progress=progress) for way in self.directions])

    def tiles(self, queries: np.ndarray, corpus: np.ndarray, progress: Progress) -> Iterator[Tile]:
        rows = corpus if self._is_symmetric(queries, corpus) else queries - self.first_query
        ways = (way.tiles(rows, corpus, self.scorer.score, progress) for way in self.directions)
        for tiles in zip(*ways):
            i, j, _ = tiles[0]
            yield queries[i], corpus[j], reduce(np.fmax, (scores for _, _, scores in tiles))

    def break_even(self, queries: np.ndarray, corpus: np.ndarray) -> float:
        if self.part:
            return 1
        if self.directions[-1].table is not None:
            return 0
        way = self.directions[0]
        cells = way.rows.lengths[queries - self.first_query].mean() * way.columns.lengths.mean()
        tiled, paired = (
            per_cell * cells + per_pair for per_cell, per_pair in (_TILED_NS, _PAIRED_NS)
        )
        return tiled / paired / (1 + self._is_symmetric(queries, corpus))

    def scores(
        self, a: np.ndarray, b: np.ndarray, floors: np.ndarray, progress: Progress
    ) -> np.ndarray:
        if self.part:
            return self.scorer.score(self.distances(a, b, progress)[0])
        scores, rows = np.full(len(a), np.nan), a - self.first_query
        for way in range(len(self.directions)):
            step = portion(progress, way / len(self.directions), (way + 1) / len(self.directions))
            left, found = self._above(way, rows, b, np.fmax(floors, scores), step)
            scores[left] = np.fmax(scores[left], found)
        return scores

    def ceilings(self, corpus: np.ndarray, progress: Progress) -> Ceilings:
        if not self._outlines:
            found = (self._outline(k, progress) for k in range(len(self.scorer.variables)))
            self._outlines = list(map(list, zip(*found)))
        (columns, *ways), ceiling = self._outlines, self._ceiling
        blocks = ragged.batches(np.ones(len(corpus)), _BLOCK_COLUMNS)
        pieces = [[one and one.take(corpus[block]) for one in columns] for block in blocks]

        def fill(queries: np.ndarray, out: np.ndarray) -> None:
            sides = [[one and one.take(queries - self.first_query) for one in way] for way in ways]
            for block, piece in zip(blocks, pieces):
                found = (ceiling(self._bounds(rows, piece)) for rows in sides)
                out[:, block] = reduce(np.maximum, found)

        return fill

    def _bounds(
        self, rows: list[Outlines | None], columns: list[Outlines | None]
    ) -> list[np.ndarray]:
        return [
            bounds.crossed(one, other, self.part) if one and other else np.zeros(1, np.float32)
            for one, other in zip(rows, columns)
        ]

    def _above(
        self, way: int, a: np.ndarray, b: np.ndarray, floors: np.ndarray, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that may reach their floors, and their scores.

        Variable by variable, distances take the place of bounds, and hopeless pairs drop out.
        """
        variables, weights = self.scorer.variables, self.scorer.measure.weights
        order = sorted(range(len(variables)), key=lambda k: (variables[k].per_point, -weights[k]))
        distances, left = np.zeros((len(variables), len(a))), np.arange(len(a), dtype=np.int64)
        for k, (rows, columns) in enumerate(zip(self._outlines[way + 1], self._outlines[0])):
            if rows and columns and variables[k].per_point and rows.route.adds_costs:
                distances[k] = bounds.paired(rows, columns, a, b)
        for done, k in enumerate(order):
            if variables[k].per_point:
                hopeful = np.flatnonzero(self._ceiling(np.fmax(distances, 0)) >= floors[left])
                left, distances = left[hopeful], distances.take(hopeful, axis=1)
            step = portion(progress, done / len(order), (done + 1) / len(order))
            distances[k] = self.directions[way].only([variables[k]]).pairs(a[left], b[left], step)
        return left, self.scorer.score(distances)

    @cached_property
    def _ceiling(self) -> Ceiling:
        return self.scorer.ceiling()

    def _outline(self, k: int, progress: Progress) -> list[Outlines | None]:
        """A variable's, of the corpus and then of the queries in each direction.

        None where there is no bound: of a stretch, only the place is known beforehand.
        """
        columns = self.directions[0].columns
        series, queries = columns.series[k], [way.rows.series[k] for way in self.directions]
        if self.part and (columns.variables[k] != POSITION or series.route is Route.SHAPE):
            return [None] * (1 + len(queries))
        frame = Frame.fit(series)
        own = Outlines.of(series, frame, False, progress)
        return [
            own,
            *(own if q is series else Outlines.of(q, frame, self.part, progress) for q in queries),
        ]

    def _is_symmetric(self, queries: np.ndarray, corpus: np.ndarray) -> bool:
        return self.queries is self.corpus and not self.part and np.array_equal(queries, corpus)

    def _better(self, found: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        if len(found) == 1:
            return found[0], np.zeros(found[0].shape[1:], bool)
        backwards = self.scorer.score(found[1]) > self.scorer.score(found[0]) + _TIE
        return np.where(backwards, found[1], found[0]), backwards
