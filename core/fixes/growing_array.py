"""An array that grows at its end."""

from __future__ import annotations

from typing import Any

import numpy as np

_GROWTH = 4
"""Room that is never written to takes no memory."""


class GrowingArray:
    """Unlike a list of small arrays, this gives its memory back to the system when it is freed."""

    def __init__(self, dtype: Any) -> None:
        self._array = np.empty(0, dtype)
        self._count = 0

    def add(self, values: np.ndarray) -> None:
        """Longer text widens the array."""
        end = self._count + len(values)
        dtype = values.dtype if values.itemsize > self._array.itemsize else self._array.dtype
        if end > len(self._array) or dtype != self._array.dtype:
            grown = np.empty(_GROWTH * end, dtype)
            grown[: self._count] = self._array[: self._count]
            self._array = grown
        self._array[self._count : end] = values
        self._count = end

    def take(self) -> np.ndarray:
        """All that was added. The array is then empty."""
        array, self._array = self._array, np.empty(0, self._array.dtype)
        array.resize(self._count, refcheck=False)
        self._count = 0
        return array
