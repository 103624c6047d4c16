import numpy as np
import pytest
from scipy import optimize

from movesig.core.errors import InputError
from movesig.core.similarity.comparison import compare
from movesig.core.similarity.learning import Examples, learn_weights
from movesig.core.similarity.scoring import calibrate
from movesig.core.similarity.variables import Context
from movesig.core.similarity.weighting import Guidance, weighted_cdtw
from movesig.test.support.journeys import journeys, shared_tracks, tracks_of


def test_the_telling_variable_gets_the_weight_and_context_beats_position():
    comparison = compare(tracks_of(journeys(40)), Context(internal_fields=["load", "grade"]))
    weighting = weighted_cdtw(comparison, Guidance(class_field="mode"))
    assert weighting.measure.variables[weighting.measure.weights.argmax()].name == "speed"
    assert weighting.accuracy.in_context > 0.95 > 0.7 > weighting.accuracy.position_only


def test_accuracy_on_meaningless_classes_stays_at_chance():
    """Weights that had seen the held-out classes would find them in one of the random fields."""
    random, fields = np.random.default_rng(0), [f"f{k}" for k in range(20)]
    noise = [dict(zip([*fields, "mode"], random.choice(["a", "b"], 21))) for _ in range(30)]
    tracks = tracks_of([{**row, **noise[row["id"]]} for row in journeys(30)])
    weighting = weighted_cdtw(
        compare(tracks, Context(internal_fields=fields)), Guidance({}, "mode")
    )
    assert weighting.accuracy.in_context < 0.62


def test_the_gradient_is_that_of_the_loss_also_with_missing_values(monkeypatch):
    random, minimize, errors = np.random.default_rng(0), optimize.minimize, []
    sims = random.random((3, 12, 12))
    sims[1:][random.random((2, 12, 12)) < 0.3] = np.nan

    def checking(loss, start, **options):
        at = start * [0.5, 1, 2]
        errors.append(optimize.check_grad(lambda w: loss(w)[0], lambda w: loss(w)[1], at))
        return minimize(loss, start, **options)

    monkeypatch.setattr(optimize, "minimize", checking)
    learn_weights(sims, np.arange(12) % 3)
    assert errors[0] < 1e-5


def test_one_class_is_an_error():
    tracks = tracks_of([{**row, "mode": "foot"} for row in journeys(4)])
    with pytest.raises(InputError, match="two or more classes"):
        weighted_cdtw(compare(tracks), Guidance(class_field="mode"))


def test_context_tells_cars_from_buses_better_than_position():
    comparison = compare(shared_tracks("gotrack", "mode"))
    examples = Examples.draw(comparison, comparison.trajectories.classes("mode").codes)
    splits = [np.random.default_rng(seed).permutation(len(comparison)) % 3 for seed in range(20)]
    accuracy = examples.accuracy(calibrate(comparison), True, splits)
    assert accuracy.in_context >= accuracy.position_only + 0.04
