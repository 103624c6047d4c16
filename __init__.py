"""Movement Signatures: a QGIS plugin, and `movesig.core` for plain arrays.

Free software under the GNU General Public License, version 3 or later.
"""

from __future__ import annotations

from typing import Any


def classFactory(iface: Any) -> Any:
    """Entry point for QGIS. `iface` is None in `qgis_process`."""
    from .plugin.plugin import MovesigPlugin

    return MovesigPlugin(iface)
