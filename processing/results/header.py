"""The text field that says what a result layer is and how it was made."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from qgis.core import QgsVectorLayer

from ...core.errors import InputError
from ..writing.table import Column, texts
from .stored import first_text

HEADER_FIELD = "movesig"
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Header:
    kind: str
    """The name of a `ResultKind`."""
    source: dict[str, Any]
    """The input layer's id, name and fields. Never its address, which may hold a password."""
    settings: dict[str, Any]
    """What shaped the result, with automatic values resolved."""

    def column(self, carriers: np.ndarray) -> Column:
        """The header on the rows where `carriers` is true.

        Repeating it lets it outlive filters and deletions.
        """
        values = np.full(len(carriers), None)
        values[carriers] = self.text()
        return texts(HEADER_FIELD, values)

    def text(self) -> str:
        stored = {"format": FORMAT_VERSION, **asdict(self)}
        return json.dumps(stored, separators=(",", ":"), ensure_ascii=False)

    @classmethod
    def parse(cls, text: str) -> Header:
        try:
            stored = json.loads(text)
            if stored["format"] > FORMAT_VERSION:
                raise InputError("A newer Movement Signatures made this layer. Update the plugin.")
            header = cls(str(stored["kind"]), dict(stored["source"]), dict(stored["settings"]))
            return _migrated(header) if stored["format"] == 1 else header
        except (ValueError, KeyError, TypeError, RecursionError):
            raise damaged() from None


def _migrated(header: Header) -> Header:
    """A header of version 1 with the settings that give its results today."""
    return replace(header, source={**header.source, "max_speed": 0})  # it kept every fix


def damaged(field: str = HEADER_FIELD) -> InputError:
    return InputError(
        "The field {field} of this layer is damaged. Run the algorithm again.", field=field
    )


def read_header(layer: QgsVectorLayer) -> Header | None:
    """None if the layer is not a result of this plugin, or no row with a header is left."""
    text = first_text(layer, HEADER_FIELD)
    return Header.parse(text) if text else None
