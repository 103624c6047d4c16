"""Whole `qgis_process` runs, from file to result: time and peak memory.

Name the parts to run: headline, memory, sampled. The made-up files are kept between runs.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from osgeo import gdal

from movesig.test.benchmarks.timing import race, row
from movesig.test.support.crowds import crowd, team
from movesig.test.support.headless import QGIS_PROCESS

FOLDER = Path(tempfile.gettempdir()) / "movesig-benchmarks"
CRS = "EPSG:32631"
FIELDS = ["ID_FIELD=id", "TIME_FIELD=time"]


def source(name, make_columns, suffix, dates=True):
    """The INPUT of a file of points in UTM, with date-times or seconds, in order of time."""
    text, package = FOLDER / f"{name}.csv", FOLDER / f"{name}.gpkg"
    if not text.exists():
        FOLDER.mkdir(exist_ok=True)
        ids, seconds, x, y = make_columns()
        times = np.datetime64("2024-06-01T12") + (seconds * 1000).round().astype("timedelta64[ms]")
        times = times if dates else seconds.round(3)
        with text.open("w") as file:
            file.write("id,time,x,y\n")
            for rows in np.array_split(np.argsort(seconds, kind="stable"), 100):
                columns = ids[rows], times[rows].astype(str), x[rows] + 5e5, y[rows] + 5.6e6
                lines = zip(*(column.tolist() for column in columns))
                file.writelines("{},{},{:.3f},{:.3f}\n".format(*line) for line in lines)
    if suffix == "csv":
        return text
    if not package.exists():
        gdal.UseExceptions()
        reading = ["X_POSSIBLE_NAMES=x", "Y_POSSIBLE_NAMES=y", "KEEP_GEOM_COLUMNS=NO"]
        points = gdal.OpenEx(
            str(text), gdal.OF_VECTOR, open_options=[*reading, "AUTODETECT_TYPE=YES"]
        )
        gdal.VectorTranslate(str(package), points, dstSRS=CRS, reproject=False)
    return package


def team_file(points, suffix="gpkg", dates=True):
    return source(
        f"team-{points}{'' if dates else '-seconds'}", lambda: team(points), suffix, dates
    )


def crowd_file(objects, fixes, suffix="gpkg"):
    return source(f"crowd-{objects}-{fixes}", lambda: crowd(objects, fixes), suffix)


def command(algorithm, points, *parameters):
    """Seconds and peak bytes of one run."""
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        peak = Path(scratch) / "peak"
        line = [QGIS_PROCESS, "run", algorithm, "--", f"INPUT={points}", *parameters]
        line = [word.replace("@", f"{scratch}/") for word in [*line, "OUTPUT=@output.gpkg"]]
        start = time.perf_counter()
        # A child's own peak would include the memory of this process at the fork.
        done = subprocess.run(["/usr/bin/time", "-f%M", "-o", peak, *line], capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return time.perf_counter() - start, int(peak.read_text()) * 1024


def joining_the_dots(points):
    return command("native:pointstopath", points, "GROUP_EXPRESSION=id", "ORDER_EXPRESSION=time")


@cache
def idle_bytes():
    return joining_the_dots(team_file(44))[1]


def headline():
    for dates in True, False:
        for options in [], ["MAX_DISTANCE=0"]:
            against_joining_the_dots(team_file(2_000_000, dates=dates), dates, options)


def against_joining_the_dots(points, dates, options):
    seconds, _ = race(
        {
            "ours": lambda: command("movesig:sesicluster", points, *FIELDS, *options),
            "theirs": lambda: joining_the_dots(points),
        },
    )
    row(
        f"`sesicluster`, 2 million points timed in {'date-times' if dates else 'seconds'}",
        *options or ["defaults"],
        f"{seconds['ours']:.1f} s",
        f"`native:pointstopath`: {seconds['theirs']:.1f} s",
        f"{seconds['ours'] / seconds['theirs']:.2f} of its time",
    )


def memory(points=10_000_000):
    seconds, peak = command("movesig:sesicluster", team_file(points), *FIELDS, "MAX_DISTANCE=0")
    row(
        f"Peak memory of `sesicluster`, {points:,} points ({seconds:.0f} s)",
        f"{peak / 1e6:,.0f} MB",
        f"QGIS idle: {idle_bytes() / 1e6:.0f} MB",
        f"{(peak - idle_bytes()) / points:.0f} bytes more per point",
    )


def sampled():
    for calculus in "BC":
        options = "MAX_DISTANCE=20", f"CALCULUS={calculus}"
        seconds, peak = command("movesig:sesicluster", crowd_file(5000, 470), *FIELDS, *options)
        row(f"Over 200,000 signatures, QTC_{calculus}", f"{seconds:.0f} s", f"{peak / 1e9:.1f} GB")


def enable_plugin():
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(FOLDER / "profile")
    subprocess.run([QGIS_PROCESS, "plugins", "enable", "movesig"], capture_output=True)


if __name__ == "__main__":
    enable_plugin()
    parts = {part.__name__: part for part in (headline, memory, sampled)}
    for name in sys.argv[1:] or parts:
        parts[name]()
