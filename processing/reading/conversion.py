"""From batches to `Rows`: the one conversion behind every way of reading."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsField

from ...core.fixes.assembly import Rows
from ...core.fixes.columns import Coded, Coder, Measurements, Numbers, objects
from ...core.fixes.growing_array import GrowingArray
from ...core.fixes.times import Times
from ...core.progress import Progress
from ..field_types import DATE, DATE_TIME
from .batches import RowBatch
from .limits import refuse_too_many
from .projection import Projection

_BATCHES_AHEAD = 2


@dataclass(frozen=True)
class FieldRoles:
    """What each field is read as."""

    time: QgsField
    time_unit_s: float
    time_format: str
    id: QgsField | None
    scene: QgsField | None
    height: QgsField | None
    use_z: bool
    context: dict[str, tuple[QgsField, bool]]
    """By the name that was asked for: the field, and whether it is to be categories."""
    visible: QgsField | None
    """Movebank's flag, false for outliers."""

    @property
    def fields(self) -> list[QgsField]:
        context = [field for field, _ in self.context.values()]
        fields = [self.time, self.id, self.scene, self.height, self.visible, *context]
        return list({field.name(): field for field in fields if field is not None}.values())


def to_rows(
    batches: Iterable[RowBatch],
    roles: FieldRoles,
    projection: Projection,
    count: int,
    progress: Progress,
) -> Rows:
    """Rows without a position are dropped first, so that nothing else in them can offend."""
    has_own_format = roles.time.type() in (DATE, DATE_TIME)
    times = Times(roles.time.name(), roles.time_unit_s, "" if has_own_format else roles.time_format)
    ids, scenes, visible = Coder(), Coder(), Coder()
    heights = Numbers(roles.height.name() if roles.height else "Z")
    context = {name: Measurements(name, as_text) for name, (_, as_text) in roles.context.items()}
    parsers: list[tuple[QgsField | None, Any]] = [
        *[(roles.time, times), (roles.id, ids), (roles.scene, scenes)],
        *[(roles.height, heights), (roles.visible, visible)],
        *[(field, context[name]) for name, (field, _) in roles.context.items()],
    ]
    xs, ys, focus, read = GrowingArray(float), GrowingArray(float), GrowingArray(bool), 0
    for batch, xy in _located(batches, projection):
        progress(min(read / max(count, 1), 1))
        read += len(batch.xyz)
        if read > count:
            refuse_too_many(read, len(context))
        placed = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1])
        kept = slice(None) if placed.all() else placed
        xs.add(xy[kept, 0])
        ys.add(xy[kept, 1])
        for field, parser in parsers:
            if field is not None and placed.any():
                parser.add(batch.columns[field.name()][kept])
        if roles.use_z:
            heights.add(batch.xyz[kept, 2] * projection.z_unit)
        if batch.focus is not None:
            focus.add(batch.focus[kept])

    def finished(parser: Any) -> Any:
        progress(1)
        return parser.finish()

    x, matches = xs.take(), focus.take()
    return Rows(
        ids=finished(ids) if roles.id else Coded(np.zeros(len(x), np.int8), objects(["1"])),
        time_us=finished(times),
        clock=times.clock,
        x=x,
        y=ys.take(),
        space=projection.space,
        scenes=finished(scenes) if roles.scene else None,
        heights=finished(heights) if roles.height or roles.use_z else None,
        context={name: finished(parser) for name, parser in context.items()},
        focus=matches if len(matches) else None,
        outliers=_false(finished(visible)) if roles.visible else None,
        unplaced=read - len(x),
    )


def _located(
    batches: Iterable[RowBatch], projection: Projection
) -> Iterator[tuple[RowBatch, np.ndarray]]:
    """Projecting takes as long as reading a GeoPackage, so the two overlap."""
    under_way: deque[tuple[RowBatch, Future[np.ndarray]]] = deque()
    with ThreadPoolExecutor(1) as projector:
        for batch in batches:
            under_way.append((batch, projector.submit(projection.from_map, batch.xyz[:, :2])))
            if len(under_way) > _BATCHES_AHEAD:
                ready, xy = under_way.popleft()
                yield ready, xy.result()
        for ready, xy in under_way:
            yield ready, xy.result()


def _false(flags: Coded) -> np.ndarray:
    spellings = [str(value).strip().lower() for value in flags.values]
    return flags.translated(np.isin(spellings, ["false", "f", "0"]), False)
