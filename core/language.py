"""Marks the text that users read, so that gettext can extract and translate it."""

from __future__ import annotations

import gettext
from pathlib import Path

_catalogue = gettext.NullTranslations()


def use_language(locale: str, folder: Path) -> None:
    """Translate from `folder/LOCALE/LC_MESSAGES/movesig.mo`, if that exists.

    Titles and help are translated on import, so call this first.
    """
    global _catalogue
    _catalogue = gettext.translation("movesig", folder, [locale], fallback=True)


def tr(template: str, /, **values: object) -> str:
    """Translate `template`, then fill its `{placeholders}`; the values stay as they are."""
    text = _catalogue.gettext(template)
    return text.format(**values) if values else text
