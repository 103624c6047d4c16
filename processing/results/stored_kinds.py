"""An earlier result of sesicluster or hypersesi, read back as kinds to sort into."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from qgis.core import QgsFeatureRequest, QgsProcessingFeatureSource

from ...core.clustering.clusters import Clustering
from ...core.errors import InputError
from ...core.fixes.numerals import number
from ...core.progress import Progress
from ...core.qtc.rule import PairRule
from ...core.sesi.cluster_profiles import profile_clusters
from ...core.sesi.kinds import Kinds
from ...core.threads import cancellable
from .clusters import CLUSTER, CLUSTER_NAME
from .header import HEADER_FIELD, Header, damaged
from .kinds import ResultKind
from .pairs import read_pair_rule
from .signature_text import SIGNATURE_FIELD, read_signatures
from .signatures import Method, read_method
from .stored import stored_text


@dataclass(frozen=True)
class StoredKinds:
    kinds: Kinds
    rule: PairRule
    method: Method


def read_kinds(
    source: QgsProcessingFeatureSource, expected: ResultKind, progress: Progress
) -> StoredKinds:
    """Clusters keep the name that most of their rows have; one without gets its default."""
    headers, signatures, clusters, typed = _texts(source, progress)
    stored = next(filter(None, headers), "")
    header = Header.parse(stored) if stored else None
    if header is None or header.kind != expected.name:
        raise InputError(
            "KINDS must be an earlier OUTPUT of this same algorithm, with its fields {fields}.",
            fields=", ".join([CLUSTER, SIGNATURE_FIELD, HEADER_FIELD]),
        )
    cells, method = read_method(header)
    numbers = [number(text or 0) for text in clusters]
    if not all(each is not None and 0 <= each < 2**31 and each % 1 == 0 for each in numbers):
        raise damaged(CLUSTER)
    labels = np.array(numbers).astype(np.int64)
    comparison, pair_ids = cancellable(
        lambda: read_signatures(signatures, cells, method.metric, method.roles), progress
    )

    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for label, name in zip(labels.tolist(), typed):
        votes[label].update(filter(None, [name.strip()]))
    names = {label: max(each, key=each.__getitem__) for label, each in votes.items() if each}
    if votes.keys() - names.keys() - {0}:
        present, firsts = np.unique(labels, return_index=True)
        flat = Clustering(labels, labels, labels >= 0, np.empty(0), 0, firsts[present > 0])
        profiles, _ = profile_clusters(comparison, flat, progress)
        names = {profile.cluster: profile.name for profile in profiles} | names
    return StoredKinds(Kinds(comparison, pair_ids, labels, names), read_pair_rule(header), method)


def _texts(source: QgsProcessingFeatureSource, progress: Progress) -> list[list[str]]:
    """The header, signature, cluster and name of each row; empty where the field is gone."""
    names = HEADER_FIELD, SIGNATURE_FIELD, CLUSTER, CLUSTER_NAME
    fields = [source.fields().lookupField(name) for name in names]
    columns: list[list[str]] = [[] for _ in names]
    if -1 in fields[:3]:
        return columns
    request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)
    unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    for row, feature in enumerate(source.getFeatures(request, unchecked)):
        if row % 1000 == 0:
            progress(0)
        for column, field in zip(columns, fields):
            column.append(stored_text(feature[field]) if field >= 0 else "")
    return columns
