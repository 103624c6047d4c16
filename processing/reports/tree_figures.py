"""A clustering as a dendrogram and a distance matrix."""

from __future__ import annotations

from typing import Callable

import numpy as np

from ...core.clustering.clusters import Clustering, Distances
from ...core.clustering.dendrogram import forks
from ...core.language import tr
from .. import palette
from .page import Figure, plain

MATRIX_LEAVES = 200
_NAMED_LEAVES = 2_000
_LABELLED_LEAVES = 40
_ABOVE_THE_CUT = "#5c6570"


def colour_scale(colours: tuple[str, ...] = palette.RAMP) -> list[tuple[float, str]]:
    return list(zip(np.linspace(0, 1, len(colours)).tolist(), colours))


def dendrogram_figure(clustering: Clustering, name: Callable[[int], str]) -> Figure:
    leaves = _leaves(clustering)
    labels, lines = clustering.labels[leaves], forks(clustering.joins)
    cluster = np.where(clustering.joins <= clustering.height, labels[:-1], -1)
    data = []
    for number in np.unique(cluster).tolist():
        x, y = (np.round(values[cluster == number], 6) for values in (lines.x, lines.y))
        breaks = np.full((len(x), 1), None)
        colour = _ABOVE_THE_CUT if number < 0 else palette.cluster_colour(number)
        data.append(
            {
                "x": np.hstack([x, breaks]).ravel(),
                "y": np.hstack([y, breaks]).ravel(),
                "mode": "lines",
                "line": {"color": colour, "width": 1.3},
                "hoverinfo": "skip",
            }
        )
    named = np.arange(0, len(leaves), len(leaves) // _NAMED_LEAVES + 1)
    data.append(
        {
            "x": named,
            "y": np.zeros(len(named)),
            "mode": "markers",
            "marker": {"color": [palette.cluster_colour(n) for n in labels[named]], "size": 7},
            "hovertext": [plain(name(item)) for item in leaves[named]],
            "hoverinfo": "text",
        }
    )
    labelled = np.arange(len(leaves) if len(leaves) <= _LABELLED_LEAVES else 0)
    cut = {"y0": clustering.height, "y1": clustering.height, "x0": 0, "x1": 1, "xref": "paper"}
    layout = {
        "height": 380,
        "showlegend": False,
        "hovermode": "closest",
        "xaxis": {
            "tickvals": labelled,
            "ticktext": [f"#{item + 1}" for item in leaves[labelled]],
            "range": [-0.5 - len(leaves) / 100, len(leaves) * 1.01 - 0.5],
            "showgrid": False,
            "zeroline": False,
        },
        "yaxis": {"title": {"text": tr("Distance")}, "zeroline": False},
        "shapes": [{"type": "line", "line": {"dash": "dash", "width": 1}, **cut}],
    }
    return {"data": data, "layout": layout}


def matrix_figure(clustering: Clustering, distances: Distances) -> Figure:
    """Evenly spaced leaves in the tree's order, with their clusters along the edges."""
    leaves = _leaves(clustering)
    items = leaves[
        np.linspace(0, len(leaves) - 1, min(len(leaves), MATRIX_LEAVES)).astype(np.int64)
    ]
    names = [f"#{item + 1}" for item in items]
    heatmap = {
        "type": "heatmap",
        "z": np.round(distances(items)(items), 5),
        "x": names,
        "y": names,
        "zmin": 0,
        "colorscale": colour_scale(palette.RAMP[::-1]),
        "colorbar": {"title": {"text": tr("Distance")}, "thickness": 12, "outlinewidth": 0},
        "hovertemplate": "%{y} – %{x}: %{z}<extra></extra>",
    }
    labels, edge = clustering.labels[items], -0.5 - len(items) / 35
    starts = np.flatnonzero(np.diff(labels, prepend=-1, append=-1)) - 0.5
    strips = [
        {
            "type": "rect",
            "fillcolor": palette.cluster_colour(labels[int(start + 0.5)]),
            "line": {"width": 0},
            **dict(zip(keys, (start, stop, edge, edge / 4 - 0.375))),
        }
        for start, stop in zip(starts.tolist(), starts[1:].tolist())
        for keys in (("x0", "x1", "y0", "y1"), ("y0", "y1", "x0", "x1"))
    ]
    axis = {
        "type": "category",
        "showticklabels": len(items) <= _LABELLED_LEAVES,
        "ticks": "",
        "showgrid": False,
        "constrain": "domain",
    }
    layout = {
        "height": 540,
        "width": 640,
        "shapes": strips,
        "xaxis": {**axis, "range": [edge, len(items) - 0.5]},
        "yaxis": {**axis, "range": [len(items) - 0.5, edge], "scaleanchor": "x"},
    }
    return {"data": [heatmap], "layout": layout}


def _leaves(clustering: Clustering) -> np.ndarray:
    """The items of the tree, from left to right."""
    sampled = np.flatnonzero(clustering.sampled)
    return sampled[np.argsort(clustering.leaf[sampled])]
