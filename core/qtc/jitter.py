"""Sees through jitter at a pair's own scale, where it would break up a lasting symbol."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import ragged
from ..clock import SECOND_US
from ..kinematics import dot, length
from ..pairs.motion import Motion
from ..pairs.probing import PairPaths
from .encounters import Encounters, MeasuredEpisodes

SWAY_IN_DISTANCES = 0.2
STAY_IN_DISTANCES, RUN_IN_DISTANCES = 4, 1
UNEVEN_SHARE = 1 / 8
_LOOKS, _TRIES = 4, 16
_MINUS, _ZERO, _PLUS = range(3)


def without_jitter(motion: Motion, encounters: Encounters, standing: bool) -> Encounters:
    """QTC_B encounters, with one symbol for as long as an object's net move says the same.

    That is 0 where it only sways or, if not `standing`, - or + where it moves evenly.
    """
    episodes, encounter = encounters.episodes, ragged.owners(encounters.offsets)
    pair = PairPaths.at(motion, encounters.k, encounters.l, encounters.start_us)[encounter]
    symbols = np.array(np.divmod(episodes.relation, 3))
    for role, own in enumerate(symbols):
        first, until_us, symbol = _spells(pair, role, episodes, standing)
        stop = _stops(episodes.end_us, first, encounters.offsets[encounter[first] + 1], until_us)
        for each in np.unique(symbol):
            begun, ended = (
                np.bincount(at[symbol == each], None, len(own) + 1) for at in (first, stop)
            )
            own[np.cumsum(begun - ended, dtype=np.int64)[:-1] > 0] = each

    relation = (3 * symbols[0] + symbols[1]).astype(episodes.relation.dtype)
    differs = ragged.changes(encounter, relation)
    merged = replace(episodes, relation=relation).merged(ragged.offsets_at(differs))
    return replace(encounters, offsets=ragged.run_offsets(encounter[differs]), episodes=merged)


def _spells(
    pair: PairPaths, role: int, episodes: MeasuredEpisodes, standing: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The episodes that begin a longer spell of one net move, its end, and its symbol."""
    paths, distances = pair.motion.paths, STAY_IN_DISTANCES if standing else RUN_IN_DISTANCES
    pace_m_s = pair.motion.pace_m_s[paths.owner[(pair.k, pair.l)[role]]]
    spell_s = distances * episodes.distance_m / np.maximum(pace_m_s, 1e-9)
    spell_us = np.minimum(spell_s * SECOND_US, 2**60).astype(np.int64)
    spell_us = np.minimum(spell_us, pair.spans.end_us - episodes.start_us)
    first = np.flatnonzero((episodes.start_us + spell_us > episodes.end_us) & (pace_m_s > 0))

    # Of spells that nearly coincide, one is enough.
    octave = np.log2(spell_us[first] / _TRIES + 1).astype(np.int64)
    slot = (episodes.start_us - pair.spans.start_us)[first] >> octave
    first = first[ragged.changes(pair.k[first], pair.l[first], octave, slot)]
    pair, start_us, spell_us = pair[first], episodes.start_us[first], spell_us[first]
    own = (pair.k, pair.l)[role]
    line, place = pair.line(start_us), paths.at(own, start_us)

    def toward(some: np.ndarray, look: int) -> np.ndarray:
        time_us = start_us[some] + spell_us[some] * look // _LOOKS
        ahead = (line[:, some] + pair[some].line(time_us)) * (-1 if role else 1)
        move = paths.at(own[some], time_us) - place[:, some]
        return dot(move, ahead) / np.maximum(length(ahead), 1e-150)

    # Where the record ends first, the sway allowed shrinks with the time that is left.
    left = pair.pace_m_s * spell_us / SECOND_US / distances
    sway = SWAY_IN_DISTANCES * np.minimum(length(line), left)
    net = toward(np.arange(len(pair)), _LOOKS)
    kept = np.flatnonzero((abs(net) < sway) == standing)
    expected, allowed = (0 * net, sway) if standing else (net, UNEVEN_SHARE * abs(net))
    for look in range(1, _LOOKS):
        kept = kept[abs(toward(kept, look) - expected[kept] * look / _LOOKS) < allowed[kept]]
    symbol = np.where(standing, _ZERO, np.where(net[kept] > 0, _MINUS, _PLUS))
    return first[kept], start_us[kept] + spell_us[kept], symbol


def _stops(
    end_us: np.ndarray, first: np.ndarray, stop: np.ndarray, until_us: np.ndarray
) -> np.ndarray:
    """In each run of episodes, the first that ends after a time, or else the run's stop."""
    for bit in reversed(range(int((stop - first).max(initial=0)).bit_length())):
        later = np.minimum(first + (1 << bit), stop)
        first = np.where(end_us[later - 1] <= until_us, later, first)
    return first
