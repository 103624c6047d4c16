"""Every method of the API on seeded data. As a script, it saves the results in the folder given.

To add an analysis, write a function that returns its results by name, and list it in `ANALYSES`.
"""

import dataclasses
import sys
from collections.abc import Mapping
from enum import Enum
from pathlib import Path

import numpy as np
from scipy import sparse

from movesig.core import api
from movesig.core.fuzzy.training import Search
from movesig.core.tables import Tabular
from movesig.test.support.animals import herd
from movesig.test.support.groups import simulated_crowd
from movesig.test.support.journeys import journeys, tracks_of
from movesig.test.support.walks import as_tracks, random_walks


def ships():
    """Across the antimeridian, with names, and with dates past 2038 as text."""
    random = np.random.default_rng(1)
    ship, fix = np.divmod(np.arange(20 * 50), 50)
    seconds = (fix * 600 + random.integers(0, 300, len(fix))).astype("timedelta64[s]")
    moves = random.normal(0, 0.002, (2, 20, 50)).cumsum(axis=2).reshape(2, -1)
    return api.build_tracks(
        [f"Åsa {number}" for number in ship],
        [f"{time}+02:00" for time in np.datetime64("2040-02-28T20:00:00") + seconds],
        x=(moves[0] + 360) % 360 - 180,
        y=moves[1] + 60,
        geographic=True,
        scenes=ship % 2,
    )


def crowd():
    return as_tracks(random_walks(seed=2, objects=14, fixes=40))


def compared_journeys(count):
    tracks = tracks_of(journeys(count, seed=3))
    context = api.Context(internal_fields=["load"], external_fields=["wind", "cover"])
    return tracks, api.compare_trajectories(tracks, context)


def trips():
    return {"trips": api.inspect_tracks(ships(), api.Splitting(split_gap_s=800))}


def encounters():
    tracks = ships()
    on_grid = api.PairRule(calculus=api.Calculus.C, step_s=900)
    return {
        "tracks": tracks,
        "nearby": api.pair_up(tracks, api.PairRule(max_distance_m=800)).encounters(),
        "on a grid": api.pair_up(tracks, on_grid).encounters(),
        "labels": api.labels(api.Calculus.C),
    }


def close_encounters():
    near = api.PairRule(max_distance_m=None)
    return {
        "ships": api.find_encounters(api.pair_up(ships(), near)).columns(),
        "crowd": api.find_encounters(api.pair_up(crowd(), near)).columns(),
    }


def groups():
    found = api.find_groups(api.pair_up(simulated_crowd(), api.PairRule(max_distance_m=2)))
    return {"groups": found, "members": found.by_member(), "lines": found.centre_lines()}


def association():
    days = api.associate(herd(seed=1, animals=6, days=8), api.AssociationRule(max_distance_m=60))
    networks = {"ships": api.associate(ships()), "days": days}
    return {name: [each.columns(), each.nodes.columns()] for name, each in networks.items()}


def matches():
    pairing = api.pair_up(crowd())
    patterns = ["overtake", "meet and pass", "(- -) ... (+ +)"]
    return {text: api.find_matches(pairing, api.parse_pattern(text)) for text in patterns}


def signatures():
    results, pairing = {}, api.pair_up(crowd())
    for measure, metric in zip((api.Measure.COMBINED, api.Measure.DURATION), api.Metric):
        signed = api.sign(pairing, api.SignatureRule(measure=measure))
        compared = api.compare_signatures(signed.cells, signed.values, metric)
        clusters = api.cluster_signatures(signed, compared)
        again = api.sort_into(clusters.kinds(), signed)
        results[metric.value] = [signed, compared.matrix(), clusters, again]
    return results


def hyper_signatures():
    tracks = as_tracks(random_walks(seed=4, fixes=200, synchronised=True))
    pairing = api.pair_up(tracks)
    signed = api.sign(pairing, api.SignatureRule(window_s=api.automatic_window_s(pairing)))
    grouped = api.group(tracks, signed)
    return {"windows": grouped, "distances": grouped.comparison.matrix()}


def neighbours():
    _, compared = compared_journeys(300)
    learnt = api.weighted_cdtw(compared, api.Guidance(class_field="mode"))
    found = api.find_neighbours(compared, learnt.measure, count=5)
    return {
        "similarities": api.similarity_matrix(compared),
        "weighting": learnt,
        "nearest": found.nearest,
        "clusters": api.cluster(len(compared), found.unlikeness),
        "routes": api.cluster_trajectories(compared, found),
    }


def fuzzy_model():
    tracks, compared = compared_journeys(40)
    trained = api.train(compared, search=Search(population=40, generations=20))
    model = api.parse_model(api.dump_model(trained.model))
    return {"model": model, "similarities": api.similarity_matrix(model.compare(tracks), model)}


ANALYSES = [
    trips,
    encounters,
    close_encounters,
    groups,
    association,
    matches,
    signatures,
    hyper_signatures,
    neighbours,
    fuzzy_model,
]


def arrays_in(result, name=""):
    """(name, array) for all the numbers and text in a result, however deep they lie."""
    if isinstance(result, Tabular):
        yield from arrays_in(result.columns(), f"{name}/columns")
    if dataclasses.is_dataclass(result):
        result = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    elif sparse.issparse(result):
        result = dict(zip(("rows", "columns", "values"), sparse.find(result)))
        order = np.lexsort((result["columns"], result["rows"]))
        result = {part: values[order] for part, values in result.items()}
    elif isinstance(result, (list, tuple)):
        result = dict(enumerate(result))

    if isinstance(result, Mapping):
        for key, value in result.items():
            yield from arrays_in(value, f"{name}/{key}")
    elif " at 0x" not in repr(result):  # what prints as its address is machinery, not a value
        array = np.asarray(result.name if isinstance(result, Enum) else result)
        yield name, array.astype(str) if array.dtype == object else array


if __name__ == "__main__":
    for analysis in ANALYSES:
        np.savez(Path(sys.argv[1], analysis.__name__), **dict(arrays_in(analysis())))
