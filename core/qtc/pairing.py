"""From tracks to encounters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Callable, NoReturn, TypeVar

import numpy as np

from .. import ragged
from ..errors import InputError
from ..language import tr
from ..limits import MAX_ROWS_WRITTEN, refuse_over
from ..paths import Paths
from ..progress import Progress, portion, silent
from ..threads import map_blocks
from ..tracks import SECOND_US, Tracks
from .candidates import any_simultaneous, candidate_spans
from .encounters import Encounters, MeasuredEpisodes
from .labelling import Labeller
from .motion import Motion, prepare_motion
from .rule import PairRule

MAX_PAIR_STEPS = 5_000_000_000
_BATCH_STEPS = 200_000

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

    def encounters(self, progress: Progress = silent) -> Encounters[MeasuredEpisodes]:
        """All encounters, sorted by scene, k, l and time."""
        parts, episodes = [], 0
        for part in self.digests(lambda encounters: encounters, progress):
            parts.append(part)
            episodes += len(part.episodes)
            refuse_over(MAX_ROWS_WRITTEN, episodes, tr("episodes or more"), _fewer_steps())
        return Encounters.concatenate(parts)

    def digests(
        self,
        digest: Callable[[Encounters], Digest],
        progress: Progress = silent,
        measured: bool = True,
    ) -> Iterator[Digest]:
        """`digest` of batch after batch of encounters, so that episodes need not all be held.

        It runs on a worker thread, and gets `MeasuredEpisodes` if `measured`. Having no encounter
        at all is an error that says why.
        """

        def work(encounters: Encounters) -> tuple[int, list[Digest]]:
            durations_us = encounters.end_us - encounters.start_us
            lasting = durations_us >= round(self.rule.min_duration_s * SECOND_US)
            kept = encounters if lasting.all() else encounters[lasting]
            return durations_us.max(initial=0), [digest(kept)] if len(kept) else []

        longest_us, found = 0, False
        for batch_longest_us, digests in self._scan(work, progress, measured):
            longest_us, found = max(longest_us, batch_longest_us), found or bool(digests)
            yield from digests
        if not longest_us:
            self._explain_distance(lambda _: progress(1))
        if not found:
            raise InputError(
                "No encounter lasts MIN_DURATION, {wanted:g} s. The longest lasts {longest:g} s.",
                wanted=self.rule.min_duration_s,
                longest=longest_us / SECOND_US,
            )

    def _scan(
        self, work: Callable[[Encounters], Digest], progress: Progress, measured: bool = True
    ) -> Iterator[Digest]:
        paths = self.motion.paths
        scene, focus = _per_path(self.tracks, self.focus, paths)
        space = self.tracks.space
        reach = space.straight_distance(self.rule.max_distance_m or np.inf) + self.motion.rounding_m
        labeller = Labeller(self.motion, self.rule.calculus, space, reach, measured)
        spans = candidate_spans(paths, scene, focus, reach, portion(progress, 0, 0.2))
        blocks = ragged.batches(np.ones(len(spans)), _BATCH_STEPS)
        sizing = map_blocks(lambda b: spans[b].sizes(paths), blocks, portion(progress, 0.2, 0.25))
        sizes = np.concatenate([np.empty(0, np.int64), *sizing])
        refuse_over(MAX_PAIR_STEPS, sizes.sum(), tr("pair-steps"), _fewer_steps())
        return map_blocks(
            lambda batch: work(labeller.label(spans[batch])),
            spans.batches(sizes, _BATCH_STEPS),
            portion(progress, 0.25, 1),
        )

    def _explain_distance(self, progress: Progress) -> NoReturn:
        wider, nearest = self, np.inf
        while np.isinf(nearest):
            reach = 8 * wider.rule.max_distance_m + self.motion.rounding_m
            wider = replace(self, rule=replace(self.rule, max_distance_m=reach))
            found = wider._scan(lambda e: e.episodes.closest_m.min(initial=np.inf), progress)
            nearest = min(found, default=np.inf)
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
    if not any_simultaneous(motion.paths, *_per_path(tracks, focus, motion.paths)):
        _explain_time(tracks, focus, time_text)
    return Pairing(tracks, replace(rule, still_speed_m_s=motion.still_speed_m_s), motion, focus)


def _per_path(
    tracks: Tracks, focus: np.ndarray | None, paths: Paths
) -> tuple[np.ndarray, np.ndarray | None]:
    return tracks.scene[paths.owner], None if focus is None else focus[paths.owner]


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
