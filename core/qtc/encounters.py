"""Episodes, and the encounters that they tile."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Generic, TypeVar

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..pairs.approach import approach_columns
from ..tables import Columns, Tabular, pair_columns, period_columns, row_numbers, with_kept_of_pairs
from ..tracks import Tracks
from .relations import Calculus, bridges, labels, meanings, time_fields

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
class Encounters(Tabular, Generic[EpisodeType]):
    """Unbroken runs of a pair's steps. Encounter i has the episodes `offsets[i]:offsets[i + 1]`."""

    tracks: Tracks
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
        return replace(self, k=self.k[which], l=self.l[which], offsets=offsets, episodes=episodes)

    @classmethod
    def concatenate(cls, parts: Sequence[Encounters]) -> Encounters:
        return cls(
            parts[0].tracks,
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

    def columns(self, rows: slice = slice(None)) -> Columns:
        part = self[rows]
        whole, seconds = part.episodes.merged(part.offsets), part.seconds_per_relation()
        columns = {
            **pair_columns(self.tracks, part.k, part.l),
            "encounter": row_numbers(rows, len(self)) + 1,
            **_relation_columns(self.calculus, seconds.argmax(axis=1)),
            **period_columns(self.tracks, whole.start_us, whole.end_us),
            "episodes": np.diff(part.offsets),
            **approach_columns(self.tracks, part.k, part.l, whole.closest_m, whole.closest_us),
            **dict(zip(time_fields(self.calculus), seconds.T)),
        }
        return with_kept_of_pairs(columns, self.tracks, part.k, part.l, whole.closest_us)

    def by_episode(self: Encounters[MeasuredEpisodes]) -> EpisodeTable:
        return EpisodeTable(self)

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


@dataclass(frozen=True)
class EpisodeTable(Tabular):
    encounters: Encounters[MeasuredEpisodes]

    def __len__(self) -> int:
        return len(self.encounters.episodes)

    def encounter_of(self, rows: slice) -> np.ndarray:
        return np.searchsorted(self.encounters.offsets, row_numbers(rows, len(self)), "right") - 1

    def columns(self, rows: slice = slice(None)) -> Columns:
        every, encounter = self.encounters, self.encounter_of(rows)
        episodes, k, l = every.episodes[rows], every.k[encounter], every.l[encounter]
        columns = {
            **pair_columns(every.tracks, k, l),
            "encounter": encounter + 1,
            "seq": row_numbers(rows, len(self)) - every.offsets[encounter] + 1,
            **_relation_columns(every.calculus, episodes.relation),
            **period_columns(every.tracks, episodes.start_us, episodes.end_us),
            "distance": episodes.distance_m,
        }
        return with_kept_of_pairs(columns, every.tracks, k, l, episodes.start_us)


def _relation_columns(calculus: Calculus, relation: np.ndarray) -> Columns:
    return {"relation": labels(calculus)[relation], "meaning": meanings(calculus)[relation]}
