"""The report of association."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core import ragged
from ...core.association.network import SIGNIFICANT, Network
from ...core.clustering.linkage import average_linkage
from ...core.language import tr
from ..results.association import LINK_LEGEND, NODE_LEGEND, link_ends
from ..results.pairs import PairedLayer
from ..run import Run
from .map_figure import MapLayer, backdrop, evenly, map_figure
from .page import Figure, plain
from .pair_page import LEGEND_ABOVE, metres, object_name, on_time_axis, render_pairs

_LISTED = 20
_FOLLOWED = 4
_IN_MATRIX = 30
_ON_MAP = 300
_MOST_DOTS = 3_000
_MOST_TIMES = 1_500
_WIDTHS = 0.7, 1.6, 2.8, 4.0


def association_report(run: Run, paired: PairedLayer, network: Network) -> str:
    return render_pairs(
        "association.html",
        run,
        paired,
        network=network,
        expected=SIGNIFICANT * network.possible_pairs,
        on_map=_ON_MAP,
        in_matrix=_IN_MATRIX,
        page=_Page(network),
    )


class _Page:
    """The figures and tables, which the template asks for only if there are pairs."""

    def __init__(self, network: Network) -> None:
        self.network, self.rows, tracks = network, network.rows, network.tracks
        self.names = [object_name(tracks, at) for at in range(len(tracks))]
        beyond_chance = self.rows["prox"] - np.nan_to_num(self.rows["prox_chance"])
        self.ranked = np.lexsort((-self.rows["prox"], -beyond_chance, ~network.significant))

    def map(self) -> Figure:
        network, nodes = self.network, self.network.nodes
        layers, centres = [backdrop(network.tracks)], nodes.centres
        width = np.ceil(len(_WIDTHS) * self.rows["prox"] / self.rows["prox"].max()) - 1
        width[self.ranked[_ON_MAP:]] = np.nan
        for passed in False, True:
            colour, words = LINK_LEGEND[passed]
            for step, pixels in enumerate(_WIDTHS):
                rows = self.rows[(network.significant == passed) & (width == step)]
                layers.append(MapLayer(words, colour, *link_ends(centres, rows), pixels))
        columns = nodes.columns()
        size = 7 + 7 * columns["prox"] / columns["prox"].max()
        for passed, (colour, words) in NODE_LEGEND.items():
            own = np.flatnonzero((columns["associates"] > 0) == passed)
            texts = [self._node(at, columns) for at in own.tolist()]
            layers.append(MapLayer(words, colour, centres[own], None, size[own], texts.__getitem__))
        figure = map_figure(network.tracks.space, layers)
        shown = set()
        for trace, layer in zip(figure["data"], filter(len, layers)):  # one entry for all widths
            trace.update(legendgroup=layer.name, showlegend=layer.name not in shown)
            shown.add(layer.name)
        figure["layout"]["legend"].update(orientation="h", y=1.06, tracegroupgap=0)
        return figure

    def matrix(self) -> Figure:
        """The objects of the strongest pairs, with companions side by side."""
        k, l = self.rows["k"], self.rows["l"]
        by_rank = np.column_stack([k, l])[self.ranked].ravel()
        objects = by_rank[np.sort(np.unique(by_rank, return_index=True)[1])][:_IN_MATRIX]
        place = np.full(len(self.names), -1, np.int64)
        place[objects] = np.arange(len(objects))
        inside = np.flatnonzero((place[k] >= 0) & (place[l] >= 0))
        row = np.full((len(objects), len(objects)), -1, np.int64)
        row[place[k[inside]], place[l[inside]]] = row[place[l[inside]], place[k[inside]]] = inside
        prox = np.append(self.rows["prox"], 0)
        order = average_linkage(1 - prox[row], np.ones(len(objects)))[0]
        row, objects = row[np.ix_(order, order)], objects[order]
        cells = {
            "type": "heatmap",
            "z": np.where(row < 0, np.array(None), prox[row].round(4)),
            "zmin": 0,
            "zmax": prox[row].max(),
            "colorscale": [[0, "#eef3f8"], [1, "#0b4f82"]],
            "colorbar": {"thickness": 12, "tickformat": "~%", "outlinewidth": 0},
            "hovertext": [[self._hover(at) if at >= 0 else "" for at in line] for line in row],
            "hoverinfo": "text",
            "xgap": 1,
            "ygap": 1,
        }
        y, x = np.nonzero(np.append(self.network.significant, False)[row])
        dot = {"color": LINK_LEGEND[True][0], "size": 6, "line": {"color": "white", "width": 1}}
        marks = {"x": x, "y": y, "mode": "markers", "marker": dot, "hoverinfo": "skip"}
        ends = [-0.5, len(objects) - 0.5]
        axis = {
            "tickvals": list(range(len(objects))),
            "ticktext": [plain(self.names[at][:24]) for at in objects],
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
        }
        layout = {"xaxis": {**axis, "range": ends}, "yaxis": {**axis, "range": ends[::-1]}}
        return {"data": [cells, marks], "layout": {**layout, "height": 440}}

    def against_chance(self) -> Figure:
        tested = ~np.isnan(self.rows["p_value"])
        most = self.rows["prox"].max()
        even = {"x": [0, most], "y": [0, most], "line": {"color": "#c4cad1", "dash": "dot"}}
        traces = [{**even, "mode": "lines", "hoverinfo": "skip", "showlegend": False}]
        for passed in False, True:
            rows = np.flatnonzero(tested & (self.network.significant == passed))
            rows = rows[evenly(len(rows), _MOST_DOTS)]
            colour, words = LINK_LEGEND[passed]
            traces.append(
                {
                    "name": plain(words),
                    "x": self.rows["prox_chance"][rows].round(5),
                    "y": self.rows["prox"][rows].round(5),
                    "mode": "markers",
                    "marker": {"color": colour, "size": 8, "opacity": 0.75},
                    "hovertext": [self._hover(at) for at in rows],
                    "hoverinfo": "text",
                }
            )
        axis = {"tickformat": "~%", "zerolinecolor": "#e1e4e8"}
        layout = {
            "height": 440,
            "hovermode": "closest",
            "legend": LEGEND_ABOVE,
            "xaxis": {**axis, "title": {"text": tr("Together by chance")}},
            "yaxis": {**axis, "title": {"text": tr("Together as observed")}},
        }
        return {"data": traces, "layout": layout}

    def distances(self) -> list[tuple[str, Figure]]:
        """Over time, for each of the strongest pairs."""
        return [(self._pair(at), self._distance(at)) for at in self.ranked[:_FOLLOWED]]

    def strongest(self) -> list[dict[str, Any]]:
        listed = []
        for at in self.ranked[:_LISTED]:
            row = {name: self.rows[at][name].item() for name in self.rows.dtype.names or ()}
            leader = self.names[row["k"] if row["delay_s"] > 0 else row["l"]]
            listed.append({**row, "pair": self._pair(at), "leader": leader})
        return listed

    def _distance(self, at: int) -> Figure:
        company, tracks = self.network.company, self.network.tracks
        fixes = company.simultaneous(self.rows["k"][at], self.rows["l"][at])
        apart = tracks.space.ground_distance(fixes.apart)
        # Long records show the closest of every few fixes, so that no meeting is lost.
        offsets = evenly(len(apart) + 1, _MOST_TIMES + 1)
        shown = ragged.first_minima(apart, offsets)
        dots = {
            "x": on_time_axis(tracks.clock, fixes.time_us[shown]),
            "y": [float(f"{value:.4g}") for value in apart[shown]],
            "mode": "markers",
            "marker": {"color": NODE_LEGEND[True][0], "size": 3 if len(shown) > 200 else 5},
        }
        title = tr("Distance (m)") if metres(tracks) else tr("Distance")
        layout: dict[str, Any] = {
            "height": 220,
            "xaxis": {"zeroline": False},
            "yaxis": {"title": {"text": title}, "rangemode": "tozero", "zeroline": False},
        }
        if range_m := company.rule.max_distance_m:
            band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": range_m}
            look = {"fillcolor": LINK_LEGEND[True][0], "opacity": 0.15, "line": {"width": 0}}
            layout["shapes"] = [{**band, **look, "layer": "below"}]
        return {"data": [dots], "layout": layout}

    def _pair(self, at: int) -> str:
        return f"{self.names[self.rows['k'][at]]} – {self.names[self.rows['l'][at]]}"

    def _hover(self, at: int) -> str:
        row = self.rows[at]
        lines = [self._pair(at), tr("Together: {share:.1%}", share=row["prox"])]
        if not np.isnan(p := row["p_value"]):
            lines.append(tr("By chance: {share:.1%}, p = {p:.2g}", share=row["prox_chance"], p=p))
        return "<br>".join(map(plain, lines))

    def _node(self, at: int, columns: dict[str, np.ndarray]) -> list[str]:
        counts = {name: columns[name][at] for name in ("partners", "associates")}
        return [self.names[at], tr("Partners: {partners}, beyond chance: {associates}", **counts)]
