"""The report of findencounters."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core import ragged
from ...core.encounters.kinds import Kind
from ...core.encounters.table import EncounterTable
from ...core.language import tr
from ..results.encounters import LEGEND
from ..results.pairs import PairedLayer
from ..run import Run
from .map_figure import MapLayer, backdrop, evenly, map_figure
from .page import Figure, plain
from .pair_page import LEGEND_ABOVE, metres, on_time_axis, render_pairs, time_axis, time_text

_BINS = 24
_LISTED = 15
_MOST_DOTS = 500


def encounter_report(run: Run, paired: PairedLayer, found: EncounterTable) -> str:
    pairs = int(ragged.changes(found.k, found.l).sum())
    return render_pairs("encounters.html", run, paired, found=found, pairs=pairs, page=_Page(found))


class _Page:
    """The figures and tables, which the template asks for only if there are encounters."""

    def __init__(self, found: EncounterTable) -> None:
        self.found = found
        rows = {kind: np.flatnonzero(found.manner["kind"] == kind.value) for kind in LEGEND}
        self.kinds = [(*LEGEND[kind], rows[kind]) for kind in LEGEND if len(rows[kind])]
        """The colour, words and rows of each kind that occurs."""
        self.metres = metres(found.tracks)
        self.speed_unit = f"{self.metres}/s"

    def summary(self) -> list[dict[str, Any]]:
        found = self.found
        return [
            {
                "colour": colour,
                "words": words,
                "count": len(rows),
                "least": _figures(found.closest_m[rows].min()),
                "median": _figures(np.median(found.closest_m[rows])),
                "closing": _figures(np.median(found.manner["closing_speed"][rows])),
            }
            for colour, words, rows in self.kinds
        ]

    def closest(self) -> list[dict[str, Any]]:
        """Pairs that stand or travel together come last, as they are close on purpose."""
        kinds = self.found.manner["kind"]
        keeping = (kinds == Kind.STANDING.value) | (kinds == Kind.TOGETHER.value)
        return [self._row(row) for row in np.lexsort((self.found.closest_m, keeping))[:_LISTED]]

    def map(self) -> Figure:
        found = self.found
        sizes = 15 - 11 * np.sqrt(found.closest_m / (found.closest_m.max() or 1))

        def layer(colour: str, words: str, rows: np.ndarray) -> MapLayer:
            rows = rows[np.argsort(-found.closest_m[rows])]
            place, size = found.places(rows), sizes[rows]
            return MapLayer(words, colour, place, size=size, hover=lambda at: self._hover(rows[at]))

        layers = [layer(*kind) for kind in reversed(self.kinds)]
        figure = map_figure(found.tracks.space, [backdrop(found.tracks), *layers], height=640)
        figure["layout"]["legend"]["traceorder"] = "reversed"
        return figure

    def distances(self) -> Figure:
        closest_m = self.found.closest_m
        edges = np.linspace(0, closest_m.max() or 1, _BINS + 1)
        axis = {"title": {"text": tr("Closest approach")}, "ticksuffix": self.metres}
        return self._bars(closest_m, edges, (edges[:-1] + edges[1:]) / 2, axis)

    def times(self) -> Figure:
        time_us, clock = self.found.closest_us, self.found.tracks.clock
        edges = np.linspace(time_us.min(), max(time_us.max(), time_us.min() + 1e6), _BINS + 1)
        middles = on_time_axis(clock, (edges[:-1] + edges[1:]) / 2)
        return self._bars(time_us, edges, middles, time_axis(clock))

    def bearings(self) -> Figure | None:
        """None if no pair was under way."""
        manner, traces = self.found.manner, []
        for colour, words, rows in reversed(self.kinds):
            rows = rows[~np.isnan(manner["bearing"][rows] + manner["course_angle"][rows])]
            rows = rows[evenly(len(rows), _MOST_DOTS)]
            dots = {
                "type": "scatterpolar",
                "mode": "markers",
                "name": words,
                "theta": manner["bearing"][rows].round(1),
                "r": [float(f"{speed:.4g}") for speed in manner["closing_speed"][rows]],
                "marker": {"color": colour, "size": 6, "opacity": 0.75},
                "hoverinfo": "text",
                "hovertext": ["<br>".join(map(plain, self._hover(row))) for row in rows],
            }
            traces += [dots] if len(rows) else []
        sides = [tr("ahead"), tr("starboard"), tr("astern"), tr("port")]
        around = {"direction": "clockwise", "rotation": 90, "tickvals": [0, 90, 180, 270]}
        polar = {
            "angularaxis": {**around, "ticktext": sides, "linecolor": "#c4c9cf"},
            "radialaxis": {"angle": -45, "tickangle": -45, "showline": False, "nticks": 5},
        }
        layout = {"height": 420, "margin": {"l": 70, "r": 70, "t": 30, "b": 30}, "polar": polar}
        return {"data": traces, "layout": {**layout, "showlegend": False}} if traces else None

    def _bars(self, values: np.ndarray, edges: np.ndarray, x: np.ndarray, axis: dict) -> Figure:
        bars = [
            {
                "type": "bar",
                "name": words,
                "x": x,
                "y": np.histogram(values[rows], edges)[0],
                "marker": {"color": colour},
                "hoverinfo": "y+name",
            }
            for colour, words, rows in self.kinds
        ]
        layout = {
            "barmode": "stack",
            "bargap": 0.08,
            "legend": LEGEND_ABOVE,
            "xaxis": {**axis, "automargin": True},
            "yaxis": {"title": {"text": tr("Encounters")}},
        }
        return {"data": bars, "layout": {**layout, "height": 360}}

    def _row(self, row: int) -> dict[str, Any]:
        found, tracks = self.found, self.found.tracks
        k, l = found.k[row], found.l[row]
        colour, words = LEGEND[Kind(found.manner["kind"][row])]
        who = {"k": tracks.ids[k], "l": tracks.ids[l], "both": tr("both"), None: ""}
        return {
            "number": row + 1,
            "scene": tracks.scene_ids[tracks.scene[k]],
            "k": tracks.ids[k],
            "l": tracks.ids[l],
            "time": time_text(tracks.clock, found.closest_us[row]),
            "colour": colour,
            "words": words,
            "distance": _figures(found.closest_m[row]) + self.metres,
            "closing": _figures(found.manner["closing_speed"][row]) + self.speed_unit,
            "gives_way": who[found.manner["gives_way"][row]],
        }

    def fix_gap(self, number: int) -> str:
        return _figures(self.found.columns(slice(number - 1, number))["fix_gap"][0]) + " s"

    def _hover(self, row: int) -> list[str]:
        shown = self._row(row)
        return [f"{shown['k']} – {shown['l']}", shown["time"], shown["distance"]]


def _figures(value: float) -> str:
    """Three significant ones, or the whole number."""
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 4):.3g}"
