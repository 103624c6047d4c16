"""What clusters are measured against: the kinds of encounter in a crowd, and real routes."""

from functools import cache

import numpy as np
from scipy.optimize import linear_sum_assignment

from movesig.core import api
from movesig.core.clustering.routes import cluster_routes
from movesig.core.paths import Paths
from movesig.test.support.data import DATASETS, Dataset

FILES = {
    **DATASETS,
    "students03": Dataset("pedestrians_students03.csv", "id"),
    "junction": Dataset("junction_routes.csv", "id"),
}
CROWDS = "zara01", "students03", "eth"


@cache
def fixes(name):
    """ids, times, x and y."""
    file, rows = FILES[name], FILES[name].rows()
    ids, times, x, y = ([row[key] for row in rows] for key in (file.id, file.time, file.x, file.y))
    return np.array(ids), np.array(times), np.array(x, float), np.array(y, float)


def tracks_of(name):
    file = FILES[name]
    return api.build_tracks(*fixes(name), geographic=bool(file.crs), time_unit_s=file.time_unit)


def on_the_earth(name):
    ids, times, x, y = fixes(name)
    return api.build_tracks(ids, times, 8 + x / 76_056, 47 + y / 111_171, geographic=True)


def default_clusters(tracks, max_distance_m=None):
    found = api.sign(api.pair_up(tracks, api.PairRule(max_distance_m=max_distance_m)))
    return api.cluster_signatures(found, api.compare_signatures(found.cells, found.values))


def default_phases(tracks):
    pairing = api.pair_up(tracks)
    rule = api.SignatureRule(window_s=api.automatic_window_s(pairing))
    phases = api.group(tracks, api.sign(pairing, rule))
    return api.cluster_signatures(phases, phases.comparison)


def crowd_kinds(found):
    """Same way, crossing, opposite, passing one who stands, and both standing."""
    paths, seconds = Paths.on_ground(found.tracks), (found.end_us - found.start_us) / 1e6
    a, b = (
        paths.at(who, found.end_us) - paths.at(who, found.start_us) for who in (found.k, found.l)
    )
    lengths = np.linalg.norm([a, b], axis=1)
    standing = (lengths < 0.3 * seconds).sum(axis=0)
    cosine = (a * b).sum(axis=0) / lengths.prod(axis=0).clip(1e-30)
    return np.where(standing, 2 + standing, np.digitize(-cosine, [-(0.5**0.5), 0.5**0.5]))


def contingency(a, b):
    a, b = (np.unique(labels, return_inverse=True)[1] for labels in (a, b))
    table = np.zeros((a.max() + 1, b.max() + 1))
    np.add.at(table, (a, b), 1)
    return table


def adjusted_rand(a, b):
    table = contingency(a, b)
    both, rows, columns, every = (
        (counts * (counts - 1)).sum() for counts in (table, table.sum(1), table.sum(0), table.sum())
    )
    chance = rows * columns / every
    return (both - chance) / ((rows + columns) / 2 - chance)


def matched_share(truth, labels):
    """Under the best one-to-one match of clusters to classes. Outliers count as wrong."""
    table = contingency(truth[labels > 0], labels[labels > 0])
    return table[linear_sum_assignment(-table)].sum() / len(truth)


def labelled_trips(name, field, dimensions=api.Dimensions.S):
    """Each trip's label, and 1 - similarity."""
    compared = api.compare_trajectories(tracks_of(name), api.Context(dimensions))
    label = {row[FILES[name].id]: row[field] for row in FILES[name].rows()}
    truth = np.array([label[str(trip)] for trip in compared.trajectories.ids])
    return truth, 1 - api.similarity_matrix(compared)


def clusters_of(unlike, clusters=0, method=cluster_routes):
    return method(len(unlike), lambda to: lambda of: unlike[of][:, to], clusters)
