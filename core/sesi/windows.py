"""Cuts encounters into windows of equal length."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..pairs.motion import scene_spans_us, whole_us
from ..qtc.encounters import Encounters
from ..tracks import Tracks


@dataclass(frozen=True)
class Windows:
    """Half-open, from each scene's first time. A last one under half the length is dropped."""

    length_us: int
    origin_us: np.ndarray
    """For each object, that of its scene."""
    end_us: np.ndarray
    """For each object, where its scene's last kept window ends."""
    dropped: int
    """How many scenes lost a last window."""

    @classmethod
    def of(cls, tracks: Tracks, length_s: float) -> Windows:
        length_us = whole_us(length_s)
        first_us, last_us = scene_spans_us(tracks)
        rest_us = (last_us - first_us) % length_us
        short = (rest_us > 0) & (2 * rest_us < length_us)
        end_us = last_us - short * rest_us
        return cls(length_us, first_us[tracks.scene], end_us[tracks.scene], int(short.sum()))

    def number(self, objects: np.ndarray, time_us: np.ndarray) -> np.ndarray:
        return (time_us - self.origin_us[objects]) // self.length_us

    def spanned(
        self, objects: np.ndarray, start_us: np.ndarray, end_us: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each period's first window, and how many it is in: none for an instant on a border."""
        first = self.number(objects, start_us)
        last = self.number(objects, np.minimum(end_us, self.end_us[objects]) - 1)
        return first, np.maximum(last - first + 1, 0)

    def cut(self, encounters: Encounters) -> Encounters:
        """Each encounter's part in each window."""
        episodes, encounter = encounters.episodes, ragged.owners(encounters.offsets)
        first, counts = self.spanned(encounters.k[encounter], episodes.start_us, episodes.end_us)
        episode = np.repeat(np.arange(len(episodes)), counts)
        window, encounter, pieces = (
            ragged.ranges(first, counts),
            encounter[episode],
            episodes[episode],
        )
        border_us = self.origin_us[encounters.k[encounter]] + window * self.length_us
        pieces = replace(
            pieces,
            start_us=np.maximum(pieces.start_us, border_us),
            end_us=np.minimum(pieces.end_us, border_us + self.length_us),
        )
        offsets = ragged.run_offsets(encounter, window)
        whole = encounter[offsets[:-1]]
        k, l = encounters.k[whole], encounters.l[whole]
        return replace(encounters, k=k, l=l, offsets=offsets, episodes=pieces)
