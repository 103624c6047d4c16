"""What is compared: the settings, and the variables that follow from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from ..space import Space
from ..trips import Splitting


class Dimensions(Enum):
    """Space, then time, then internal context, then external context. Each includes the last.

    >>> Dimensions.STIC.includes(Dimensions.ST)
    True
    """

    S = "S"
    ST = "ST"
    STIC = "STIC"
    STIEC = "STIEC"

    def includes(self, other: Dimensions) -> bool:
        return len(self.value) >= len(other.value)


class Route(Enum):
    """How the positions of two trajectories are compared. All give a distance along the ground.

    >>> from movesig.core import api
    >>> tracks = api.build_tracks(list("aabb"), [0, 1, 0, 1], x=[0, 9, 0, 9], y=[0, 0, 1, 7])
    >>> for route in Route:
    ...     compared = api.compare_trajectories(tracks, Context(sampling=Sampling(route=route)))
    ...     print(route.value, compared.pairs([0], [1])[0, 0].round(3))
    dtw 5.0
    frechet 7.0
    hausdorff 7.0
    shape 3.0
    """

    DTW = "dtw"
    """The typical distance between matched fixes."""
    FRECHET = "frechet"
    """The greatest distance between matched fixes, under the matching that makes it least."""
    HAUSDORFF = "hausdorff"
    """The greatest distance from a fix to the other's nearest fix, in any order."""
    SHAPE = "shape"
    """As `DTW`, after moving both to one centre."""

    @property
    def adds_costs(self) -> bool:
        return self in (Route.DTW, Route.SHAPE)


class Match(Enum):
    """What a query is compared with: each trajectory, or the stretch of it that fits best.

    >>> [match.value for match in Match]
    ['whole', 'part']
    """

    WHOLE = "whole"
    PART = "part"


class ScaleType(Enum):
    NUMERIC = "numeric"
    ANGLE = "angle"
    ORDINAL = "ordinal"
    NOMINAL = "nominal"

    @property
    def qualitative(self) -> bool:
        return self in (ScaleType.ORDINAL, ScaleType.NOMINAL)


@dataclass(frozen=True)
class Scale:
    kind: ScaleType
    levels: tuple[str, ...] = ()
    """An ordinal scale from low to high. Left empty, a field's numbers in rising order."""


@dataclass(frozen=True)
class Variable:
    name: str
    dimension: Dimensions
    """The first to include it."""
    scale: Scale
    per_point: bool
    field: str | None = None
    """None for a variable that is derived from the fixes."""

    def unit(self, space: Space) -> str:
        """Of its distances; empty where it has none, or it is the layer's or the field's own."""
        units = {"duration": "s", "slope": "%"}
        if space is Space.EARTH:
            units |= {"position": "m", "speed": "m/s", "length": "m"}
        return units.get(self.name, "")


POSITION = Variable("position", Dimensions.S, Scale(ScaleType.NUMERIC), per_point=True)
DURATION = Variable("duration", Dimensions.ST, Scale(ScaleType.NUMERIC), per_point=False)
SPEED = Variable("speed", Dimensions.STIC, Scale(ScaleType.NUMERIC), per_point=True)
DIRECTION = Variable("direction", Dimensions.STIC, Scale(ScaleType.ANGLE), per_point=True)
SLOPE = Variable("slope", Dimensions.STIEC, Scale(ScaleType.NUMERIC), per_point=True)
LENGTH = Variable("length", Dimensions.STIEC, Scale(ScaleType.NUMERIC), per_point=False)
DERIVED = {v.name: v for v in (POSITION, DURATION, SPEED, DIRECTION, SLOPE, LENGTH)}


@dataclass(frozen=True)
class Sampling:
    """How tracks become series, and how their positions are compared. A model stores all this.

    Attributes:
        split_gap_s, split_by, split_stay_s, stay_distance_m: how tracks are cut into
            trajectories; see `Splitting`.
        max_gap_s: a longer step has no speed, direction, slope or length. 0 is automatic.
        max_points: longer series are thinned to this many values. 0 keeps all.
        route: a `Route`, or its name.

    >>> Sampling(split_gap_s=3600, route="frechet").splitting.cuts
    True
    """

    split_gap_s: float = 0
    max_gap_s: float = 0
    max_points: int = 0
    route: Route = Route.DTW
    split_by: str = ""
    split_stay_s: float = 0
    stay_distance_m: float = Splitting.stay_distance_m

    @property
    def splitting(self) -> Splitting:
        return Splitting(self.split_gap_s, self.split_by, self.split_stay_s, self.stay_distance_m)


@dataclass(frozen=True)
class Context:
    """Which variables to compare.

    Attributes:
        dimensions: S is position; ST adds duration; STIC adds speed, direction and the internal
            fields; STIEC adds length, slope and the external fields.
        internal_fields, external_fields: keys of `Tracks.context`, about the mover and about its
            surroundings.
        scales: by field. Without one, numbers are numeric and text is nominal.
        sampling: how tracks are cut and thinned, and how their positions are compared.

    >>> list(Context(Dimensions.STIC, internal_fields=["load"], external_fields=["wind"]).fields)
    ['load']
    """

    dimensions: Dimensions = Dimensions.STIEC
    internal_fields: Sequence[str] = ()
    external_fields: Sequence[str] = ()
    scales: Mapping[str, Scale] = field(default_factory=dict)
    sampling: Sampling = Sampling()

    @property
    def fields(self) -> dict[str, Dimensions]:
        """The fields that `dimensions` includes, each with the first dimension that does."""
        fields = dict.fromkeys(self.external_fields, Dimensions.STIEC)
        fields = {**fields, **dict.fromkeys(self.internal_fields, Dimensions.STIC)}
        return {name: first for name, first in fields.items() if self.dimensions.includes(first)}
