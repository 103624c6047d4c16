from __future__ import annotations

from ...core.fuzzy.evaluation import try_model
from ...core.fuzzy.model import Model
from ...core.fuzzy.modelfile import dump_model
from ...core.fuzzy.training import Training
from ...core.language import tr
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.context import CONTEXT, DASK_SCHEDULER
from ..parameters.neighbours import NEIGHBOUR_OUTPUTS
from ..parameters.outputs import FileOutput
from ..parameters.training import MODEL_FILES, MODEL_REPORT, RMSE, RULES, TRAINING, ModelFile
from ..parameters.values import SEED
from ..run import Run
from .comparing import ComparedLayer, compare_as, compare_layer, connect
from .modelling import log_model, train_model, write_report
from .ranking import count_queries, rank_and_write


class FuzzySimilarity(MovementAlgorithm):
    ID = "fuzzysimilarity"
    TITLE = tr("Find similar trajectories with fuzzy rules (CaFIRST)")
    GROUP = Toolbox.SIMILARITY
    SUMMARY = tr("Ranks and clusters journeys by rules that say why two are alike.")
    HELP = tr(
        "Scores every two trajectories from 0 to 1 with the fuzzy rules of CaFIRST: A "
        "context-aware hybrid fuzzy inference system for the similarity measure of multivariate "
        "trajectories, and lists each trajectory's most "
        "similar others. The Movement Signatures panel shows the rules that fired for a pair.\n\n"
        "Without a model, one is trained on this layer first, which takes ten or more "
        "trajectories. A saved model brings its own variables, scales and weights, so only the "
        "points, id and time need setting, and scores from different layers can be compared.\n\n"
        "The column teacher is the weighted CDTW that the rules approximate, unless they were "
        "trained on your ratings. Distances (d_) are ground metres, seconds, metres a second, "
        "percent of slope, or the field's own unit."
    )
    NEEDS = ("scipy", "shapely", "skfuzzy")
    MODEL = ModelFile(
        "MODEL",
        tr("Saved model (empty = train one)"),
        help=tr("From an earlier run. The layer must have the fields that the model compares."),
    )
    MODEL_OUTPUT = FileOutput(
        "MODEL_OUTPUT",
        tr("Model"),
        MODEL_FILES,
        by_default=False,
        help=tr("The model as a JSON file, to score other layers with."),
    )
    PARAMETERS = (
        *(CONTEXT, MODEL, TRAINING, DASK_SCHEDULER),
        *(NEIGHBOUR_OUTPUTS, MODEL_OUTPUT, MODEL_REPORT, RULES, RMSE),
    )

    def compute(self, run: Run) -> None:
        saved, reading, learning = self.MODEL.read(run), run.stage(0, 25), run.stage(25, 65)
        with connect(run) as executor:
            if saved:
                compared = compare_as(reading, saved, executor)
            else:
                compared = compare_layer(reading, executor, to_train=True, searches=True)
            count_queries(run, compared)
            training: Training | None
            if saved:
                model = _chosen(run, saved)
                training = _trial(learning, compared, model)
            else:
                training = train_model(learning, compared)
                model = training.model
            log_model(run, compared, model, training)
            tree = rank_and_write(run.stage(65, 97), compared, model, MODEL_REPORT.is_set(run))
            if self.MODEL_OUTPUT.is_set(run):
                self.MODEL_OUTPUT.write(run, dump_model(model))
            if training:
                write_report(run.stage(97, 100), compared, training, tree)


def _chosen(run: Run, model: Model) -> Model:
    if TRAINING.RATINGS.is_set(run):
        run.warn("RATINGS are not used, as MODEL is already trained.")
    most = TRAINING.MAX_RULES.read(run)
    return model.choosing(most) if most else model


def _trial(run: Run, compared: ComparedLayer, model: Model) -> Training | None:
    """How a saved model does here, if a report or classes ask for that."""
    if not (MODEL_REPORT.is_set(run) or compared.guidance.learns):
        return None
    return try_model(model, compared.comparison, compared.guidance, SEED.read(run), run.progress)
