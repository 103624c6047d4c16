"""Connections to objects that outlive the panel."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Callable


class Links:
    def __init__(self) -> None:
        self._links: list[tuple[Any, Callable[..., object]]] = []

    def add(self, slot: Callable[..., object], *signals: Any) -> None:
        for signal in signals:
            signal.connect(slot)
            self._links.append((signal, slot))

    def clear(self) -> None:
        links, self._links = self._links, []
        for signal, slot in links:
            with suppress(TypeError, RuntimeError):  # the sender is gone, and the link with it
                signal.disconnect(slot)
