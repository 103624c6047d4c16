"""A fuzzy model, one step of its chain at a time."""

from __future__ import annotations

from ...core.fuzzy.explaining import Stage, stages
from ...core.language import tr
from ..model.panel_model import PanelModel
from ..plots.fuzzy import FrontPlot, StagePlot
from ..widgets import Choices, Readout, column
from .view import View

FRONT = -1


class FuzzyView(View):
    def __init__(self, model: PanelModel) -> None:
        super().__init__(model)
        self.part = Choices(tr("Which part of the model to show"))
        self.stage, self.front, self.readout = StagePlot(), FrontPlot(), Readout(3)
        self.lay_out(column(self.part, self.stage, self.front, self.readout))
        self.front.hide()
        self.part.activated.connect(self.refresh)
        for plot in self.stage, self.front:
            plot.pointed.connect(self.readout.say)

    def present(self) -> None:
        fuzzy, result = self.model.fuzzy, self.model.result
        if fuzzy is None:
            gone = tr("No feature that holds the model is left. Open the model's file instead.")
            self.explain(result.problems.get("fuzzy", gone) if result else gone)
            return
        self.explain("")
        chain = stages(fuzzy)
        names = [_name(number, stage) for number, stage in enumerate(chain, 1)]
        self.part.fill([*zip(names, range(len(chain))), (tr("Pareto front"), FRONT)])
        part = self.part.currentData()
        self.stage.setVisible(part != FRONT)
        self.front.setVisible(part == FRONT)
        if part == FRONT:
            self.front.show_model(fuzzy)
            hint = tr("Each point is the best system found with that many rules.")
        else:
            self.stage.show_stage(chain[part])
            hint = tr("The margins show the fuzzy sets, dotted before tuning.")
        chosen = fuzzy.candidate
        summary = tr(
            "{rules} rules, test RMSE {rmse:.3f}.", rules=chosen.rules, rmse=chosen.test_rmse
        )
        self.readout.rest(f"{summary} {hint}")


def _name(number: int, stage: Stage) -> str:
    inputs = " × ".join(part.name for part in (stage.so_far, stage.own) if part)
    return tr("Step {number}: {inputs}", number=number, inputs=inputs)
