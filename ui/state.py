"""What the panel keeps in the project."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields

from qgis.core import QgsProject

FORMAT_VERSION = 2
_ENTRY = "movesig", "dock"
_TABS_OF_VERSION_1 = "dendrogram", "timeline", "neighbours", "fuzzy"


@dataclass(frozen=True)
class State:
    open: bool = False
    layer_id: str = ""
    model_file: str = ""
    """As the project writes paths."""
    tab: str = ""
    """Its name in `explorer.py`; empty for a result's first."""
    length: int = 0
    """Of the patterns shown; 0 is automatic."""
    trial_cut: float = -1.0
    """Negative for none."""
    tree_share: float = 0.36
    """Of the panel's height, or of its width if that is larger."""

    def write(self, project: QgsProject) -> None:
        project.writeEntry(*_ENTRY, json.dumps({"format": FORMAT_VERSION, **asdict(self)}))

    @classmethod
    def read(cls, project: QgsProject) -> State:
        """Whatever is absent or unsound takes its default: it is only a view."""
        try:
            stored = dict(json.loads(project.readEntry(*_ENTRY)[0]))
        except (ValueError, TypeError):
            stored = {}
        if stored.get("format") == 1 and stored.get("tab") in range(len(_TABS_OF_VERSION_1)):
            stored["tab"] = _TABS_OF_VERSION_1[int(stored["tab"])]
        sound = [f.name for f in fields(cls) if type(stored.get(f.name)) is type(f.default)]
        return cls(**{name: stored[name] for name in sound})
