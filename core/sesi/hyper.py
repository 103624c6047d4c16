"""Hyper-signatures: the signatures of all pairs of a group in one window or scene."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..errors import InputError
from ..pairs.motion import scene_spans_us
from ..tables import Columns, Tabular, period_columns, row_numbers, scene_column
from ..tracks import Tracks
from .cells import Cells
from .comparison import SignatureComparison, compare
from .rule import Metric, Roles
from .signatures import Signatures

_CHECKED_ITEMS = 1_000
_LEAST_SHARED = 0.02


@dataclass(frozen=True)
class HyperSignatures(Tabular):
    """Sorted by scene and time. Windows without an encounter are left out."""

    signatures: Signatures
    comparison: SignatureComparison
    pair_ids: list[tuple[object, object]]
    """The ids of k and l for each pair of the comparison."""
    member: np.ndarray
    """One of the objects of each, which tells its scene."""
    start_us: np.ndarray
    end_us: np.ndarray
    signature_item: np.ndarray
    """The hyper-signature that each signature is part of."""

    def __len__(self) -> int:
        return len(self.member)

    @property
    def tracks(self) -> Tracks:
        return self.signatures.tracks

    @property
    def cells(self) -> Cells:
        return self.signatures.cells

    def columns(self, rows: slice = slice(None)) -> Columns:
        return {
            "sig_id": row_numbers(rows, len(self)) + 1,
            **scene_column(self.tracks, self.member[rows]),
            **period_columns(self.tracks, self.start_us[rows], self.end_us[rows]),
        }


def group(
    tracks: Tracks, signatures: Signatures, metric: Metric = Metric.PROFILE
) -> HyperSignatures:
    """Join the signatures of all pairs in each window or scene into one hyper-signature.

    Pairs match across scenes by their ids; a pair's encounters in a window are added up.

    Args:
        tracks: Those that were signed.
        signatures: From `sign`, with windows unless the tracks have scenes.
        metric: The distance between the signatures of one pair.

    Returns:
        Its `comparison` has the distances, as that of `compare_signatures`.

    >>> from ..api import SignatureRule, build_tracks, pair_up, sign
    >>> tracks = build_tracks(list("aabb"), [0, 9, 0, 9], x=[0, 9, 20, 29], y=[0, 0, 0, 0])
    >>> phases = group(tracks, sign(pair_up(tracks), SignatureRule(window_s=3)))
    >>> phases.columns()["t_start"].tolist()
    [0.0, 3.0, 6.0]
    """
    from scipy import sparse

    windows, k = signatures.windows, signatures.k
    window = windows.number(k, signatures.start_us) if windows else np.zeros_like(k)
    first, item = ragged.combinations(tracks.scene[k], window)
    names: dict[object, int] = {}
    name = np.array([names.setdefault(value, len(names)) for value in tracks.ids])
    first_of_pair, pair = ragged.combinations(name[k], name[signatures.l])
    first_of_row, row = ragged.combinations(item, pair)
    adding = sparse.csr_matrix((np.ones(len(row)), (row, np.arange(len(row)))))
    comparison = compare(
        signatures.cells,
        (adding @ signatures.values).sorted_indices(),
        metric,
        Roles.ORDERED,
        item[first_of_row],
        pair[first_of_row],
    )
    _require_shared_pairs(comparison)

    scene = tracks.scene[k[first]]
    start_us, end_us = (times[scene] for times in scene_spans_us(tracks))
    if windows:
        start_us = start_us + window[first] * windows.length_us
        end_us = np.minimum(end_us, start_us + windows.length_us)
    pair_ids = list(zip(tracks.ids[k[first_of_pair]], tracks.ids[signatures.l[first_of_pair]]))
    return HyperSignatures(signatures, comparison, pair_ids, k[first], start_us, end_us, item)


def participants(hyper: HyperSignatures) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Offsets per hyper-signature, and each of its objects with its first and last time there."""
    signatures = hyper.signatures
    item, objects = np.tile(hyper.signature_item, 2), np.append(signatures.k, signatures.l)
    order = np.lexsort((objects, item))
    starts = ragged.run_offsets(item[order], objects[order])[:-1]
    return (
        ragged.run_offsets(item[order][starts]),
        objects[order][starts],
        np.minimum.reduceat(np.tile(signatures.start_us, 2)[order], starts),
        np.maximum.reduceat(np.tile(signatures.end_us, 2)[order], starts),
    )


def _require_shared_pairs(comparison: SignatureComparison) -> None:
    presence = comparison.presence[:: len(comparison) // _CHECKED_ITEMS + 1]
    shared = (presence @ presence.T).toarray()
    shares = (shared / shared.diagonal())[~np.eye(len(shared), dtype=bool)]
    if len(shares) and np.median(shares) < _LEAST_SHARED:
        raise InputError(
            "Most windows or scenes share no pair of objects, or hardly any. Hyper-SESIs need a "
            "lasting group with the same ids, such as a team or a dancer's limbs. For passers-by, "
            "use sesicluster."
        )
