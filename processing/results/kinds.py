"""The registry of result kinds. Any module of this folder may declare one, and it is found."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

from qgis.core import QgsFeatureRenderer, QgsVectorLayer

from .header import Header, damaged


@dataclass(frozen=True)
class ResultKind:
    name: str
    """Stored in each layer's header, so it never changes."""
    views: tuple[str, ...] = ()
    """The panel's views for it, by their names in `ui/explorer.py`."""
    renderer: Callable[[QgsVectorLayer], QgsFeatureRenderer] | None = None
    """None for a table."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Besides those that all results share. `sim_*` is any such field, and `*` its name's rest."""
    hidden: Collection[str] = ()
    """The fields that only the panel reads."""
    period: tuple[str, str] | None = ("t_start", "t_end")
    """The fields that the Temporal Controller follows. None for a result without times."""


def kind_of(header: Header) -> ResultKind:
    if header.kind not in result_kinds():
        raise damaged()
    return result_kinds()[header.kind]


@cache
def result_kinds() -> dict[str, ResultKind]:
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    modules = (import_module(f"{__package__}.{module.name}") for module in found)
    values = (value for module in modules for value in vars(module).values())
    return {value.name: value for value in values if isinstance(value, ResultKind)}
