"""Attribute values as NumPy batches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime, QVariant

from ...core.columns import objects


def batch_of(values: Sequence[Any]) -> np.ndarray:
    return (
        objects([_plain(value) for value in values])
        if not all(isinstance(value, (int, float)) for value in values)
        else np.array(values)
    )


def _plain(value: Any) -> Any:
    if isinstance(value, QVariant):
        return None
    if isinstance(value, QDateTime):
        return (
            value.date().toString(Qt.DateFormat.ISODate)
            + "T"
            + value.time().toString(Qt.DateFormat.ISODateWithMs)
        )
    if isinstance(value, (QDate, QTime)):
        return value.toString(Qt.DateFormat.ISODate)
    return value
