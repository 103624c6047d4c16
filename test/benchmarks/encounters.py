"""findencounters against PostGIS, and from a day's CSV file of a busy coast.

Name the parts to run: postgis, growth, day. The made-up file is kept between runs.
"""

import sys
import tracemalloc

import numpy as np

from movesig.core import api, ragged
from movesig.test.benchmarks.commands import FOLDER, command, enable_plugin
from movesig.test.benchmarks.timing import race, row
from movesig.test.support import postgis as database
from movesig.test.support.coast import coast
from movesig.test.support.data import DATASETS

RANGE_M = 200
LINES = """
    DROP TABLE IF EXISTS tracks;
    CREATE UNLOGGED TABLE tracks AS
        SELECT id, ST_MakeLine(ST_MakePoint(x, y, z, time) ORDER BY time) AS line
        FROM fixes GROUP BY id;
    CREATE INDEX ON tracks USING gist (line gist_geometry_ops_nd);
    ANALYZE tracks;
"""
NEAR = f"""
    FROM tracks a JOIN tracks b
    ON a.id < b.id AND a.line &&& ST_Expand(b.line, {RANGE_M}, {RANGE_M}, {RANGE_M}, 0)
    WHERE ST_CPAWithin(a.line, b.line, {RANGE_M});
"""
PAIRS = f"SELECT a.id, b.id {NEAR}"
APPROACHES = (
    "SELECT a.id, b.id, ST_ClosestPointOfApproach(a.line, b.line), "
    f"ST_DistanceCPA(a.line, b.line) {NEAR}"
)


def find(tracks):
    """PostGIS knows no gaps, so none is allowed for here."""
    rule = api.PairRule(max_distance_m=RANGE_M, max_gap_s=1e9)
    return api.find_encounters(api.pair_up(tracks, rule))


def coast_tracks(vessels, hours):
    return api.build_tracks(*coast(vessels, hours), geographic=True)


def postgis():
    against_postgis("the harbour", DATASETS["ais"].tracks(), rounds=5)
    against_postgis("5,000 vessels for 2 hours", coast_tracks(5000, 2), rounds=1)


def against_postgis(title, tracks, rounds):
    """Both get geocentric metres. PostGIS has its lines and index made before the clock starts."""
    server = database.start()
    fixes = np.column_stack([ragged.owners(tracks.offsets), tracks.time_us / 1e6, tracks.ground])
    text = "".join("{:.0f},{!r},{!r},{!r},{!r}\n".format(*fix) for fix in fixes.tolist())
    server.sql(
        "DROP TABLE IF EXISTS fixes;"
        "CREATE TABLE fixes (id int, time float8, x float8, y float8, z float8);"
        f"COPY fixes FROM STDIN CSV;\n{text}\\.\n"
    )
    seconds, found = race(
        {
            "lines": lambda: server.sql(LINES),
            "ours": lambda: find(tracks),
            "pairs": lambda: server.sql(PAIRS),
            "approaches": lambda: server.sql(APPROACHES),
            "session": lambda: server.sql("SELECT postgis_version()"),
        },
        rounds,
    )
    pairs = set(zip(found["ours"].k.tolist(), found["ours"].l.tolist()))
    assert pairs == {(int(k), int(l)) for k, l in found["pairs"]}
    for name, work in {"pairs": "`ST_CPAWithin`", "approaches": "with time and distance"}.items():
        theirs = seconds[name] - seconds["session"]
        row(
            f"`find_encounters`, {title}: the same {len(pairs):,} pairs",
            f"{seconds['ours']:.3g} s",
            f"PostGIS, {work}: {theirs:.3g} s, after {seconds['lines']:.2g} s for its lines",
            f"{theirs / seconds['ours']:.1f}×",
        )


def growth():
    for vessels in 500, 5000, 50_000:
        tracks = coast_tracks(vessels, 1)
        seconds, found = race({"ours": lambda tracks=tracks: find(tracks)}, 1)
        tracemalloc.start()
        find(tracks)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(
            f"{vessels:,} vessels for an hour",
            f"{len(found['ours']):,} encounters",
            f"{seconds['ours']:.2f} s",
            f"{peak / 1e6:,.0f} MB",
        )


def coast_file(vessels):
    """In order of time, with MarineCadastre's first columns."""
    path = FOLDER / f"coast-{vessels}.csv"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        ids, seconds, longitude, latitude = coast(vessels)
        times = np.datetime64("2024-06-01") + seconds.astype("timedelta64[s]")
        with path.with_suffix(".part").open("w") as file:
            file.write("MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselType\n")
            for rows in np.array_split(np.argsort(seconds, kind="stable"), 100):
                columns = ids[rows], times[rows].astype(str), latitude[rows], longitude[rows]
                lines = zip(*(column.tolist() for column in columns))
                file.writelines("{},{},{},{},0.0,360.0,511,37\n".format(*line) for line in lines)
        path.with_suffix(".part").rename(path)
    return path


def day(vessels=5000):
    for title, *options in [("the automatic range",), ("500 m", "MAX_DISTANCE=500")]:
        fields = "ID_FIELD=MMSI", "TIME_FIELD=BaseDateTime"
        seconds, peak = command("movesig:findencounters", coast_file(vessels), *fields, *options)
        row(
            f"`findencounters` from a CSV file of {2000 * vessels:,} rows, at {title}",
            f"{seconds:.0f} s",
            f"{peak / 1e9:.2f} GB",
        )


if __name__ == "__main__":
    enable_plugin()
    parts = {part.__name__: part for part in (postgis, growth, day)}
    for name in sys.argv[1:] or parts:
        parts[name]()
