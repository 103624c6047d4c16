"""Scores pattern search against what the shared traffic file itself shows."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from movesig.test.support.data import DATASETS
from movesig.test.support.headless import run


def highway_overtakes(**parameters):
    """Recall over the pairs that swap order at speed, precision, and how often k is right."""
    rows = DATASETS["us101"].rows()
    heading = np.median([float(row["orientation"]) for row in rows])
    cars = defaultdict(dict)
    for row in rows:
        along = float(row["x"]) * np.cos(heading) + float(row["y"]) * np.sin(heading)
        cars[int(row["id"])][float(row["time"])] = along, float(row["speed"])
    overtaker, at_speed = {}, set()
    for a, b in combinations(cars, 2):
        times = sorted(cars[a].keys() & cars[b].keys())
        ahead = [cars[a][t][0] > cars[b][t][0] for t in times]
        if len(set(ahead)) > 1:
            overtaker[frozenset((a, b))] = b if ahead[0] else a
            if min(cars[car][t][1] for car in (a, b) for t in times) > 0.5:
                at_speed.add(frozenset((a, b)))

    matches = run("findpattern", **DATASETS["us101"].parameters, **parameters).rows()
    found = {frozenset((row["id_k"], row["id_l"])): row["id_k"] for row in reversed(matches)}
    true = found.keys() & overtaker.keys()
    return {
        "swaps": len(overtaker),
        "at speed": len(at_speed),
        "matches": len(matches),
        "recall": len(at_speed & found.keys()) / len(at_speed),
        "precision": len(true) / len(found),
        "roles": np.mean([found[pair] == overtaker[pair] for pair in true]),
    }
