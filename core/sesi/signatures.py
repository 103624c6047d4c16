"""Counts the patterns in each encounter, or in its part within each window."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..errors import InputError
from ..language import tr
from ..limits import Limit, refuse_over
from ..progress import Progress, silent
from ..qtc.encounters import Encounters
from ..qtc.pairing import Pairing
from ..tables import Columns, Tabular, pair_columns, period_columns, row_numbers
from ..tracks import Tracks
from .cells import Cells
from .courses import seconds_per_course
from .rule import Measure, SignatureRule
from .windows import Windows

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MAX_SIGNATURES = 2_000_000
MAX_FILLED_CELLS = 30_000_000


@dataclass(frozen=True)
class Signatures(Tabular):
    """Sorted by scene, k, l and time."""

    tracks: Tracks
    cells: Cells
    values: csr_matrix
    """(signatures, cells): counts, or seconds."""
    k: np.ndarray
    l: np.ndarray
    start_us: np.ndarray
    end_us: np.ndarray
    windows: Windows | None

    def __len__(self) -> int:
        return len(self.k)

    def columns(self, rows: slice = slice(None)) -> Columns:
        return {
            "sig_id": row_numbers(rows, len(self)) + 1,
            **pair_columns(self.tracks, self.k[rows], self.l[rows]),
            **period_columns(self.tracks, self.start_us[rows], self.end_us[rows]),
        }


def sign(
    pairing: Pairing, rule: SignatureRule | None = None, progress: Progress = silent
) -> Signatures:
    """The sequence signature of each encounter: how much it has of each run of episodes.

    Args:
        pairing: From `pair_up`.
        rule: The patterns' length, their measure, and any windows.
        progress: Called with the fraction done.

    Returns:
        Its `values` are a sparse (signatures, cells) matrix, and `cells.symbols` names a cell.

    >>> from ..api import build_tracks, pair_up
    >>> tracks = build_tracks(list("aabb"), [0, 9, 0, 9], x=[0, 9, 20, 29], y=[0, 0, 0, 0])
    >>> signatures = sign(pair_up(tracks), SignatureRule(measure=Measure.DURATION))
    >>> signatures.cells.symbols(signatures.values.indices[0]), signatures.values.data.tolist()
    ('(- +)', [9.0])
    """
    from scipy import sparse

    rule = rule or SignatureRule()
    cells = rule.cells(pairing.rule.calculus)
    windows = Windows.of(pairing.tracks, rule.window_s) if rule.window_s else None
    fewer = tr("Raise `window_s` or `min_duration_s`, or set or lower `max_distance_m`.")

    def digest(parts: Encounters) -> tuple[csr_matrix, np.ndarray]:
        if windows:
            _, counts = windows.spanned(parts.k, parts.start_us, parts.end_us)
            refuse_over(MAX_SIGNATURES, counts.sum(), tr("signatures or more"), fewer)
            parts = windows.cut(parts)
        whose = np.array([parts.k, parts.l, parts.start_us, parts.end_us])
        return _fill(pairing, parts, cells, rule.measure), whose

    shorter = tr("Lower `length`, or set or lower `max_distance_m`.")
    limits = [
        Limit(MAX_SIGNATURES, tr("signatures"), fewer, lambda batch: batch[0].shape[0]),
        Limit(MAX_FILLED_CELLS, tr("filled signature cells"), shorter, lambda batch: batch[0].nnz),
    ]
    batches = pairing.digests(digest, limits, progress, measured=False)
    if not any(values.nnz for values, _ in batches):
        raise InputError(
            "Every encounter lies in a last window under half of `window_s`. Lower it.",
        )
    k, l, start_us, end_us = np.hstack([whose for _, whose in batches])
    values = sparse.vstack([values for values, _ in batches], "csr")
    return Signatures(pairing.tracks, cells, values, k, l, start_us, end_us, windows)


def _fill(pairing: Pairing, parts: Encounters, cells: Cells, measure: Measure) -> csr_matrix:
    from scipy import sparse

    patterns = _count_patterns(parts, cells, measure)
    if not cells.timed:
        return patterns
    times = np.hstack([parts.seconds_per_relation(), seconds_per_course(pairing, parts)])
    return sparse.hstack([patterns, sparse.csr_matrix(times)], "csr").sorted_indices()


def _count_patterns(parts: Encounters, cells: Cells, measure: Measure) -> csr_matrix:
    from scipy import sparse

    episodes, part = parts.episodes, ragged.owners(parts.offsets)
    width, keys, amounts = cells.first_time, [], []
    codes = np.zeros(len(episodes) + 1, np.int64)
    for later, first_cell in enumerate(cells.offsets[:-1]):
        codes = codes[:-1] * cells.calculus.size + episodes.relation[later:]
        firsts = slice(len(codes))
        within = part[firsts] == part[later:]
        keys.append((part[later:] * width + first_cell + codes)[within])
        if measure is Measure.DURATION:
            amounts.append((episodes.end_us[later:] - episodes.start_us[firsts])[within])
    filled, which = ragged.distinct(np.concatenate(keys), len(parts) * width)
    if measure is Measure.DURATION:
        values = np.bincount(which, np.concatenate(amounts)) / SECOND_US
    else:
        values = np.bincount(which).astype(float)
    rows, columns = np.divmod(filled[values > 0], width)
    row_offsets = np.searchsorted(rows, np.arange(len(parts) + 1))
    return sparse.csr_matrix((values[values > 0], columns, row_offsets), (len(parts), width))
