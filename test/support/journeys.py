"""Tracks for the similarity tests and benchmarks, without QGIS."""

import csv
import json
import math
from random import Random

import numpy as np

from movesig.core.fixes import build_tracks
from movesig.core.similarity.series import Series
from movesig.test.support.data import DATASETS, Dataset, csv_uri, shared

CONTEXT = {
    "Z_FIELD": "z",
    "INTERNAL_FIELDS": ["load", "grade"],
    "EXTERNAL_FIELDS": ["wind", "cover"],
    "SCALES": "grade: easy < moderate < hard; wind: angle",
}
"""The parameters that compare all there is in `journeys`."""


def shared_tracks(name, *fields):
    dataset = Dataset("junction_routes.csv", "id") if name == "junction" else DATASETS[name]
    with shared(dataset.file).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    return build_tracks(
        *(columns[key] for key in (dataset.id, dataset.time, dataset.x, dataset.y)),
        geographic=bool(dataset.crs),
        context={field: columns[field] for field in fields},
    )


def series_of(runs, nominal=False):
    """From a (points, axes) array for each trajectory."""
    return Series(np.concatenate(runs), np.cumsum([0, *map(len, runs)]), nominal)


def journeys(count, seed=0, points=(5, 15)):
    """Rows of seeded walks on a plane. Odd ones are fast, and their `mode` is bike.

    `wind` and `cover` change along the way, `load` and `grade` do not, and all four have holes.
    """
    random, rows = np.random.default_rng(seed), []
    for number in range(count):
        size = random.integers(*points)
        steps = random.normal(random.normal(size=2), 0.3, (size, 2))
        steps *= (3 if number % 2 else 1) / np.hypot(*steps.T)[:, None] * random.uniform(9, 11)
        xy = random.uniform(0, 1000, 2) + steps.cumsum(axis=0)
        load, grade = random.uniform(0, 50), str(random.choice(["easy", "moderate", "hard"]))
        for k, (x, y) in enumerate(xy.tolist()):
            rows.append(
                {
                    "id": number,
                    "t": 10.0 * k + random.uniform(0, 2),
                    "x": x,
                    "y": y,
                    "z": random.uniform(0, 5),
                    "mode": "bike" if number % 2 else "foot",
                    "wind": None if random.random() < 0.1 else random.uniform(0, 360),
                    "cover": str(random.choice(["wood", "field", "town"])) if number % 7 else None,
                    "load": load if number % 5 else None,
                    "grade": grade if number % 6 else None,
                }
            )
    return rows


def tracks_of(rows, **options):
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    fixes = [columns.pop(key) for key in ("id", "t", "x", "y")]
    return build_tracks(*fixes, heights=columns.pop("z", None), context=columns, **options)


def journeys_file(path, rows):
    """Write rows as a CSV, and give the parameters that read it."""
    write_rows(path, rows)
    return {"INPUT": csv_uri(path), "ID_FIELD": "id", "TIME_FIELD": "t"}


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def damaged_copies(stored, count, seed=0):
    """JSON texts, each with one value of `stored` replaced or removed, or cut short."""
    random, text = Random(seed), json.dumps(stored)
    strange = [None, True, -1, 0, 2, 0.5, 1e308, 10**400, math.nan, math.inf, "", "x", "\ud800"]
    strange += [[], {}, [[]], [None], [0, 1], {"a": 1}, "position"]
    for _ in range(count):
        copy = parent = json.loads(text)
        while True:
            key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (parent[key] and isinstance(parent[key], (dict, list))) or random.random() < 0.2:
                break
            parent = parent[key]
        parent[key] = random.choice(strange)
        if random.random() < 0.15:
            del parent[key]
        yield json.dumps(copy)[: random.randrange(len(text)) if random.random() < 0.05 else None]
