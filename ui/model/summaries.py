"""Each cluster's name and description under the cut that is shown."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...core.clustering.clusters import Clustering, typical_items
from ...core.language import tr
from ...core.progress import Progress, portion
from ...core.sesi.cluster_profiles import profile_clusters
from ...processing.results.clusters import CLUSTER_NAME, StoredTree
from .jobs import Job
from .panel_model import PanelModel
from .result import Result, Signed

_QUICK_FEATURES = 500
_PAUSE_MS = 200


@dataclass(frozen=True)
class Summary:
    name: str
    description: str
    example: int
    """The row of its most typical member or, if that is unknown, of another."""


class Profiles(NamedTuple):
    summaries: dict[int, Summary]
    telling: np.ndarray
    """Each row's most telling column of the comparison."""


class Summaries(QObject):
    changed = pyqtSignal()

    def __init__(self, model: PanelModel) -> None:
        super().__init__()
        self._model = model
        self.clusters: dict[int, Summary] = {}
        self.typed: dict[int, str] = {}
        """The names that the user has given to clusters of a cut that is not stored yet."""
        self._labels = model.labels
        self.job = Job(tr("Describing clusters"), self._take, lambda _: None)
        self._pause = QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.timeout.connect(self._profile)
        model.result_changed.connect(self._refresh)
        model.cut_changed.connect(self._on_cut)

    @property
    def names(self) -> dict[int, str]:
        return {**{number: each.name for number, each in self.clusters.items()}, **self.typed}

    def rename(self, number: int, name: str) -> None:
        self.typed[number] = name
        self.changed.emit()

    def _on_cut(self) -> None:
        if not np.array_equal(self._labels, self._model.labels):
            self._refresh()

    def _refresh(self) -> None:
        """Names that follow from the stored ones show at once, and better ones soon after."""
        result, self._labels = self._model.result, self._model.labels
        self.job.cancel()
        self._pause.stop()
        self.typed = {}
        self.clusters = (
            inherited(result, result.tree, self._labels) if result and result.tree else {}
        )
        if result and len(result) > _QUICK_FEATURES:
            self._pause.start(_PAUSE_MS)
        else:
            self._profile()
        self.changed.emit()

    def _profile(self) -> None:
        result, labels = self._model.result, self._labels
        if result and (tree := result.tree) and (signed := result.signed):
            quick = len(result) <= _QUICK_FEATURES
            self.job.start(lambda progress: profiled(result, tree, signed, labels, progress), quick)

    def _take(self, profiles: Profiles) -> None:
        self.clusters = profiles.summaries
        self.changed.emit()


def same_cluster(tree: StoredTree, members: np.ndarray) -> int:
    """The stored cluster with just these rows, or 0."""
    stored = tree.labels[members[0]]
    return int(stored) if np.array_equal(members, np.flatnonzero(tree.labels == stored)) else 0


def inherited(result: Result, tree: StoredTree, labels: np.ndarray) -> dict[int, Summary]:
    """From what the layer says of the stored clusters that each one is made of."""
    descriptions = result.header.settings.get("descriptions")
    described = dict(enumerate(descriptions, 1)) if isinstance(descriptions, list) else {}
    summaries: dict[int, Summary] = {}
    parts: Counter[str] = Counter()
    for number in np.unique(labels).tolist():
        members = np.flatnonzero(labels == number)
        stored, first, sizes = np.unique(
            tree.labels[members], return_index=True, return_counts=True
        )
        largest = [members[first[at]] for at in np.argsort(-sizes, kind="stable") if stored[at]]
        name = " + ".join(filter(None, (result.text(CLUSTER_NAME, row) for row in largest[:3])))
        same = same_cluster(tree, members)
        if name and len(largest) == 1 and not np.all(labels[tree.labels == stored.max()] == number):
            parts[name] += 1
            name = tr("Part {number} of “{name}”", name=name, number=parts[name])
        typical = members[result.typical[members]]
        example = typical[0] if len(typical) else members[len(members) // 2]
        summaries[number] = Summary(name * bool(number), str(described.get(same, "")), int(example))
    return summaries


def profiled(
    result: Result, tree: StoredTree, signed: Signed, labels: np.ndarray, progress: Progress
) -> Profiles:
    """As the algorithm would describe them. A cluster with the same members keeps its name."""
    comparison, summaries = signed.comparison, inherited(result, tree, labels)
    typical = np.array([each.example for number, each in summaries.items() if number], np.int64)
    if not np.array_equal(labels, tree.labels) or not result.typical[typical].all():
        searching = portion(progress, 0, 0.7)
        typical = typical_items(comparison.distances, tree.owner, labels[tree.owner], searching)
    clustering = Clustering(labels, tree.leaf, tree.sampled, tree.joins, tree.height, typical)
    profiles, telling = profile_clusters(comparison, clustering, portion(progress, 0.7, 1))
    for profile in profiles:
        number = profile.cluster
        kept = same_cluster(tree, np.flatnonzero(labels == number)) and summaries[number].name
        summaries[number] = Summary(kept or profile.name, profile.description, profile.typical)
    return Profiles(summaries, telling)
