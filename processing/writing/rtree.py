"""Builds the tables of an SQLite R*Tree at once, by sort-tile-recursive packing.

Inserting boxes one by one takes longer than writing the rows that they belong to.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

_CELL = np.dtype([("id", ">i8"), ("box", ">f4", 4)])
_ROOT = 1


@dataclass(frozen=True)
class RTree:
    """The columns of the tables `_node`, `_parent` and `_rowid`."""

    nodes: tuple[list[int], list[bytes]]
    parents: tuple[list[int], list[int]]
    leaves: tuple[np.ndarray, np.ndarray]


def outward(envelopes: np.ndarray) -> np.ndarray:
    """Single-precision boxes that hold these: west, east, south and north."""
    away = np.array([-np.inf, np.inf] * 2, np.float32)
    with np.errstate(over="ignore"):
        return np.nextafter(envelopes.astype(np.float32), away)


def around(boxes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The box around each run of boxes. Those that are NaN do not count."""
    found = np.fmax.reduceat(boxes, starts)
    found[:, ::2] = np.fmin.reduceat(boxes[:, ::2], starts)
    return found


def packed(ids: np.ndarray, boxes: np.ndarray, node_bytes: int) -> RTree:
    """`ids` ascend, and there is at least one. `boxes` are as from `outward`."""
    capacity = (node_bytes - 4) // _CELL.itemsize
    layout = np.dtype(
        {
            "names": ["depth", "count", "cells"],
            "formats": [">u2", ">u2", (_CELL, capacity)],
            "itemsize": node_bytes,
        }
    )
    numbers: list[int] = []
    blobs: list[bytes] = []
    levels: list[tuple[np.ndarray, np.ndarray]] = []
    while not numbers or numbers[-1] != _ROOT:
        order = _tiled(boxes, capacity)
        starts = np.arange(0, len(ids), capacity, dtype=np.int64)
        first = _ROOT if len(starts) == 1 else _ROOT + 1 + len(numbers)
        holder = np.empty(len(ids), np.int64)
        holder[order] = first + np.arange(len(ids), dtype=np.int64) // capacity
        cells = np.zeros(len(starts) * capacity, _CELL)
        boxes = boxes.take(order, axis=0)
        cells["id"][: len(ids)], cells["box"][: len(ids)] = ids[order], boxes
        nodes = np.zeros(len(starts), layout)
        nodes["depth"] = len(levels) * (first == _ROOT)
        nodes["count"] = np.diff(starts, append=len(ids))
        nodes["cells"] = cells.reshape(-1, capacity)
        levels.append((ids, holder))
        ids = first + np.arange(len(starts), dtype=np.int64)
        numbers += ids.tolist()
        blobs += nodes.view(f"V{node_bytes}").tolist()
        boxes = around(boxes, starts)
    parents = [int(node) for _, holder in levels[1:] for node in holder]
    return RTree((numbers, blobs), (numbers[:-1], parents), levels[0])


def _tiled(boxes: np.ndarray, capacity: int) -> np.ndarray:
    """An order in which each run of `capacity` boxes lies close together."""
    x, y = (boxes[:, side] / 2 + boxes[:, side + 1] / 2 for side in (0, 2))
    order = np.argsort(x)
    per_strip = capacity * math.ceil(math.sqrt(len(boxes) / capacity))
    for start in range(0, len(order), per_strip):
        strip = order[start : start + per_strip]
        strip[:] = strip[np.argsort(y[strip])]
    return order
