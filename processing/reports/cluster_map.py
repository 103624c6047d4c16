"""Where the members of a cluster of signatures are."""

from __future__ import annotations

import numpy as np

from ...core.language import tr
from ...core.paths import Paths
from ...core.sesi.cluster_profiles import ClusterProfile
from ...core.sesi.clustered import ClusteredSignatures
from ...core.sesi.hyper import HyperSignatures, participants
from .. import palette
from .map_figure import MapLayer, evenly, map_figure
from .page import Figure

_MOST_PATHS = 400
_MOST_VERTICES = 16
_BACKDROP, _TYPICAL = "#e1e4e8", "#1b1f24"


def cluster_map(clustered: ClusteredSignatures, profile: ClusterProfile) -> Figure:
    """Some members' paths over some of all others', and the most typical one on top."""
    items = clustered.items
    if isinstance(items, HyperSignatures):
        offsets, *periods = participants(items)
        item = np.repeat(np.arange(len(items)), np.diff(offsets))
    else:
        item = np.tile(np.arange(len(items)), 2)
        periods = [np.append(items.k, items.l), *np.tile([items.start_us, items.end_us], 2)]
    whole, is_member = Paths.on_ground(items.tracks), clustered.clustering.labels == profile.cluster

    def paths(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(chosen)[evenly(int(chosen.sum()), _MOST_PATHS)]
        objects, start_us, end_us = (values[rows] for values in periods)
        return whole.pieces(objects, start_us, end_us, _MOST_VERTICES)

    members, typical = paths(is_member[item]), paths(item == profile.typical)
    colour = palette.cluster_colour(profile.cluster)
    some = is_member[item].sum() > _MOST_PATHS
    layers = [
        MapLayer(tr("Other clusters"), _BACKDROP, *paths(~is_member[item]), 1),
        MapLayer(tr("Some members") if some else tr("Members"), colour, *members),
        MapLayer(tr("Where they end"), colour, members[0][members[1][1:] - 1], size=5),
        MapLayer(tr("Most typical"), _TYPICAL, *typical, 2.5),
        MapLayer(tr("Where it ends"), _TYPICAL, typical[0][typical[1][1:] - 1]),
    ]
    return map_figure(items.tracks.space, layers, height=420)
