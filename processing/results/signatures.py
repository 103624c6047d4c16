"""Clustered signatures and hyper-signatures as tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Callable

import numpy as np

from ...core import ragged
from ...core.language import tr
from ...core.sesi.cells import Cells
from ...core.sesi.clustered import ClusteredSignatures
from ...core.sesi.comparison import SignatureComparison
from ...core.sesi.hyper import HyperSignatures, participants
from ...core.sesi.rule import Measure, Metric, Roles, SignatureRule
from ...core.tables import row_numbers
from ...core.threads import map_blocks
from ..writing.table import Table, integers, reals
from .clusters import TREE_ALIASES, TREE_HIDDEN, by_stored_cluster, cluster_columns, tree_settings
from .header import Header, damaged
from .kinds import ResultKind
from .pairs import PairedLayer, read_pair_rule, row_batches
from .signature_text import SIGNATURE_FIELD, SignatureWriter

_BATCH_DISTANCES = 200_000
_CELLS_IN_A_USUAL_ROW = 250

SIGNATURES, HYPER_SIGNATURES = (
    ResultKind(
        name,
        views=("clusters", "signature", "timeline"),
        renderer=by_stored_cluster,
        aliases={"sig_id": tr("Signature"), "pattern": tr("Most telling pattern"), **TREE_ALIASES},
        hidden=(SIGNATURE_FIELD, *TREE_HIDDEN),
    )
    for name in ("signatures", "hyper-signatures")
)


@dataclass(frozen=True)
class Method:
    """How signatures are made and compared."""

    rule: SignatureRule
    metric: Metric
    roles: Roles


def signature_tables(
    paired: PairedLayer, method: Method, clustered: ClusteredSignatures
) -> Iterator[Table]:
    comparison, clustering = clustered.comparison, clustered.clustering
    kind = HYPER_SIGNATURES if clustered.pair_ids else SIGNATURES
    header = paired.header(kind, signatures=asdict(method), **tree_settings(clustering))
    writer, shapes = SignatureWriter(comparison, clustered.pair_ids), _shapes(paired, clustered)
    _, *tree = cluster_columns(clustering)
    filled_cells = comparison.values.nnz / len(clustered)

    def table(rows: slice) -> Table:
        columns = clustered.columns(rows)
        columns |= {column.field.name(): column.values[rows] for column in tree}
        columns[SIGNATURE_FIELD] = np.array(writer.texts(row_numbers(rows, len(clustered))), object)
        return paired.table(columns, header, shapes(rows))

    # The next rows are made while these are written.
    return map_blocks(
        table, list(row_batches(len(clustered), filled_cells / _CELLS_IN_A_USUAL_ROW))
    )


def _shapes(paired: PairedLayer, clustered: ClusteredSignatures) -> Callable[[slice], np.ndarray]:
    items = clustered.items
    if not isinstance(items, HyperSignatures):
        periods = items.k, items.l, items.start_us, items.end_us
        return lambda rows: paired.both_paths(*(values[rows] for values in periods))
    offsets, *paths = participants(items)

    def shapes(rows: slice) -> np.ndarray:
        counts = np.diff(offsets)[rows]
        chosen = ragged.ranges(offsets[:-1][rows], counts)
        return paired.paths(ragged.offsets_of(counts), *(column[chosen] for column in paths))

    return shapes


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
    return rule.cells(read_pair_rule(header).calculus), method
