"""Changes to tracks that must leave an answer about two objects as it is."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from movesig.core import api, gaps, ragged
from movesig.core.fixes import build_tracks
from movesig.core.paths import Paths
from movesig.core.qtc.presets import PRESETS
from movesig.core.space import Space, geographic

PASSES = [name for name, preset in PRESETS.items() if preset.is_pass]
TYPED = "(- -) ... (+ +)!"


def denser(tracks, times=10):
    """The same paths, with more fixes along each step that is no gap."""
    counts = np.where(gaps.continues(tracks), times, 1)
    offsets = ragged.offsets_of(counts)
    fix = ragged.owners(offsets)
    interval_us = np.append(np.diff(tracks.time_us), 0)[fix]
    time_us = tracks.time_us[fix] + interval_us * (np.arange(len(fix)) - offsets[fix]) // times
    ground = np.ascontiguousarray(Paths.on_ground(tracks).after_fix(fix, time_us).T)
    return replace(tracks, offsets=offsets[tracks.offsets], time_us=time_us, ground=ground)


def rows_of(tracks):
    """Ids as text, seconds, x and y."""
    place = geographic(tracks.ground) if tracks.space is Space.EARTH else tracks.ground.T
    ids = np.array([str(name) for name in tracks.ids], object)[ragged.owners(tracks.offsets)]
    return [ids, tracks.time_us / 1e6, *place]


def rebuilt(tracks, rows, **options):
    return build_tracks(*rows, geographic=tracks.space is Space.EARTH, **options)


def with_strangers(tracks, seed):
    """With a very fast object and many idle ones far away, whose ids start with `zz`."""
    rng, (ids, seconds, x, y) = np.random.default_rng(seed), rows_of(tracks)
    stranger, fix = np.divmod(np.arange(2 * len(tracks) * 20), 20)
    span = np.ptp(x) + np.ptp(y)
    more = [
        np.array([f"zz{number}" for number in stranger], object),
        seconds.min() + np.ptp(seconds) * fix / 19,
        x.max() + span * (2 + stranger / 50 + (stranger == 0) * fix + rng.random(len(fix)) / 1e5),
        np.full(len(fix), y.min() - span),
    ]
    return rebuilt(tracks, [np.append(*parts) for parts in zip((ids, seconds, x, y), more)])


def disguised(tracks, seed):
    """Renamed, shuffled, later, and moved: turned on a plane, or round the Earth's axis.

    Also gives each new name's old one.
    """
    rng, (ids, seconds, x, y) = np.random.default_rng(seed), rows_of(tracks)
    old = dict(zip(map("n{}".format, rng.permutation(len(tracks))), map(str, tracks.ids)))
    new = {name: alias for alias, name in old.items()}
    if tracks.space is Space.EARTH:
        x = (x - x.mean() + 360) % 360 - 180
    else:
        turned = (x + 1j * y) * np.exp(1j * rng.uniform(0, 6)) + 5000
        x, y = turned.real, turned.imag
    rows = [np.array([new[name] for name in ids], object), seconds + 86_400, x, y]
    order = rng.permutation(len(ids))
    return rebuilt(tracks, [column[order] for column in rows]), old


def answers(tracks, question, reach, names=None, within=np.inf):
    """By pair, numbers that describe each answer. Times count from the pair's first fix."""
    pairing = api.pair_up(tracks, api.PairRule(max_distance_m=reach))
    ordered = question not in ("encounters", "meet and pass", TYPED)
    if question == "encounters":
        found = pairing.encounters()
        figures = [found.end_us / 1e6 - found.start_us / 1e6, found.seconds_per_relation()[:, 0]]
        moment_us, closest = found.start_us, found.columns()["min_dist"]
    else:
        found, figures = api.find_matches(pairing, api.parse_pattern(question)), []
        closest = found.closest_m
        moment_us = found.closest_us if question in PASSES else found.start_us
    first_us, by_pair = tracks.time_us[tracks.offsets[:-1]], defaultdict(list)
    moment = (moment_us - np.maximum(first_us[found.k], first_us[found.l])) / 1e6
    for k, l, *row in zip(tracks.ids[found.k], tracks.ids[found.l], closest, moment, *figures):
        pair = [(names or {}).get(str(name), str(name)) for name in (k, l)]
        if row[0] <= within and not any(name.startswith("zz") for name in pair):
            by_pair[tuple(pair if ordered else sorted(pair))].append(row)
    return by_pair


def agreement(ours, theirs):
    """The share of the answers of either that both give, to a hundredth of a unit."""
    same = sum(
        any(np.allclose(row, other, rtol=0, atol=0.01) for other in theirs[pair])
        for pair, rows in ours.items()
        for row in rows
    )
    counts = [sum(map(len, side.values())) for side in (ours, theirs)]
    return same / max(counts) if max(counts) else 1
