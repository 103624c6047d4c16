"""The fields and shapes that all results about pairs share."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ...core.pairs.search import Pairs
from ...core.paths import Paths
from ...core.qtc.relations import Calculus
from ...core.qtc.rule import PairRule
from ...core.tables import Columns
from ..reading.track_layer import TrackLayer
from ..writing.shapes import bundles, lines, simplified_lines
from ..writing.table import Table, typed
from .header import Header, damaged
from .kinds import ResultKind

_MOST_VERTICES = 500
_BATCH_ROWS = 2_000


@dataclass(frozen=True)
class PairedLayer:
    layer: TrackLayer
    pairs: Pairs

    def header(self, kind: ResultKind, **settings: Any) -> Header:
        return Header(kind.name, self.layer.source, {"pairs": asdict(self.pairs.rule), **settings})

    def table(self, columns: Columns, header: Header, shapes: np.ndarray) -> Table:
        """With the header on every row."""
        stored = header.column(np.ones(len(shapes), bool))
        return Table([*typed(self.layer, columns), stored], shapes, self.layer.crs)

    def path_tables(self, result: Any, header: Header) -> Iterator[Table]:
        """A result that has `k`, `l`, `start_us` and `end_us`, with both paths as its shapes."""
        periods = result.k, result.l, result.start_us, result.end_us
        for rows in row_batches(len(result)):
            shapes = self.both_paths(*(values[rows] for values in periods))
            yield self.table(result.columns(rows), header, shapes)

    def links(self, k: np.ndarray, l: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        """Lines from k to l at these times."""
        objects = np.column_stack([k, l]).ravel()
        ends = Paths.on_ground(self.layer.tracks).at(objects, np.repeat(time_us, 2))
        return lines(self.layer, ends.T, np.arange(0, len(objects) + 1, 2, dtype=np.int64))

    def both_paths(
        self, k: np.ndarray, l: np.ndarray, start_us: np.ndarray, end_us: np.ndarray
    ) -> np.ndarray:
        """Two-part lines: the path of k, then that of l."""
        objects = np.column_stack([k, l]).ravel()
        offsets = np.arange(0, len(objects) + 1, 2, dtype=np.int64)
        return self.paths(offsets, objects, np.repeat(start_us, 2), np.repeat(end_us, 2))

    def paths(
        self, offsets: np.ndarray, objects: np.ndarray, start_us: np.ndarray, end_us: np.ndarray
    ) -> np.ndarray:
        """For each run of objects, their simplified paths between two times."""
        whole = Paths.on_ground(self.layer.tracks)
        pieces = whole.pieces(objects, start_us, end_us, _MOST_VERTICES)
        return bundles(simplified_lines(self.layer, *pieces), offsets)


def row_batches(rows: int, mean_cost: float = 1) -> Iterator[slice]:
    """Few enough rows at a time to keep shapes small and cancel prompt; at least once."""
    batch = math.ceil(_BATCH_ROWS / max(mean_cost, 1))
    return (slice(start, start + batch) for start in range(0, max(rows, 1), batch))


def read_pair_rule(header: Header) -> PairRule:
    """The rule that made a result, which labels its source points the same way again."""
    try:
        stored = header.settings["pairs"]
        return PairRule(**{**stored, "calculus": Calculus(stored["calculus"])})
    except (KeyError, TypeError, ValueError):
        raise damaged() from None
