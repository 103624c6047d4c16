"""Aliases for a result's fields, and its place in time."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from qgis.core import Qgis, QgsEditorWidgetSetup, QgsVectorLayer

from ...core.clock import Clock
from ...core.language import tr

_SHARED_ALIASES = {
    "scene": tr("Scene"),
    "id": tr("Object"),
    "id_k": tr("Object k"),
    "id_l": tr("Object l"),
    "encounter": tr("Encounter"),
    "meaning": tr("Meaning"),
    "t_start": tr("Start"),
    "t_end": tr("End"),
    "t_closest": tr("Time of closest approach"),
    "duration": tr("Duration (s)"),
    "min_dist": tr("Closest approach"),
}


def describe_fields(
    layer: QgsVectorLayer, aliases: Mapping[str, str], hidden: Collection[str]
) -> None:
    aliases = {**_SHARED_ALIASES, **aliases}
    for index, name in enumerate(layer.fields().names()):
        prefix, _, rest = name.partition("_")
        if alias := aliases.get(name) or aliases.get(f"{prefix}_*", "").replace("*", rest):
            layer.setFieldAlias(index, alias)
        elif name in hidden:
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("Hidden", {}))
    table = layer.attributeTableConfig()
    table.update(layer.fields())
    for index, column in enumerate(table.columns()):
        if column.name in hidden:
            table.setColumnHidden(index, True)
    layer.setAttributeTableConfig(table)


def make_temporal(layer: QgsVectorLayer, clock: Clock, start: str, end: str) -> None:
    """Numeric times play as seconds since 1970."""
    properties = layer.temporalProperties()
    if clock.numeric:
        as_time = f'datetime_from_epoch(round("{{}}" * {clock.unit_s * 1000!r}))'.format
        properties.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromExpressions)
        properties.setStartExpression(as_time(start))
        properties.setEndExpression(as_time(end))
    else:
        properties.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
        properties.setStartField(start)
        properties.setEndField(end)
    properties.setIsActive(True)
