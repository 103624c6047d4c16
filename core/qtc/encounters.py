"""Episodes, and the encounters that they tile."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Generic, TypeVar

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from .relations import Calculus, bridges

EpisodeType = TypeVar("EpisodeType", bound="Episodes")


@dataclass(frozen=True)
class Episodes:
    """Times during which a pair stays in one relation."""

    relation: np.ndarray
    start_us: np.ndarray
    end_us: np.ndarray

    def __len__(self) -> int:
        return len(self.relation)

    def __getitem__(self: EpisodeType, which: np.ndarray | slice) -> EpisodeType:
        return type(self)(*(getattr(self, column.name)[which] for column in fields(self)))

    @staticmethod
    def concatenate(parts: Sequence[EpisodeType]) -> EpisodeType:
        names = [column.name for column in fields(parts[0])]
        return type(parts[0])(*(np.concatenate([getattr(p, n) for p in parts]) for n in names))

    def merged(self: EpisodeType, offsets: np.ndarray) -> EpisodeType:
        """Each run as one episode, with the relation of its first."""
        return replace(self[offsets[:-1]], end_us=self.end_us[offsets[1:] - 1])

    def shrink_to_start(self, which: np.ndarray) -> None:
        self.end_us[which] = self.start_us[which]


@dataclass(frozen=True)
class MeasuredEpisodes(Episodes):
    """With the pair's distances, which take as long to find as all the rest."""

    distance_m: np.ndarray
    """At the start."""
    closest_m: np.ndarray
    closest_us: np.ndarray

    def merged(self, offsets: np.ndarray) -> MeasuredEpisodes:
        closest = ragged.first_minima(self.closest_m, offsets)
        merged = super().merged(offsets)
        return replace(
            merged, closest_m=self.closest_m[closest], closest_us=self.closest_us[closest]
        )

    def shrink_to_start(self, which: np.ndarray) -> None:
        super().shrink_to_start(which)
        self.closest_m[which], self.closest_us[which] = self.distance_m[which], self.start_us[which]


@dataclass(frozen=True)
class Encounters(Generic[EpisodeType]):
    """Unbroken runs of a pair's steps. Encounter i has the episodes `offsets[i]:offsets[i + 1]`."""

    calculus: Calculus
    k: np.ndarray
    """Objects, as indices into the tracks."""
    l: np.ndarray
    offsets: np.ndarray
    episodes: EpisodeType

    def __len__(self) -> int:
        return len(self.k)

    def __getitem__(self, which: np.ndarray | slice) -> Encounters:
        counts = np.diff(self.offsets)[which]
        episodes = self.episodes[ragged.ranges(self.offsets[:-1][which], counts)]
        offsets = ragged.offsets_of(counts)
        return Encounters(self.calculus, self.k[which], self.l[which], offsets, episodes)

    @classmethod
    def concatenate(cls, parts: Sequence[Encounters]) -> Encounters:
        return cls(
            parts[0].calculus,
            np.concatenate([part.k for part in parts]),
            np.concatenate([part.l for part in parts]),
            ragged.offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            Episodes.concatenate([part.episodes for part in parts]),
        )

    @property
    def start_us(self) -> np.ndarray:
        return self.episodes.start_us[self.offsets[:-1]]

    @property
    def end_us(self) -> np.ndarray:
        return self.episodes.end_us[self.offsets[1:] - 1]

    def seconds_per_relation(self) -> np.ndarray:
        """(encounters, relations)."""
        size = self.calculus.size
        cell = ragged.owners(self.offsets) * size + self.episodes.relation
        total_us = np.bincount(
            cell, self.episodes.end_us - self.episodes.start_us, len(self) * size
        )
        return total_us.reshape(-1, size) / SECOND_US

    def bridged(self) -> Encounters:
        """With an instant inserted wherever a symbol jumps between - and +."""
        relation = self.episodes.relation
        bridge = bridges(self.calculus)[np.roll(relation, 1), relation]
        bridge[self.offsets[:-1]] = -1
        jumps = bridge >= 0
        places = ragged.offsets_of(1 + jumps)
        episodes = self.episodes[ragged.owners(places)]
        instants = places[:-1][jumps]
        episodes.relation[instants] = bridge[jumps]
        episodes.shrink_to_start(instants)
        return replace(self, offsets=places[self.offsets], episodes=episodes)
