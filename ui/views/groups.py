"""Who is with whom over time: a lane for each object, in the colour of its group."""

from __future__ import annotations

import numpy as np

from ...core.errors import InputError
from ...core.language import tr
from ...processing import palette
from ..model.panel_model import PanelModel
from ..model.result import Result
from ..plots.lanes import LanesPlot, Spells
from ..widgets import Readout, column
from .view import View

_MOST_NAMES = 12


class GroupsView(View):
    def __init__(self, model: PanelModel) -> None:
        super().__init__(model)
        self.plot, self.readout = LanesPlot(tr("Groups over time")), Readout(2)
        self.lay_out(column(self.plot, self.readout))
        self._result: Result | None = None
        self.row = np.empty(0, np.int64)
        """Of each spell."""
        self._parties = np.empty(0, np.int64)
        """Of each row. A party stays the same while its members join and leave."""
        self.plot.describe = lambda spell: self._describe(self.row[spell : spell + 1])
        self.plot.pointed.connect(self.readout.say)
        self.plot.picked.connect(self._pick)
        model.selection_changed.connect(self.refresh)
        model.played.connect(self.plot.show_time)

    def present(self) -> None:
        result, selection = self.model.result, self.model.selection
        if result is None:
            return
        if result is not self._result:
            self.plot.show_spells(self._spells(result), self.model.clock())
            self._result = result
        self.explain("")
        selected = np.zeros(len(result), bool)
        selected[selection] = True
        self.plot.show_selection(selected[self.row])
        if len(np.unique(self._parties[selection])) == 1:
            self.plot.bring_into_view(np.flatnonzero(selected[self.row]))
            self.readout.rest(self._describe(selection))
        else:
            hint = tr("Lanes of one colour travel together. Click one; the wheel zooms.")
            count = tr("Parties: {count:,}.", count=len(np.unique(self._parties)))
            self.readout.rest(f"{count} {hint}")

    def _spells(self, result: Result) -> Spells:
        """An object's lane comes next to those of its first party."""
        if result.periods_us is None:
            raise InputError("{why}", why=result.problems.get("periods_us", ""))
        self._parties = np.nan_to_num(result.numbers("party")).astype(np.int64)
        lanes: dict[tuple[str, str], int] = {}
        start_us, end_us = result.periods_us
        party = np.unique(self._parties, return_inverse=True)[1]
        first_us = np.full(len(party), start_us.max(initial=0))
        np.minimum.at(first_us, party, start_us)
        spells = [
            (row, lanes.setdefault((result.text("scene", row), name), len(lanes)))
            for row in np.lexsort((start_us, party, first_us[party])).tolist()
            for name in result.objects(row)
        ]
        if not spells:
            raise InputError("The layer no longer says who is in its groups.")
        self.row, lane = np.array(spells, np.int64).T
        colour = (self._parties[self.row] - 1) % len(palette.SERIES)
        names = [" · ".join(filter(None, whose)) for whose in lanes]
        return Spells(names, lane, start_us[self.row], end_us[self.row], colour, palette.SERIES)

    def _describe(self, rows: np.ndarray) -> str:
        if (result := self._result) is None or result.periods_us is None:
            return ""
        ids = list(dict.fromkeys(name for at in rows for name in result.objects(at)))
        start_us, end_us = result.periods_us[0, rows].min(), result.periods_us[1, rows].max()
        start, end = (
            self.model.rounded_time_text(t, end_us - start_us) for t in (start_us, end_us)
        )
        return tr(
            "Party {number}: {members}\n{start} to {end}",
            number=self._parties[rows[0]],
            members=", ".join(ids[:_MOST_NAMES]) + "…" * (len(ids) > _MOST_NAMES),
            start=start,
            end=end,
        )

    def _pick(self, spell: int, extend: bool) -> None:
        chosen = self._parties == self._parties[self.row[spell]]
        self.model.select(np.flatnonzero(chosen & (spell >= 0)), extend)
