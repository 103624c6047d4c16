"""The report that sets S, ST, STIC and STIEC side by side."""

from __future__ import annotations

from ...core.fuzzy.evaluation import Contexts
from ..parameters.context import ComparedLayer
from ..parameters.scheduler import DASK_SCHEDULER
from ..run import Run
from .fuzzy_figures import box_figure, front_figure
from .page import render


def contexts_report(run: Run, compared: ComparedLayer, contexts: Contexts) -> str:
    levels = {level.dimensions.value: level for level in contexts.levels}
    return render(
        "contexts.html",
        run,
        {DASK_SCHEDULER.name: None},
        layer_name=compared.layer.source["layer_name"],
        trajectories=len(compared.comparison),
        contexts=contexts,
        boxes=box_figure(list(levels), [level.survey.quartiles for level in contexts.levels]),
        fronts=front_figure({name: level.training.model for name, level in levels.items()}),
        sensitivities=[
            dict(zip(level.training.model.variables, level.survey.sensitivity))
            for level in contexts.levels
        ],
    )
