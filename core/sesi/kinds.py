"""The clusters of an earlier result, as kinds that new signatures are sorted into."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..errors import InputError
from ..progress import Progress
from ..threads import cancellable, map_blocks
from .comparison import SignatureComparison, compare

MOST_MEMBERS = 1_000
"""Mean distances to a larger cluster are taken to so many of its members, evenly spread."""
_BLOCK_DISTANCES = 500_000
_ROUNDING = 1e-9

PairIds = Sequence[tuple[object, object]]


@dataclass(frozen=True)
class Kinds:
    comparison: SignatureComparison
    pair_ids: PairIds
    """Empty for plain signatures."""
    labels: np.ndarray
    names: Mapping[int, str]
    """By cluster."""

    def labels_of(
        self, new: SignatureComparison, pair_ids: PairIds, progress: Progress
    ) -> np.ndarray:
        """The cluster at the least mean distance, or 0 if its own members all lie nearer to it.

        A signature that equals a known one takes that one's cluster.
        """
        self._require_alike(new, pair_ids)
        joint = cancellable(lambda: self._joined(new, pair_ids), progress)
        order = np.argsort(self.labels, kind="stable")[np.count_nonzero(self.labels == 0) :]
        offsets = ragged.run_offsets(self.labels[order])
        sizes = np.minimum(np.diff(offsets), MOST_MEMBERS)
        to_members = joint.distances(order[ragged.thinned(offsets[:-1], np.diff(offsets), sizes)])
        items = np.append(order, len(self.labels) + np.arange(len(new), dtype=np.int64))

        def mean_distances(rows: slice) -> np.ndarray:
            block = to_members(items[rows])
            return np.add.reduceat(block, ragged.offsets_of(sizes)[:-1], axis=1) / sizes

        blocks = ragged.batches(np.full(len(items), sizes.sum()), _BLOCK_DISTANCES)
        old, means = np.split(
            np.vstack(list(map_blocks(mean_distances, blocks, progress))), [len(order)]
        )
        own = old[np.arange(len(order)), ragged.owners(offsets)]
        reach, nearest = np.maximum.reduceat(own, offsets[:-1]), means.argmin(axis=1)
        within = means.min(axis=1) <= reach[nearest] + _ROUNDING
        labels = self.labels[order[offsets[:-1]]][nearest] * within

        known_kinds, new_kinds = np.split(cancellable(joint.kinds, progress), [len(self.labels)])
        by_kind = np.full(len(joint), -1, np.int64)
        by_kind[known_kinds] = self.labels
        return np.where(by_kind[new_kinds] < 0, labels, by_kind[new_kinds])

    def _require_alike(self, new: SignatureComparison, pair_ids: PairIds) -> None:
        if not self.labels.any():
            raise InputError("`kinds` holds nothing but outliers.")
        if new.cells != self.comparison.cells or bool(pair_ids) != bool(self.pair_ids):
            raise InputError(
                "`kinds` holds another sort of signature. Use the same `calculus`, `length` and "
                "`measure`, and hyper-signatures on both sides or on neither."
            )

    def _joined(self, new: SignatureComparison, pair_ids: PairIds) -> SignatureComparison:
        """The known items and then the new ones. Pairs match by their ids as text."""
        from scipy import sparse

        known = self.comparison
        place = {(str(k), str(l)): at for at, (k, l) in enumerate(self.pair_ids)}
        shared = len(place)
        places = [place.setdefault((str(k), str(l)), len(place)) for k, l in pair_ids]
        if places and min(places) >= shared:
            raise InputError(
                "`kinds` shares no pair of ids with these objects. Phases compare only where the "
                "same players or limbs have the same ids."
            )
        (old, old_item, old_pair), (values, item, pair) = known.signatures(), new.signatures()
        return compare(
            known.cells,
            sparse.vstack([old, values], "csr"),
            known.metric,
            known.roles,
            np.append(old_item, len(known) + item),
            np.append(old_pair, np.array(places or [0], np.int64)[pair]),
            known=old.shape[0],
        )
