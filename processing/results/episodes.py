"""Episodes, encounters and matches as layers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.encounters import Encounters
from ...core.qtc.matches import Matches
from ...core.qtc.patterns import Pattern
from ...core.qtc.relations import Calculus
from ..styles.renderers import by_relation, by_role
from ..writing.table import Table, typed
from .kinds import ResultKind
from .pairs import PairedLayer, row_batches

_ALIASES = {
    "seq": tr("Place in encounter"),
    "relation": tr("Relation"),
    "distance": tr("Distance at start"),
    "episodes": tr("Episodes"),
    "fix_gap": tr("Time between fixes then (s)"),
    **{
        name: tr("Seconds in {relation}", relation=label)
        for calculus in Calculus
        for name, label in zip(relations.time_fields(calculus), relations.labels(calculus))
    },
}
EPISODES = ResultKind("episodes", ("timeline",), partial(by_relation, arrows=False), _ALIASES)
ENCOUNTERS = ResultKind("encounters", ("table", "timeline"), by_relation, _ALIASES)
MATCHES = ResultKind("matches", ("table", "timeline"), by_role, _ALIASES)


def episode_tables(paired: PairedLayer, encounters: Encounters) -> Iterator[Table]:
    header, episodes = paired.header(EPISODES), encounters.by_episode()
    for rows in row_batches(len(episodes)):
        columns, at = episodes.columns(rows), episodes.encounter_of(rows)
        shapes = paired.links(
            encounters.k[at], encounters.l[at], encounters.episodes.start_us[rows]
        )
        stored = header.column(columns["seq"] == 1)
        yield Table([*typed(paired.layer, columns), stored], shapes, paired.layer.crs)


def encounter_tables(paired: PairedLayer, encounters: Encounters) -> Iterator[Table]:
    return paired.path_tables(encounters, paired.header(ENCOUNTERS))


def match_tables(paired: PairedLayer, pattern: Pattern, matches: Matches) -> Iterator[Table]:
    header = paired.header(MATCHES, pattern=pattern.text, timing=asdict(matches.timing))
    return paired.path_tables(matches, header)
