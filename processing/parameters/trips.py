"""The parameters that cut tracks into trips."""

from __future__ import annotations

from ...core.language import tr
from ...core.trips import Splitting
from ..run import Run
from .base import Group
from .pairs import Expression
from .tracks import TRACKS
from .values import Number, Seconds


class _SplitBy(Expression):
    def read(self, run: Run) -> str:
        """Our own lines keep the trips that they were cut into."""
        points = TRACKS.INPUT.prepared(run)
        has_trips = points.origin and "part" in points.fields.names()
        return super().read(run) or ('"part"' if has_trips else "")


class TripInput(Group):
    SPLIT_GAP = Seconds(
        "SPLIT_GAP",
        tr("Cut at pauses in the record longer than (0 = never)"),
        Splitting.split_gap_s,
        advanced=True,
        help=tr("Each piece is a trip of its own, numbered in the field part."),
    )
    SPLIT_BY = _SplitBy(
        "SPLIT_BY",
        tr("Cut wherever this changes"),
        advanced=True,
        help=tr('A field or an expression, such as "voyage", or to_date("time") for days.'),
    )
    SPLIT_STAY = Seconds(
        "SPLIT_STAY",
        tr("Cut at stays longer than (0 = never)"),
        Splitting.split_stay_s,
        advanced=True,
        help=tr("Makes trips of the travel between ports, nests or stops. The stays are left out."),
    )
    STAY_DISTANCE = Number(
        "STAY_DISTANCE",
        tr("A stay keeps within (metres)"),
        Splitting.stay_distance_m,
        advanced=True,
        help=tr("How far an object may stray during a stay. Without a CRS, in the layer's unit."),
    )
    MEMBERS = (SPLIT_GAP, SPLIT_BY, SPLIT_STAY, STAY_DISTANCE)

    def labels(self, run: Run) -> dict[str, str]:
        """For `TRACKS.read`, which evaluates the expression."""
        return {self.SPLIT_BY.name: self.SPLIT_BY.read(run)}

    def read(self, run: Run) -> Splitting:
        return Splitting(
            split_gap_s=self.SPLIT_GAP.read(run),
            split_by=self.SPLIT_BY.name if self.SPLIT_BY.read(run) else "",
            split_stay_s=self.SPLIT_STAY.read(run),
            stay_distance_m=self.STAY_DISTANCE.read(run),
        )


TRIPS = TripInput()
