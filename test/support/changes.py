"""Changes to tracks that must leave an answer about two objects as it is."""

from dataclasses import replace

import numpy as np

from movesig.core import gaps, ragged
from movesig.core.fixes import build_tracks
from movesig.core.paths import Paths
from movesig.core.space import Space, geographic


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
