from __future__ import annotations

from ...core.fuzzy.modelfile import dump_model
from ...core.language import tr
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.context import CONTEXT, DASK_SCHEDULER
from ..parameters.outputs import FileOutput
from ..parameters.training import MODEL_FILES, MODEL_REPORT, RMSE, RULES, TRAINING
from ..parameters.values import SEED
from ..run import Run
from .comparing import compare_layer, connect
from .modelling import log_model, train_model, write_report


class TrainFuzzy(MovementAlgorithm):
    ID = "trainfuzzy"
    TITLE = tr("Train a fuzzy similarity model (CaFIRST)")
    GROUP = Toolbox.SIMILARITY
    SUMMARY = tr("Learns readable rules for what makes two journeys alike, and saves them.")
    HELP = tr(
        "Fits a chain of fuzzy rule tables, such as 'if position is alike and speed is very "
        "alike, then similarity is 0.85', with the genetic search of CaFIRST: A context-aware "
        "hybrid fuzzy inference system for the similarity measure of multivariate trajectories. "
        "The rules' inputs are each variable's CDTW "
        "similarity, from 0 to 1.\n\n"
        "By default the rules are a readable approximation of weighted CDTW. With a class field "
        "they follow weights learnt from it, and with a table of ratings they follow your own "
        "judgement. 60% of the trajectories fit the rules, 20% choose among the systems found, "
        "and 20% measure the error. Ten or more are needed.\n\n"
        "The model holds its variables, scales and whole Pareto front. Give it to 'Find similar "
        "trajectories with fuzzy rules' to score any layer with the same fields on one scale."
    )
    NEEDS = ("scipy", "skfuzzy")
    OUTPUT = FileOutput("OUTPUT", tr("Model"), MODEL_FILES, help=tr("A readable JSON file."))
    PARAMETERS = (CONTEXT, TRAINING, SEED, DASK_SCHEDULER, OUTPUT, MODEL_REPORT, RULES, RMSE)

    def compute(self, run: Run) -> None:
        with connect(run) as executor:
            compared = compare_layer(run.stage(0, 30), executor, to_train=True)
            training = train_model(run.stage(30, 95), compared)
            log_model(run, compared, training.model, training)
            self.OUTPUT.write(run, dump_model(training.model))
            write_report(run.stage(95, 100), compared, training)
