"""Trajectories as a table, and back again for the panel.

The field `neighbours` holds a JSON list, most similar first, of
`[traj_id, name, similarity, [each variable's similarity], [each variable's distance]]`.
The header names the variables. Some rows hold the model too, in the field `model`.
"""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsVectorLayer

from ...core import ragged
from ...core.fuzzy.model import Model
from ...core.fuzzy.modelfile import dump_model, parse_model
from ...core.language import tr
from ...core.progress import Progress, silent
from ...core.similarity.clustered import ClusteredTrajectories
from ...core.similarity.neighbours import Neighbourhood, RankedPairs
from ...core.similarity.scoring import Scorer, WeightedCdtw
from ...core.similarity.trajectories import Trajectories
from ...core.tracks import Categories
from ..reading.track_layer import TrackLayer
from ..writing.shapes import simplified_lines
from ..writing.table import Table, texts, typed
from .clusters import TREE_ALIASES, TREE_HIDDEN, by_stored_cluster, cluster_columns, tree_settings
from .header import Header, damaged
from .kinds import ResultKind
from .stored import first_text

NUMBER_FIELD, NEIGHBOURS_FIELD, MODEL_FIELD = "traj_id", "neighbours", "model"
MOST_STORED_NEIGHBOURS = 50
_MODEL_CARRIERS = 1000
_POINTS_AT_ONCE = 50_000
_DAMAGE = (ValueError, TypeError, KeyError, OverflowError, RecursionError)

TRAJECTORIES = ResultKind(
    "trajectories",
    views=("clusters", "neighbours", "fuzzy"),
    renderer=by_stored_cluster,
    aliases={"predicted": tr("Predicted class"), **TREE_ALIASES},
    hidden=(NEIGHBOURS_FIELD, MODEL_FIELD, *TREE_HIDDEN),
)


@dataclass(frozen=True)
class Scored:
    layer: TrackLayer
    trajectories: Trajectories
    scorer: Scorer
    parameters: dict[str, object]

    def header(self, kind: ResultKind, **more: object) -> Header:
        space, measure = self.trajectories.tracks.space, self.scorer.measure
        variables = [
            [variable.name, variable.unit(space), round(weight, 4)]
            for variable, weight in zip(measure.variables, measure.weights.tolist())
        ]
        settings = {"variables": variables, "fuzzy": isinstance(self.scorer, Model)}
        return Header(
            kind.name, self.layer.source, {**settings, "parameters": self.parameters, **more}
        )


@dataclass(frozen=True)
class StoredVariable:
    name: str
    unit: str
    """Of its distances; may be empty."""
    weight: float
    """In weighted CDTW, also where a fuzzy model approximates it."""


@dataclass(frozen=True)
class Neighbour:
    number: int
    """Its `traj_id`. That feature may have been deleted or filtered out since."""
    name: str
    similarity: float
    sims: np.ndarray
    """For each of the header's variables, which are also the model's; NaN where it is missing."""
    distances: np.ndarray


def paths(
    scored: Scored, firsts: np.ndarray, counts: np.ndarray, progress: Progress = silent
) -> np.ndarray:
    """The simplified lines of runs of the trajectories' fixes."""
    trajectories, parts = scored.trajectories, ragged.batches(counts, _POINTS_AT_ONCE)
    shapes = []
    for done, part in enumerate(parts):
        progress(done / len(parts))
        fixes = trajectories.fixes[ragged.ranges(firsts[part], counts[part])]
        ground, offsets = (
            trajectories.tracks.ground.take(fixes, axis=0),
            ragged.offsets_of(counts[part]),
        )
        shapes.append(simplified_lines(scored.layer, ground, offsets))
    return np.concatenate(shapes)


def trajectory_table(
    scored: Scored,
    routes: ClusteredTrajectories,
    found: Neighbourhood,
    classes: Categories,
    progress: Progress,
) -> Table:
    layer, trajectories, clustering = scored.layer, scored.trajectories, routes.clustering
    rows, labels = np.arange(len(trajectories)), np.array([*classes.labels, None], object)
    stored = found.nearest.where(found.nearest.rank <= MOST_STORED_NEIGHBOURS)
    names, offsets = trajectories.names, trajectories.offsets
    neighbours = []
    for part in ragged.batches(
        np.full(len(rows), MOST_STORED_NEIGHBOURS, np.int64), _POINTS_AT_ONCE
    ):
        progress(0)
        neighbours += _neighbour_texts(stored, rows[part], scored.scorer.measure, names)
    described = list(routes.descriptions)
    header = scored.header(TRAJECTORIES, descriptions=described, **tree_settings(clustering))
    _, *tree = cluster_columns(clustering)
    columns = [
        *typed(layer, routes.columns()),
        texts("class", labels[classes.codes]),
        texts("predicted", labels[found.predicted]),
        *tree,
        texts(NEIGHBOURS_FIELD, neighbours),
        header.column(rows >= 0),
    ]
    if isinstance(scored.scorer, Model):
        models = np.full(len(rows), None)
        carriers = np.append(rows[:: math.ceil(len(rows) / _MODEL_CARRIERS)], clustering.typical)
        models[carriers] = dump_model(scored.scorer.shortened(), compact=True)
        columns.append(texts(MODEL_FIELD, models))
    return Table(columns, paths(scored, offsets[:-1], np.diff(offsets), progress), layer.crs)


def read_variables(header: Header) -> list[StoredVariable]:
    try:
        stored = header.settings["variables"]
        return [StoredVariable(str(name), str(unit), float(w)) for name, unit, w in stored]
    except _DAMAGE:
        raise damaged() from None


def parse_neighbours(text: Any, variables: int) -> list[Neighbour]:
    """A value of the field `neighbours`, in a layer with this many variables."""
    try:
        return [
            Neighbour(
                int(number),
                str(name),
                _share(similarity),
                _numbers(sims, variables, most=1),
                _numbers(distances, variables, most=1e300),
            )
            for number, name, similarity, sims, distances in json.loads(text)
        ]
    except _DAMAGE:
        raise damaged(NEIGHBOURS_FIELD) from None


def read_model(layer: QgsVectorLayer) -> Model | None:
    """The chosen system and the front's points. None for `cdtw`, or if no row with it is left."""
    text = first_text(layer, MODEL_FIELD)
    return parse_model(text) if text else None


def _neighbour_texts(
    ranked: RankedPairs, rows: np.ndarray, measure: WeightedCdtw, names: list[str]
) -> list[str]:
    starts = np.searchsorted(ranked.a, np.append(rows, rows[-1] + 1))
    ranked = ranked.where(slice(starts[0], starts[-1]))
    entries = list(
        zip(
            (ranked.b + 1).tolist(),
            [names[b] for b in ranked.b.tolist()],
            _rounded(ranked.similarity),
            _rounded(measure.sims(ranked.distances).T),
            _rounded(ranked.distances.T),
        )
    )
    starts = (starts - starts[0]).tolist()
    return [
        json.dumps(entries[start:stop], separators=(",", ":"), ensure_ascii=False)
        for start, stop in zip(starts, starts[1:])
    ]


def _rounded(values: np.ndarray) -> list[Any]:
    """To five significant digits or, if that is more, to whole numbers; None for NaN."""
    scale = 10 ** (4 - np.floor(np.log10(np.fmax(values, 1e-15)))).clip(0)
    return np.where(np.isnan(values), np.array(None), np.rint(values * scale) / scale).tolist()


def _numbers(stored: Any, count: int, most: float) -> np.ndarray:
    values = np.array(stored, float)
    if values.shape != (count,) or (values < 0).any() or (values > most).any():
        raise ValueError(stored)
    return values


def _share(stored: Any) -> float:
    if not 0 <= stored <= 1:
        raise ValueError(stored)
    return float(stored)
