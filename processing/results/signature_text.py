"""Signatures as JSON text, one feature's at a time.

A signature is `{"-+": 2, "-+ 00": 1}`, with its filled cells only. Times and courses have keys
such as `time -+` and `same_way`. A hyper-signature is a list of `[id of k, id of l, signature]`,
the ids as text.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from ...core import ragged
from ...core.qtc import relations
from ...core.sesi.cells import Cells
from ...core.sesi.comparison import SignatureComparison, compare
from ...core.sesi.courses import Course
from ...core.sesi.kinds import PairIds
from ...core.sesi.rule import Metric, Roles
from .header import damaged

SIGNATURE_FIELD = "signature"


class SignatureWriter:
    """Without `pair_ids`, the comparison is of plain signatures."""

    def __init__(self, comparison: SignatureComparison, pair_ids: PairIds = ()) -> None:
        self._comparison = comparison
        self._pair_ids = pair_ids
        cells, cell = np.unique(comparison.cell, return_inverse=True)
        keys = [f'"{_key(comparison.cells, each)}":' for each in cells.tolist()]
        self._keys = np.array(keys, object)[cell]

    def texts(self, items: np.ndarray) -> list[str]:
        values = self._comparison.values[items]
        amounts, amount = np.unique(values.data, return_inverse=True)
        numbers = np.array([f"{each:.15g}" for each in amounts.tolist()], object)
        entries = (self._keys[values.indices] + numbers[amount]).tolist()
        item, pair = ragged.owners(values.indptr), self._comparison.pair[values.indices]
        starts = ragged.run_offsets(item, pair)
        signatures = ["{" + ",".join(entries[a:b]) + "}" for a, b in zip(starts, starts[1:])]
        if not self._pair_ids:
            return signatures
        parts: list[list[str]] = [[] for _ in items]
        for start, signature in zip(starts, signatures):
            k, l = (
                json.dumps(str(name), ensure_ascii=False) for name in self._pair_ids[pair[start]]
            )
            parts[item[start]].append(f"[{k},{l},{signature}]")
        return [f"[{','.join(part)}]" for part in parts]


def read_signatures(
    texts: Iterable[Any], cells: Cells, metric: Metric, roles: Roles
) -> tuple[SignatureComparison, PairIds]:
    """One or more features' signatures, and the ids of the pairs if they are hyper-signatures."""
    from scipy import sparse

    cell_of = cache(lambda key: _cell(cells, key))
    pair_ids: dict[tuple[object, object], int] = {}
    rows, row_offsets = [], [0]
    columns: list[int] = []
    amounts: list[float] = []
    try:
        for item, text in enumerate(texts):
            stored = json.loads(text)
            parts = stored if isinstance(stored, list) else [(None, None, stored)]
            for k, l, signature in parts:
                rows.append((item, pair_ids.setdefault((k, l), len(pair_ids))))
                columns += map(cell_of, signature)
                amounts += signature.values()
                row_offsets.append(len(columns))
        values = np.array(amounts, float)
        sound = (
            np.all((values > 1e-9) & (values < 1e15))
            and np.diff(row_offsets).all()
            and len(set(rows)) == len(rows)
            and len(dict(rows)) == item + 1
            and all(isinstance(name, str) for pair in pair_ids for name in pair)
            != (list(pair_ids) == [(None, None)])
        )
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        sound = False
    if not sound:
        raise damaged(SIGNATURE_FIELD)
    matrix = sparse.csr_matrix((values, columns, row_offsets), (len(rows), len(cells)))
    if (None, None) in pair_ids:
        return compare(cells, matrix, metric, roles), []
    return compare(cells, matrix, metric, Roles.ORDERED, *np.array(rows).T), list(pair_ids)


def _key(cells: Cells, cell: int) -> str:
    if cell >= cells.first_course:
        return Course(cell - cells.first_course).name.lower()
    symbols = cells.symbols(cell).replace(" ", "").replace(")(", " ").strip("()")
    return symbols if cell < cells.first_time else f"time {symbols}"


def _cell(cells: Cells, key: str) -> int:
    if key[:1].isalpha():
        timed = [_key(cells, cell) for cell in range(cells.first_time, len(cells))]
        return cells.first_time + timed.index(key)
    known = relations.labels(cells.calculus).tolist()
    pattern = [known.index(f"({' '.join(symbols)})") for symbols in key.split(" ")]
    if len(pattern) > cells.length:
        raise ValueError(key)
    return cells.cell_of(pattern)
