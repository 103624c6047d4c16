"""Decides what each field of a layer is read as."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from zipfile import ZipFile

from qgis.core import QgsField

from ...core.clock import Clock
from ...core.errors import InputError
from ..field_types import DATE, DATE_TIME
from .clock import stored_clock
from .expressions import Expression
from .points import Points


@dataclass(frozen=True)
class FieldRoles:
    xy: tuple[QgsField, QgsField] | None
    """None for the geometry."""
    hemispheres: list[QgsField]
    """The letters E/W and N/S, where a logger writes those instead of signs."""
    time: QgsField | None
    """None for the geometry's M."""
    date: QgsField | None
    time_unit_s: float
    time_format: str
    m_clock: Clock | None
    """What M stands for, if an earlier run says so."""
    m_may_be_dates: bool
    id: QgsField | None
    scene: QgsField | None
    height: QgsField | None
    use_z: bool
    context: dict[str, tuple[QgsField, bool]]
    """By the name that was asked for: the field, and whether it is to be categories."""
    kept: list[QgsField]
    untyped: bool
    """Whether the file stores numbers as text."""
    expressions: Mapping[str, Expression]
    visible: QgsField | None
    """Movebank's flag, false for outliers."""

    @property
    def fields(self) -> list[QgsField]:
        fields = [*(self.xy or ()), self.time, self.date, self.id, self.scene, self.height]
        fields += [self.visible, *self.hemispheres, *self.kept]
        fields += [field for field, _ in self.context.values()]
        return list({field.name(): field for field in fields if field is not None}.values())

    @property
    def needs_geometry(self) -> bool:
        return self.xy is None or self.time is None or self.use_z

    @classmethod
    def of(
        cls,
        points: Points,
        source: dict[str, Any],
        xy: tuple[QgsField, QgsField] | None,
        context: Sequence[str],
        text_fields: Sequence[str],
        expressions: Mapping[str, Expression],
    ) -> FieldRoles:
        def optional(key: str) -> QgsField | None:
            return points.field(source[key]) if source.get(key) else None

        time = None if points.is_lines and not xy else optional("time_field")
        _refuse_missing_dimensions(points, source, time)
        date = optional("date_field") if time else None
        _refuse_1904(points, date or time)
        m_clock = stored_clock(source) if time is None and "numeric_time" in source else None
        return cls(
            xy=xy,
            hemispheres=_hemispheres(points) if xy else [],
            time=time,
            date=date,
            time_unit_s=1 if m_clock and not m_clock.numeric else float(source.get("time_unit", 1)),
            time_format=source.get("time_format", ""),
            m_clock=m_clock,
            m_may_be_dates=time is None and any(field.isDateOrTime() for field in points.fields),
            id=optional("id_field"),
            scene=optional("scene_field"),
            height=optional("z_field"),
            use_z=bool(source.get("use_z")),
            context={
                name: (points.field(name), name in text_fields) for name in (*context, *text_fields)
            },
            kept=[points.field(name) for name in dict.fromkeys(source.get("keep_fields", ()))],
            untyped=points.is_csv,
            expressions=expressions,
            visible=_movebank_visible(points),
        )


def _refuse_missing_dimensions(
    points: Points, source: dict[str, Any], time: QgsField | None
) -> None:
    if time is None and not points.has_m:
        if points.is_lines:
            raise InputError(
                "The lines in {parameter} have no times as M values. Use the points that they "
                "were made of. In a GPX file that is FILE.gpx|layername=track_points.",
                parameter=points.parameter,
            )
        raise InputError("Choose TIME_FIELD among: {names}.", names=points.field_names)
    if source.get("use_z") and source.get("z_field"):
        raise InputError("Heights come from Z_FIELD or from USE_Z. Set only one of them.")
    if source.get("use_z") and not points.has_z:
        raise InputError(
            "USE_Z is set, but the points have no Z. If the heights are in a field, such as ele "
            "in GPX files, choose it as Z_FIELD instead."
        )


def _refuse_1904(points: Points, field: QgsField | None) -> None:
    """GDAL counts a workbook's dates from 1900, whatever the workbook says."""
    if points.file and points.storage == "XLSX" and field and field.type() in (DATE, DATE_TIME):
        with ZipFile(points.file.path) as book:
            if re.search(rb"date1904=.(1|true)", book.read("xl/workbook.xml")):
                raise InputError(
                    "{name} uses the 1904 date system, so QGIS reads its dates four years early. "
                    "Save the sheet as CSV.",
                    name=points.file.path.name,
                )


def _hemispheres(points: Points) -> list[QgsField]:
    by_letters = {re.sub(r"[\W_]", "", field.name().lower()): field for field in points.fields}
    return [by_letters["ew"], by_letters["ns"]] if {"ew", "ns"} <= set(by_letters) else []


def _movebank_visible(points: Points) -> QgsField | None:
    """R and databases respell Movebank's `event-id`."""
    names = {re.sub(r"[._]", "-", name.lower()) for name in points.fields.names()}
    return points.field("visible") if {"event-id", "visible"} <= names else None
