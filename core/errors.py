"""What can go wrong that is not a bug. Each message names the cause and the remedy."""

from __future__ import annotations

from .language import tr


class MovesigError(Exception):
    """A mistake in the data or the settings, with a message for the user, written as for `tr`.

    The message names the cause and the remedy, and any setting in backticks.

    >>> print(MovesigError("`length` is {value}.", value=7))
    `length` is 7.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(tr(template, **values))
        self.template, self.values = template, values


class InputError(MovesigError):
    """The data or a setting cannot be used."""


class LimitError(MovesigError):
    """The job is past a stated limit."""


class Cancelled(MovesigError):
    """Raised by a progress callback to stop the work."""
