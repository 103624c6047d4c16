"""The figures of docs/association.md. Name the parts to run: speed, growth, chance, leading.

scripts/env python -P test/benchmarks/association.py
"""

import sys
import time
import tracemalloc
from functools import partial

import numpy as np

from movesig.core import api
from movesig.test.benchmarks.timing import race, row
from movesig.test.support.animals import at_home, collared, fenced, free, in_twos, thirsty, trailing

UNSYNCHRONISED = {"jitter": 0.2, "offset": 1, "missed": 0.03}


def with_pandas(tracks, pairs, reach, shifts=99):
    """Only `prox` and its shifts, as an analyst would script them."""
    import pandas

    frames = [
        pandas.DataFrame(tracks.ground[start:stop]).assign(t=tracks.time_us[start:stop])
        for start, stop in zip(tracks.offsets, tracks.offsets[1:])
    ]
    period_us, tolerance_us = np.ptp(tracks.time_us), int(tracks.median_interval_us.max() / 2)
    for k, l in pairs:
        for shift in range(shifts + 1):
            later = frames[l].assign(t=(frames[l].t + shift * 86_400_000_000) % period_us)
            both = pandas.merge_asof(
                frames[k], later.sort_values("t"), "t", tolerance=tolerance_us, direction="nearest"
            ).to_numpy()
            np.mean(np.linalg.norm(both[:, :3] - both[:, 4:], axis=1) < reach)


def speed():
    row("100 animals × 10,000 fixes", "Pairs", "Seconds", "CPU seconds", "Times as fast as pandas")
    for name, interval_s, collars in (
        ("Hourly, unsynchronised", 3600, UNSYNCHRONISED),
        ("Every 13 minutes, unsynchronised", 780, UNSYNCHRONISED),
        ("Every 10 s, synchronised", 10, {}),
    ):
        rng = np.random.default_rng(0)
        degrees = thirsty(rng, 100, 10_000) / 1e5
        tracks = collared(rng, degrees, interval_s, geographic=True, **collars)
        start = time.process_time()
        ours, found = race({"": partial(api.associate, tracks, api.AssociationRule(100))}, 1)
        cpu_s, pairs = time.process_time() - start, len(found[""])
        theirs, _ = race({"": partial(with_pandas, tracks, [(0, 1), (2, 3), (4, 5)], 100)}, 1)
        row(
            name,
            pairs,
            f"{ours['']:.1f}",
            f"{cpu_s:.1f}",
            f"{theirs[''] / 3 * pairs / ours['']:.0f}",
        )


def growth():
    row("Objects of 200 fixes, in herds of five", "Pairs", "CPU seconds", "Peak MB")
    for objects in 500, 2000, 8000:
        rng = np.random.default_rng(0)
        homes = 2000 * np.array(np.divmod(np.arange(objects) // 5, 40)).T @ [1, 1j]
        tracks = collared(rng, at_home(rng, objects, 200) + homes[:, None], 60)
        start = time.process_time()
        pairs = len(api.associate(tracks, api.AssociationRule(50)))
        cpu_s = time.process_time() - start
        tracemalloc.start()
        api.associate(tracks, api.AssociationRule(50))
        row(objects, pairs, f"{cpu_s:.1f}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}")
        tracemalloc.stop()


def chance(pairs=1000):
    row("Independent walkers", "Listed", "p < 0.05, of all", "Of those listed", "With a lag")
    for name, walk, days, reach, collars in (
        ("Free, from nearby starts", free, 30, 50, {}),
        ("Free, released together", partial(free, field=0), 30, 50, {}),
        ("Free, seldom meeting", partial(free, field=3), 30, 30, {}),
        ("Nearly straight, mostly within range", partial(free, turning=100), 30, 100, {}),
        ("In an enclosure", fenced, 30, 30, {}),
        ("In a home range", at_home, 30, 50, {}),
        *((f"Waterhole at noon, {days} days", thirsty, days, 50, {}) for days in (1, 6, 30, 120)),
        ("The same, 30 days, unsynchronised", thirsty, 30, 50, {**UNSYNCHRONISED, "missed": 0.15}),
    ):
        rng = np.random.default_rng(11)
        tracks = in_twos(collared(rng, walk(rng, 2 * pairs, 24 * days), **collars))
        found = api.associate(tracks, api.AssociationRule(reach))
        shares = found.significant.sum() / pairs, found.significant.mean()
        lagged = np.mean(~np.isnan(found.rows["delay_s"]))
        row(name, f"{len(found) / pairs:.0%}", *(f"{share:.1%}" for share in (*shares, lagged)))


def leading(pairs=200):
    row("A copy 5 fixes behind", "Within half an interval", "Further off", "NULL")
    for name, fixes, turning, noise, collars in (
        ("40 fixes", 40, 3, 0, {}),
        ("500 fixes, noise of 0.3 steps, 15% missed", 500, 3, 0.3, {"missed": 0.15, "jitter": 0.1}),
        ("500 fixes, smooth, noise of 0.1 steps", 500, 40, 0.1, {}),
        ("500 fixes, smooth, noise of 0.3 steps", 500, 40, 0.3, {}),
    ):
        rng = np.random.default_rng(11)
        walks = trailing(rng, free(rng, pairs, fixes + 5, turning), 5, noise)
        tracks = in_twos(collared(rng, walks, 60, **collars))
        error = abs(api.associate(tracks, api.AssociationRule(0)).rows["delay_s"] - 300)
        row(name, *(f"{np.mean(each):.0%}" for each in (error <= 30, error > 30, np.isnan(error))))


if __name__ == "__main__":
    for part in speed, growth, chance, leading:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
