"""From tracks to encounters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Callable, NoReturn, TypeVar

import numpy as np

from ..clock import SECOND_US
from ..errors import InputError
from ..language import tr
from ..limits import MAX_ROWS_WRITTEN, Limit, refuse_over, within_limits
from ..pairs.candidates import any_simultaneous, candidate_spans
from ..pairs.motion import Motion, prepare_motion
from ..pairs.spans import Spans
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..threads import map_blocks
from ..tracks import Tracks
from .encounters import Encounters, MeasuredEpisodes
from .labelling import Labeller
from .rule import PairRule

MAX_PAIR_STEPS = 5_000_000_000
_BATCH_STEPS = 200_000
_PILOT_EVERY = 32

Digest = TypeVar("Digest")


def _seconds_text(time_us: int) -> str:
    return f"{time_us / SECOND_US:.15g} s"


@dataclass(frozen=True)
class Pairing:
    """Which objects are paired, and how they move. Make one with `pair_up`."""

    tracks: Tracks
    rule: PairRule
    """With the still speed resolved."""
    motion: Motion
    focus: np.ndarray | None

    @property
    def overlaps(self) -> bool:
        """Whether any pair shares a step. `encounters` and `digests` need one that does."""
        return any_simultaneous(self.motion.paths, *self._per_path())

    def encounters(self, progress: Progress = silent) -> Encounters[MeasuredEpisodes]:
        """All encounters, sorted by scene, k, l and time."""
        episodes = Limit(
            MAX_ROWS_WRITTEN, tr("episodes"), _fewer_steps(), lambda e: len(e.episodes)
        )
        return Encounters.concatenate(self.digests(lambda each: each, [episodes], progress))

    def digests(
        self,
        digest: Callable[[Encounters], Digest],
        limits: Sequence[Limit],
        progress: Progress = silent,
        measured: bool = True,
    ) -> list[Digest]:
        """`digest` of batch after batch of encounters, so that episodes need not all be held.

        It runs on a worker thread, and gets `MeasuredEpisodes` if `measured`. Having no encounter
        at all is an error that says why.
        """
        batches = self._batches(portion(progress, 0, 0.2))
        labeller, longest_us = self._labeller(measured), [0]

        def work(spans: Spans) -> list[Digest]:
            encounters = labeller.label(spans)
            durations_us = encounters.end_us - encounters.start_us
            longest_us.append(durations_us.max(initial=0))
            lasting = durations_us >= round(self.rule.min_duration_s * SECOND_US)
            kept = encounters if lasting.all() else encounters[lasting]
            return [digest(kept)] if len(kept) else []

        def gather(some: list[Spans], progress: Progress, scale: float = 1) -> list[Digest]:
            digests = chain.from_iterable(map_blocks(work, some, progress))
            return list(within_limits(digests, limits, scale))

        # An even sample spares most of the wait for a job that is far too large.
        if len(batches) >= _PILOT_EVERY**2:
            gather(batches[::_PILOT_EVERY], portion(progress, 0.2, 0.22), _PILOT_EVERY / 2)
        digests = gather(batches, portion(progress, 0.22, 1))
        if not max(longest_us):
            self._explain_distance(portion(progress, 1, 1))
        if not digests:
            raise InputError(
                "No encounter lasts MIN_DURATION, {wanted:g} s. The longest lasts {longest:g} s.",
                wanted=self.rule.min_duration_s,
                longest=max(longest_us) / SECOND_US,
            )
        return digests

    def _per_path(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Each path's scene, and whether it is in focus."""
        owner = self.motion.paths.owner
        return self.tracks.scene[owner], None if self.focus is None else self.focus[owner]

    def _labeller(self, measured: bool = True) -> Labeller:
        space = self.tracks.space
        reach = space.straight_distance(self.rule.max_distance_m or np.inf) + self.motion.rounding_m
        return Labeller(self.motion, self.rule.calculus, space, reach, measured)

    def _batches(self, progress: Progress) -> list[Spans]:
        paths = self.motion.paths
        spans = candidate_spans(paths, *self._per_path(), self._labeller().reach, progress)
        sizes = spans.sizes(paths)
        refuse_over(MAX_PAIR_STEPS, sizes.sum(), tr("pair-steps"), _fewer_steps())
        progress(1)
        return [spans[batch] for batch in spans.batches(sizes, _BATCH_STEPS)]

    def _explain_distance(self, progress: Progress) -> NoReturn:
        wider, nearest = self, np.inf
        while np.isinf(nearest):
            reach = 8 * wider.rule.max_distance_m + self.motion.rounding_m
            wider = replace(self, rule=replace(self.rule, max_distance_m=reach))
            for found in map_blocks(wider._labeller().label, wider._batches(progress), progress):
                nearest = found.episodes.closest_m.min(initial=nearest)
        raise InputError(
            "No two objects come within MAX_DISTANCE, {wanted:g}, of each other. "
            "The nearest pass at {nearest:,.6g}.",
            wanted=self.rule.max_distance_m,
            nearest=nearest,
        )


def pair_up(
    tracks: Tracks,
    rule: PairRule | None = None,
    focus: np.ndarray | None = None,
    progress: Progress = silent,
    time_text: Callable[[int], str] = _seconds_text,
) -> Pairing:
    """Prepare to label the objects of each scene in pairs.

    With `focus`, true or false per object, only those in it are k and only the others l.
    Without, k is the one whose id sorts first. `time_text` words times in errors.
    """
    rule = rule or PairRule()
    if len(tracks) < 2:
        raise InputError("Pairs need two objects, but there is one. Check ID_FIELD.")
    if focus is not None and (focus.all() or not focus.any()):
        raise InputError(
            "FOCUS matches {count} of the {objects} objects. It must match some and not others.",
            count=focus.sum(),
            objects=len(tracks),
        )
    motion = prepare_motion(tracks, rule, progress)
    pairing = Pairing(tracks, replace(rule, still_speed_m_s=motion.still_speed_m_s), motion, focus)
    if not pairing.overlaps:
        _explain_time(tracks, focus, time_text)
    return pairing


def _fewer_steps() -> str:
    return tr("Set or lower MAX_DISTANCE, set a coarser STEP, or narrow the pairs with FOCUS.")


def _explain_time(
    tracks: Tracks, focus: np.ndarray | None, time_text: Callable[[int], str]
) -> NoReturn:
    whole = Paths.on_ground(tracks)
    if any_simultaneous(whole, tracks.scene, focus):
        raise InputError(
            "Objects overlap in time, but no two have a position throughout a step. "
            "Raise MAX_GAP or lower STEP, and check that a REFERENCE is present meanwhile."
        )
    if len(tracks.scene_ids) == len(tracks):
        raise InputError("Every scene holds a single object. Check SCENE_FIELD and ID_FIELD.")
    spans = [
        f"'{tracks.ids[i]}' {time_text(whole.start_us[i])} – {time_text(whole.end_us[i])}"
        for i in np.argsort(whole.start_us)[:4]
    ]
    raise InputError(
        "No two objects that could be paired are present at the same time: {spans}{more}.",
        spans="; ".join(spans),
        more="; …" if len(tracks) > 4 else "",
    )
