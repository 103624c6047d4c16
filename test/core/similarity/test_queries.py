"""Queries, routes, parts and directions against their twins, and pruning against brute force."""

from dataclasses import replace
from functools import cache
from itertools import groupby, product

import numpy as np
import pytest

from movesig.core import nearest
from movesig.core.errors import InputError
from movesig.core.fixes import build_tracks
from movesig.core.fuzzy.envelope import Envelope
from movesig.core.fuzzy.genes import Population
from movesig.core.fuzzy.operators import random_genes
from movesig.core.fuzzy.training import Search, train
from movesig.core.progress import silent
from movesig.core.similarity import cdtw
from movesig.core.similarity import comparison as comparing
from movesig.core.similarity.comparison import compare
from movesig.core.similarity.metric import TrajectoryMetric
from movesig.core.similarity.neighbours import EveryPair, find_neighbours
from movesig.core.similarity.notation import parse_scales
from movesig.core.similarity.query import Query
from movesig.core.similarity.scoring import calibrate
from movesig.core.similarity.variables import Context, Dimensions, Match, Route, Sampling
from movesig.test.naive import similarity as naive
from movesig.test.support import journeys as made
from movesig.test.support.journeys import journeys, series_of, shared_tracks, tracks_of

SCALES = parse_scales(made.CONTEXT["SCALES"])
CONTEXT = Context(Dimensions.STIEC, ["load", "grade"], ["wind", "cover"], SCALES)


def context(route, dimensions=Dimensions.STIEC):
    return replace(CONTEXT, dimensions=dimensions, sampling=Sampling(route=route))


def by_id(rows):
    return {id_: list(fixes) for id_, fixes in groupby(rows, lambda row: row["id"])}


@pytest.fixture
def pruning(monkeypatch):
    """Small layers are searched as large ones are, in several chunks and blocks."""
    monkeypatch.setattr(comparing, "TABLE_TRAJECTORIES", 0)
    monkeypatch.setattr(TrajectoryMetric, "break_even", lambda *_: 1)
    monkeypatch.setattr(nearest, "_CEILINGS_AT_ONCE", 1500)
    monkeypatch.setattr(nearest, "_BLOCK_QUERIES", 16)


@pytest.mark.parametrize("route", [Route.FRECHET, Route.HAUSDORFF])
@pytest.mark.parametrize("most_cells", [60, 1e9])
def test_routes_equal_their_definitions(route, most_cells, monkeypatch):
    monkeypatch.setattr(cdtw, "_MOST_HAUSDORFF_CELLS", most_cells)
    random = np.random.default_rng(0)
    runs = [5e6 + random.normal(size=(n, 3)).cumsum(0) for n in random.integers(2, 12, 40)]
    runs += [runs[0], runs[0] + 1e-6]
    truth = [[naive.ROUTES[route.value](r.tolist(), s.tolist()) for s in runs] for r in runs]
    series = replace(series_of(runs), route=route)
    np.testing.assert_allclose(cdtw.crossed(series, None, lambda: None), truth, 2e-4)
    np.testing.assert_allclose(cdtw.crossed(series, series, lambda: None), truth, 2e-4)


@pytest.mark.parametrize(("route", "match"), list(product(Route, Match)))
def test_every_variable_equals_the_twin_in_the_better_direction(route, match):
    corpus, queries = journeys(7, 1), journeys(4, 2, points=(3, 7))
    for row in queries:  # near enough for stretches of several fixes, and with other categories
        start = by_id(corpus)[row["id"]][2]
        row |= {axis: row[axis] % 1000 * 0.3 + start[axis] - 150 for axis in "xy"}
        row["cover"] = row["cover"] and row["cover"].replace("field", "zoo")
    comparison = compare(tracks_of(corpus), context(route))
    measure = calibrate(comparison)
    found = find_neighbours(
        comparison, measure, query=Query(tracks_of(queries), match=match, either_direction=True)
    ).columns()
    assert len(found["rank"]) == 28 and 0 < found["reversed"].sum() < 28
    for row in (dict(zip(found, values)) for values in zip(*found.values())):
        a, b = by_id(queries)[row["id_a"]], by_id(corpus)[row["id_b"]]
        ways = [
            naive.distances(q, b, route.value, match is Match.PART) for q in (a, naive.backwards(a))
        ]
        scores = [
            measure.score(np.array([[way[f"d_{v.name}"]] for v in measure.variables]))
            for way in ways
        ]
        assert row["similarity"] == pytest.approx(max(scores)[0], abs=1e-5)
        expected = {name: d for name, d in ways[row["reversed"]].items() if name in row}
        assert {name: row[name] for name in expected} == pytest.approx(expected, 2e-4, 1e-5, True)


@cache
def model(route):
    comparison = compare(tracks_of(journeys(30)), context(route))
    return train(comparison, search=Search(20, 3, guided_share=0)).model


@pytest.mark.parametrize(
    ("seed", "case"), list(enumerate(product(Route, Match, [*Dimensions, "fuzzy"]))), ids=str
)
def test_pruning_finds_what_brute_force_finds(pruning, seed, case):
    route, match, dimensions = case
    tracks, either = tracks_of(journeys(60, seed, points=(2, 9))), seed % 2 == 1
    whose = [{}, {"only": range(0, 60, 4)}, {"tracks": tracks_of(journeys(12, seed + 99))}][
        seed % 3
    ]
    if dimensions == "fuzzy":
        comparison, scorer = model(route).compare(tracks), model(route)
    else:
        comparison = compare(tracks, context(route, dimensions))
        scorer = calibrate(comparison)
        scorer = scorer.weighted(np.random.default_rng(seed).random(len(scorer.variables)) ** 3)
    query = Query(**whose, match=match, either_direction=either)
    found = find_neighbours(comparison, scorer, 3, query=query).nearest
    (every,) = EveryPair(
        comparison, scorer, query if whose else replace(query, only=range(60))
    ).parts()
    expected = every.where(every.rank <= 3)
    assert (found.a.tolist(), found.b.tolist()) == (expected.a.tolist(), expected.b.tolist())

    ceilings = np.empty((len(set(every.a)), 60), np.float32)
    rows, row = np.unique(every.a + found.metric.first_query, return_inverse=True)
    found.metric.ceilings(np.arange(60), silent)(rows, ceilings)
    assert (ceilings[row, every.b] >= every.similarity).all()


@pytest.mark.parametrize("route", Route)
def test_few_pairs_of_real_trips_are_computed_and_none_is_missed(pruning, route, monkeypatch):
    tracks, scored, scores = shared_tracks("storms"), [], TrajectoryMetric.scores
    comparison = compare(
        tracks, Context(Dimensions.S, sampling=Sampling(route=route)), for_queries=True
    )
    scorer, asked = model(Route.DTW).measure, Query(only=range(0, 692, 35))
    scorer = replace(
        scorer, variables=scorer.variables[:1], spreads=np.array([1e6]), weights=np.ones(1)
    )

    def counting(self, a, *rest):
        scored.extend(a)
        return scores(self, a, *rest)

    monkeypatch.setattr(TrajectoryMetric, "scores", counting)
    found = find_neighbours(comparison, scorer, 3, query=asked).nearest
    (every,) = EveryPair(comparison, scorer, asked).parts()
    assert found.b.tolist() == every.b[every.rank <= 3].tolist()
    assert len(scored) < 0.15 * len(every)


@pytest.mark.parametrize("match", Match)
@pytest.mark.parametrize("lacking", ["corpus", "queries"])
def test_a_search_on_the_earth_survives_copies_far_trips_and_absent_values(pruning, match, lacking):
    def on_earth(rows, blank):
        rows = [row | dict.fromkeys(["load", "wind", "cover"] * blank) for row in rows]
        rows = [
            row | {"x": row["x"] / 1e5 + 170 * (row["id"] % 7 == 0), "y": row["y"] / 1e5 + 50}
            for row in rows
        ]
        return tracks_of(rows, geographic=True)

    rows = journeys(30, points=(2, 8))
    rows += [{**row, "id": row["id"] + 35} for row in rows if row["id"] < 9]
    comparison = compare(on_earth(rows, lacking == "corpus"), CONTEXT)
    query = Query(
        on_earth([row for row in rows if row["id"] < 9], lacking == "queries"), match=match
    )
    found = find_neighbours(comparison, count=1, query=query).nearest
    assert found.b.tolist() == list(range(9)) and found.similarity == pytest.approx(1)


def test_the_level_plane_gives_the_distances_of_three_axes():
    random = np.random.default_rng(0)
    lonlat = np.repeat(random.normal(0, 0.15, (40, 2)), 9, axis=0) + random.normal(
        45, 0.01, (360, 2)
    )
    tracks = build_tracks(
        np.arange(360) // 9, range(360), *lonlat.T, geographic=True, max_speed_m_s=0
    )
    series, (a, b) = compare(tracks).distances.rows.series[0], np.triu_indices(40, 1)
    flat, exact = (
        cdtw.paired(s, s, a, b, lambda: None) for s in (series, replace(series, plane=None))
    )
    assert 10 < series.plane.holds(series).sum() < 40
    np.testing.assert_allclose(flat, exact, 2e-5)


def test_tiles_take_over_where_bounds_do_not_help(monkeypatch):
    monkeypatch.setattr(comparing, "TABLE_TRAJECTORIES", 0)
    trip, t = np.divmod(np.arange(150 * 30), 30)
    tracks = build_tracks(trip, t, *np.random.default_rng(0).random((2, len(t))))
    comparison, tiled, tiles = compare(tracks, Context(Dimensions.S)), [], TrajectoryMetric.tiles
    monkeypatch.setattr(TrajectoryMetric, "tiles", lambda *args: tiled.append(1) or tiles(*args))
    found = find_neighbours(comparison, count=1).nearest
    distances = comparison.among(np.arange(150))[0] + np.eye(150)
    assert tiled and found.b.tolist() == distances.argmin(axis=1).tolist()


@pytest.mark.parametrize("seed", range(8))
def test_the_envelope_covers_lower_and_missing_inputs(seed):
    random = np.random.default_rng(seed)
    system = Population.decode(random_genes(1, 1 + seed % 4, random)).system(0)
    sims = random.random((4, 50_000))
    lower = sims - random.exponential(0.02, sims.shape).clip(0, sims) * random.integers(
        0, 2, sims.shape
    )
    missing = random.random(sims.shape) < 0.1
    sims[missing], lower[missing] = 1, np.nan
    assert not (Envelope(system).infer(sims) < system.infer(lower) - 1e-9).any()


def test_a_query_changes_no_other_score():
    comparison, rows = compare(tracks_of(journeys(20)), CONTEXT), journeys(3, 5)
    far = [{**row, "id": 9, "x": row["x"] * 1e4} for row in rows if row["id"] == 1]
    alone, joined = (
        find_neighbours(comparison, query=Query(tracks_of(queries))).nearest.similarity
        for queries in (rows, rows + far)
    )
    np.testing.assert_allclose(joined[:30], alone, atol=1e-5)


def test_a_shape_is_found_anywhere_on_the_earth():
    east, north = np.array([[0, 1, 2, 2, 2, 3], [0, 0, 0, 1, 2, 2]]) * 0.01

    def tracks(*lines):
        ids = np.repeat(range(len(lines)), [len(x) for x, _ in lines])
        return build_tracks(ids, range(len(ids)), *np.hstack(lines), geographic=True)

    corpus = tracks((north, east), (2 * east + 100, north + 60))
    comparison = compare(corpus, Context(Dimensions.S, sampling=Sampling(route=Route.SHAPE)))
    for match, kept in (("whole", slice(None)), ("part", slice(1, 5))):
        found = find_neighbours(
            comparison, query=Query(tracks((east[kept], north[kept])), match=match)
        )
        assert found.nearest.b[0] == 1 and found.nearest.distances[0, 0] < 20


def test_queries_on_a_plane_are_not_compared_with_tracks_on_the_earth():
    on_earth = build_tracks([1, 1], [0, 1], [0, 1], [0, 1], geographic=True)
    with pytest.raises(InputError, match="no CRS"):
        find_neighbours(
            compare(tracks_of(journeys(3)), Context(Dimensions.S)), query=Query(on_earth)
        )
