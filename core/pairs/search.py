"""The engine of every analysis on pairs: finds who may be near whom, and works through them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Callable, NoReturn, TypeVar

import numpy as np

from ..errors import InputError
from ..language import tr
from ..limits import Limit, refuse_over, within_limits
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..threads import cancellable, map_blocks
from ..tracks import Tracks
from .approach import closest_approaches
from .automatic_range import automatic_range_m
from .candidates import candidate_spans, count_simultaneous
from .motion import Motion, prepare_motion
from .rule import EncounterRule
from .spans import Spans

MAX_PAIR_STEPS = 5_000_000_000
_BATCH_STEPS = 200_000
_PILOT_EVERY = 32

Digest = TypeVar("Digest")
AnyPairs = TypeVar("AnyPairs", bound="Pairs")


@dataclass(frozen=True)
class Pairs:
    """Which objects are paired, and how they move. Make one with `find_pairs`."""

    tracks: Tracks
    rule: EncounterRule
    """With the range resolved."""
    motion: Motion
    focus: np.ndarray | None

    @property
    def reach(self) -> float:
        """The rule's greatest distance as a straight line; may be infinite."""
        straight = self.tracks.space.straight_distance(self.rule.max_distance_m or np.inf)
        return straight + self.motion.rounding_m

    @property
    def overlaps(self) -> bool:
        """Whether any pair shares a step."""
        return count_simultaneous(self.motion.paths, *self._per_path()) > 0

    def within(self: AnyPairs, max_distance_m: float) -> AnyPairs:
        return replace(self, rule=replace(self.rule, max_distance_m=max_distance_m))

    def within_automatic_range(self, progress: Progress) -> Pairs:
        paths = self.motion.paths
        return self.within(cancellable(lambda: automatic_range_m(self.tracks, paths), progress))

    def map(
        self,
        work: Callable[[Spans], Sequence[Digest]],
        limits: Sequence[Limit] = (),
        progress: Progress = silent,
    ) -> list[Digest]:
        """All that `work` makes, on threads, of the spans that hold every step within reach.

        They come in batches, sorted by scene, k, l and time.
        """
        paths = self.motion.paths
        spans = candidate_spans(paths, *self._per_path(), self.reach, portion(progress, 0, 0.2))
        sizes = spans.sizes(paths)
        refuse_over(MAX_PAIR_STEPS, sizes.sum(), tr("pair-steps"), fewer_steps())
        batches = [spans[batch] for batch in spans.batches(sizes, _BATCH_STEPS)]

        def gather(some: list[Spans], progress: Progress, scale: float = 1) -> list[Digest]:
            digests = chain.from_iterable(map_blocks(work, some, progress))
            return list(within_limits(digests, limits, scale))

        # An even sample spares most of the wait for a job that is far too large.
        if limits and len(batches) >= _PILOT_EVERY**2:
            gather(batches[::_PILOT_EVERY], portion(progress, 0.2, 0.22), _PILOT_EVERY / 2)
        return gather(batches, portion(progress, 0.22, 1))

    def nearest_m(self, progress: Progress) -> float:
        """How near the nearest two come, where none come within reach."""

        def least_square(spans: Spans) -> list[float]:
            return [closest_approaches(spans.moments(self.motion.paths))[0].min()]

        wider, nearest = self, np.inf
        while np.isinf(nearest) or nearest > wider.reach:
            wider = self.within(8 * wider.reach)
            nearest = np.sqrt(min(wider.map(least_square, (), progress), default=np.inf))
        return float(self.tracks.space.ground_distance(np.array(nearest)))

    def explain_distance(self, progress: Progress) -> NoReturn:
        raise InputError(
            "No two objects come within `max_distance_m`, {wanted:g}, of each other. "
            "The nearest pass at {nearest:,.6g}.",
            wanted=self.rule.max_distance_m,
            nearest=self.nearest_m(progress),
        )

    def _per_path(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Each path's scene, and whether it is in focus."""
        owner = self.motion.paths.owner
        return self.tracks.scene[owner], None if self.focus is None else self.focus[owner]


def find_pairs(
    tracks: Tracks,
    rule: EncounterRule,
    focus: np.ndarray | None = None,
    progress: Progress = silent,
) -> Pairs:
    """With `focus`, true or false per object, only those in it are k and only the others l."""
    if len(tracks) < 2:
        raise InputError("Pairs need two objects, but there is one. Check `ids`.")
    if focus is not None and (focus.all() or not focus.any()):
        raise InputError(
            "`focus` matches {count} of the {objects} objects. It must match some and not others.",
            count=focus.sum(),
            objects=len(tracks),
        )
    motion = prepare_motion(tracks, rule, progress)
    pairs = Pairs(tracks, rule, motion, focus)
    if not pairs.overlaps:
        _explain_time(tracks, focus)
    if rule.max_distance_m is not None:
        return pairs
    in_twos = tracks.scene_ids[0] is not None and np.bincount(tracks.scene).max() <= 2
    if focus is not None or in_twos:  # the user has chosen the pairs already
        return pairs.within(0)
    return pairs.within_automatic_range(portion(progress, 1, 1))


def fewer_steps() -> str:
    return tr(
        "Set or lower `max_distance_m`, set a coarser `step_s`, or narrow the pairs with `focus`."
    )


def _explain_time(tracks: Tracks, focus: np.ndarray | None) -> NoReturn:
    whole, time_text = Paths.on_ground(tracks), tracks.clock.text
    if count_simultaneous(whole, tracks.scene, focus):
        raise InputError(
            "Objects overlap in time, but no two have a position throughout a step. "
            "Raise `max_gap_s` or lower `step_s`, and check that any `reference` is present."
        )
    if len(tracks.scene_ids) == len(tracks):
        raise InputError("Every scene holds a single object. Check `scenes` and `ids`.")
    spans = [
        f"'{tracks.ids[i]}' {time_text(whole.start_us[i])} – {time_text(whole.end_us[i])}"
        for i in np.argsort(whole.start_us)[:4]
    ]
    raise InputError(
        "No two objects that could be paired are present at the same time: {spans}{more}.",
        spans="; ".join(spans),
        more="; …" if len(tracks) > 4 else "",
    )
