"""Puts plots into a print layout."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from qgis.core import (
    QgsLayoutFrame,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemManualTable,
    QgsLayoutItemMap,
    QgsLayoutItemPicture,
    QgsLayoutItemScaleBar,
    QgsLegendStyle,
    QgsMapLayer,
    QgsPrintLayout,
    QgsProject,
    QgsTableCell,
    QgsTextFormat,
    QgsUnitTypes,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRectF
from qgis.PyQt.QtGui import QFont

from ..core.errors import InputError
from ..processing.results.header import read_header
from .model.result import is_result
from .plots.plot import Plot

# Millimetres on an A4 page that lies on its side.
_TITLE = QRectF(10, 8, 277, 12)
_MAP = QRectF(10, 22, 172, 178)
_BESIDE_THE_MAP = QRectF(187, 22, 100, 178)
_UNITS = QgsUnitTypes.DistanceUnit
_GAP = 4
_TABLE_ROW = 5
_CAPTION = 6
_LEGEND_ROW = 5
_LEGEND_ROWS = 8


def print_plots(
    iface: Any, plots: Sequence[Plot], cells: list[list[str]], layer: QgsVectorLayer | None
) -> None:
    """Adds them to the layout that is open, or else to a new one with the map and its legend.

    `cells` are the lines of a table to put above them, if any.
    """
    designers = [each for each in iface.openLayoutDesigners() if each.window().isVisible()]
    if designers:
        _add_plots(designers[-1].layout(), plots, cells)
        designers[-1].window().raise_()
        return
    project = QgsProject.instance()
    layout, title = QgsPrintLayout(project), plots[0].title if layer is None else layer.name()
    layout.initializeDefaults()
    names = (f"{title} {number}".removesuffix(" 1") for number in count(1))
    layout.setName(next(name for name in names if not project.layoutManager().layoutByName(name)))
    _add_label(layout, title, 18, _TITLE)
    _add_map(layout, iface.mapCanvas(), layer)
    _add_plots(layout, plots, cells)
    project.layoutManager().addLayout(layout)
    iface.openLayoutDesigner(layout)


def _add_map(layout: QgsPrintLayout, canvas: Any, layer: QgsVectorLayer | None) -> None:
    """The legend goes under it, where it hides nothing."""
    area, renderer = QRectF(_MAP), None if layer is None else layer.renderer()
    if renderer is not None:
        entries = len(renderer.legendSymbolItems())
        columns = min(-(-entries // _LEGEND_ROWS), 3)
        area.setHeight(area.height() - _LEGEND_ROW * min(entries, _LEGEND_ROWS) - _GAP)
        legend = _place(
            layout, QgsLayoutItemLegend(layout), QRectF(area.bottomLeft(), _MAP.bottomRight())
        )
        legend.setAutoUpdateModel(False)
        legend.model().rootGroup().clear()
        legend.model().rootGroup().addLayer(layer).setCustomProperty("legend/title-style", "hidden")
        legend.setStyleFont(QgsLegendStyle.Style.SymbolLabel, QFont(QFont().family(), 8))
        legend.setStyleMargin(QgsLegendStyle.Style.Symbol, QgsLegendStyle.Side.Top, 1)
        legend.setSplitLayer(True)
        legend.setColumnCount(columns)
    frame = _place(layout, QgsLayoutItemMap(layout), area)
    frame.setCrs(canvas.mapSettings().destinationCrs())
    frame.zoomToExtent(canvas.extent())
    frame.setFrameEnabled(True)
    frame.setLayers([each for each in canvas.layers() if _run_of(each) in (None, _run_of(layer))])
    frame.setKeepLayerSet(True)
    if layer is not None and layer.crs().isValid():
        bar = QgsLayoutItemScaleBar(layout)
        bar.setLinkedMap(frame)
        bar.applyDefaultSettings()
        bar.applyDefaultSize(bar.guessUnits())
        if bar.units() == _UNITS.DistanceMeters and bar.unitsPerSegment() >= 1000:
            bar.applyDefaultSize(_UNITS.DistanceKilometers)
        _place(layout, bar, QRectF(area.left() + 2, area.bottom() - 14, 60, 12))


def _run_of(layer: QgsMapLayer | None) -> object:
    """Alike for the results of one run, and None for other layers. Other runs' would clutter."""
    with suppress(InputError):
        if is_result(layer) and (header := read_header(layer)):
            return header.source, header.settings
    return None


def _add_table(layout: QgsPrintLayout, cells: list[list[str]], area: QRectF) -> float:
    """Where it ends."""
    table, text = QgsLayoutItemManualTable.create(layout), QgsTextFormat()
    layout.addMultiFrame(table)
    text.setSize(7)
    table.setContentTextFormat(text)
    table.setGridStrokeWidth(0.1)
    table.setTableContents([[QgsTableCell(cell) for cell in line] for line in cells])
    table.setColumnWidths([area.width() / len(cells[0]) - 2.2] * len(cells[0]))
    table.setWrapBehavior(table.WrapBehavior.WrapText)
    frame, height = QgsLayoutFrame(layout, table), _TABLE_ROW * (len(cells) + 1)
    frame.attemptSetSceneRect(QRectF(area.left(), area.top(), area.width(), height))
    table.addFrame(frame)
    return area.top() + height


def _add_plots(layout: QgsPrintLayout, plots: Sequence[Plot], cells: list[list[str]]) -> None:
    """One under the other, as drawings that the project holds."""
    area = QRectF(_BESIDE_THE_MAP)
    if cells:
        area.setTop(_add_table(layout, cells, area) + _GAP)
    sizes = [plot.viewport().size() for plot in plots]
    room = area.height() - (_GAP + _CAPTION) * len(plots) + _GAP
    top = area.top()
    for plot, size in zip(plots, sizes):
        scale = min(area.width() / size.width(), room / sum(each.height() for each in sizes))
        _add_label(layout, plot.title, 10, QRectF(area.left(), top, area.width(), _CAPTION))
        box = QRectF(area.left(), top + _CAPTION, size.width() * scale, size.height() * scale)
        picture = _place(layout, QgsLayoutItemPicture(layout), box)
        picture.setId(plot.title)
        drawing = "base64:" + base64.b64encode(plot.svg(on_white=True)).decode()
        picture.setPicturePath(drawing, QgsLayoutItemPicture.Format.FormatSVG)
        top = box.bottom() + _GAP


def _add_label(layout: QgsPrintLayout, text: str, points: int, box: QRectF) -> None:
    label = _place(layout, QgsLayoutItemLabel(layout), box)
    label.setText(text.replace("[%", "[ %"))  # or it would be an expression
    label.setFont(QFont(label.font().family(), points))


def _place(layout: QgsPrintLayout, item: QgsLayoutItem, box: QRectF) -> Any:
    layout.addLayoutItem(item)
    item.attemptSetSceneRect(box)
    return item
