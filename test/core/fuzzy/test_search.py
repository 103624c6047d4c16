import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from movesig.core.errors import InputError
from movesig.core.fuzzy import search
from movesig.core.fuzzy.explaining import fired_rules, partitions, stages
from movesig.core.fuzzy.genes import Population
from movesig.core.fuzzy.model import Candidate
from movesig.core.fuzzy.modelfile import dump_model, parse_model
from movesig.core.fuzzy.operators import guided_genes, offspring, random_genes
from movesig.core.fuzzy.splits import Ratings
from movesig.core.fuzzy.training import Search, train
from movesig.core.similarity.comparison import compare
from movesig.core.similarity.scoring import similarity_matrix
from movesig.core.similarity.variables import Context, Dimensions, Sampling
from movesig.core.similarity.weighting import Guidance
from movesig.test.naive import fuzzy as naive
from movesig.test.support.data import ROOT
from movesig.test.support.journeys import damaged_copies, journeys, tracks_of

QUICK = Search(population=40, generations=15)


@cache
def comparison():
    return compare(tracks_of(journeys(40)), Context(Dimensions.STIC, ["load", "grade"]))


@cache
def model():
    return train(comparison(), search=QUICK).model


@pytest.mark.parametrize("variables", [1, 2, 6])
def test_every_chromosome_is_a_sound_system_that_infers_as_the_twin_does(variables):
    random = np.random.default_rng(variables)
    genes = random_genes(19, variables, random) + guided_genes(6, np.ones(variables), random)
    for _ in range(10):
        genes = offspring(genes[random.permutation(25)], random)
    sims = random.choice([*random.random(12), 0, 0.5, 1, np.nan, np.nan], (6, 12))
    sims[:, 0], sims[:, 1] = 1, np.nan
    population, names = Population.decode(genes), [v.name for v in model().variables]
    for index, together in enumerate(population.infer(sims.astype(np.float32))):
        system = population.system(index)
        text = dump_model(replace(model(), front=[Candidate(0, 0, 0, 0, system)], chosen=0))
        assert parse_model(text).candidate.rules == population.rules[index]
        stored = json.loads(text)["front"][0]
        expected = [naive.infer(stored, dict(zip(names, pair))) for pair in sims.T]
        np.testing.assert_allclose(system.infer(sims), expected, atol=1e-12)
        np.testing.assert_allclose(together, expected, atol=1e-3)
        assert system.infer(sims)[0] == 1


def test_fronts_are_those_of_the_definition():
    costs = np.unique(np.random.default_rng(0).integers(0, 12, (2, 80)), axis=1)[:, ::-1]
    assert search.fronts(costs).tolist() == naive.fronts(list(zip(*costs)))


def test_the_search_improves_on_its_start_and_gives_a_front():
    def errors(generations):
        front = train(comparison(), search=replace(QUICK, generations=generations)).model.front
        return {candidate.rules: candidate.training_rmse for candidate in front}

    before, after = errors(0), errors(60)
    assert list(after) == sorted(after)
    assert (np.diff(list(after.values())) < 1e-4).all()
    best = [min(e for rules, e in front.items() if rules <= 40) for front in (before, after)]
    assert best[1] < 0.8 * best[0]


def test_the_seed_alone_decides_the_model(monkeypatch):
    monkeypatch.setattr(search, "core_count", lambda: 5)
    monkeypatch.setattr(search, "_BLOCK_VALUES", 2000)
    assert dump_model(train(comparison(), search=QUICK).model) == dump_model(model())
    other = train(comparison(), search=replace(QUICK, seed=1)).model
    assert dump_model(other) != dump_model(model())


def test_the_choice_is_the_smallest_that_is_nearly_best():
    errors = {4: 0.1, 10: 0.03, 20: 0.014, 50: 0.01}
    front = [Candidate(rules, 0, error, 0, model().system) for rules, error in errors.items()]
    offered = replace(model(), front=front)
    assert [offered.choosing(most).candidate.rules for most in (0, 19, 4)] == [20, 10, 4]
    with pytest.raises(InputError, match="has 4 rules"):
        offered.choosing(3)


def test_no_rule_uses_a_variable_without_weight():
    trained = train(comparison(), Guidance({"position": 0, "load": 0}), QUICK).model
    used = {trained.variables[k].name for c in trained.front for k in c.system.variables}
    assert used == {"speed", "direction", "duration", "grade"}


def test_a_trajectory_without_the_telling_variable_still_gets_neighbours():
    rows = [{**row, "tell": row["id"] % 3 if row["id"] else None} for row in journeys(30)]
    rows = [{**row, "mode": row["tell"]} for row in rows]
    labelled = compare(tracks_of(rows), Context(Dimensions.STIC, ["tell"]))
    trained = train(labelled, Guidance(class_field="mode"), QUICK).model
    assert trained.variables[trained.measure.weights.argmax()].name == "tell"
    for scorer in (trained, trained.measure, trained.choosing(2)):
        assert not np.isnan(similarity_matrix(labelled, scorer)).any()


def test_ratings_teach_what_no_weighted_mean_can():
    sims = model().measure.sims(comparison().distances.table)
    a, b = np.triu_indices(40, 1)
    both = np.minimum(sims[0], sims[1])[a, b]
    trained = train(comparison(), search=Search(60, 100), ratings=Ratings(a, b, both)).model
    linear = trained.measure.score(comparison().distances.table)[a, b]
    assert trained.candidate.test_rmse < 0.6 * np.sqrt(np.mean((linear - both) ** 2))


def test_fired_rules_add_up_to_the_score():
    sims = np.array([0.3, 0.9, 0.55, 0.2, 0.7, 1])
    rules = fired_rules(model(), sims)
    assert [r.strength for r in rules] == sorted((r.strength for r in rules), reverse=True)
    last = [rule for rule in rules if rule.subsystem == len(stages(model())) - 1]
    assert sum(r.share * r.consequent for r in last) == pytest.approx(model().system.infer(sims))
    assert any(rule.text.startswith("If position is ") for rule in rules)
    sims[1] = np.nan
    assert not any("and speed is" in rule.text for rule in fired_rules(model(), sims))


def test_partitions_sum_to_one_and_surfaces_end_at_one():
    for partition in partitions(model()):
        assert len(set(partition.labels)) == len(partition.peaks)
        np.testing.assert_allclose(partition.memberships(np.linspace(0, 1, 50)).sum(axis=0), 1)
    assert all(stage.surface()[1][-1, -1] == 1 for stage in stages(model()))


@pytest.mark.parametrize("shorten", [False, True])
def test_a_saved_model_gives_the_same_scores(shorten):
    saved = parse_model(dump_model(model().shortened() if shorten else model(), compact=shorten))
    again = similarity_matrix(saved.compare(comparison().trajectories.tracks), saved)
    assert (again == similarity_matrix(comparison(), model())).all()
    assert [c.test_rmse for c in saved.front] == [c.test_rmse for c in model().front]


def test_a_model_of_version_1_compares_routes_by_dtw_and_cuts_only_at_pauses():
    text = (ROOT / "test" / "stored" / "1" / "model.json").read_text(encoding="utf-8")
    old, migrated = json.loads(text), parse_model(text)
    assert migrated.sampling == Sampling(**old["sampling"])
    new = json.loads(dump_model(migrated))
    assert (old["version"], new["version"]) == (1, 2)
    assert new | {"version": 1, "sampling": old["sampling"]} == old


def test_a_model_imposes_its_kinds():
    rows = [{**row, "load": row["id"] + k % 2} for k, row in enumerate(journeys(3, points=(4, 5)))]
    applied = model().compare(tracks_of(rows))
    load = [variable.name for variable in applied.variables].index("load")
    assert applied.distances.rows.series[load].values.ravel().tolist() == [0.5, 1.5, 2.5]
    with pytest.raises(InputError, match="no CRS"):
        model().compare(
            tracks_of([{**r, "x": 1, "y": r["y"] / 1e5} for r in rows], geographic=True)
        )


def test_a_damaged_model_gives_a_clear_error_or_sound_scores():
    stored = json.loads(dump_model(model().shortened()))
    stored["front"], stored["chosen"] = [stored["front"][stored["chosen"]]], 0
    tracks, outcomes = tracks_of(journeys(3)), set()
    for text in [*damaged_copies(stored, 1500), "", "[" * 100_000, b"\xff\xfe\0", "7"]:
        try:
            damaged = parse_model(text)
            scores = similarity_matrix(damaged.compare(tracks), damaged.choosing())
            assert not (scores < 0).any() and not (scores > 1).any()
            dump_model(damaged).encode()
            outcomes.add("sound")
        except InputError as error:
            outcomes.add(str(error)[:12])
    assert {"sound", "The model is", "This is not ", "A newer Move"} <= outcomes
