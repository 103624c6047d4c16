"""Clustered signatures and hyper-signatures as tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Callable

import numpy as np

from ...core import ragged
from ...core.clustering.clusters import Clustering
from ...core.language import tr
from ...core.sesi.cells import Cells
from ...core.sesi.comparison import SignatureComparison
from ...core.sesi.hyper import HyperSignatures, participants
from ...core.sesi.mosaic import SINGLE, Mosaic
from ...core.sesi.rule import Measure, Metric, Roles, SignatureRule
from ...core.sesi.signatures import Signatures
from ..writing.table import Column, Table, integers, reals, texts
from .clusters import cluster_columns
from .header import Header, Kind, damaged
from .pairs import PairedLayer, read_pair_rule, row_batches
from .signature_text import SIGNATURE_FIELD, PairIds, SignatureWriter

_BATCH_DISTANCES = 200_000
_CELLS_IN_A_USUAL_ROW = 250


@dataclass(frozen=True)
class Method:
    """How signatures are made and compared."""

    rule: SignatureRule
    metric: Metric
    roles: Roles


@dataclass(frozen=True)
class Items:
    """The things that were compared, plain signatures or hyper-signatures, ready to be written."""

    paired: PairedLayer
    method: Method
    comparison: SignatureComparison
    pair_ids: PairIds
    """Empty for plain signatures."""
    start_us: np.ndarray
    end_us: np.ndarray
    whose: Callable[[np.ndarray], list[Column]]
    """The scene, and for plain signatures the ids, of some items."""
    shapes: Callable[[np.ndarray], np.ndarray]

    def __len__(self) -> int:
        return len(self.comparison)

    @property
    def mosaic(self) -> Mosaic:
        return Mosaic.of(self.pair_ids) if self.pair_ids else SINGLE

    def name(self, item: int) -> str:
        """Such as `#12 (Ann and Bob, from 2024-06-01 12:00)`, where 12 is its `sig_id`."""
        scene, *ids = (column.values[0] for column in self.whose(np.array([item])))
        parts = [
            "" if scene is None else tr("scene {scene}", scene=scene),
            tr(" and ").join(map(str, ids)),
            tr("from {time}", time=self.paired.layer.tracks.clock.text(self.start_us[item])),
        ]
        return f"#{item + 1} ({', '.join(filter(None, parts))})"

    def pattern(self, column: int) -> tuple[str, str]:
        """A column of the comparison in symbols and in words."""
        cells, cell = self.comparison.cells, self.comparison.cell[column]
        words = cells.words(cell)
        if self.pair_ids:
            k, l = self.pair_ids[self.comparison.pair[column]]
            words = tr("{words} (k = {k}, l = {l})", words=words, k=k, l=l)
        return cells.symbols(cell), words


def plain_items(
    paired: PairedLayer, method: Method, signatures: Signatures, comparison: SignatureComparison
) -> Items:
    k, l, start_us, end_us = signatures.k, signatures.l, signatures.start_us, signatures.end_us
    return Items(
        paired,
        method,
        comparison,
        [],
        start_us,
        end_us,
        lambda rows: paired.pair_columns(k[rows], l[rows]),
        lambda rows: paired.both_paths(k[rows], l[rows], start_us[rows], end_us[rows]),
    )


def hyper_items(
    paired: PairedLayer, method: Method, signatures: Signatures, hyper: HyperSignatures
) -> Items:
    offsets, *paths = participants(signatures, hyper)

    def shapes(rows: np.ndarray) -> np.ndarray:
        counts = np.diff(offsets)[rows]
        chosen = ragged.ranges(offsets[rows], counts)
        return paired.paths(ragged.offsets_of(counts), *(column[chosen] for column in paths))

    return Items(
        paired,
        method,
        hyper.comparison,
        hyper.pair_ids,
        hyper.start_us,
        hyper.end_us,
        lambda rows: [paired.scene_column(hyper.scene[rows])],
        shapes,
    )


def signature_tables(items: Items, clustering: Clustering, telling: np.ndarray) -> Iterator[Table]:
    paired, clusters = items.paired, cluster_columns(clustering)
    kind = Kind.HYPER_SIGNATURES if items.pair_ids else Kind.SIGNATURES
    header = paired.header(kind, signatures=asdict(items.method), cut=clustering.height)
    writer, pattern = SignatureWriter(items.comparison, items.pair_ids), cache(items.pattern)
    filled_cells = items.comparison.values.nnz / len(items)
    for rows in row_batches(len(items), filled_cells / _CELLS_IN_A_USUAL_ROW):
        symbols, words = zip(*map(pattern, telling[rows].tolist()))
        cluster, *tree = (Column(column.field, column.values[rows]) for column in clusters)
        columns = [
            integers("sig_id", rows + 1),
            *items.whose(rows),
            *paired.time_columns(items.start_us[rows], items.end_us[rows]),
            cluster,
            integers("typical", np.isin(rows, clustering.typical).astype(int)),
            texts("pattern", symbols),
            texts("meaning", words),
            *tree,
            texts(SIGNATURE_FIELD, writer.texts(rows)),
            header.column(np.ones(len(rows), bool)),
        ]
        yield Table(columns, items.shapes(rows), paired.layer.crs)


def distance_tables(comparison: SignatureComparison) -> Iterator[Table]:
    """Every two items once."""
    items = np.arange(len(comparison))
    to_all = comparison.distances(items)
    for rows in ragged.batches(np.full(len(items), len(items)), _BATCH_DISTANCES):
        a, b = np.nonzero(items[rows, None] < items)
        distances = reals("distance", to_all(items[rows])[a, b])
        yield Table([integers("sig_a", items[rows][a] + 1), integers("sig_b", b + 1), distances])


def read_method(header: Header) -> tuple[Cells, Method]:
    try:
        stored: dict[str, Any] = header.settings["signatures"]
        rule = stored["rule"]
        rule = SignatureRule(int(rule["length"]), Measure(rule["measure"]), float(rule["window_s"]))
        method = Method(rule, Metric(stored["metric"]), Roles(stored["roles"]))
    except (KeyError, TypeError, ValueError, OverflowError):
        raise damaged() from None
    return Cells(read_pair_rule(header).calculus, rule.length), method
