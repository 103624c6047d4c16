from __future__ import annotations

from ...core.language import tr
from ...core.similarity.weighting import weighted_cdtw
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.context import CONTEXT, DASK_SCHEDULER
from ..parameters.neighbours import NEIGHBOUR_OUTPUTS
from ..parameters.values import SEED
from ..run import Run
from .comparing import compare_layer, connect, log_weights
from .ranking import count_queries, rank_and_write


class Cdtw(MovementAlgorithm):
    ID = "cdtw"
    TITLE = tr("Find similar trajectories (CDTW)")
    GROUP = Toolbox.SIMILARITY
    SUMMARY = tr("Ranks and clusters journeys by route, speed, duration and context.")
    HELP = tr(
        "Compares every two trajectories by context-based dynamic time warping (Sharif and "
        "Alesheikh 2017), one variable at a time, and lists each trajectory's most similar "
        "others. Start here: it needs no training, and works from two trajectories on. With a "
        "query or a filter it finds only what is like those, as a whole or as a stretch.\n\n"
        "Each variable gives a distance d in its own unit: ground metres for position and length "
        "(the layer's unit if it has no CRS), seconds for duration, metres a second for speed, "
        "percent for slope. Its similarity is 1 for equal values and 0.5 at the layer's median "
        "distance, so scores are relative to the layer. The overall similarity is the weighted "
        "mean, without the variables that either trajectory lacks.\n\n"
        "With a class field, the weights are learnt from the labelled trajectories, every "
        "trajectory gets a predicted class, and the log says whether context predicts better "
        "than position alone."
    )
    NEEDS = ("scipy", "shapely")
    PARAMETERS = (CONTEXT, DASK_SCHEDULER, NEIGHBOUR_OUTPUTS)

    def compute(self, run: Run) -> None:
        with connect(run) as executor:
            compared = compare_layer(run.stage(0, 40), executor, to_train=False, searches=True)
            comparison, progress = compared.comparison, run.stage(40, 50).progress
            count_queries(run, compared)
            weighting = weighted_cdtw(comparison, compared.guidance, SEED.read(run), progress)
            log_weights(run, comparison, weighting.measure, weighting.accuracy)
            rank_and_write(run.stage(50, 100), compared, weighting.measure)
