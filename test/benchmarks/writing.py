"""Writing a large result, against a plain PyQGIS loop over the same arrays.

scripts/env python -P -m movesig.test.benchmarks.writing [ROWS] [cpu]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingUtils,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from movesig.processing.field_types import DATE_TIME
from movesig.processing.parameters import outputs
from movesig.processing.writing.table import Column, Table, integers, reals, texts
from movesig.test.benchmarks.timing import row
from movesig.test.support import headless
from movesig.test.support.writing import in_package, write

ROUNDS = 3


def episodes(count):
    """Lines of 2 to 9 vertices, with ids, a relation, two times and two measures."""
    random, step = np.random.default_rng(0), np.arange(count, dtype=np.int64)
    times = np.datetime64("2024-01-01", "us") + random.integers(0, 86_400, count) * 1_000_000
    columns = [
        *[integers(name, step // size) for name, size in (("k", 5000), ("l", 500), ("seq", 1))],
        texts("relation", random.choice(["(- +)", "(0 0)", "(+ -)"], count).tolist()),
        Column(QgsField("t_start", DATE_TIME), times),
        Column(QgsField("t_end", DATE_TIME), times + random.integers(1, 600, count) * 1_000_000),
        *[reals(name, 100 * random.random(count)) for name in ("duration", "distance")],
    ]
    owners = np.repeat(step, random.integers(2, 10, count))
    xy = 1e5 * random.random((count, 2))[owners] + 100 * random.random((len(owners), 2))
    lines = shapely.linestrings(xy, indices=owners)
    return outputs.LINES, Table(columns, lines, QgsCoordinateReferenceSystem("EPSG:32633"))


def neighbours(count):
    """A table without geometry."""
    random, step = np.random.default_rng(1), np.arange(count, dtype=np.int64)
    names = np.array([f"journey {number}" for number in range(count // 10 + 1)], object)
    columns = [
        texts("id_a", names[step // 10]),
        texts("id_b", random.choice(names, count)),
        integers("rank", step % 10 + 1),
        *[reals(name, random.random(count)) for name in ("distance", "similarity")],
    ]
    return outputs.NO_GEOMETRY, Table(columns)


def ours(destination, geometry, table):
    output = outputs.LayerOutput("OUTPUT", "Result", geometry, help="")
    return write(lambda run: output.write(run, table), OUTPUT=destination)


def plain(destination, geometry, table):
    fields, context = table.fields(), QgsProcessingContext()
    columns = [column.values.tolist() for column in table.columns]
    for column, values in zip(table.columns, columns):
        if column.field.type() == DATE_TIME:
            texts = np.datetime_as_string(column.values, "ms").tolist()
            values[:] = [QDateTime.fromString(text, Qt.DateFormat.ISODate) for text in texts]
    wkbs = [None] * len(table)
    if table.shapes is not None and not destination.endswith(".csv"):
        wkbs = shapely.to_wkb(table.shapes, output_dimension=2)
    if "|" in destination:
        destination = in_package(*destination.split("|layername="))
    sink, _ = QgsProcessingUtils.createFeatureSink(
        destination, context, fields, geometry, table.crs
    )
    for *values, wkb in zip(*columns, wkbs):
        feature = QgsFeature(fields)
        feature.setAttributes(values)
        if wkb:
            shape = QgsGeometry()
            shape.fromWkb(wkb)
            feature.setGeometry(shape)
        sink.addFeature(feature)
    del sink
    return context


def seconds(clock, way, ending, result):
    """Freeing a temporary layer is not timed."""
    with tempfile.TemporaryDirectory() as folder:
        if "|" in ending:
            ours(str(Path(folder, "a.gpkg")), *neighbours(1))
        start = clock()
        _kept = way(str(Path(folder, ending)) if "." in ending else ending, *result)
        return clock() - start


def main(rows=200_000, clock="wall"):
    headless.start()
    rows, clock = int(rows), time.process_time if clock == "cpu" else time.perf_counter
    row("Result", "Destination", "Per row", "Plain PyQGIS", "Ratio")
    for make in (episodes, neighbours):
        result = make(rows)
        for ending in ("a.gpkg", "a.gpkg|layername=more", "a.csv", "memory:"):
            rounds = [
                [seconds(clock, way, ending, result) for way in (ours, plain)]
                for _ in range(ROUNDS)
            ]
            best = np.min(rounds, axis=0) / rows * 1e6
            row(
                make.__name__,
                ending.replace("|", "\\|"),
                *(f"{us:.2f} µs" for us in best),
                f"{best[1] / best[0]:.1f}×",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
