"""The steps that trainfuzzy and fuzzysimilarity share: train a model, and tell of it."""

from __future__ import annotations

from ...core.clustering.clusters import Clustering
from ...core.fuzzy.model import Model
from ...core.fuzzy.training import Training, train
from ..parameters.training import MODEL_REPORT, RMSE, RULES, TRAINING
from ..parameters.values import SEED
from ..reports.model import model_report
from ..run import Run
from .comparing import ComparedLayer, log_weights


def train_model(run: Run, compared: ComparedLayer) -> Training:
    ratings = TRAINING.ratings(run.stage(0, 0), compared.comparison.trajectories)
    return train(
        compared.comparison, compared.guidance, TRAINING.search(run), ratings, run.progress
    )


def log_model(run: Run, compared: ComparedLayer, model: Model, training: Training | None) -> None:
    log_weights(run, compared.comparison, model.measure, training.accuracy if training else None)
    run.log(
        "The model has {c.rules} rules. On pairs that it was not trained on, its RMSE was "
        "{c.test_rmse:.4f}.",
        c=model.candidate,
    )
    for index, variable in enumerate(model.variables):
        if index not in model.system.variables:
            run.log("Its rules do without {name}.", name=variable.name)
    if training:
        log_ratings(run, training)
    RULES.write(run, model.candidate.rules)
    RMSE.write(run, model.candidate.test_rmse)


def log_ratings(run: Run, training: Training) -> None:
    if training.explained is None:
        return
    if training.explained:
        run.log(
            "The rules explain {share:.0%} of unseen ratings' variance.", share=training.explained
        )
    else:
        run.warn(
            "The ratings taught the model nothing: on unseen pairs it does no better than their "
            "mean. Rate more pairs, both alike and unlike, or add the fields that you judge by."
        )
    TRAINING.EXPLAINED.write(run, training.explained)


def write_report(
    run: Run, compared: ComparedLayer, training: Training, clustering: Clustering | None = None
) -> None:
    if MODEL_REPORT.is_set(run):
        name, seed = compared.layer.source["layer_name"], SEED.read(run)
        report = model_report(run, name, compared.comparison, training, seed, clustering)
        MODEL_REPORT.write(run, report)
