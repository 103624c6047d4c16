"""Episodes, encounters and matches as tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from ...core.qtc import relations
from ...core.qtc.encounters import Encounters
from ...core.qtc.matches import Matches
from ...core.qtc.patterns import Pattern
from ...core.qtc.relations import Calculus
from ..writing.table import Column, Table, integers, reals, texts, typed
from .header import Kind
from .pairs import PairedLayer, row_batches


def episode_tables(paired: PairedLayer, encounters: Encounters) -> Iterator[Table]:
    header = paired.header(Kind.EPISODES)
    for rows in row_batches(len(encounters.episodes)):
        episodes = encounters.episodes[rows]
        encounter = np.searchsorted(encounters.offsets, rows, "right") - 1
        k, l, place = (
            encounters.k[encounter],
            encounters.l[encounter],
            encounters.offsets[encounter],
        )
        columns = [
            *paired.pair_columns(k, l),
            integers("encounter", encounter + 1),
            integers("seq", rows - place + 1),
            *_relation_columns(encounters.calculus, episodes.relation),
            *paired.time_columns(episodes.start_us, episodes.end_us),
            reals("distance", episodes.distance_m),
            header.column(rows == place),
        ]
        yield Table(columns, paired.links(k, l, episodes.start_us), paired.layer.crs)


def encounter_tables(paired: PairedLayer, encounters: Encounters) -> Iterator[Table]:
    header, calculus = paired.header(Kind.ENCOUNTERS), encounters.calculus
    for rows in row_batches(len(encounters)):
        part = encounters[rows]
        whole, seconds = part.episodes.merged(part.offsets), part.seconds_per_relation()
        columns = [
            *paired.pair_columns(part.k, part.l),
            integers("encounter", rows + 1),
            *_relation_columns(calculus, seconds.argmax(axis=1)),
            *paired.time_columns(whole.start_us, whole.end_us),
            integers("episodes", np.diff(part.offsets)),
            reals("min_dist", whole.closest_m),
            *typed(paired.layer, {"t_closest": paired.layer.tracks.clock.values(whole.closest_us)}),
            *map(reals, relations.time_fields(calculus), seconds.T),
            header.column(np.ones(len(rows), bool)),
        ]
        shapes = paired.both_paths(part.k, part.l, whole.start_us, whole.end_us)
        yield Table(columns, shapes, paired.layer.crs)


def match_tables(paired: PairedLayer, pattern: Pattern, matches: Matches) -> Iterator[Table]:
    header = paired.header(Kind.MATCHES, pattern=pattern.text, timing=asdict(matches.timing))
    for rows in row_batches(len(matches)):
        k, l = matches.k[rows], matches.l[rows]
        start_us, end_us = matches.start_us[rows], matches.end_us[rows]
        columns = [
            *paired.pair_columns(k, l),
            *paired.time_columns(start_us, end_us),
            reals("min_dist", matches.closest_m[rows]),
            *typed(
                paired.layer,
                {"t_closest": paired.layer.tracks.clock.values(matches.closest_us[rows])},
            ),
            header.column(np.ones(len(rows), bool)),
        ]
        yield Table(columns, paired.both_paths(k, l, start_us, end_us), paired.layer.crs)


def _relation_columns(calculus: Calculus, relation: np.ndarray) -> list[Column]:
    return [
        texts("relation", relations.labels(calculus)[relation]),
        texts("meaning", relations.meanings(calculus)[relation]),
    ]
