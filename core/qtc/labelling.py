"""From spans to encounters: labels every step, and merges the steps into episodes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..kinematics import length
from ..pairs.approach import closest_approaches
from ..pairs.search import Pairs
from ..pairs.spans import Spans
from .encounters import Encounters, Episodes, MeasuredEpisodes
from .relations import Calculus
from .steps import NOT_A_STEP, label_continuously, label_steps

_CHUNK_STEPS = 64_000
"""Few enough for a chunk's arrays to stay in the processor's cache."""


@dataclass(frozen=True)
class Labeller:
    pairs: Pairs
    calculus: Calculus
    measured: bool
    continuous: bool
    """Whether relations and the range also begin and end between fixes."""

    def label(self, spans: Spans) -> Encounters:
        paths = self.pairs.motion.paths
        span_of_piece, pieces, sizes = spans.split(paths, _CHUNK_STEPS)
        labelled = [self._runs(pieces[chunk]) for chunk in pieces.batches(sizes, _CHUNK_STEPS)]
        span = np.repeat(span_of_piece, np.concatenate([counts for counts, _ in labelled]))
        runs = Episodes.concatenate([runs for _, runs in labelled])

        begins = ragged.changes(span)
        begins[1:] |= runs.start_us[1:] != runs.end_us[:-1]
        differs = begins | ragged.changes(runs.relation)
        episodes = runs if differs.all() else runs.merged(ragged.offsets_at(differs))
        k, l = (paths.owner[side[span[begins]]] for side in (spans.k, spans.l))
        offsets = ragged.offsets_at(begins[differs])
        return Encounters(self.pairs.tracks, self.calculus, k, l, offsets, episodes).bridged()

    def _runs(self, pieces: Spans) -> tuple[np.ndarray, Episodes]:
        """How many runs of steps within reach and in one relation each piece has, and the runs."""
        motion, reach, space = self.pairs.motion, self.pairs.reach, self.pairs.tracks.space
        moments = pieces.moments(motion.paths)
        within = np.ones(len(moments.time_us) - 1, bool)
        within[moments.offsets[1:-1] - 1] = False
        if np.isfinite(reach) or (self.measured and not self.continuous):
            squares, shares = closest_approaches(moments)
            within &= squares <= reach**2
        if self.continuous:
            relations, steps, cut_us, after = label_continuously(
                moments, motion, self.calculus, reach, within
            )
            relations[~within] = NOT_A_STEP
            relations = np.insert(relations, steps + 1, after)
            moments = moments.cut(motion.paths, steps, cut_us, self.measured)
            if self.measured:
                squares, shares = closest_approaches(moments)
        else:
            relations = label_steps(moments, motion, self.calculus)
            relations[~within] = NOT_A_STEP

        offsets, time_us = ragged.run_offsets(relations), moments.time_us
        real = relations[offsets[:-1]] != NOT_A_STEP
        first = offsets[:-1][real]
        counts = np.diff(np.searchsorted(first, moments.offsets))
        runs = relations[first], time_us[first], time_us[offsets[1:][real]]
        if not self.measured:
            return counts, Episodes(*runs)

        closest = ragged.first_minima(squares, offsets)[real]
        line = moments.l.take(first, axis=1) - moments.k.take(first, axis=1)
        return counts, MeasuredEpisodes(
            *runs,
            space.ground_distance(length(line)),
            space.ground_distance(np.sqrt(squares[closest])),
            moments.time_within(closest, shares[closest]),
        )
