"""The parameters that say whose neighbours are found, and how they are matched."""

from __future__ import annotations

from ...core.errors import InputError
from ...core.language import tr
from ...core.similarity.query import Query
from ...core.similarity.variables import Match
from ..run import Run
from .base import Group, Total
from .pairs import Expression
from .tracks import PointLayer
from .values import Choice, Flag, Text


class QueryInput(Group):
    FILTER = Expression(
        "QUERY_FILTER",
        tr("Search only for trajectories that match"),
        help=tr(
            "An expression such as \"name\" = 'Irma'. Only the trajectories with a matching point "
            "get neighbours, which is far quicker than finding everyone's."
        ),
    )
    LAYER = PointLayer(
        "QUERY",
        tr("Layer of trajectories to search for"),
        advanced=True,
        optional=True,
        help=tr(
            "Points with the same fields as the input, in any CRS. They are looked for among the "
            "input's trajectories, and change none of its scales."
        ),
    )
    START, END = (
        Text(
            name,
            label,
            advanced=True,
            help=tr(
                "Leaves out the queries' fixes beyond this time: a number in the input's unit, or "
                "a date and time such as 2017-09-04 12:00."
            ),
        )
        for name, label in (
            ("QUERY_START", tr("Start of the stretch to search for")),
            ("QUERY_END", tr("End of the stretch to search for")),
        )
    )
    MATCH = Choice(
        "MATCH",
        tr("Match with"),
        Match.WHOLE,
        labels={
            Match.WHOLE: tr("Whole trajectories (whole)"),
            Match.PART: tr("The stretch of each that fits best (part)"),
        },
        help=tr(
            "part is subsequence DTW: it finds the stretch of each trajectory that fits the whole "
            "query best, compares every variable there, and gives its times as t_start_b and "
            "t_end_b."
        ),
    )
    EITHER_DIRECTION = Flag(
        "EITHER_DIRECTION",
        tr("Match in either direction"),
        advanced=True,
        help=tr(
            "Also tries each trajectory backwards, so that the way home matches the way out. The "
            "field reversed is 1 where that was better."
        ),
    )
    QUERY_COUNT = Total("QUERY_COUNT", tr("Trajectories searched for"))
    MEMBERS = (FILTER, LAYER, START, END, MATCH, EITHER_DIRECTION, QUERY_COUNT)

    def check(self, run: Run) -> None:
        if self.LAYER.is_set(run) and self.FILTER.read(run):
            raise InputError("The queries come from QUERY or from QUERY_FILTER. Set only one.")

    def is_narrowed(self, run: Run) -> bool:
        return any(member.is_set(run) for member in (self.LAYER, self.FILTER, self.START, self.END))

    def read(self, run: Run) -> Query:
        """Without the tracks, and the choice among them."""
        return Query(
            start=self.START.read(run) or None,
            end=self.END.read(run) or None,
            match=self.MATCH.read(run),
            either_direction=self.EITHER_DIRECTION.read(run),
        )


QUERY = QueryInput()
