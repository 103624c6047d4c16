"""Guesses which fields hold the id and the time, for dialogs to start from."""

from __future__ import annotations

import re

from qgis.core import QgsFields

_TRAVELLERS = (
    "track|traj|trajectory|trip|journey|object|animal|vessel|ship|vehicle|car|storm|player"
)
_ID_NAMES = (
    "individuallocalidentifier|mmsi|trackfid|icao24",
    f"({_TRAVELLERS}|person|user|agent|device|tag)(id|no|number)?",
    "id",
    ".*name",
    "(?!f?g?id$|ogcfid$|eventid$).*(id|identifier)",
)
_TIME_NAMES = "time|timestamp|(base)?datetime|t", ".*(time|date).*|frame.*|epoch|seconds"


def likely_id(fields: QgsFields) -> str:
    """Empty if no field looks like one."""
    return _first_match(fields.names(), _ID_NAMES)


def likely_time(fields: QgsFields) -> str:
    """Empty if no field looks like one."""
    typed = [field.name() for field in fields if field.isDateOrTime()]
    return _first_match(typed, (*_TIME_NAMES, ".*")) or _first_match(fields.names(), _TIME_NAMES)


LIKELY = {"ID_FIELD": likely_id, "TIME_FIELD": likely_time}
"""The guess for each parameter that has one."""


def _first_match(names: list[str], patterns: tuple[str, ...]) -> str:
    for pattern in patterns:
        for name in names:
            if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower())):
                return name
    return ""
