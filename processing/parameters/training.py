"""The parameters of the genetic search, and models as files."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsProcessingParameterFile,
)

from ...core.errors import InputError
from ...core.fuzzy.model import Model
from ...core.fuzzy.modelfile import MAX_MODEL_BYTES, parse_model
from ...core.fuzzy.splits import Ratings
from ...core.fuzzy.training import Search
from ...core.language import tr
from ...core.limits import refuse_over
from ...core.similarity.trajectories import Trajectories
from ..reading.ratings import read_ratings
from ..run import Run
from .base import Group, Parameter, Total
from .context import InputTable
from .outputs import ReportOutput
from .values import SEED, Count

MODEL_FILES = tr("Fuzzy models (*.json)")


class ModelFile(Parameter):
    def definition(self) -> QgsProcessingParameterFile:
        return QgsProcessingParameterFile(
            self.name, self.label, optional=True, fileFilter=MODEL_FILES
        )

    def read(self, run: Run) -> Model | None:
        if not self.is_set(run):
            return None
        path = Path(run.algorithm.parameterAsFile(run.parameters, self.name, run.context))
        try:
            with path.open("rb") as file:
                text = file.read(MAX_MODEL_BYTES + 1)
        except OSError as error:
            raise InputError(
                "{name} cannot be read: {why}", name=self.name, why=error.strerror
            ) from None
        remedy = tr("Check that MODEL is a file that trainfuzzy wrote.")
        size = max(len(text), path.stat().st_size)
        refuse_over(MAX_MODEL_BYTES, size, tr("bytes of model file"), remedy)
        return parse_model(text)


class TrainingInput(Group):
    """Algorithms list `SEED` themselves, as clustering uses it too."""

    RATINGS = InputTable(
        "RATINGS",
        tr("Your own ratings of pairs"),
        help=tr(
            "A table with id_a, id_b and similarity from 0 to 1, for 20 or more pairs; with "
            "SPLIT_GAP also part_a and part_b. The rules then learn your ratings instead of "
            "weighted CDTW."
        ),
        advanced=True,
    )
    POPULATION = Count(
        "POPULATION",
        tr("Population of the search"),
        Search.population,
        minimum=4,
        maximum=5_000,
        advanced=True,
        help=tr("How many fuzzy systems compete in each generation. The default is the paper's."),
    )
    GENERATIONS = Count(
        "GENERATIONS",
        tr("Generations of the search"),
        Search.generations,
        maximum=100_000,
        advanced=True,
        help=tr("More take longer and fit a little better. The default is the paper's."),
    )
    MAX_RULES = Count(
        "MAX_RULES",
        tr("Most rules (0 = any number)"),
        Search.max_rules,
        advanced=True,
        help=tr(
            "Of the systems within this size, the smallest whose validation RMSE is within 0.005 "
            "of the best is chosen. It also picks another system from a saved model."
        ),
    )
    EXPLAINED = Total("RATINGS_EXPLAINED", tr("Share of unseen ratings' variance explained"))
    MEMBERS = (RATINGS, POPULATION, GENERATIONS, MAX_RULES, EXPLAINED)

    def ratings(self, run: Run, trajectories: Trajectories) -> Ratings | None:
        table = self.RATINGS.read(run)
        return None if table is None else read_ratings(run, table, trajectories)

    def search(self, run: Run) -> Search:
        counts = (self.POPULATION, self.GENERATIONS, SEED, self.MAX_RULES)
        return Search(*(count.read(run) for count in counts))


TRAINING = TrainingInput()
RULES = Total("RULES", tr("Rules of the model"))
RMSE = Total("RMSE", tr("The model's RMSE on unseen pairs"))
MODEL_REPORT = ReportOutput(
    help=tr(
        "The rules in words, the Pareto front, the fit on unseen pairs, the fuzzy sets, control "
        "surfaces and each variable's influence."
    ),
)
