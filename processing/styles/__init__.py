"""General renderers, field aliases and time settings, from which result kinds make their look."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name not in ("style_on_load", "style_result"):
        raise AttributeError(name)
    return getattr(import_module("..results.on_load", __name__), name)
