"""A report of a clustered layer as it is now, with the names that the user has given."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core import ragged
from ...core.language import tr
from ...core.space import Space, geocentric
from .. import palette
from .map_figure import MapLayer, map_figure
from .page import page

_MOST_MAPS = 24


class NamedCluster(NamedTuple):
    number: int
    title: str
    words: Sequence[str]
    wkbs: Sequence[bytes]
    """Its members' lines."""


def named_clusters_report(
    title: str, clusters: Sequence[NamedCluster], in_degrees: bool, plots: Mapping[str, bytes]
) -> str:
    """`plots` are SVG drawings by title."""
    space = Space.EARTH if in_degrees else Space.PLANE
    layers = [_map_layer(cluster, space) for cluster in clusters]
    overview = map_figure(space, layers)
    cards = []
    for cluster, layer in zip(clusters[:_MOST_MAPS], layers):
        figure = map_figure(space, [layer], height=300)
        figure["layout"]["showlegend"] = False
        cards.append((cluster, figure))
    cards += [(cluster, {}) for cluster in clusters[_MOST_MAPS:]]
    drawings = {name: base64.b64encode(svg).decode() for name, svg in plots.items()}
    settings = [(tr("Layer"), "", title)]
    return page(
        "named_clusters.html",
        settings,
        layer=title,
        overview=overview,
        cards=cards,
        drawings=drawings,
    )


def _map_layer(cluster: NamedCluster, space: Space) -> MapLayer:
    import shapely

    lines = shapely.get_parts(shapely.from_wkb(np.array(cluster.wkbs, object)))
    lines = lines[~shapely.is_empty(lines)]
    xy = shapely.get_coordinates(lines)
    ground = geocentric(*xy.T) if space is Space.EARTH else xy
    offsets = ragged.offsets_of(shapely.get_num_coordinates(lines))
    return MapLayer(cluster.title, palette.cluster_colour(cluster.number), ground, offsets)
