"""The report on one fuzzy model."""

from __future__ import annotations

from ...core.clustering.clusters import Clustering
from ...core.fuzzy.evaluation import Evaluation, evaluation_pairs
from ...core.fuzzy.explaining import fired_rules, stages
from ...core.fuzzy.model import Target
from ...core.fuzzy.search import rmse
from ...core.fuzzy.training import Training
from ...core.language import tr
from ...core.similarity.comparison import TrajectoryComparison
from ..run import Run
from ..setting_names import parameter_name
from . import fuzzy_figures
from .page import render
from .tree_figures import dendrogram_figure

_LISTED_RULES = 10
_RULE_PAIRS = 5000
_SET_BY_A_MODEL = (
    *("DIMENSIONS", "INTERNAL_FIELDS", "EXTERNAL_FIELDS", "SCALES", "WEIGHTS"),
    *("RATINGS", "POPULATION", "GENERATIONS"),
)


def model_report(
    run: Run,
    layer_name: str,
    comparison: TrajectoryComparison,
    training: Training,
    seed: int,
    clustering: Clustering | None,
) -> str:
    model, test = training.model, training.test
    evaluation = Evaluation.of(model, evaluation_pairs(comparison, seed, run.progress))
    sims, scores = evaluation.pairs.sims, model.infer(test.sims)
    rated = model.target is Target.RATINGS and training.held_out
    target_name = tr("Your rating") if rated else tr("Weighted CDTW")
    settings: dict[str, object] = {"DASK_SCHEDULER": None}
    if not training.held_out:
        settings |= dict.fromkeys(_SET_BY_A_MODEL)
        own = vars(model.sampling).items()
        settings |= {parameter_name(name): getattr(value, "value", value) for name, value in own}
    names = comparison.trajectories.names
    return render(
        "model.html",
        run,
        settings,
        layer_name=layer_name,
        trajectories=len(comparison),
        training=training,
        model=model,
        left_out=[v.name for v in comparison.variables if v not in model.variables],
        error=rmse(scores, test.targets),
        front=fuzzy_figures.front_figure({tr("Validation pairs"): model}),
        fit=fuzzy_figures.fit_figure(test.targets, scores, target_name),
        rules=fired_rules(model, sims[:, :: sims.shape[1] // _RULE_PAIRS + 1])[:_LISTED_RULES],
        stages=stages(model),
        evaluation=evaluation,
        figures=fuzzy_figures,
        dendrogram=clustering and dendrogram_figure(clustering, names.__getitem__),
    )
