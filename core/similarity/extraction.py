"""From trajectories to each variable's series."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from .. import kinematics, ragged
from ..clock import SECOND_US
from ..errors import InputError
from ..paths import Paths
from ..space import Space
from ..tracks import Categories
from .categories import as_categories, category_key, commonest
from .notation import resolve
from .series import Series
from .trajectories import Trajectories
from .variables import DERIVED, SLOPE, Context, Sampling, Scale, ScaleType, Variable

_STANDING_M = 1e-6
_LARGEST_VALUE = 1e30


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
        series = _present(values, trajectories.owners, len(trajectories))
        per_point = bool(series.reach(series.firsts).any())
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
    trajectories: Trajectories, variables: Sequence[Variable], sampling: Sampling
) -> Iterator[Series]:
    """Each variable's series. One that is per trajectory has at most one value in each."""
    derived = _derived(trajectories, sampling.max_gap_s)
    for variable in variables:
        if variable.field is not None:
            values = _values(
                trajectories.field_values(variable.field), variable.scale, variable.field
            )
            series = _present(values, trajectories.owners, len(trajectories))
            series = replace(series, nominal=variable.scale.kind is ScaleType.NOMINAL)
        elif variable.name in derived:
            series = derived[variable.name]
        else:
            raise InputError("The model compares slope, which needs heights. Set `heights`.")
        if not variable.per_point:
            series = _summary(series)
        yield series.thinned(sampling.max_points) if sampling.max_points else series


def _derived(trajectories: Trajectories, max_gap_s: float) -> dict[str, Series]:
    tracks, count = trajectories.tracks, len(trajectories)
    steps = tracks.continues(max_gap_s)[trajectories.fixes]
    steps[trajectories.offsets[1:] - 1] = False
    start, owner = trajectories.fixes[steps], trajectories.owners[steps]
    step = kinematics.steps(Paths.on_ground(tracks), tracks.space, start)
    run, moving = step.length_m, step.length_m > (_STANDING_M if tracks.space is Space.EARTH else 0)
    move = kinematics.east_north_up(tracks.space, step.move, tracks.ground[start].T)[:2].T
    size = np.linalg.norm(move, axis=1, keepdims=True)
    heading = np.divide(move, size, out=np.zeros_like(move), where=moving[:, None] & (size > 0))
    length = np.where(np.bincount(owner, minlength=count), np.bincount(owner, run, count), np.nan)
    duration = (trajectories.end_us - trajectories.start_us) / SECOND_US
    derived = {
        "position": Series(tracks.ground[trajectories.fixes], trajectories.offsets),
        "speed": _present(step.speed_m_s[:, None], owner, count),
        "direction": _present(heading, owner, count),
        "duration": _present(duration[:, None], np.arange(count), count),
        "length": _present(length[:, None], np.arange(count), count),
    }
    if tracks.heights is not None:
        rise = tracks.heights[start + 1] - tracks.heights[start]
        percent = 100 * rise[moving] / run[moving]
        derived["slope"] = _present(percent[:, None], owner[moving], count)
    return derived


def _present(values: np.ndarray, owners: np.ndarray, count: int) -> Series:
    known = np.isfinite(values[:, 0])
    return Series(values[known], ragged.offsets_of(np.bincount(owners[known], minlength=count)))


def _summary(series: Series) -> Series:
    """One value for each trajectory that has any: the most frequent code, or else the mean."""
    owner, has = ragged.owners(series.offsets), series.lengths > 0
    if series.nominal:
        codes = commonest(series.values[:, 0].astype(np.int64), owner, len(series))
        values = codes[has, None].astype(float)
    else:  # as an offset from the first value, the mean of a constant is exact
        drift = np.add.reduceat(series.values - series.firsts[owner], series.offsets[:-1][has])
        values = series.firsts[has] + drift / series.lengths[has, None]
    return replace(series, values=values, offsets=ragged.offsets_of(has))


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
    if (np.abs(numbers) > _LARGEST_VALUE).any():
        raise InputError(
            "{field} holds {value:g}, which looks like a no-data marker. Set such values to NULL.",
            field=field,
            value=numbers[np.nanargmax(np.abs(numbers))],
        )
    if scale.kind is ScaleType.ANGLE:
        radians = np.radians(numbers % 360)
        return np.column_stack([np.sin(radians), np.cos(radians)])
    return numbers[:, None]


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
