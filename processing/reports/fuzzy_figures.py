"""A fuzzy model's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.fuzzy.explaining import Partition, Stage
from ...core.fuzzy.model import Model
from ...core.language import tr
from .. import palette
from .page import Figure, plain
from .tree_figures import colour_scale

_MOST_DOTS = 3000
_GUIDE = {"color": palette.OUTLIER, "width": 1, "dash": "dot"}
_LABEL = {"showarrow": False, "xanchor": "center", "font": {"size": 10}}
_LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "zeroline": False, "automargin": True, **options}


def front_figure(models: Mapping[str, Model]) -> Figure:
    """Validation error by size, with each chosen system ringed. A lone model shows all errors."""
    data: list[dict[str, Any]] = []
    for (name, model), colour in zip(models.items(), palette.SERIES):
        rules, chosen = [candidate.rules for candidate in model.front], model.candidate
        lines = [(name, "validation_rmse", colour, "lines+markers")]
        if len(models) == 1:
            lines += [
                (tr("Training pairs"), "training_rmse", palette.OUTLIER, "lines"),
                (tr("Test pairs"), "test_rmse", palette.SERIES[1], "lines"),
            ]
        data += [
            {
                "x": rules,
                "y": [getattr(candidate, error) for candidate in model.front],
                "name": label,
                "mode": mode,
                "line": {"color": line_colour, "width": 1.5},
                "marker": {"size": 5},
            }
            for label, error, line_colour, mode in lines
        ]
        ring = {"symbol": "circle-open", "size": 16, "color": colour, "line": {"width": 2.5}}
        point = {"x": [chosen.rules], "y": [chosen.validation_rmse], "mode": "markers"}
        data.append(
            {
                **point,
                "cliponaxis": False,
                "marker": ring,
                "name": tr("Chosen"),
                "showlegend": False,
            }
        )
    layout = {
        "height": 360,
        "legend": _LEGEND_ABOVE,
        "xaxis": axis(tr("Rules"), rangemode="tozero"),
        "yaxis": axis(tr("RMSE"), rangemode="tozero"),
    }
    return {"data": data, "layout": layout}


def fit_figure(targets: np.ndarray, scores: np.ndarray, target_name: str) -> Figure:
    layout = {
        "height": 360,
        "showlegend": False,
        "xaxis": axis(target_name, range=[0, 1.02], constrain="domain"),
        "yaxis": axis(tr("Fuzzy similarity"), range=[0, 1.02], scaleanchor="x", constrain="domain"),
    }
    diagonal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": _GUIDE, "hoverinfo": "skip"}
    return {"data": [diagonal, _dots(targets, scores, _MOST_DOTS)], "layout": layout}


def influence_figure(name: str, sims: np.ndarray, scores: np.ndarray) -> Figure:
    """The scores against one variable's similarity, under that variable's histogram."""
    known = ~np.isnan(sims)
    counts, edges = np.histogram(sims[known], 25, (0, 1))
    bars = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "yaxis": "y2",
        "marker": {"color": palette.SERIES[5]},
        "hovertemplate": "%{y}<extra></extra>",
    }
    layout = {
        "height": 260,
        "showlegend": False,
        "bargap": 0.08,
        "margin": {"l": 48, "r": 8, "t": 4, "b": 40},
        "xaxis": axis(tr("Similarity in {name}", name=plain(name)), range=[-0.03, 1.03]),
        "yaxis": axis(tr("Result"), range=[0, 1.03], domain=[0, 0.78]),
        "yaxis2": {"domain": [0.8, 1], "visible": False},
    }
    return {"data": [_dots(sims[known], scores[known], _MOST_DOTS // 3), bars], "layout": layout}


def partition_figure(partition: Partition) -> Figure:
    """Tuned sets in colour, over the evenly spaced ones that the search starts from."""
    before, data = partition.untuned, []
    for curve in before.memberships(before.peaks):
        line = {"x": before.peaks, "y": curve, "mode": "lines", "line": _GUIDE}
        data.append({**line, "hoverinfo": "skip"})
    curves = partition.memberships(partition.peaks)
    for k, (label, curve, colour) in enumerate(zip(partition.labels, curves, palette.SERIES)):
        feet = slice(max(k - 1, 0), k + 2)
        data.append(
            {
                "x": partition.peaks[feet],
                "y": curve[feet],
                "name": label,
                "mode": "lines",
                "line": {"color": colour, "width": 2},
                "fill": "tozeroy",
                "fillcolor": tint(colour),
            }
        )
    layout = {
        "height": 170,
        "annotations": [
            {
                "x": peak,
                "y": 1,
                "yanchor": "bottom",
                "text": "<br>".join(label.rsplit(" ", 1)),
                **_LABEL,
            }
            for peak, label in zip(partition.peaks.tolist(), partition.labels)
        ],
        "showlegend": False,
        "margin": {"l": 28, "r": 52, "t": 28, "b": 42},
        "xaxis": axis(plain(partition.name), range=[0, 1], showgrid=False),
        "yaxis": {"range": [0, 1.05], "visible": False},
    }
    return {"data": data, "layout": layout}


def surface_figure(stage: Stage) -> Figure:
    """As contours, which need no WebGL and can be read off."""
    line, outputs = stage.surface()
    layout = {"height": 340, "xaxis": axis(plain(stage.own.name), constrain="domain")}
    if stage.so_far is None:
        curve = {"x": line, "y": outputs[0].round(4), "line": {"color": palette.SERIES[0]}}
        return {"data": [curve], "layout": {**layout, "yaxis": axis(tr("Result"))}}
    contours = {
        "type": "contour",
        "x": line,
        "y": line,
        "z": outputs.round(4),
        "zmin": 0,
        "zmax": 1,
        "autocontour": False,
        "contours": {"start": 0.1, "end": 0.9, "size": 0.1, "coloring": "heatmap"},
        "line": {"color": "#fff", "width": 0.8},
        "colorscale": colour_scale(),
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "hovertemplate": "%{x:.2f}, %{y:.2f}: %{z:.2f}<extra></extra>",
    }
    rows = axis(plain(stage.so_far.name), scaleanchor="x", constrain="domain")
    return {"data": [contours], "layout": {**layout, "yaxis": rows}}


def box_figure(names: Sequence[str], quartiles: Sequence[np.ndarray]) -> Figure:
    """The whiskers reach the least and the greatest value, as in the paper."""
    keys = ("lowerfence", "q1", "median", "q3", "upperfence")
    data = [
        {
            "type": "box",
            "x": [name],
            "name": name,
            "line": {"color": colour},
            "fillcolor": tint(colour),
            **{key: [value] for key, value in zip(keys, values.round(4).tolist())},
        }
        for name, values, colour in zip(names, quartiles, palette.SERIES)
    ]
    similarity = axis(tr("Similarity"), range=[0, 1.02])
    return {"data": data, "layout": {"height": 380, "showlegend": False, "yaxis": similarity}}


def _dots(x: np.ndarray, y: np.ndarray, most: int) -> dict[str, Any]:
    shown = slice(None, None, len(x) // most + 1)
    opacity = 0.3 if len(x) > 200 else 0.8
    return {
        "x": x[shown].round(4),
        "y": y[shown].round(4),
        "mode": "markers",
        "marker": {"color": palette.SERIES[0], "size": 4, "opacity": opacity},
        "hoverinfo": "x+y",
    }


def tint(colour: str, opacity: float = 0.15) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"
