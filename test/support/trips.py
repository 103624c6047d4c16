"""Made-up trips for searches, each a (fixes, 2) array of metres with a fix a second."""

import numpy as np

from movesig.core import kinematics
from movesig.core.fixes import build_tracks


def station(count, seed=0, usual=None):
    """Walkers between the ten gates of a hall, on bent paths of 10 to 200 fixes."""
    random = np.random.default_rng(seed)
    around = np.sort(random.uniform(0, 2 * np.pi, 10))
    gates = np.column_stack([45 * np.cos(around), 20 * np.sin(around)])
    lengths = random.integers(10, 201, count)
    if usual:
        lengths = random.lognormal(np.log(usual), 0.6, count).clip(10, 200).astype(np.int64)
    trips = []
    for length in lengths:
        start, end = gates[random.choice(10, 2, replace=False)] + random.normal(0, 2.5, (2, 2))
        pace = random.gamma(8, size=length).cumsum()[:, None]
        share = (pace - pace[0]) / (pace[-1] - pace[0])
        bends = np.sin(np.pi * share * [1, 2, 3]) @ random.normal(0, [[4], [2], [1]], (3, 2))
        trips.append(start + share * (end - start) + bends + random.normal(0, 0.1, (length, 2)))
    return trips


def wanderers(count, seed=0):
    """Correlated random walks of 10 to 200 fixes, all over a town."""
    random, trips = np.random.default_rng(seed), []
    for length in random.integers(10, 201, count):
        heading = random.uniform(0, 7) + random.normal(0, 0.2, length).cumsum()
        steps = random.uniform(5, 15) * np.column_stack([np.cos(heading), np.sin(heading)])
        trips.append(random.uniform(0, 3000, 2) + steps.cumsum(axis=0))
    return trips


def noise(count, seed=0):
    """Fixes anywhere in one square, so that no bound tells two trips apart."""
    random = np.random.default_rng(seed)
    return [random.uniform(0, 100, (length, 2)) for length in random.integers(10, 201, count)]


def runs_of(tracks):
    """Real tracks on a plane, as the peers take them."""
    ground = tracks.ground.T
    centre = np.broadcast_to(np.median(ground, axis=1, keepdims=True), ground.shape)
    flat = kinematics.east_north_up(tracks.space, ground - centre, centre)[:2].T
    return np.split(np.ascontiguousarray(flat), tracks.offsets[1:-1])


def as_tracks(trips):
    ids = np.repeat(np.arange(len(trips)), [len(trip) for trip in trips])
    return build_tracks(ids, np.arange(len(ids)), *np.vstack(trips).T, max_speed_m_s=0)


def write_trips(path, trips):
    """As a GeoPackage in a UTM zone, with the fields id and t."""
    from osgeo import gdal

    ids = np.repeat(np.arange(len(trips)), [len(trip) for trip in trips])
    table = np.column_stack([ids, np.arange(len(ids)), np.vstack(trips) + (5e5 * np.array([1, 9]))])
    text = path.with_suffix(".csv")
    np.savetxt(text, table, "%.11g", ",", header="id,t,x,y", comments="")
    options = ["X_POSSIBLE_NAMES=x", "Y_POSSIBLE_NAMES=y", "AUTODETECT_TYPE=YES"]
    source = gdal.OpenEx(str(text), gdal.OF_VECTOR, open_options=options)
    where = {"dstSRS": "EPSG:32618", "reproject": False}
    gdal.VectorTranslate(str(path), source, layerCreationOptions=["SPATIAL_INDEX=NO"], **where)
    return str(path)
