"""The report of findgroups."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core import ragged
from ...core.clock import SECOND_US
from ...core.groups.table import Groups
from ...core.language import tr
from ...core.paths import Paths
from .. import palette
from ..results.groups import SIZES
from ..results.pairs import PairedLayer
from ..run import Run
from .map_figure import MapLayer, backdrop, evenly, map_figure
from .page import Figure, plain
from .pair_page import LEGEND_ABOVE, object_name, on_time_axis, render_pairs, time_axis, time_text

_MOST_LANES = 60
_MOST_SPELLS = 5_000
_MOST_MEMBERS_MAPPED = 5_000
_MOST_NAMES = 8
_LISTED = 15
_TIMES = 300
_ALONE = "#d3d8de"


def group_report(run: Run, paired: PairedLayer, groups: Groups) -> str:
    members, page = len(np.unique(groups.members)), _Page(groups, paired.pairs.motion.paths)
    return render_pairs("groups.html", run, paired, groups=groups, members=members, page=page)


class _Page:
    """The figures and tables, which the template asks for only if there are groups."""

    def __init__(self, groups: Groups, paths: Paths) -> None:
        self.groups, self.tracks, self.paths = groups, groups.tracks, paths
        self.clock = groups.tracks.clock
        self.seconds = (groups.end_us - groups.start_us) / SECOND_US
        self.group = ragged.owners(groups.offsets)
        """Of each membership."""
        self.size_class = np.searchsorted([least for least, *_ in SIZES], groups.size, "right") - 1

    def map(self) -> Figure:
        groups, layers = self.groups, [backdrop(self.tracks)]
        for place, (_, colour, words) in enumerate(SIZES):
            every = np.flatnonzero(self.size_class == place)
            if len(every):
                rows = every[
                    evenly(len(every), _MOST_MEMBERS_MAPPED // groups.size[every].max() + 1)
                ]
                if len(rows) < len(every):
                    words += tr(" (a sample)")
                layers.append(self._map_layer(words, colour, rows, 2 + place * 0.7))
        return map_figure(self.tracks.space, layers)

    def lanes(self) -> tuple[Figure, int]:
        """A lane for each of the objects longest in groups, and how many those are."""
        groups, paths = self.groups, self.paths
        seconds = np.bincount(groups.members, self.seconds[self.group], len(self.tracks))
        wanted = np.zeros(len(seconds), bool)
        wanted[np.argsort(-seconds, kind="stable")[:_MOST_LANES]] = True
        spells = np.flatnonzero(wanted[groups.members])
        spells = np.sort(spells[np.argsort(-self.seconds[self.group[spells]])[:_MOST_SPELLS]])
        spells = spells[np.argsort(groups.party[self.group[spells]], kind="stable")]
        objects = list(dict.fromkeys(groups.members[spells].tolist()))
        lane = np.full(len(seconds), -1, np.int64)
        lane[objects] = np.arange(len(objects))

        tracked = np.flatnonzero(lane[paths.owner] >= 0)[:_MOST_SPELLS]
        periods = paths.start_us[tracked], paths.end_us[tracked]
        traces = [self._spells(lane[paths.owner[tracked]], *periods, _ALONE, 3)]
        shade = (groups.party[self.group[spells]] - 1) % len(palette.SERIES)
        row_px = 30 if len(objects) <= 12 else 15
        for place in np.unique(shade).tolist():
            own = spells[shade == place]
            rows = self.group[own]
            periods = groups.start_us[rows], groups.end_us[rows]
            trace = self._spells(
                lane[groups.members[own]], *periods, palette.SERIES[place], row_px * 2 // 3
            )
            texts = ["<br>".join(map(plain, self._hover(row))) for row in rows.tolist()]
            hover = {"hoverinfo": "text", "hovertext": np.repeat(np.array(texts, object), 3)}
            traces.append({**trace, **hover})
        names = {"tickvals": np.arange(len(objects), dtype=float), "automargin": True}
        names["ticktext"] = [plain(object_name(self.tracks, each)) for each in objects]
        shown_us = np.array([groups.start_us.min(), groups.end_us.max()])
        shown_us += np.ptp(shown_us) // 8 * np.array([-1, 1], np.int64)
        layout = {
            "height": 80 + row_px * len(objects),
            "showlegend": False,
            "hovermode": "closest",
            "xaxis": {**time_axis(self.clock), "range": on_time_axis(self.clock, shown_us)},
            "yaxis": {**names, "range": [len(objects), -1], "zeroline": False, "showgrid": False},
        }
        return {"data": traces, "layout": layout}, len(objects)

    def sizes(self) -> Figure:
        """Where the tracked time goes: alone, or in groups of each size."""
        groups, paths = self.groups, self.paths
        seconds = np.bincount(self.size_class, self.seconds * groups.size, len(SIZES))
        tracked = (paths.end_us - paths.start_us).sum(dtype=float) / SECOND_US
        seconds = np.append(max(tracked - seconds.sum(), 0), seconds[: self.size_class.max() + 1])
        bars = {
            "type": "bar",
            "x": [tr("In no group"), *(words for *_, words in SIZES)][: len(seconds)],
            "y": seconds / seconds.sum(),
            "marker": {"color": [_ALONE, *(colour for _, colour, _ in SIZES)]},
            "texttemplate": "%{y:.0%}",
            "textposition": "auto",
            "hoverinfo": "skip",
        }
        share = {"title": {"text": tr("Share of tracked time")}, "tickformat": ".0%"}
        return {"data": [bars], "layout": {"yaxis": share, "height": 340}}

    def times(self) -> Figure:
        """How many objects are in groups of each size, on average over each slice of time."""
        groups, traces = self.groups, []
        origin_us = groups.start_us.min()
        edges = np.linspace(0, groups.end_us.max() - origin_us, _TIMES + 1)
        for place in np.unique(self.size_class).tolist():
            rows, (_, colour, words) = self.size_class == place, SIZES[place]
            changes_us = np.append(groups.start_us[rows], groups.end_us[rows]) - origin_us
            order = np.argsort(changes_us)
            count = np.cumsum(np.append(groups.size[rows], -groups.size[rows])[order], dtype=float)
            spent = np.cumsum(count[:-1] * np.diff(changes_us[order]), dtype=float)
            spent = np.interp(edges, changes_us[order], np.append(0, spent))
            mean = (np.diff(spent) / np.diff(edges)).round(2)
            traces.append(
                {
                    "name": words,
                    "x": on_time_axis(self.clock, origin_us + edges.astype(np.int64)),
                    "y": np.append(mean, mean[-1]),
                    "stackgroup": "all",
                    "line": {"width": 0, "shape": "hv", "color": colour},
                    "fillcolor": colour,
                    "hoverinfo": "y+name",
                }
            )
        objects = {"title": {"text": tr("Objects in groups")}}
        layout = {
            "xaxis": time_axis(self.clock),
            "yaxis": objects,
            "legend": LEGEND_ABOVE,
            "height": 340,
        }
        return {"data": traces, "layout": {**layout, "showlegend": True}}

    def longest(self) -> list[dict[str, Any]]:
        groups, listed = self.groups, []
        seconds = np.bincount(groups.party, self.seconds)
        for party in (np.argsort(-seconds[1:], kind="stable")[:_LISTED] + 1).tolist():
            rows = np.flatnonzero(groups.party == party)
            members = np.unique(groups.members[groups.party[self.group] == party])
            least, most = groups.size[rows].min(), groups.size[rows].max()
            listed.append(
                {
                    "party": party,
                    "colour": palette.cluster_colour(party),
                    "members": self._names(members.tolist()),
                    "size": f"{least}" if least == most else f"{least}–{most}",
                    "changes": len(rows) - 1,
                    "start": time_text(self.clock, groups.start_us[rows[0]]),
                    "end": time_text(self.clock, groups.end_us[rows[-1]]),
                    "duration": _duration(seconds[party]),
                }
            )
        return listed

    def _map_layer(self, words: str, colour: str, rows: np.ndarray, width: float) -> MapLayer:
        lines = self.groups.centre_lines(rows)
        return MapLayer(words, colour, *lines, width, lambda at: self._hover(rows[at]))

    def _spells(
        self, lane: np.ndarray, start_us: np.ndarray, end_us: np.ndarray, colour: str, width: int
    ) -> dict[str, Any]:
        x, y = np.full((2, len(lane), 3), None)
        x[:, :2] = np.column_stack([on_time_axis(self.clock, at) for at in (start_us, end_us)])
        y[:, :2] = lane[:, None]
        line = {"color": colour, "width": width}
        return {"mode": "lines", "x": x.ravel(), "y": y.ravel(), "line": line, "hoverinfo": "skip"}

    def _names(self, members: list[int]) -> str:
        names = ", ".join(object_name(self.tracks, each) for each in members[:_MOST_NAMES])
        more = len(members) - _MOST_NAMES
        return tr("{names} and {more:,} more", names=names, more=more) if more > 0 else names

    def _hover(self, row: int) -> list[str]:
        groups = self.groups
        return [
            tr("Group {group}, party {party}", group=row + 1, party=groups.party[row]),
            self._names(groups.members_of(row)),
            " – ".join(time_text(self.clock, at[row]) for at in (groups.start_us, groups.end_us)),
        ]


def _duration(seconds: float) -> str:
    for unit_s, unit in (86_400, tr("days")), (3600, "h"), (60, "min"):
        if seconds >= 2 * unit_s:
            return f"{seconds / unit_s:,.1f} {unit}"
    return f"{seconds:.3g} s"
