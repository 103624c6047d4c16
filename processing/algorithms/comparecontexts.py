from __future__ import annotations

from ...core.fuzzy.evaluation import compare_contexts
from ...core.language import tr
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.context import CONTEXT, DASK_SCHEDULER
from ..parameters.outputs import NO_GEOMETRY, LayerOutput, ReportOutput
from ..parameters.training import TRAINING
from ..parameters.values import SEED
from ..reports.contexts import contexts_report
from ..run import Run
from ..writing.table import Table, typed
from .comparing import compare_layer, connect, log_weights
from .modelling import log_ratings


class CompareContexts(MovementAlgorithm):
    ID = "comparecontexts"
    TITLE = tr("Compare kinds of context (S, ST, STIC, STIEC)")
    GROUP = Toolbox.SIMILARITY
    SUMMARY = tr("Shows how time, internal and external context change the similarities.")
    HELP = tr(
        "Repeats on your data the evaluation of CaFIRST: A context-aware hybrid fuzzy inference "
        "system for the similarity measure of multivariate trajectories. "
        "It trains a fuzzy model on space alone (S), then with time (ST), internal "
        "context (STIC) and external context (STIEC), and sets their similarities, from 0 to 1, "
        "side by side: box plots, mean and standard deviation, and a one-way ANOVA.\n\n"
        "All pairs are used, or a sample of 100,000. Pairs share trajectories and are not "
        "independent, so the p-value overstates the evidence. With a class field, the accuracy "
        "of each model's weights tells which context is worth having."
    )
    NEEDS = ("scipy",)
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Similarity by kind of context"),
        NO_GEOMETRY,
        help=tr("A row per model: its similarities' statistics, its size and error, the ANOVA."),
    )
    REPORT = ReportOutput(
        help=tr("Box plots, the ANOVA, each variable's influence, and the Pareto fronts."),
    )
    PARAMETERS = (CONTEXT, TRAINING, SEED, DASK_SCHEDULER, OUTPUT, REPORT)

    def compute(self, run: Run) -> None:
        with connect(run) as executor:
            compared = compare_layer(run.stage(0, 20), executor, to_train=True)
            contexts = compare_contexts(
                compared.comparison,
                compared.guidance,
                TRAINING.search(run),
                TRAINING.ratings(run.stage(20, 20), compared.comparison.trajectories),
                run.stage(20, 98).progress,
            )
        fullest = contexts.levels[-1].training
        log_weights(run, compared.comparison, fullest.model.measure, fullest.accuracy)
        log_ratings(run, fullest)
        self.OUTPUT.write(run.stage(98, 99), Table(typed(compared.layer, contexts.columns())))
        if self.REPORT.is_set(run):
            name, count = compared.layer.source["layer_name"], len(compared.comparison)
            self.REPORT.write(run, contexts_report(run, name, count, contexts))
