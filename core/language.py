"""Marks the text that users read, so that gettext can extract and translate it."""

from __future__ import annotations

import gettext


def tr(template: str, /, **values: object) -> str:
    """Translate `template`, then fill its `{placeholders}`; the values stay as they are."""
    text = gettext.dgettext("movesig", template)
    return text.format(**values) if values else text
