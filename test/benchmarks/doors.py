"""Every analysis on a small and a large input, through `qgis_process`, the desktop and the API.

Name the doors to time: process, desktop, python.
"""

import sys
import time

from movesig.core import api
from movesig.test.benchmarks import commands
from movesig.test.benchmarks.timing import row
from movesig.test.support.crowds import crowd, team
from movesig.test.support.desktop import run_in_desktop

SCALES = 1, 10
NEAR = {"MAX_DISTANCE": 10}
JOBS = {
    "inspecttracks": ("crowd", {}),
    "findencounters": ("crowd", NEAR),
    "findgroups": ("crowd", NEAR),
    "association": ("crowd", NEAR),
    "qtclabel": ("crowd", NEAR),
    "findpattern": ("crowd", NEAR),
    "sesicluster": ("crowd", NEAR),
    "hypersesi": ("team", {"WINDOW": 10}),
    "cdtw": ("trips", {}),
    "fuzzysimilarity": ("trips", {}),
}
WALKERS = {"crowd": (500, 200), "trips": (100, 50)}
TEAM_POINTS = 100_000


def file_of(data, scale, suffix="gpkg"):
    if data == "team":
        return commands.team_file(TEAM_POINTS * scale, suffix)
    objects, fixes = WALKERS[data]
    return commands.crowd_file(objects * scale, fixes, suffix)


def process():
    commands.enable_plugin()
    row("qgis_process", "GeoPackage", "× 10", "CSV × 10")
    for algorithm, (data, options) in JOBS.items():
        settings = {"CRS": commands.CRS, **options}
        words = [*commands.FIELDS, *(f"{name}={value}" for name, value in settings.items())]
        runs = [
            commands.command(f"movesig:{algorithm}", file_of(data, scale, suffix), *words)
            for suffix, scale in (("gpkg", 1), ("gpkg", 10), ("csv", 10))
        ]
        row(algorithm, *(f"{seconds:.1f} s, {peak / 1e6:,.0f} MB" for seconds, peak in runs))


def in_the_desktop(desktop):
    """Seconds until the panel shows the temporary result."""
    from movesig.test.ui.stage import Stage

    stage = Stage(desktop)
    stage.open(380)
    stage.canvas.setRenderFlag(False)

    def seconds(algorithm, points, options):
        stage.clear()
        start = time.perf_counter()
        stage.run(algorithm, str(points), ID_FIELD="id", TIME_FIELD="time", **options)
        return time.perf_counter() - start

    return {
        algorithm: [seconds(algorithm, file_of(data, scale), options) for scale in SCALES]
        for algorithm, (data, options) in JOBS.items()
    }


def desktop():
    found = run_in_desktop("movesig.test.benchmarks.doors:in_the_desktop", timeout_s=600)
    row("Desktop", "Small", "× 10")
    for algorithm, times in found.items():
        row(algorithm, *(f"{seconds:.1f} s" for seconds in times))


def near(tracks):
    return api.pair_up(tracks, api.PairRule(max_distance_m=NEAR["MAX_DISTANCE"]))


def clustered_encounters(tracks):
    signatures = api.sign(near(tracks), api.SignatureRule())
    compared = api.compare_signatures(signatures.cells, signatures.values)
    return api.cluster_signatures(signatures, compared)


def clustered_windows(tracks):
    signatures = api.sign(api.pair_up(tracks, api.PairRule()), api.SignatureRule(window_s=10))
    compared = api.group(tracks, signatures).comparison
    return api.cluster(len(compared), compared.distances)


def fuzzy_neighbours(tracks):
    compared = api.compare_trajectories(tracks, api.Context())
    return api.find_neighbours(compared, api.train(compared).model)


CALLS = {
    "inspecttracks": lambda tracks: api.inspect_tracks(tracks).columns(),
    "findencounters": lambda tracks: api.find_encounters(near(tracks)).columns(),
    "findgroups": lambda tracks: api.find_groups(near(tracks)).columns(),
    "association": lambda tracks: api.associate(
        tracks, api.AssociationRule(max_distance_m=NEAR["MAX_DISTANCE"])
    ).columns(),
    "qtclabel": lambda tracks: near(tracks).encounters().episodes,
    "findpattern": lambda tracks: api.find_matches(near(tracks), api.parse_pattern("overtake")),
    "sesicluster": clustered_encounters,
    "hypersesi": clustered_windows,
    "cdtw": lambda tracks: api.find_neighbours(api.compare_trajectories(tracks, api.Context())),
    "fuzzysimilarity": fuzzy_neighbours,
}


def python():
    def seconds(call, data, scale):
        objects, fixes = WALKERS.get(data, (0, 0))
        columns = team(TEAM_POINTS * scale) if data == "team" else crowd(objects * scale, fixes)
        start = time.perf_counter()
        call(api.build_tracks(*columns))
        return time.perf_counter() - start

    row("Python", "Small", "× 10")
    for algorithm, (data, _) in JOBS.items():
        row(algorithm, *(f"{seconds(CALLS[algorithm], data, scale):.1f} s" for scale in SCALES))


if __name__ == "__main__":
    doors = {door.__name__: door for door in (process, desktop, python)}
    for name in sys.argv[1:] or doors:
        doors[name]()
