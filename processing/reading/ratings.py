"""The analyst's tables: of rated pairs, and of labelled trajectories."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from qgis.core import QgsProcessingFeatureSource

from ...core.errors import InputError
from ...core.fixes.numerals import number
from ...core.fuzzy.splits import Ratings
from ...core.similarity.categories import category_key
from ...core.similarity.trajectories import Trajectories
from ...core.tracks import Categories
from ..run import Run


def read_ratings(
    run: Run, table: QgsProcessingFeatureSource, trajectories: Trajectories
) -> Ratings:
    """Rows without a rating, or with an id that is not among the trajectories, are counted."""
    find, rated, skipped = _Finder(trajectories), [], 0
    names = ["similarity", "id_a", "id_b", *(("part_a", "part_b") if find.by_part else ())]
    for typed, id_a, id_b, *parts in _rows(run, table, "RATINGS", names):
        rating = number(typed)
        if rating is None or rating < 0 or rating > 1:
            raise InputError(
                "RATINGS holds the similarity {value}. Use numbers from 0 (unlike) to 1 (same).",
                value=typed,
            )
        part_a, part_b = parts or (1, 1)
        a, b = find(id_a, part_a), find(id_b, part_b)
        if a is None or b is None or math.isnan(rating):
            skipped += 1
        else:
            rated.append((a, b, rating))
    if skipped:
        run.warn("Skipped {count:,} RATINGS with an unknown id or no similarity.", count=skipped)
    first, second, similarity = np.array(rated).reshape(-1, 3).T
    return Ratings(first.astype(np.int64), second.astype(np.int64), similarity)


def read_labels(
    run: Run, table: QgsProcessingFeatureSource, trajectories: Trajectories
) -> Categories:
    """Each trajectory's class. Spellings that differ only in case or outer spaces are one."""
    find, codes, skipped = _Finder(trajectories), np.full(len(trajectories), -1, np.int64), 0
    names = ["class", "id", *["part"] * find.by_part]
    labels: list[str] = []
    keys: dict[object, int] = {}
    for label, id_, *part in _rows(run, table, "LABELS", names):
        if label in (None, ""):
            continue
        found = find(id_, *part or [1])
        if found is None:
            skipped += 1
            continue
        codes[found] = keys.setdefault(category_key(label), len(keys))
        labels += [str(label).strip()] * (len(keys) > len(labels))
    if skipped:
        run.warn("Skipped {count:,} LABELS with an unknown id.", count=skipped)
    return Categories(codes, labels)


def _rows(
    run: Run, table: QgsProcessingFeatureSource, parameter: str, names: list[str]
) -> Iterator[list[Any]]:
    columns = [table.fields().lookupField(name) for name in names]
    if -1 in columns:
        raise InputError(
            "{parameter} needs the fields {needed}, and has {found}.",
            parameter=parameter,
            needed=", ".join(names),
            found=", ".join(table.fields().names()),
        )
    for row, feature in enumerate(table.getFeatures()):
        if row % 1000 == 0:
            run.progress(0)
        yield [feature[column] for column in columns]


class _Finder:
    """Ids match as text or, where only one fits, as numbers: a table may type them differently."""

    def __init__(self, trajectories: Trajectories) -> None:
        self.by_part = bool(trajectories.parts.max() > 1)
        self._by_key: dict[tuple[Any, Any], list[int]] = defaultdict(list)
        for index, (id_, part) in enumerate(zip(trajectories.ids, trajectories.parts.tolist())):
            for key in self._keys(id_):
                self._by_key[key, part].append(index)

    def __call__(self, id_: Any, part: Any) -> int | None:
        matches = (self._by_key.get((key, number(part)), []) for key in self._keys(id_))
        return next((found[0] for found in matches if len(found) == 1), None)

    @staticmethod
    def _keys(id_: Any) -> list[Any]:
        size = number(id_)
        exact = size is not None and abs(size) < 2**53
        return [str(id_).strip(), *([size] if exact else [])]
