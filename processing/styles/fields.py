"""Aliases for a result's fields, and its place in time."""

from __future__ import annotations

from qgis.core import Qgis, QgsEditorWidgetSetup, QgsVectorLayer

from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.relations import Calculus
from ..reading.clock import stored_clock
from ..results.clusters import JOIN_LEFT, JOIN_RIGHT, LEAF
from ..results.header import HEADER_FIELD, Header
from ..results.signature_text import SIGNATURE_FIELD
from ..results.trajectories import MODEL_FIELD, NEIGHBOURS_FIELD

_ALIASES = {
    "scene": tr("Scene"),
    "id": tr("Object"),
    "id_k": tr("Object k"),
    "id_l": tr("Object l"),
    "id_a": tr("Trajectory"),
    "id_b": tr("Neighbour"),
    "encounter": tr("Encounter"),
    "seq": tr("Place in encounter"),
    "relation": tr("Relation"),
    "meaning": tr("Meaning"),
    "t_start": tr("Start"),
    "t_end": tr("End"),
    "t_closest": tr("Time of closest approach"),
    "duration": tr("Duration (s)"),
    "distance": tr("Distance at start"),
    "min_dist": tr("Closest approach"),
    "episodes": tr("Episodes"),
    "sig_id": tr("Signature"),
    "cluster": tr("Cluster"),
    "typical": tr("Most typical of its cluster"),
    "pattern": tr("Most telling pattern"),
    "sampled": tr("In the tree"),
    "rank": tr("Rank"),
    "similarity": tr("Similarity"),
    "teacher": tr("Teacher's similarity"),
    "predicted": tr("Predicted class"),
}
_FOR_THE_PANEL = {
    HEADER_FIELD,
    SIGNATURE_FIELD,
    LEAF,
    JOIN_LEFT,
    JOIN_RIGHT,
    NEIGHBOURS_FIELD,
    MODEL_FIELD,
}


def describe_fields(layer: QgsVectorLayer) -> None:
    """Also hides the fields that only the panel reads."""
    aliases = dict(_ALIASES)
    for calculus in Calculus:
        for name, label in zip(relations.time_fields(calculus), relations.labels(calculus)):
            aliases[name] = tr("Seconds in {relation}", relation=label)
    for index, name in enumerate(layer.fields().names()):
        prefix, _, variable = name.partition("_")
        if name in aliases:
            layer.setFieldAlias(index, aliases[name])
        elif prefix == "sim":
            layer.setFieldAlias(index, tr("Similarity in {variable}", variable=variable))
        elif prefix == "d":
            layer.setFieldAlias(index, tr("Difference in {variable}", variable=variable))
        elif name in _FOR_THE_PANEL:
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("Hidden", {}))
    table = layer.attributeTableConfig()
    table.update(layer.fields())
    for index, column in enumerate(table.columns()):
        if column.name in _FOR_THE_PANEL:
            table.setColumnHidden(index, True)
    layer.setAttributeTableConfig(table)


def make_temporal(layer: QgsVectorLayer, header: Header) -> None:
    """Numeric times play as seconds since 1970."""
    clock, properties = stored_clock(header.source), layer.temporalProperties()
    if clock.numeric:
        start, end = (
            f'datetime_from_epoch(round("{name}" * {clock.unit_s * 1000!r}))'
            for name in ("t_start", "t_end")
        )
        properties.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromExpressions)
        properties.setStartExpression(start)
        properties.setEndExpression(end)
    else:
        properties.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
        properties.setStartField("t_start")
        properties.setEndField("t_end")
    properties.setIsActive(True)
