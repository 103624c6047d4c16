"""From tracks to encounters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Callable

import numpy as np

from ..clock import SECOND_US
from ..errors import InputError
from ..language import tr
from ..limits import MAX_ROWS_WRITTEN, Limit
from ..pairs.search import Digest, Pairs, fewer_steps, find_pairs
from ..pairs.spans import Spans
from ..progress import Progress, portion, silent
from ..tracks import Tracks
from .encounters import Encounters, MeasuredEpisodes
from .labelling import Labeller
from .rule import PairRule


@dataclass(frozen=True)
class Pairing(Pairs):
    """Pairs that are ready to be labelled. Make one with `pair_up`."""

    rule: PairRule
    continuous: bool
    """Whether relations and the range also begin and end between fixes, or steps count whole."""

    def encounters(self, progress: Progress = silent) -> Encounters[MeasuredEpisodes]:
        """All encounters, sorted by scene, k, l and time."""
        episodes = Limit(MAX_ROWS_WRITTEN, tr("episodes"), fewer_steps(), lambda e: len(e.episodes))
        return Encounters.concatenate(self.digests(lambda each: each, [episodes], progress))

    def digests(
        self,
        digest: Callable[[Encounters], Digest],
        limits: Sequence[Limit],
        progress: Progress = silent,
        measured: bool = True,
    ) -> list[Digest]:
        """`digest` of batch after batch of encounters, so that episodes need not all be held.

        It runs on a worker thread, and gets `MeasuredEpisodes` if `measured`. Having no encounter
        at all is an error that says why.
        """
        labeller, longest_us = Labeller(self, self.rule.calculus, measured, self.continuous), [0]

        def work(spans: Spans) -> list[Digest]:
            encounters = labeller.label(spans)
            durations_us = encounters.end_us - encounters.start_us
            longest_us.append(durations_us.max(initial=0))
            lasting = durations_us >= round(self.rule.min_duration_s * SECOND_US)
            kept = encounters if lasting.all() else encounters[lasting]
            return [digest(kept)] if len(kept) else []

        digests = self.map(work, limits, progress)
        if not max(longest_us):
            self.explain_distance(portion(progress, 1, 1))
        if not digests:
            raise InputError(
                "No encounter lasts `min_duration_s`, {wanted:g} s. The longest lasts {most:g} s.",
                wanted=self.rule.min_duration_s,
                most=max(longest_us) / SECOND_US,
            )
        return digests


def pair_up(
    tracks: Tracks,
    rule: PairRule | None = None,
    focus: np.ndarray | None = None,
    progress: Progress = silent,
) -> Pairing:
    """Prepare to label the objects of each scene in pairs, k and l.

    Args:
        tracks: From `build_tracks`.
        rule: The range, the calculus and so on.
        focus: True or false for each of `tracks.ids`. Only those in it are k, and only the others
            l. Without it, k is the one whose id sorts first.
        progress: Called with the fraction done.

    Returns:
        What `find_matches` and `sign` start from. Its `encounters()` labels every pair; of those,
        `to_frame()` has a row per encounter, and `by_episode().to_frame()` one per episode.

    >>> from ..fixes import build_tracks
    >>> tracks = build_tracks(list("aabb"), [0, 9, 0, 9], x=[0, 9, 20, 29], y=[0, 0, 0, 0])
    >>> pair_up(tracks).encounters().columns()["meaning"].tolist()
    ['k follows l']
    """
    rule = rule or PairRule()
    continuous = rule.still_speed_m_s is None and not rule.step_s
    return Pairing(**vars(find_pairs(tracks, rule, focus, progress)), continuous=continuous)
