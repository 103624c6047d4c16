"""A similarity algorithm from GeoPackage to GeoPackage: time, memory, and how soon it can cancel.

Arguments: the algorithm, the job (plain, classes, tree or classes,tree), then numbers of
trajectories. Each run has a process of its own.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from osgeo import gdal

from movesig.processing.run import Run
from movesig.test.benchmarks.timing import row
from movesig.test.support.headless import run, start


def write_trips(path, count):
    """Trips of 10 to 30 points around a city, of three classes that differ in speed."""
    random = np.random.default_rng(0)
    lengths = random.integers(10, 31, count)
    trip, starts = np.repeat(np.arange(count), lengths), np.cumsum(lengths) - lengths
    steps = random.normal(random.normal(size=(count, 2))[trip], 0.5) * (1 + trip[:, None] % 3)
    walked = steps.cumsum(axis=0)
    lonlat = random.uniform(8, 8.2, (count, 2))[trip] + (walked - walked[starts][trip]) * 1e-3
    table = np.column_stack([trip, np.arange(len(trip)) * 30, trip % 3, lonlat])
    text = path.with_suffix(".csv")
    np.savetxt(text, table, "%.10g", ",", header="id,t,mode,x,y", comments="")
    options = ["X_POSSIBLE_NAMES=x", "Y_POSSIBLE_NAMES=y", "AUTODETECT_TYPE=YES"]
    source = gdal.OpenEx(str(text), gdal.OF_VECTOR, open_options=options)
    gdal.VectorTranslate(str(path), source, format="GPKG", dstSRS="EPSG:4326", reproject=False)


def measure(algorithm, job, count, folder):
    start()
    write_trips(folder / "trips.gpkg", count)
    names = ["OUTPUT", *["TRAJECTORIES"] * ("tree" in job)]
    outputs = {name: str(folder / f"{name}.gpkg") for name in names}
    fields = {"ID_FIELD": "id", "TIME_FIELD": "t", "CLASS_FIELD": "mode" * ("classes" in job)}
    asked, progress = [(time.perf_counter(), 0)], Run.progress

    def noted(self, fraction):
        progress(self, fraction)
        asked.append((time.perf_counter(), self.feedback.progress()))

    cpu = time.process_time()
    with patch.object(Run, "progress", noted):
        run(algorithm, INPUT=str(folder / "trips.gpkg"), **fields, **outputs)
    times, percents = np.array(asked).T
    waits, peak_kb = np.diff(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    wait = f"{waits.max():.2f} s (at {percents[waits.argmax()]:.0f}%)"
    row(
        algorithm,
        f"{count:,}",
        f"{waits.sum():.1f} s ({time.process_time() - cpu:.1f} s of CPU)",
        f"{peak_kb / 1e6:.2f} GB",
        wait,
    )


if __name__ == "__main__":
    algorithm, job, *counts = sys.argv[1:] or ["cdtw", "plain", "2000", "20000"]
    if len(counts) == 1:
        with tempfile.TemporaryDirectory() as scratch:
            measure(algorithm, job, int(counts[0]), Path(scratch))
    else:
        row("Algorithm", "Trajectories", "Time", "Peak memory", "Longest wait for Cancel")
        for count in counts:
            subprocess.run(
                [sys.executable, "-P", "-m", __spec__.name, algorithm, job, count], check=True
            )
