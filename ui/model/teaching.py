"""The user's ratings of pairs of trajectories, and what a new training changed."""

from __future__ import annotations

import json
from typing import NamedTuple

import numpy as np
from qgis.core import QgsFeature, QgsProject, QgsVectorLayer

from ...core.language import tr
from ...core.progress import Progress
from ...processing.results.header import HEADER_FIELD, Header
from ...processing.results.trajectories import (
    NEIGHBOURS_FIELD,
    StoredVariable,
    parse_neighbours,
    read_variables,
)
from .result import Result
from .snapshot import Snapshot

RATINGS, LESSON = "movesig/ratings", "movesig/lesson"
"""Properties of a layer of trajectories: its ratings as JSON, and what they changed, in words."""
_COLUMNS = "id_a:string", "part_a:int", "id_b:string", "part_b:int", "similarity:double"
_NOTABLE_WEIGHT = 0.02


class Rating(NamedTuple):
    id_a: str
    part_a: int
    id_b: str
    part_b: int
    similarity: float

    @classmethod
    def of(cls, result: Result, rows: tuple[int, int], similarity: float) -> Rating:
        a, b = sorted((result.text("id", row), int(result.text("part", row) or 1)) for row in rows)
        return cls(*a, *b, similarity)


def read_ratings(layer: QgsVectorLayer) -> list[Rating]:
    try:
        return [Rating(*stored) for stored in json.loads(layer.customProperty(RATINGS, "[]"))]
    except (ValueError, TypeError):
        return []


def write_ratings(layer: QgsVectorLayer, ratings: list[Rating]) -> None:
    """Of two ratings of one pair, the later counts."""
    latest = {rating[:4]: rating for rating in ratings}
    layer.setCustomProperty(RATINGS, json.dumps(list(latest.values())))
    QgsProject.instance().setDirty()


def ratings_table(ratings: list[Rating]) -> QgsVectorLayer:
    fields = "&".join(f"field={column}" for column in _COLUMNS)
    table = QgsVectorLayer(f"None?{fields}", tr("Ratings"), "memory")
    for rating in ratings:
        feature = QgsFeature(table.fields())
        feature.setAttributes(list(rating))
        table.dataProvider().addFeature(feature)
    return table


def lesson(before: Snapshot, after: Snapshot, progress: Progress) -> str:
    """How two layers of the same trajectories differ, in words."""
    old, new = (_nearest(each, progress) for each in (before, after))
    moved = sum(old[number] != new[number] for number in old.keys() & new.keys())
    weights = {variable.name: variable.weight for variable in _variables(before)}
    lines = [
        tr(
            "The weight of {name} went from {old:.0%} to {new:.0%}.",
            name=variable.name,
            old=weights[variable.name],
            new=variable.weight,
        )
        for variable in _variables(after)
        if abs(variable.weight - weights.get(variable.name, np.nan)) >= _NOTABLE_WEIGHT
    ]
    if not moved and not lines:
        return tr("This taught nothing: every trajectory has the same nearest neighbour as before.")
    count = tr("{moved:,} of {all:,} have another nearest neighbour.", moved=moved, all=len(new))
    return "\n".join([count, *lines])


def _variables(snapshot: Snapshot) -> list[StoredVariable]:
    return read_variables(Header.parse(snapshot.first_text(HEADER_FIELD)))


def _nearest(snapshot: Snapshot, progress: Progress) -> dict[str, list[int]]:
    _, texts = snapshot.columns(["traj_id", NEIGHBOURS_FIELD], progress)
    variables = len(_variables(snapshot))
    return {
        number: [neighbour.number for neighbour in parse_neighbours(text, variables)[:1]]
        for number, text in zip(texts.get("traj_id", []), texts.get(NEIGHBOURS_FIELD, []))
    }
