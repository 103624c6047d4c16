"""What all clusters' names have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from ..language import tr


def numbered(names: Iterable[str]) -> list[str]:
    """With a number after each name that repeats an earlier one."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def name_column(names: Mapping[int, str], labels: np.ndarray) -> np.ndarray:
    """Each item's `cluster_name`, from the names by cluster."""
    named = {**names, 0: tr("Outliers")}
    numbers, which = np.unique(labels, return_inverse=True)
    return np.array([named[number] for number in numbers.tolist()], object)[which]
