"""A map for reports: paths and points in colours, at a true aspect, with no tiles to fetch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core import ragged
from ...core.language import tr
from ...core.space import Space, geographic
from ...core.tracks import Tracks
from .page import Figure, plain

_MOST_FEATURES = 6_000
_MOST_VERTICES = 60_000
_BACKDROP = "#d3d8de"


@dataclass(frozen=True)
class MapLayer:
    """One entry of the legend. Its texts may be users' own."""

    name: str
    colour: str
    ground: np.ndarray
    """Positions, as in `Tracks.ground`."""
    offsets: np.ndarray | None = None
    """Path i has the positions `offsets[i]:offsets[i + 1]`. None makes each a point."""
    size: np.ndarray | float | None = None
    """In pixels: one width for paths, or a diameter for each point."""
    hover: Callable[[int], Sequence[object]] | None = None
    """The lines of text for a path or point."""

    def __len__(self) -> int:
        return len(self.ground) if self.offsets is None else len(self.offsets) - 1


def backdrop(tracks: Tracks) -> MapLayer:
    """All tracks in pale grey, to draw first."""
    return MapLayer(tr("All tracks"), _BACKDROP, tracks.ground, tracks.offsets, 1)


def map_figure(space: Space, layers: Sequence[MapLayer], height: int = 560) -> Figure:
    """Later layers lie on top. Large ones are thinned evenly, and the legend says so."""
    layers = [layer for layer in layers if len(layer)]
    if not layers:
        return {"data": [], "layout": {"height": height}}
    some = np.vstack([layer.ground[:: len(layer.ground) // 100 + 1] for layer in layers])
    middle_deg, stretch = 0.0, 1.0
    if space is Space.EARTH:
        middle_deg = float(geographic(some.mean(axis=0, keepdims=True))[0][0])
        stretch = 1 / max(np.cos(np.radians(np.median(geographic(some)[1]))), 0.05)

    def to_map(ground: np.ndarray) -> np.ndarray:
        if space is Space.PLANE:
            return ground.T
        longitude, latitude = geographic(ground)
        return np.array([(longitude - middle_deg + 180) % 360 - 180 + middle_deg, latitude])

    axis = {
        "zeroline": False,
        "gridcolor": "#f0f2f4",
        "linecolor": "#e1e4e8",
        "mirror": True,
        "automargin": True,
        "exponentformat": "none",
        "ticksuffix": "°" if space is Space.EARTH else "",
    }
    layout = {
        "height": height,
        "hovermode": "closest",
        "showlegend": True,
        "legend": {"itemsizing": "constant"},
        "xaxis": axis,
        "yaxis": {**axis, "scaleanchor": "x", "scaleratio": float(stretch)},
    }
    traces = [_trace(layer, to_map, 1 / len(layers), space) for layer in layers]
    return {"data": traces, "layout": layout}


def _trace(
    layer: MapLayer, to_map: Callable[[np.ndarray], np.ndarray], share: float, space: Space
) -> dict[str, Any]:
    shown = evenly(len(layer), max(int(_MOST_FEATURES * share), 1))
    name = plain(layer.name)
    if len(shown) < len(layer):
        name += tr(" ({shown:,} of {count:,} drawn)", shown=len(shown), count=len(layer))
    trace: dict[str, Any] = {"name": name, "hoverinfo": "skip"}
    if layer.offsets is None:
        kept, xy = np.ones(len(shown), np.int64), _rounded(to_map(layer.ground[shown]))
        size = np.broadcast_to(8 if layer.size is None else layer.size, len(layer))[shown].round(1)
        outline = {"color": "white", "width": 0.7}
        marker = {"color": layer.colour, "size": size, "opacity": 0.9, "line": outline}
        trace.update(mode="markers", marker=marker)
    else:
        counts = np.diff(layer.offsets)[shown]
        kept = np.minimum(counts, max(int(_MOST_VERTICES * share / len(shown)), 2))
        xy = _rounded(to_map(layer.ground[ragged.thinned(layer.offsets[shown], counts, kept)]))
        if space is Space.EARTH:  # a path that leaves at one side does not cross the map
            xy[:, 1:][:, abs(np.diff(xy[0])) * ~_starts(kept)[1:] > 180] = None
        xy, kept = np.insert(xy, ragged.offsets_of(kept)[1:], np.array(None), axis=1), kept + 1
        trace.update(mode="lines", line={"color": layer.colour, "width": layer.size or 1.5})
    if layer.hover:
        texts = ["<br>".join(map(plain, layer.hover(item))) for item in shown.tolist()]
        trace.update(hoverinfo="text", hovertext=np.repeat(np.array(texts, object), kept))
    return {**trace, "x": xy[0], "y": xy[1]}


def evenly(count: int, most: int) -> np.ndarray:
    """The indices of at most so many of `count` items, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _starts(counts: np.ndarray) -> np.ndarray:
    return ragged.changes(ragged.owners(ragged.offsets_of(counts)))


def _rounded(xy: np.ndarray) -> np.ndarray:
    """To a 100,000th of the extent, which keeps the page small. Objects, so that None fits in."""
    extent = np.ptp(xy, axis=1).max() if xy.size else 0
    return xy.round(5 - int(np.floor(np.log10(max(extent, 1e-9))))).astype(object)
