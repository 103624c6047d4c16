"""Plain words for clusters of signatures, which differ from cluster to cluster."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..clustering.names import numbered
from ..language import tr
from ..qtc import relations
from ..qtc.relations import Calculus
from .comparison import SignatureComparison
from .courses import Course

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_RELATIONS = Calculus.B.size
_CONVERGING, _FOLLOWING, _STEADY, _PARTING = [0, 1, 3], [2, 6], [4], [5, 7, 8]
_NOTABLE_SHARE = 0.12


@dataclass(frozen=True)
class Conduct:
    """How the members of a cluster spend their time, on average."""

    relations: np.ndarray
    """A share for each relation of QTC_B."""
    courses: np.ndarray
    """A share for each `Course`; all 0 if the signatures hold none."""

    @classmethod
    def of(cls, comparison: SignatureComparison, shares: csr_matrix) -> Conduct:
        """From the members' `comparison.shares`, turned to match each other."""
        cells = comparison.cells
        by_cell = np.bincount(comparison.cell[shares.indices], shares.data, len(cells))
        first = cells.first_time if by_cell[cells.first_time :].any() else 0
        times = by_cell[first : first + cells.calculus.size].reshape(_RELATIONS, -1).sum(axis=1)
        courses = by_cell[cells.first_course :] if cells.timed else np.zeros(len(Course))
        return cls(times / times.sum(), courses / (courses.sum() or 1))

    def share(self, some: list[int]) -> float:
        return float(self.relations[some].sum())

    def aspects(self, roles: bool) -> Counter[str]:
        """Its shares by what they are called, with k and l or without."""
        if roles:
            words = [*relations.meanings(Calculus.B), *(course.words for course in Course)]
        else:
            words = [*_relation_words(), *_course_words()]
        aspects: Counter = Counter()
        for word, share in zip(words, [*self.relations, *self.courses]):
            aspects[word] += share
        return aspects

    def description(self) -> str:
        """One sentence on its main courses and relations."""
        aspects = self.aspects(roles=False)
        # The relations of an object that stands are mostly its jitter.
        standing = self.courses[Course.K_STANDS :].sum() > 0.9
        groups = (
            sorted(dict.fromkeys(words), key=lambda word: -aspects[word])[:2]
            for words in (_course_words(), [] if standing else _relation_words())
        )
        parts = (
            ", ".join(f"{w} {aspects[w]:.0%}" for w in words if aspects[w] >= _NOTABLE_SHARE)
            for words in groups
        )
        shares = "; ".join(filter(None, parts))
        if self.courses.any():
            return tr("Share of the time: {shares}.", shares=shares)
        return tr("Share of the signature: {shares}.", shares=shares)


def cluster_names(conducts: Sequence[Conduct], of_group: bool, roles: bool) -> list[str]:
    """Namesakes also say what they have more of than the largest of them, which comes first."""
    plain = [(_phase if of_group else _kind)(conduct) for conduct in conducts]
    roles &= not of_group
    aspects = [conduct.aspects(roles) for conduct in conducts]
    wording = "{name}: {words}" if roles else tr("{name}, with more {words}")
    names: list[str] = []
    for at, name in enumerate(plain):
        first = plain.index(name)
        lead = (aspects[at] - aspects[first]).most_common(3)
        longer = (wording.format(name=name, words=words) for words, more in lead if more > 0.01)
        names.append(next((each for each in longer if each not in names), name))
    return numbered(names)


def _kind(conduct: Conduct) -> str:
    closing, parting = conduct.share(_CONVERGING), conduct.share(_PARTING)
    passing = min(closing, parting) >= _NOTABLE_SHARE
    phase = 0 if passing or closing == parting else 1 if closing > parting else 2
    main = _main_course(conduct)
    if main is Course.SAME_WAY:
        if conduct.relations[_FOLLOWING].max() > 0.97:
            return tr("Follow")
        return tr("Go the same way") if conduct.courses.any() else tr("Keep their distance")
    if main is Course.OPPOSITE:
        return [tr("Meet and pass"), tr("Approach each other"), tr("Move apart")][phase]
    if main is Course.K_STANDS:
        return [
            tr("Pass a standing object"),
            tr("Approach a standing object"),
            tr("Leave a standing object"),
        ][phase]
    return {
        Course.K_OVERTAKES: tr("Overtake"),
        Course.CROSSING: tr("On crossing courses"),
        Course.BOTH_STAND: tr("Both stay in place"),
    }[main]


def _main_course(conduct: Conduct) -> Course:
    """Whoever is k. Without courses, as far as the relations tell."""
    shares = np.zeros(len(Course))
    np.add.at(shares, [min(course, course.mirror) for course in Course], conduct.courses)
    if not shares.any():
        swapping = conduct.relations[_FOLLOWING].min() >= _NOTABLE_SHARE
        shares[Course.K_OVERTAKES if swapping else Course.SAME_WAY] = conduct.share(_FOLLOWING)
        shares[Course.OPPOSITE] = conduct.share([0, 8])
        shares[Course.K_STANDS] = conduct.share([1, 3, 5, 7])
        if conduct.share(_STEADY) > shares.max() + _NOTABLE_SHARE * 2:
            return Course.SAME_WAY
    return Course(int(shares.argmax()))


def _phase(conduct: Conduct) -> str:
    same = conduct.courses[: Course.CROSSING].sum()
    moving, standing = conduct.courses[: Course.K_STANDS].sum(), conduct.courses[-1]
    if not conduct.courses.any():
        words = conduct.aspects(roles=False).most_common(1)[0][0]
        return tr("Mostly {words}", words=words)
    if standing > 0.5:
        return tr("Most stay in place")
    if moving < 0.5:
        return tr("Some stay in place")
    return tr("Most go the same way") if same > moving / 2 else tr("Go different ways")


def _relation_words() -> list[str]:
    closing, following, parting = tr("closing in"), tr("following"), tr("moving apart")
    steady = tr("keeping their distance")
    return [closing, closing, following, closing, steady, parting, following, parting, parting]


def _course_words() -> list[str]:
    overtaking, passing = tr("overtaking"), tr("moving while the other stands")
    return [
        *(tr("going the same way"), overtaking, overtaking, tr("crossing")),
        *(tr("going opposite ways"), passing, passing, tr("standing")),
    ]
