"""The report that sets S, ST, STIC and STIEC side by side."""

from __future__ import annotations

from ...core.fuzzy.evaluation import Contexts
from ..run import Run
from .fuzzy_figures import box_figure, front_figure
from .page import render


def contexts_report(run: Run, layer_name: str, trajectories: int, contexts: Contexts) -> str:
    levels = {level.dimensions.value: level for level in contexts.levels}
    return render(
        "contexts.html",
        run,
        {"DASK_SCHEDULER": None},
        layer_name=layer_name,
        trajectories=trajectories,
        contexts=contexts,
        boxes=box_figure(list(levels), [level.evaluation.quartiles for level in contexts.levels]),
        fronts=front_figure({name: level.training.model for name, level in levels.items()}),
        sensitivities=[
            dict(zip(level.training.model.variables, level.evaluation.sensitivity))
            for level in contexts.levels
        ],
    )
