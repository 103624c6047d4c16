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
from .ranking import count_rows, rank_and_write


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
                compared = compare_layer(reading, executor, to_train=True)
            count_rows(run, len(compared.comparison))
            training = _try(learning, compared, saved) if saved else train_model(learning, compared)
            log_model(run, compared, training)
            ranking, for_report = run.stage(65, 97), MODEL_REPORT.is_set(run)
            tree = rank_and_write(ranking, compared, training.model, for_report)
            if self.MODEL_OUTPUT.is_set(run):
                self.MODEL_OUTPUT.write(run, dump_model(training.model))
            write_report(run.stage(97, 100), compared, training, tree)


def _try(run: Run, compared: ComparedLayer, model: Model) -> Training:
    if TRAINING.RATINGS.is_set(run):
        run.warn("RATINGS are not used, as MODEL is already trained.")
    if TRAINING.MAX_RULES.read(run):
        model = model.choosing(TRAINING.MAX_RULES.read(run))
    return try_model(model, compared.comparison, compared.guidance, SEED.read(run), run.progress)
