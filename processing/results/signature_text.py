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
from ...core.qtc.relations import Calculus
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
        self._keys = np.array([f'"{key}":' for key in _keys(comparison.cells, cells)], object)[cell]
        self._once = self._keys + "1"

    def texts(self, items: np.ndarray) -> list[str]:
        values = self._comparison.values[items]
        entries, other = self._once[values.indices], values.data != 1
        amounts, amount = np.unique(values.data[other], return_inverse=True)
        numbers = np.array([f"{each:.15g}" for each in amounts.tolist()], object)
        entries[other] = self._keys[values.indices[other]] + numbers[amount]
        item, pair = ragged.owners(values.indptr), self._comparison.pair[values.indices]
        starts, texts = ragged.run_offsets(item, pair).tolist(), entries.tolist()
        signatures = [f"{{{','.join(texts[a:b])}}}" for a, b in zip(starts, starts[1:])]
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


def _keys(cells: Cells, some: np.ndarray) -> list[str]:
    symbols = _symbols(cells.calculus)
    timed = [*(f"time {each}" for each in symbols), *(course.name.lower() for course in Course)]
    keys, lengths = np.empty(len(some), object), cells.length_of(some)
    for length, first in enumerate(cells.offsets[:-1], 1):
        places = np.unravel_index(some[lengths == length] - first, [len(symbols)] * length)
        keys[lengths == length] = [
            *map(" ".join, zip(*np.array(symbols, object)[np.array(places)]))
        ]
    keys[lengths > cells.length] = np.array(timed)[some[lengths > cells.length] - cells.first_time]
    return keys.tolist()


def _cell(cells: Cells, key: str) -> int:
    if key[:1].isalpha():
        return cells.first_time + _keys(cells, np.arange(cells.first_time, len(cells))).index(key)
    pattern = list(map(_symbols(cells.calculus).index, key.split(" ")))
    if len(pattern) > cells.length:
        raise ValueError(key)
    return cells.cell_of(pattern)


@cache
def _symbols(calculus: Calculus) -> list[str]:
    return [label.replace(" ", "").strip("()") for label in relations.labels(calculus)]
