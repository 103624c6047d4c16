"""The core's messages name its own settings, in backticks. Here they become parameters."""

from __future__ import annotations

import re

_RENAMED = {
    "ids": "ID_FIELD",
    "time": "TIME_FIELD",
    "scenes": "SCENE_FIELD",
    "heights": "Z_FIELD",
    "executor": "DASK_SCHEDULER",
}


def parameter_name(setting: str) -> str:
    """As a rule, the setting in capitals and without its unit: `max_gap_s` is MAX_GAP."""
    return _RENAMED.get(setting) or re.sub(r"(_m)?(_s)?$", "", setting, count=1).upper()


def with_parameter_names(message: str) -> str:
    return re.sub(r"`([a-z][a-z_]*)`", lambda found: parameter_name(found[1]), message)
