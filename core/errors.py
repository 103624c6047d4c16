"""What can go wrong that is not a bug. Each message names the cause and the remedy."""

from __future__ import annotations

from .language import tr


class MovesigError(Exception):
    """Carries a message for the user, written as for `tr`."""

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(tr(template, **values))


class InputError(MovesigError):
    """The data or a setting cannot be used."""


class LimitError(MovesigError):
    """The job is past a stated limit."""


class Cancelled(MovesigError):
    """Raised by a progress callback to stop the work."""
