"""Messages name parameters by id, or as the core's settings in backticks.

Here both become what the reader knows: ids in `qgis_process`, and labels on the desktop.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from qgis.core import QgsApplication, QgsProcessingAlgorithm, QgsProcessingParameterDefinition

from ..core.errors import MovesigError
from ..core.language import tr

on_desktop = False
"""Set by the desktop. Not on the provider, which QGIS frees under a run if we are unloaded."""

_RENAMED = {
    "ids": "ID_FIELD",
    "time": "TIME_FIELD",
    "dates": "DATE_FIELD",
    "x": "X_FIELD",
    "y": "Y_FIELD",
    "scenes": "SCENE_FIELD",
    "heights": "Z_FIELD",
    "executor": "DASK_SCHEDULER",
}
_OUR_WORDS = {"parameter", "setting", "output", "what", "remedy", "advice"}
"""Placeholders that hold more of the message. All others may hold users' text."""
# CRS is also a plain word, and NAME=value shows what to type in a command.
_MENTION = re.compile(r"`([a-z][a-z_]*)`|\b(?!CRS\b)[A-Z][A-Z_]+\b(?!=)")


class ParameterId(str):
    """A parameter's id, which a message can tell from a field that is spelled alike."""

    __slots__ = ()


def parameter_name(setting: str) -> str:
    """As a rule, the setting in capitals and without its unit: `max_gap_s` is MAX_GAP."""
    return _RENAMED.get(setting) or re.sub(r"(_m)?(_s)?$", "", setting, count=1).upper()


def worded(algorithm: QgsProcessingAlgorithm, template: str, values: Mapping[str, object]) -> str:
    """A message of a run, as `tr` makes it, for whoever started the run."""
    return _worded(template, values, _labels(algorithm) if on_desktop else {})


def with_labels(error: MovesigError) -> str:
    """An error outside a run, with the labels of all our dialogs."""
    algorithms = QgsApplication.processingRegistry().providerById("movesig").algorithms()
    return _worded(error.template, error.values, _labels(*algorithms))


def short_label(definition: QgsProcessingParameterDefinition) -> str:
    """Without its note in brackets."""
    return definition.description().partition(" (")[0]


def _labels(*algorithms: QgsProcessingAlgorithm) -> dict[str, str]:
    """By id, in quotes. The first algorithm's come first."""
    return {
        definition.name(): tr("“{label}”", label=short_label(definition))
        for algorithm in reversed(algorithms)
        for definition in algorithm.parameterDefinitions()
    }


def _worded(template: str, values: Mapping[str, object], labels: Mapping[str, str]) -> str:
    def shown(mention: re.Match[str]) -> str:
        name = parameter_name(mention[1]) if mention[1] else mention[0]
        return labels.get(name, name)

    ours = {
        key: _MENTION.sub(shown, value)
        for key, value in values.items()
        if isinstance(value, str) and (key in _OUR_WORDS or isinstance(value, ParameterId))
    }
    text = _MENTION.sub(shown, tr(template))
    return text.format(**{**values, **ours}) if values else text
