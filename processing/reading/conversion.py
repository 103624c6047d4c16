"""From batches to `Rows`: the one conversion behind every way of reading."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from qgis.core import QgsField

from ...core.fixes.assembly import Rows
from ...core.fixes.columns import Coded, Coder, Measurements, Numbers, Verbatim, objects
from ...core.fixes.growing_array import GrowingArray
from ...core.fixes.layouts import as_bytes
from ...core.fixes.times import DatesAndTimes, Times
from ...core.progress import Progress
from .batches import RowBatch
from .limits import refuse_too_many
from .projection import Projection
from .roles import FieldRoles

_YEAR_1973_US = 10**14


def to_rows(
    batches: Iterable[RowBatch],
    roles: FieldRoles,
    projection: Projection,
    count: int,
    progress: Progress,
) -> tuple[Rows, int]:
    """The rows, and how many of their times lack the offset that others have."""
    positions = projection.positions(roles.xy)
    times, time_parsers = _times(roles)
    ids, scenes, visible = Coder(), Coder(), Coder()
    heights = Numbers(roles.height.name() if roles.height else "Z")
    context = {name: Measurements(name, as_text) for name, (_, as_text) in roles.context.items()}
    kept = {field.name(): Verbatim(roles.untyped) for field in roles.kept}
    answers: dict[str, Any] = {
        key: GrowingArray(bool) if expression.is_condition else Measurements(key, as_text=True)
        for key, expression in roles.expressions.items()
    }
    parsers: list[tuple[QgsField | None, Any]] = [
        *[*time_parsers, (roles.scene, scenes), (roles.height, heights), (roles.visible, visible)],
        *[(field, context[name]) for name, (field, _) in roles.context.items()],
        *zip(roles.kept, kept.values()),
    ]
    read = 0
    for batch in batches:
        progress(min(read / max(count, 1), 1))
        read += len(batch)
        if read > count:
            refuse_too_many(read, len(context) + len(kept))
        if not len(batch):
            continue
        xy = [batch.columns[field.name()] for field in roles.xy] if roles.xy else batch.xyzm.T[:2]
        if batch.lines is not None and projection.world_width:
            xy = [np.fmod(xy[0], projection.world_width), xy[1]]  # a line may go round the Earth
        negative = [_is_south_or_west(batch.columns[field.name()]) for field in roles.hemispheres]
        placed = positions.add(xy[0], xy[1], negative)
        if roles.id or batch.lines is not None:
            ids.add(batch.columns[roles.id.name()] if roles.id else np.asarray(batch.lines))
        for field, parser in parsers:
            if field is not None:
                parser.add(_only(placed, batch.columns[field.name()]))
        if isinstance(times, Times) and not roles.time:
            times.add(batch.xyzm[:, 3])
        if roles.use_z:
            heights.add(batch.xyzm[:, 2] * projection.z_unit)
        for key, parser in answers.items():
            parser.add(batch.answers[key])

    def finished(parser: Any) -> Any:
        progress(1)
        return parser.take() if isinstance(parser, GrowingArray) else parser.finish()

    x, y, suspect = finished(positions)
    coded = finished(ids)
    rows = Rows(
        ids=coded if len(coded.codes) else Coded(np.zeros(len(x), np.int8), objects(["1"])),
        time_us=finished(times),
        clock=times.clock,
        dateless=times.dateless,
        x=x,
        y=y,
        suspect=suspect,
        space=projection.space,
        scenes=finished(scenes) if roles.scene else None,
        heights=finished(heights) if roles.height or roles.use_z else None,
        context={name: finished(parser) for name, parser in {**context, **answers}.items()},
        kept={name: finished(parser) for name, parser in kept.items()},
        outliers=_false(finished(visible)) if roles.visible else None,
    )
    if roles.m_clock:
        rows.clock = roles.m_clock
    elif roles.m_may_be_dates and np.median(rows.time_us) > _YEAR_1973_US:
        rows.clock = replace(rows.clock, numeric=False, zoned=True)
    return rows, times.without_offset


def _times(roles: FieldRoles) -> tuple[Times | DatesAndTimes, list[tuple[QgsField, Times]]]:
    if roles.time is None:
        # Our own measures need no second look at whether they are seconds.
        return Times("M", roles.time_unit_s, checked=roles.m_clock is None), []
    times: Times | DatesAndTimes
    if roles.date is None:
        times = Times(roles.time.name(), roles.time_unit_s, roles.time_format)
        parsers = [(roles.time, times)]
    else:
        names = roles.date.name(), roles.time.name()
        times = DatesAndTimes(*names, roles.time_unit_s, roles.time_format)
        parsers = [(roles.date, times.dates), (roles.time, times.times)]
    for field, parser in parsers:
        parser.typed = field.isDateOrTime()
    return times, parsers


def _only(placed: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Nothing in a row without a position can offend: it may be a row of units or totals."""
    return column if placed.all() else np.ma.masked_array(column, ~placed)


def _is_south_or_west(letters: np.ndarray) -> np.ndarray:
    return np.isin(np.char.upper(np.char.strip(as_bytes(letters))), [b"S", b"W"])


def _false(flags: Coded) -> np.ndarray:
    spellings = [str(value).strip().lower() for value in flags.values]
    return flags.translated(np.isin(spellings, ["false", "f", "0"]), False)
