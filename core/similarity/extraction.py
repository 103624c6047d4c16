"""From trajectories to each variable's series."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import kinematics, ragged
from ..clock import SECOND_US
from ..errors import InputError
from ..paths import Paths
from ..space import Space
from ..tracks import Categories
from .categories import as_categories, category_key, commonest, recoded
from .notation import resolve
from .series import Plane, Series
from .series_set import SeriesSet
from .trajectories import Trajectories
from .variables import (
    DERIVED,
    DIRECTION,
    DURATION,
    LENGTH,
    POSITION,
    SLOPE,
    SPEED,
    Context,
    Route,
    Sampling,
    Scale,
    ScaleType,
    Variable,
)

_STANDING_M = 1e-6


def choose_variables(trajectories: Trajectories, context: Context) -> list[Variable]:
    """The variables that the settings ask for, those with a value per point first."""
    variables = [
        variable
        for variable in DERIVED.values()
        if context.dimensions.includes(variable.dimension)
        and (variable != SLOPE or trajectories.tracks.heights is not None)
    ]
    scales = scales_by_field(context)
    for field, dimension in context.fields.items():
        name = field
        while resolve(name, [*DERIVED, *(variable.name for variable in variables)]):
            name += "_field"
        column = trajectories.field_values(field)
        scale = _completed(scales.get(field), column, field)
        values = _values(column, scale, field)
        per_point = bool(_Motion(trajectories).at_fixes(values).reach.any())
        variables.append(Variable(name, dimension, scale, per_point, field))
    return sorted(variables, key=lambda v: (not v.per_point, len(v.dimension.value)))


def scales_by_field(context: Context) -> dict[str, Scale]:
    """The scales under their fields' own spelling."""
    scales = {}
    for name, scale in context.scales.items():
        field = resolve(name, [*context.internal_fields, *context.external_fields])
        if field is None:
            raise InputError(
                "`scales` names {name}, which is in neither `internal_fields` nor "
                "`external_fields`. Add the field to one of them.",
                name=name,
            )
        scales[field] = scale
    return scales


def observe(
    trajectories: Trajectories,
    variables: Sequence[Variable],
    sampling: Sampling,
    coded_as: Trajectories | None = None,
    with_ticks: bool = False,
) -> SeriesSet:
    """Each variable's series. One that is per trajectory has at most one value in each.

    Categories get the codes that they have in `coded_as`. `with_ticks` is for `Stretches`.
    """
    motion, found = _Motion(trajectories, sampling.max_gap_s, with_ticks), []
    for variable in variables:
        if variable.field is None:
            series = motion.series(variable)
        else:
            column = trajectories.field_values(variable.field)
            nominal = variable.scale.kind is ScaleType.NOMINAL
            if nominal and coded_as and coded_as is not trajectories:
                column = recoded(
                    as_categories(column), as_categories(coded_as.field_values(variable.field))
                )
            values = _values(column, variable.scale, variable.field)
            series = replace(motion.at_fixes(values), nominal=nominal)
        if variable in (DURATION, LENGTH):
            series = series if with_ticks else series.single(series.sums)
        elif not variable.per_point:
            series = _summary(series)
        elif sampling.max_points:
            series = series.thinned(sampling.max_points)
        found.append(
            replace(series, route=Route(sampling.route)) if variable == POSITION else series
        )
    return SeriesSet(variables, found, trajectories.tracks.space)


@dataclass(frozen=True)
class _Motion:
    """The variables that follow from the fixes. Each is worked out only if it is asked for."""

    trajectories: Trajectories
    max_gap_s: float = 0
    with_ticks: bool = False

    def series(self, variable: Variable) -> Series:
        tracks, fixes = self.trajectories.tracks, self.trajectories.fixes
        if variable == POSITION:
            series = self.at_fixes(tracks.ground.take(fixes, axis=0))
            return (
                replace(series, plane=Plane.under(series.values))
                if tracks.space is Space.EARTH
                else series
            )
        if variable == DURATION:
            return self._durations()
        rows, step = self._steps
        moving = step.length_m > (_STANDING_M if tracks.space is Space.EARTH else 0)
        if variable == DIRECTION:
            origins = tracks.ground[fixes[rows]].T
            move = kinematics.east_north_up(tracks.space, step.move, origins)[:2]
            size = kinematics.length(move)
            heading = np.divide(move, size, out=np.zeros_like(move), where=moving & (size > 0))
            return self._at(rows, heading.T, 1)
        if variable != SLOPE:
            return self._at(
                rows, (step.speed_m_s if variable == SPEED else step.length_m)[:, None], 1
            )
        if tracks.heights is None:
            raise InputError("The model compares slope, which needs heights. Set `heights`.")
        rise = tracks.heights[fixes[rows] + 1] - tracks.heights[fixes[rows]]
        return self._at(rows[moving], (100 * rise[moving] / step.length_m[moving])[:, None], 1)

    def at_fixes(self, values: np.ndarray) -> Series:
        """From (fixes, axes) values that are not finite where a fix has none."""
        rows = np.flatnonzero(np.isfinite(values[:, 0]))
        return self._at(rows, values if len(rows) == len(values) else values[rows], 0)

    def _durations(self) -> Series:
        """Of each step where stretches are compared, and else of the whole in one exact number."""
        trajectories = self.trajectories
        rows, ends = trajectories.offsets[:-1], trajectories.offsets[1:] - 1
        if self.with_ticks:
            rows = ragged.ranges(rows, ends - rows)
            ends = rows + 1
        start_us, end_us = trajectories.tracks.time_us[trajectories.fixes[np.array([rows, ends])]]
        return self._at(rows, ((end_us - start_us) / SECOND_US)[:, None], 1)

    @cached_property
    def _steps(self) -> tuple[np.ndarray, kinematics.Steps]:
        """Those that are no gaps, and their places among the trajectories' fixes."""
        tracks, fixes = self.trajectories.tracks, self.trajectories.fixes
        rows = self.trajectories.steps(self.max_gap_s)
        return rows, kinematics.steps(Paths.on_ground(tracks), tracks.space, fixes[rows])

    def _at(self, rows: np.ndarray, values: np.ndarray, after: int) -> Series:
        """Values at these of the trajectories' fixes or, if `after` is 1, of their steps."""
        offsets = np.searchsorted(rows, self.trajectories.offsets)
        series = Series(np.ascontiguousarray(values), offsets)
        if not self.with_ticks:
            return series
        fix = rows - np.repeat(self.trajectories.offsets[:-1], series.lengths)
        return replace(series, ticks=2 * fix + after)


def _summary(series: Series) -> Series:
    """One value for each trajectory that has any: the most frequent code, or else the mean."""
    if not series.nominal:
        return series.single(series.means)
    owners = ragged.owners(series.offsets)
    codes = commonest(series.values[:, 0].astype(np.int64), owners, len(series))
    return series.single(np.where(codes < 0, np.nan, codes)[:, None])


def _completed(scale: Scale | None, column: np.ndarray | Categories, field: str) -> Scale:
    if scale is None:
        return Scale(ScaleType.NOMINAL if isinstance(column, Categories) else ScaleType.NUMERIC)
    if scale.kind is not ScaleType.ORDINAL or scale.levels:
        return scale
    if isinstance(column, Categories):
        raise InputError(
            "{field} holds text, so `scales` must give its order, such as: {field}: {order}",
            field=field,
            order=" < ".join(column.labels[:5]),
        )
    return Scale(ScaleType.ORDINAL, tuple(as_categories(column).labels))


def _values(column: np.ndarray | Categories, scale: Scale, field: str) -> np.ndarray:
    """(fixes, axes), not finite where a fix has no value."""
    if scale.kind.qualitative:
        column = as_categories(column)
        codes = np.arange(len(column.labels))
        table = codes if scale.kind is ScaleType.NOMINAL else _ranks(column, scale, field)
        return np.append(table, np.nan)[column.codes, None]
    if isinstance(column, Categories):
        words = [label for label in column.labels if isinstance(category_key(label), str)]
        raise InputError(
            "{field} must hold numbers, as its scale is {kind}, but it holds '{value}'.",
            field=field,
            kind=scale.kind.value,
            value=next(iter(words or column.labels), ""),
        )
    numbers = np.where(np.isfinite(column), column, np.nan)
    if scale.kind is ScaleType.ANGLE:
        radians = np.radians(
            np.where(outside_circle(numbers), np.nan, numbers + 360 * (numbers < 0))
        )
        return np.column_stack([np.sin(radians), np.cos(radians)])
    return numbers[:, None]


def outside_circle(degrees: np.ndarray) -> np.ndarray:
    """Where values are no direction, such as the heading 511 and the course 360 of AIS.

    Negative ones count down to -180, unless some go further, as after an overflow.
    """
    lowest = 0 if ((degrees < -180) & (degrees > -360)).any() else -180
    return (degrees < lowest) | (degrees >= 360)


def _ranks(column: Categories, scale: Scale, field: str) -> np.ndarray:
    """Each label's place on the scale, from 0 to 1."""
    places = dict(zip(map(category_key, scale.levels), np.linspace(0, 1, len(scale.levels))))
    ranks = np.array([places.get(category_key(label), np.nan) for label in column.labels])
    unlisted = np.intersect1d(np.flatnonzero(np.isnan(ranks)), column.codes)
    if len(unlisted):
        raise InputError(
            "{field} holds '{value}', which its order ({order}) does not list. Add the value to "
            "`scales`, or correct it in the layer.",
            field=field,
            value=column.labels[unlisted[0]],
            order=" < ".join(scale.levels[:20]),
        )
    return ranks
